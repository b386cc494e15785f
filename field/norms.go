package field

import (
	"math"

	"golang.org/x/exp/stats"
	"gonum.org/v1/gonum/floats"
)

// RelativeL1 returns ‖estimate - truth‖₁ / ‖truth‖₁, or the mean absolute error
// if the truth is all zero. Like every measure here, it gives NaN if a value is
// NaN, and panics if the slices are empty or differ in length.
func RelativeL1(estimate, truth []float64) float64 {
	errors := absoluteErrors(estimate, truth)
	if size := floats.Norm(truth, 1); size != 0 {
		return floats.Sum(errors) / size
	}
	return stats.Mean(errors)
}

// RelativeL2 returns ‖estimate - truth‖₂ / ‖truth‖₂, or the RMSE if the truth is
// all zero.
func RelativeL2(estimate, truth []float64) float64 {
	if size := floats.Norm(truth, 2); size != 0 {
		return floats.Norm(absoluteErrors(estimate, truth), 2) / size
	}
	return RMSE(estimate, truth)
}

// RMSE returns the root mean square of estimate - truth.
func RMSE(estimate, truth []float64) float64 {
	return floats.Norm(absoluteErrors(estimate, truth), 2) / math.Sqrt(float64(len(truth)))
}

func absoluteErrors(estimate, truth []float64) []float64 {
	if len(estimate) != len(truth) || len(truth) == 0 {
		panic("field: estimate and truth are empty or differ in length")
	}
	errors := make([]float64, len(truth))
	for i, u := range truth {
		errors[i] = math.Abs(estimate[i] - u)
	}
	return errors
}
