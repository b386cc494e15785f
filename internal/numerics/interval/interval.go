// Package interval scores 90 % bands against the truth.
package interval

import (
	"math"

	"golang.org/x/exp/stats"
)

// Level is the share of the truth that a band should hold.
const Level = 0.9

// A Score judges a band.
type Score struct {
	// Coverage is the share of the truth that it holds.
	Coverage float64
	// Own is its mean interval score (Gneiting and Raftery, 2007): the width, and 20 times
	// any miss. Constant is that of the best band of one width about the estimate.
	Own, Constant float64
}

// Judge takes slices of one length, which is not zero.
func Judge(low, high, estimate, truth []float64) (s Score) {
	const penalty = 2 / (1 - Level)
	n, errors := float64(len(truth)), make([]float64, len(truth))
	for i, u := range truth {
		miss := max(low[i]-u, u-high[i], 0)
		if s.Own += (high[i] - low[i] + penalty*miss) / n; miss == 0 {
			s.Coverage += 1 / n
		}
		errors[i] = math.Abs(estimate[i] - u)
	}
	half := stats.Quantiles(errors, Level)[0]
	for _, e := range errors {
		s.Constant += (2*half + penalty*max(e-half, 0)) / n
	}
	return s
}
