package baseline

import (
	"math"
	"sort"

	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/sensor"
)

// The standard values of adaptive smoothing, in km/h.
const asmFreeWave, asmJamWave, asmThreshold, asmTransition = 70, -15, 60, 20

// ASM returns the baseline of Treiber and Helbing, the adaptive smoothing
// method. It averages the readings with the kernel
//
//	exp(-|Δx|/σ - |Δt - Δx/c|/τ)
//
// for c = 70 km/h and for c = -15 km/h, and gives the second average the weight
// (1 + tanh((60 km/h - the lesser speed)/20 km/h))/2. For stations, σ is half
// their mean spacing and τ half their interval. For probes they are 60 m and 10 s.
func ASM(set *sensor.Set) series.Estimator {
	samples := series.SamplesOf(set.Readings, 0, 0)
	sigma, tau, cell := 60.0, 10.0, 3.0
	if !set.Probes {
		sigma, tau, cell = series.MeanSpacing(samples)/2, set.Interval/2, 0
	}
	return pointwise(asm{newSmoother(series.TracksOf(samples, series.Speed, cell), sigma, tau),
		newSmoother(series.TracksOf(samples, series.Density, cell), sigma, tau)}.at)
}

type asm struct{ speed, density smoother }

func (a asm) at(t, x float64) series.State {
	free, jam := a.speed.at(t, x, asmFreeWave), a.speed.at(t, x, asmJamWave)
	w := (1 + math.Tanh((asmThreshold-min(free, jam))/asmTransition)) / 2
	v := w*jam + (1-w)*free
	k := w*a.density.at(t, x, asmJamWave) + (1-w)*a.density.at(t, x, asmFreeWave)
	return series.State{Speed: v, Density: k, Flow: k * v}
}

// A smoother takes the kernel's averages. An exponential kernel can be summed
// ahead along each track, so a track costs two terms however long it is.
type smoother struct {
	sigma, tau    float64
	tracks        []series.Track
	before, after [][]weightedSum // by track and reading: that reading and all before it, or after
}

type weightedSum struct{ total, weight float64 }

func (s weightedSum) plus(factor float64, other weightedSum) weightedSum {
	return weightedSum{s.total + factor*other.total, s.weight + factor*other.weight}
}

func newSmoother(tracks []series.Track, sigma, tau float64) smoother {
	s := smoother{sigma: sigma, tau: tau, tracks: tracks}
	for _, k := range tracks {
		n := len(k.Times)
		before, after := make([]weightedSum, n), make([]weightedSum, n)
		for i, v := range k.Values {
			before[i], after[i] = weightedSum{v, 1}, weightedSum{v, 1}
		}
		for i, j := 1, n-2; i < n; i, j = i+1, j-1 {
			before[i] = before[i].plus(math.Exp((k.Times[i-1]-k.Times[i])/tau), before[i-1])
			after[j] = after[j].plus(math.Exp((k.Times[j]-k.Times[j+1])/tau), after[j+1])
		}
		s.before, s.after = append(s.before, before), append(s.after, after)
	}
	return s
}

// at returns the average along waves of the given speed, or NaN without tracks.
func (s *smoother) at(t, x, waveSpeed float64) float64 {
	// Terms this far below the greatest, in their exponent, are left out.
	const negligible = 16
	// The sum is kept relative to its greatest term, so that it does not
	// underflow in a long gap.
	var sum weightedSum
	nearest := math.Inf(1)
	add := func(distance float64, term weightedSum) {
		if distance < nearest {
			sum, nearest = term.plus(math.Exp(distance-nearest), sum), distance
		} else {
			sum = sum.plus(math.Exp(nearest-distance), term)
		}
	}
	visit := func(i int) bool {
		k := &s.tracks[i]
		across := math.Abs(x-k.X) / s.sigma
		if across > nearest+negligible {
			return false
		}
		passing := t - (x-k.X)*series.Kmh/waveSpeed
		j := sort.SearchFloat64s(k.Times, passing)
		if j > 0 {
			add(across+(passing-k.Times[j-1])/s.tau, s.before[i][j-1])
		}
		if j < len(k.Times) {
			add(across+(k.Times[j]-passing)/s.tau, s.after[i][j])
		}
		return true
	}
	next := sort.Search(len(s.tracks), func(i int) bool { return s.tracks[i].X >= x })
	for i := next; i < len(s.tracks) && visit(i); i++ {
	}
	for i := next - 1; i >= 0 && visit(i); i-- {
	}
	return sum.total / sum.weight
}
