package traffic

import (
	"context"
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/notice"
)

// Density is not kriged itself, since it varies ten times as much in a jam as in
// free flow. What is kriged is the rate at which vehicles pass an observer who
// rides a jam wave upstream (Daganzo, 2005),
//
//	rate = flow + wave speed × density = density × (speed + wave speed).
//
// It is about the flow in free flow, and about constant in a jam, where density
// then inherits the waves that speeds show more clearly. Nothing forces it onto a diagram.
type passingRates struct {
	WaveSpeed float64 `json:"wave_speed"` // km/h
	// Shares are each counting station's usual flow over the first one's, at the places X.
	X      []float64 `json:"x,omitempty"`
	Shares []float64 `json:"shares,omitempty"`
	// Covariances are by regime, of the rate over its scale.
	Covariances []gp.Covariance `json:"covariances"`
}

// densityAt returns a window's density in a regime, where its speed is v. It is
// NaN if the road has none.
func (r *road) densityAt(w *window, p field.Point, in regime, v float64) float64 {
	if r.Rates == nil {
		return math.NaN()
	}
	rate := w.Rates[in].At(&r.Rates.Covariances[in], p, r.standingPlace(p.X))
	return rate * r.rateScale(in, p.X) / (max(v, 0) + r.Rates.WaveSpeed)
}

// rateScale returns what the road at x makes of a regime's rate: a queue's goes
// with the lanes, and any other with the flow that ramps bring and take.
func (r *road) rateScale(in regime, x float64) float64 {
	switch {
	case in == jammed:
		return r.lanesAt(x)
	case len(r.Rates.X) == 0:
		return 1
	}
	return numeric.Polyline(r.Rates.X, r.Rates.Shares, r.standingPlace(x))
}

// fitRates also sets the samples' rates, and notes stations that lack one.
func (p *Plan) fitRates(ctx context.Context, pace float64) error {
	s, rates := p.survey, &passingRates{WaveSpeed: -kmh / pace}
	if counting, all := len(positions(having(s.samples, density))), len(positions(s.samples)); !s.probes && counting < all {
		s.notices.Notef(notice.FewCounts, "only %d of %d stations give flows or densities; away from them, density and flow rest mostly on speed", counting, all)
	}
	if p.road.Rates = rates; !s.probes {
		flows, share := tracksOf(s.samples, flow, 0), 1.0
		for i := range flows {
			if ratio := flowRatio(&flows[i], &flows[max(i-1, 0)], s.interval); ratio > 0 {
				share *= min(max(ratio, 0.2), 5)
			}
			rates.X, rates.Shares = append(rates.X, flows[i].x), append(rates.Shares, share)
		}
	}
	for i := range s.samples {
		u := &s.samples[i]
		passing := u.value[density] * (u.value[speed] + rates.WaveSpeed)
		u.value[rate], u.value[laneRate] = passing/p.road.rateScale(smooth, u.x), passing/p.road.rateScale(jammed, u.x)
	}
	for in := range p.regimeCount() {
		own, q := s.only(samplesIn(in, s.samples)), rateIn(in)
		if len(having(own.samples, q)) == 0 {
			// The regime was seen only by stations that do not count.
			own = s
		}
		fit, err := own.likelihood(q, pace).Maximize(ctx)
		if err != nil {
			return err
		}
		rates.Covariances = append(rates.Covariances, fit.Covariance)
	}
	return nil
}

func rateIn(r regime) quantity {
	if r == jammed {
		return laneRate
	}
	return rate
}

// whyNoDensity returns "" if the readings determine density along the road.
func whyNoDensity(s *survey) string {
	known := having(s.samples, density)
	switch {
	case len(known) == 0:
		return "no speed comes with a flow or a density, and speeds alone do not tell how many vehicles there are"
	case len(positions(known)) < 2:
		return "only one position has flows or densities"
	case len(known) < leastSamples:
		return fmt.Sprintf("only %d speeds come with a flow or a density, and %d are needed", len(known), leastSamples)
	}
	return ""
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

func (d *densityRegression) at(w *window, p field.Point, firstGuess, correction float64) float64 {
	return w.Excess.At(&d.Excess, p, p.X) + d.Passing/(max(firstGuess, 0)+d.WaveSpeed) + d.Slope*correction
}
