package traffic

import (
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/sensor"
)

// Linear returns the baseline that interpolates linearly: in time at each
// station, then between the two nearest stations. Probe readings are first
// gathered into stretches of road that are long enough to hold a reading every
// 30 s, and at least 20 m.
func Linear(set *sensor.Set) Estimator {
	samples, cell := samplesOf(set.Readings, 0, 0), 0.0
	if set.Probes {
		d := domainOf(set)
		cell = max(probeCell, d.X.Length()*d.T.Length()/30/float64(len(samples)))
		samples = average(samples, probeInterval, cell)
	}
	return pointwise(linear{tracksOf(samples, speed, cell), tracksOf(samples, density, cell)}.at)
}

type linear struct{ speed, density []track }

func (l linear) at(t, x float64) State {
	between := func(tracks []track) float64 {
		return numeric.Interpolate(len(tracks), x, func(i int) float64 { return tracks[i].x }, func(i int) float64 { return tracks[i].at(t) })
	}
	v, k := between(l.speed), between(l.density)
	return State{v, k, k * v}
}
