package estimate

import (
	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/gp"
)

// A JamBranch is the first guess inside the jams, kriged from their samples
// alone. The covariance of all samples is ruled by the jams' ends, which move at
// other speeds than the waves and would blur them.
type JamBranch struct {
	Speed gp.Covariance `json:"speed"`
	// The branch takes over as the guess from all samples falls from None to Full, in km/h.
	None float64 `json:"none"`
	Full float64 `json:"full"`
}

// Share returns the branch's weight where all samples suggest speed v, and its derivative.
func (j *JamBranch) Share(v float64) (weight, slope float64) {
	s := min(max((j.None-v)/(j.None-j.Full), 0), 1)
	return s * s * (3 - 2*s), -6 * s * (1 - s) / (j.None - j.Full)
}

// A firstGuess is stage 0's speed at a point, standardised by the covariance of
// all samples. Its platoons are kept apart, since LWR does not describe them.
type firstGuess struct {
	Waves    dual.Jet
	platoons float64
}

func (r *Road) FirstGuess(w *Window, p field.Point) firstGuess {
	c, place := &r.Speed, r.standingPlace(p.X)
	g := firstGuess{w.Speed.Waves(c, p, place), w.Speed.Part(c.Platoons, p).U}
	if r.Jam == nil || len(w.Jam.Weights) == 0 {
		return g
	}
	weight, slope := r.Jam.Share(c.Mean + c.Spread*g.Waves.U)
	if weight == 0 {
		return g
	}
	own := &r.Jam.Speed
	all, jam, scale := g.Waves, w.Jam.Waves(own, p, place), own.Spread/c.Spread
	change := (own.Mean-c.Mean)/c.Spread + scale*jam.U - all.U
	byAll := 1 - weight + slope*c.Spread*change
	g.Waves = dual.Jet{
		U: all.U + weight*change, T: byAll*all.T + weight*scale*jam.T, X: byAll*all.X + weight*scale*jam.X,
	}
	g.platoons += weight * (scale*w.Jam.Part(own.Platoons, p).U - g.platoons)
	return g
}
