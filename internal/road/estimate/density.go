package estimate

import (
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/road/series"
)

// Density is not kriged itself, since it varies ten times as much in a jam as in
// free flow. What is kriged is the rate at which vehicles pass an observer who
// rides a jam wave upstream (Daganzo, 2005),
//
//	rate = flow + wave speed × density = density × (speed + wave speed).
//
// It is about the flow in free flow, and about constant in a jam, where density
// then inherits the waves that speeds show more clearly. Nothing forces it onto a diagram.
type PassingRates struct {
	WaveSpeed float64 `json:"wave_speed"` // km/h
	// Shares are each counting station's usual flow over the first one's, at the places X.
	X      []float64 `json:"x,omitempty"`
	Shares []float64 `json:"shares,omitempty"`
	// Covariances are by regime, of the rate over its scale.
	Covariances []gp.Covariance `json:"covariances"`
}

// densityAt returns a window's density in a regime, where its speed is v. It is
// NaN if the road has none.
func (r *Road) densityAt(w *Window, p field.Point, in series.Regime, v float64) float64 {
	if r.Rates == nil {
		return math.NaN()
	}
	rate := w.Rates[in].At(&r.Rates.Covariances[in], p, r.standingPlace(p.X))
	return rate * r.RateScale(in, p.X) / (max(v, 0) + r.Rates.WaveSpeed)
}

// RateScale returns what the road at x makes of a regime's rate: a queue's goes
// with the lanes, and any other with the flow that ramps bring and take.
func (r *Road) RateScale(in series.Regime, x float64) float64 {
	switch {
	case in == series.Jammed:
		return r.LanesAt(x)
	case len(r.Rates.X) == 0:
		return 1
	}
	return numeric.Polyline(r.Rates.X, r.Rates.Shares, r.standingPlace(x))
}

// A densityRegression gives the density of a model of format 1:
//
//	density = kriged excess + Passing/(first guess + WaveSpeed) + Slope × correction
type densityRegression struct {
	Excess    gp.Covariance `json:"excess"`
	Passing   float64       `json:"passing"`    // veh/h
	WaveSpeed float64       `json:"wave_speed"` // km/h
	Slope     float64       `json:"slope"`      // of density against speed
}

func (d *densityRegression) at(w *Window, p field.Point, firstGuess, correction float64) float64 {
	return w.Excess.At(&d.Excess, p, p.X) + d.Passing/(max(firstGuess, 0)+d.WaveSpeed) + d.Slope*correction
}
