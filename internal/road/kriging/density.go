package kriging

import (
	"context"
	"fmt"

	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
	"github.com/stackpinn/stackpinn/notice"
)

// fitRates also sets the samples' rates, and notes stations that lack one.
func (f *Fit) fitRates(ctx context.Context, pace float64) error {
	s, rates := f.Survey, &estimate.PassingRates{WaveSpeed: -series.Kmh / pace}
	counting, all := len(series.Positions(series.Having(s.Samples, series.Density))), len(series.Positions(s.Samples))
	if !s.Probes && counting < all {
		s.Notices.Notef(notice.FewCounts,
			"only %d of %d stations give flows or densities; away from them, density and flow rest mostly on speed",
			counting, all)
	}
	f.Road.Rates = rates
	if !s.Probes {
		flows, share := series.TracksOf(s.Samples, series.Flow, 0), 1.0
		for i := range flows {
			if ratio := series.FlowRatio(&flows[i], &flows[max(i-1, 0)], s.Interval); ratio > 0 {
				share *= min(max(ratio, 0.2), 5)
			}
			rates.X, rates.Shares = append(rates.X, flows[i].X), append(rates.Shares, share)
		}
	}
	for _, u := range s.Samples {
		passing := u.Value[series.Density] * (u.Value[series.Speed] + rates.WaveSpeed)
		u.Value[series.Rate] = passing / f.Road.RateScale(series.Smooth, u.X)
		u.Value[series.LaneRate] = passing / f.Road.RateScale(series.Jammed, u.X)
	}
	for in := range f.regimeCount() {
		own, q := s.Only(series.SamplesIn(in, s.Samples)), rateIn(in)
		if len(series.Having(own.Samples, q)) == 0 {
			// The regime was seen only by stations that do not count.
			own = s
		}
		fit, err := likelihood(own, q, pace).Maximize(ctx)
		if err != nil {
			return err
		}
		rates.Covariances = append(rates.Covariances, fit.Covariance)
	}
	return nil
}

func rateIn(r series.Regime) series.Quantity {
	if r == series.Jammed {
		return series.LaneRate
	}
	return series.Rate
}

// whyNoDensity returns "" if the readings determine density along the road.
func whyNoDensity(s *survey.Survey) string {
	known := series.Having(s.Samples, series.Density)
	switch {
	case len(known) == 0:
		return "no speed comes with a flow or a density, and speeds alone do not tell how many vehicles there are"
	case len(series.Positions(known)) < 2:
		return "only one position has flows or densities"
	case len(known) < series.LeastSamples:
		return fmt.Sprintf("only %d speeds come with a flow or a density, and %d are needed", len(known),
			series.LeastSamples)
	}
	return ""
}
