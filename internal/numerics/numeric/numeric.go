// Package numeric holds the scalar helpers that several packages share.
package numeric

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// Finite reports whether none of the values is NaN or infinite.
func Finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}

// PseudoHuber returns a loss that is r² for a residual r well below the
// threshold δ and grows as 2δ|r| beyond it, 2δ²(√(1 + r²/δ²) - 1), and its
// derivative (Charbonnier et al., 1994). An infinite threshold gives r².
func PseudoHuber(r, threshold float64) (loss, slope float64) {
	root := math.Sqrt(1 + r*r/(threshold*threshold))
	return 2 * r * r / (1 + root), 2 * r / root
}

// Interpolate returns the value at v of the polyline through n points, whose
// knots do not fall. It is level beyond its ends, and NaN without points. Where
// two knots are equal, the later one's value holds.
func Interpolate(n int, v float64, knot, value func(int) float64) float64 {
	switch i := sort.Search(n, func(i int) bool { return knot(i) > v }); {
	case n == 0:
		return math.NaN()
	case i == 0:
		return value(0)
	case i == n:
		return value(n - 1)
	default:
		share := (v - knot(i-1)) / (knot(i) - knot(i-1))
		return value(i-1) + share*(value(i)-value(i-1))
	}
}

// Polyline is [Interpolate] over slices.
func Polyline(knots, values []float64, v float64) float64 {
	return Interpolate(len(knots), v, func(i int) float64 { return knots[i] }, func(i int) float64 { return values[i] })
}

// MeanSize returns the mean absolute value, or NaN without values.
func MeanSize(values []float64) float64 { return floats.Norm(values, 1) / float64(len(values)) }

// RootMeanSquare returns NaN without values.
func RootMeanSquare(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}

// Thin returns at most the given number of evenly spread items, the first and the last among them.
func Thin[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	kept := make([]T, most)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(most-1)]
	}
	return kept
}
