package traffic

import (
	"context"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/gp"
)

// A jamBranch is the first guess inside the jams, kriged from their samples
// alone. The covariance of all samples is ruled by the jams' ends, which move at
// other speeds than the waves and would blur them.
type jamBranch struct {
	Speed gp.Covariance `json:"speed"`
	// The branch takes over as the guess from all samples falls from None to Full, in km/h.
	None float64 `json:"none"`
	Full float64 `json:"full"`

	limit float64 // km/h, below which a sample belongs to it
	timed bool    // whether the samples, more than the prior, set the waves' pace
}

// leastPaceEvidence is reached when the samples halve the prior's standard deviation of the pace.
const leastPaceEvidence = 2

// fitJam returns nil if the readings hold no jam. It is this fit that times the waves.
func fitJam(ctx context.Context, s *survey, free float64) (j *jamBranch, err error) {
	j = &jamBranch{limit: jamLimit * free, None: 0.65 * free, Full: 0.3 * free}
	jams := s.only(j.own(s.samples))
	if len(jams.samples) < leastSamples {
		return nil, nil
	}
	l := jams.likelihood(speed, typicalPace)
	l.Timing = true
	fit, err := l.Maximize(ctx)
	if err != nil {
		return nil, err
	}
	j.Speed, j.timed = fit.Covariance, fit.PaceEvidence() >= leastPaceEvidence
	return j, nil
}

func (j *jamBranch) own(samples []sample) []sample {
	return filter(samples, func(s sample) bool { return s.value[speed] < j.limit })
}

// samplesIn returns those that a regime's estimate is made from.
func samplesIn(in regime, samples []sample) []sample {
	return filter(samples, func(s sample) bool { return in == smooth || s.regime == in })
}

// share returns the branch's weight where all samples suggest speed v, and its derivative.
func (j *jamBranch) share(v float64) (weight, slope float64) {
	s := min(max((j.None-v)/(j.None-j.Full), 0), 1)
	return s * s * (3 - 2*s), -6 * s * (1 - s) / (j.None - j.Full)
}

// A firstGuess is stage 0's speed at a point, standardised by the covariance of
// all samples. Its platoons are kept apart, since LWR does not describe them.
type firstGuess struct {
	waves    dual.Jet
	platoons float64
}

func (r *road) firstGuess(w *window, p field.Point) firstGuess {
	c, place := &r.Speed, r.standingPlace(p.X)
	g := firstGuess{w.Speed.Waves(c, p, place), w.Speed.Part(c.Platoons, p).U}
	if r.Jam == nil || len(w.Jam.Weights) == 0 {
		return g
	}
	weight, slope := r.Jam.share(c.Mean + c.Spread*g.waves.U)
	if weight == 0 {
		return g
	}
	own := &r.Jam.Speed
	all, jam, scale := g.waves, w.Jam.Waves(own, p, place), own.Spread/c.Spread
	change := (own.Mean-c.Mean)/c.Spread + scale*jam.U - all.U
	byAll := 1 - weight + slope*c.Spread*change
	g.waves = dual.Jet{U: all.U + weight*change, T: byAll*all.T + weight*scale*jam.T, X: byAll*all.X + weight*scale*jam.X}
	g.platoons += weight * (scale*w.Jam.Part(own.Platoons, p).U - g.platoons)
	return g
}
