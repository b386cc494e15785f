package kriging

import (
	"cmp"
	"context"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
	"github.com/stackpinn/stackpinn/notice"
)

// A Fit is a road whose covariances and windows have been chosen.
type Fit struct {
	Survey     *survey.Survey
	Road       estimate.Road
	Subdomains []subdomain
	Timed      bool // whether the samples, more than the prior, set the waves' pace
}

// New chooses the covariances and the windows. The queue and free flow get
// covariances of their own if the survey's samples have been given those regimes.
func New(ctx context.Context, s *survey.Survey) (f *Fit, err error) {
	f = &Fit{Survey: s}
	r := &f.Road
	r.T = [2]float64{s.Domain.T.Min, s.Domain.T.Max}
	r.X = [2]float64{s.Domain.X.Min, s.Domain.X.Max}
	r.Blanks = s.Blanks()
	setLayout(r, s)
	if !s.Probes {
		s.FindLocalSpeeds()
		s.NoteSlowStations()
	}
	if f.Timed, err = f.fitJam(ctx); err != nil {
		return nil, err
	}
	if r.Speed, err = fitSpeed(ctx, s, f.Pace()); err != nil {
		return nil, err
	}
	if err := f.fitStates(ctx); err != nil {
		return nil, err
	}
	if why := whyNoDensity(s); why != "" {
		s.Notices.Notef(notice.NoDensity, "density and flow are not given, because %s", why)
	} else if err := f.fitRates(ctx, f.Pace()); err != nil {
		return nil, err
	}
	f.Subdomains = partition(s, f.Pace())
	return f, nil
}

// Pace returns that of the jam waves, in s/m.
func (f *Fit) Pace() float64 {
	if f.Road.Jam == nil {
		return series.TypicalPace
	}
	return f.Road.Jam.Speed.Waves.Pace
}

// fitStates fits the covariances of speed in a queue and in free flow, if the samples hold both.
func (f *Fit) fitStates(ctx context.Context) error {
	queued := series.SamplesIn(series.Jammed, f.Survey.Samples)
	free := series.SamplesIn(series.Flowing, f.Survey.Samples)
	if len(queued) < 2 || len(free) < 2 {
		return nil
	}
	for _, own := range [][]*series.Sample{queued, free} {
		best, err := likelihood(f.Survey.Only(own), series.Speed, f.Pace()).Maximize(ctx)
		if err != nil {
			return err
		}
		f.Road.States = append(f.Road.States, best.Covariance)
	}
	return nil
}

// regimeCount returns how many of the regimes the road has.
func (f *Fit) regimeCount() series.Regime { return series.Regime(1 + len(f.Road.States)) }

// fitSpeed returns the covariance of speed, and sets the samples' noise inflation.
func fitSpeed(ctx context.Context, s *survey.Survey, pace float64) (gp.Covariance, error) {
	fit, err := likelihood(s, series.Speed, pace).Maximize(ctx)
	if err == nil && !s.Probes {
		inflateNoise(s, &fit.Covariance)
		fit, err = likelihood(s, series.Speed, pace).Maximize(ctx)
	}
	return fit.Covariance, err
}

// GuessWindow sets all of window i but its parameters.
func (f *Fit) GuessWindow(i int, w *estimate.Window) (err error) {
	subdomain := f.Subdomains[i]
	*w = estimate.Window{
		Along: subdomain.Along, Across: subdomain.Across,
		Frame: frameOf(subdomain.Samples, f.Road.Speed.Waves.Pace, f.Survey.Interval/2),
	}
	posterior, giveBack := gp.Borrow()
	defer giveBack()
	condition := func(c *gp.Covariance, samples []*series.Sample, q series.Quantity) gp.Mean {
		err = cmp.Or(err, posterior.Condition(c, Observations(samples, q)))
		// Speed and density are mostly read at the same points, which are then kept once.
		mean := posterior.Mean
		for _, earlier := range append([]gp.Mean{w.Speed}, w.States...) {
			if slices.Equal(earlier.T, mean.T) && slices.Equal(earlier.X, mean.X) {
				mean.T, mean.X = earlier.T, earlier.X
			}
		}
		return mean
	}
	w.Speed = condition(&f.Road.Speed, subdomain.Samples, series.Speed)
	if jam := f.Road.Jam; jam != nil {
		w.Jam = condition(&jam.Speed, f.inJams(subdomain.Samples), series.Speed)
	}
	for in := range f.regimeCount() {
		own := series.SamplesIn(in, subdomain.Samples)
		if in != series.Smooth {
			w.States = append(w.States, condition(&f.Road.States[in-series.Jammed], own, series.Speed))
		}
		if rates := f.Road.Rates; rates != nil {
			w.Rates = append(w.Rates, condition(&rates.Covariances[in], own, rateIn(in)))
		}
	}
	return err
}
