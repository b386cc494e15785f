package kernel

import "math"

// AdamStep holds the coefficients of one call of [Adam].
type AdamStep struct {
	Keep1, Take1 float64 // β₁ and 1-β₁
	Keep2, Take2 float64 // β₂ and 1-β₂
	Rate, Floor  float64
}

// Adam updates the moving averages of the gradient and of its square, and
// subtracts Rate·mean/(√square + Floor) from x. The slices may have any length,
// but all the same.
func Adam(x, mean, square, gradient []float64, step *AdamStep) {
	n := len(x)
	if len(mean) != n || len(square) != n || len(gradient) != n {
		panic("kernel: lengths differ")
	}
	whole := n - n%Lanes
	if whole > 0 {
		adam(x[:whole], mean, square, gradient, step)
	}
	adamPortable(x[whole:], mean[whole:], square[whole:], gradient[whole:], step)
}

func adamPortable(x, mean, square, gradient []float64, step *AdamStep) {
	for i, g := range gradient[:len(x)] {
		mean[i] = step.Keep1*mean[i] + step.Take1*g
		square[i] = step.Keep2*square[i] + step.Take2*(g*g)
		x[i] -= step.Rate * (mean[i] / (math.Sqrt(square[i]) + step.Floor))
	}
}
