package traffic

import (
	"math"
	"sort"

	"github.com/stackpinn/stackpinn/sensor"
)

// interpolate returns the value at v of the polyline through n points, which
// is level beyond its ends.
func interpolate(n int, v float64, knot, value func(int) float64) float64 {
	switch i := sort.Search(n, func(i int) bool { return knot(i) > v }); {
	case n == 0:
		return math.NaN()
	case i == 0:
		return value(0)
	case i == n:
		return value(n - 1)
	default:
		share := (v - knot(i-1)) / (knot(i) - knot(i-1))
		return (1-share)*value(i-1) + share*value(i)
	}
}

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
		return interpolate(len(tracks), x, func(i int) float64 { return tracks[i].x }, func(i int) float64 { return tracks[i].at(t) })
	}
	v, k := between(l.speed), between(l.density)
	return State{v, k, k * v}
}
