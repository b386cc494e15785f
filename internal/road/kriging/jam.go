package kriging

import (
	"context"

	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
	"github.com/stackpinn/stackpinn/notice"
)

// NoteUntimedWaves says why the wave speed is unsure, if it is.
func NoteUntimedWaves(s *survey.Survey, timed bool) {
	switch {
	case s.Interval >= series.WavelessInterval:
		s.Notices.Notef(notice.UntimedWaves,
			"intervals of %g s are too long to time waves well, so the wave speed is unsure", s.Interval)
	case !timed:
		s.Notices.Notef(notice.UntimedWaves, "no waves could be followed from sensor to sensor, so the wave "+
			"speed is little more than the usual %g km/h, and a capacity or jam density rests on that",
			-series.Kmh/series.TypicalPace)
	}
}

// leastPaceEvidence is reached when the samples halve the prior's standard deviation of the pace.
const leastPaceEvidence = 2

// fitJam leaves the road without a jam branch if the readings hold no jam. It is this fit
// that times the waves, and it reports whether the samples did that more than the prior.
func (f *Fit) fitJam(ctx context.Context) (timed bool, err error) {
	jams := f.Survey.Only(f.inJams(f.Survey.Samples))
	if len(jams.Samples) < series.LeastSamples {
		return false, nil
	}
	l := likelihood(jams, series.Speed, series.TypicalPace)
	l.Timing = true
	best, err := l.Maximize(ctx)
	if err != nil {
		return false, err
	}
	f.Road.Jam = &estimate.JamBranch{Speed: best.Covariance, None: 0.65 * f.Survey.Free, Full: 0.3 * f.Survey.Free}
	return best.PaceEvidence() >= leastPaceEvidence, nil
}

// inJams returns the samples that belong to the jam branch.
func (f *Fit) inJams(samples []*series.Sample) []*series.Sample {
	return series.Filter(samples, func(s *series.Sample) bool {
		return s.Value[series.Speed] < series.JamLimit*f.Survey.Free
	})
}
