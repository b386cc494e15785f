package godunov

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// variation returns the mean distance of values from their median.
func variation(values []float64) float64 {
	// The sum is least at the median, so that of a sample serves.
	const samples = 1024
	sample := make([]float64, min(samples, len(values)))
	for i := range sample {
		_, place := math.Modf(float64(i) * math.Phi)
		sample[i] = values[int(place*float64(len(values)))]
	}
	slices.Sort(sample)
	median, sum := sample[len(sample)/2], 0.0
	for _, v := range values {
		sum += math.Abs(v - median)
	}
	return sum / float64(len(values))
}

// setScales sets [SystemResult.Scales]. It takes the levels with a half and a quarter of the cells, if there are any.
func (l *level) setScales(coarser ...*level) {
	const (
		ofRange  = 0.01  // so that a spike in a sliver of the domain is not all that counts
		rounding = 1e-10 // the share of its size by which a constant may drift
	)
	fields := l.result.Fields
	means, sizes, swings := make([]float64, l.m), make([]float64, l.m), make([]bool, l.m)
	for k, f := range fields {
		means[k] = floats.Norm(f.U, 1) / float64(len(f.U))
		carried := l.carried(k)
		sizes[k], swings[k] = max(means[k], tenth*carried), rangeInTime(f) > tenth*max(means[k], carried)
	}
	for k, f := range fields {
		varied := l.variations[k]
		// An error of first order would fall to a quarter, and a true variation not at all.
		vanishes := len(coarser) == 2 && varied < 0.9*coarser[0].variations[k] && varied < 0.55*coarser[1].variations[k]
		floor := tenth * sizes[k]
		if varied > rounding*sizes[k] && !vanishes {
			floor = ofRange * rangeInX(f)
			// Beside large waves, the small variation of a steady flow is that of a constant.
			if slices.Contains(swings[:k], true) || slices.Contains(swings[k+1:], true) {
				floor = max(floor, tenth*means[k])
			}
		}
		l.result.Scales = append(l.result.Scales, cmp.Or(max(varied, floor), 1))
	}
}

// tenth is the share of a size that counts as a large change of it.
const tenth = 0.1

// rangeInX returns the range of a field along x, on average over its times.
func rangeInX(f *field.Field) (mean float64) {
	for i := range f.T {
		mean += (floats.Max(f.Row(i)) - floats.Min(f.Row(i))) / float64(len(f.T))
	}
	return mean
}

// rangeInTime returns the range of a field along t, on average over some of its places.
func rangeInTime(f *field.Field) (mean float64) {
	line := make([]float64, len(f.T))
	for place := range fewCells {
		for i := range line {
			line[i] = f.At(i, nthOfFew(place, len(f.X)))
		}
		mean += (floats.Max(line) - floats.Min(line)) / fewCells
	}
	return mean
}

// fewCells are enough to tell a size.
const fewCells = 64

func nthOfFew(i, cells int) int { return (2*i + 1) * cells / (2 * fewCells) }

// carried returns the mean change of a component in a wave that carries its whole flux. That gives a
// size to one that is at rest, such as the speed of sound to a velocity. One equation has none.
func (l *level) carried(k int) (mean float64) {
	const share = 1e-3 // of that wave, so that the change is linear
	u, w, flux := make([]float64, l.m), make([]float64, l.m), make([]float64, l.m)
	for i := 0; i < fewCells && l.m > 1 && l.topSpeed > 0; i++ {
		j := nthOfFew(i, l.n)
		l.law.Flux(flux, column(u, l.cells, j), l.domain.T.Max, l.centres[j])
		l.law.Primitive(w, u)
		u[k] += share * math.Abs(flux[k]) / l.topSpeed
		l.law.Primitive(u, u)
		if change := math.Abs(u[k] - w[k]); numeric.Finite(change) {
			mean += change / share / fewCells
		}
	}
	return mean
}
