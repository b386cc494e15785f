package baseline

import (
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
	"github.com/stackpinn/stackpinn/sensor"
)

// Linear returns the baseline that interpolates linearly: in time at each
// station, then between the two nearest stations. Probe readings are first
// gathered into stretches of road that are long enough to hold a reading every
// 30 s, and at least 20 m.
func Linear(set *sensor.Set) series.Estimator {
	samples, cell := series.SamplesOf(set.Readings, 0, 0), 0.0
	if set.Probes {
		d := survey.DomainOf(set)
		cell = max(survey.ProbeCell, d.X.Length()*d.T.Length()/30/float64(len(samples)))
		samples = series.Average(samples, survey.ProbeInterval, cell)
	}
	return pointwise(linear{series.TracksOf(samples, series.Speed, cell),
		series.TracksOf(samples, series.Density, cell)}.at)
}

type linear struct{ speed, density []series.Track }

func (l linear) at(t, x float64) series.State {
	between := func(tracks []series.Track) float64 {
		return numeric.Interpolate(len(tracks), x, func(i int) float64 { return tracks[i].X }, func(i int) float64 {
			return tracks[i].At(t)
		})
	}
	v, k := between(l.speed), between(l.density)
	return series.State{Speed: v, Density: k, Flow: k * v}
}
