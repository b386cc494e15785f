package series

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Smoothstep rises from 0 to 1 as v goes from lo to hi, with no slope at either.
func Smoothstep(lo, hi, v float64) float64 {
	s := min(max((v-lo)/(hi-lo), 0), 1)
	return s * s * (3 - 2*s)
}

// Quantile returns the value that the given share of the values do not exceed.
func Quantile(share float64, values []float64) float64 {
	return stat.Quantile(share, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

// MedianAndDeviation returns a centre and a standard deviation that outliers do not move.
func MedianAndDeviation(values []float64) (median, deviation float64) {
	median = Quantile(0.5, values)
	distances := make([]float64, len(values))
	for i, v := range values {
		distances[i] = math.Abs(v - median)
	}
	return median, 1.48 * Quantile(0.5, distances)
}
