package optim

import (
	"math"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// Adam is the method of Kingma and Ba (arXiv 1412.6980).
type Adam struct {
	// Beta1 and Beta2 are the decay rates of the gradient's mean and mean square.
	// Epsilon is added to the root of the latter.
	Beta1, Beta2, Epsilon float64

	state []float64 // means, mean squares, the number of steps
}

// NewAdam returns Adam for n parameters, with β = 0.9 and 0.999 and ε = 1e-8.
func NewAdam(n int) *Adam {
	return &Adam{Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, state: make([]float64, 2*n+1)}
}

// Step implements [Optimizer].
func (a *Adam) Step(params, gradient []float64, rate float64) {
	n := len(a.state) / 2
	a.state[2*n]++
	step := adamStep(a.Beta1, a.Beta2, a.Epsilon, rate, a.state[2*n])
	kernel.Adam(params, a.state[:n], a.state[n:2*n], gradient, &step)
}

// State implements [Optimizer].
func (a *Adam) State() []float64 { return a.state }

// adamStep folds the corrections for the averages' zero start into the rate and ε.
func adamStep(beta1, beta2, epsilon, rate, count float64) kernel.AdamStep {
	root := math.Sqrt(1 - math.Pow(beta2, count))
	return kernel.AdamStep{
		Keep1: beta1, Take1: 1 - beta1, Keep2: beta2, Take2: 1 - beta2,
		Rate: rate * root / (1 - math.Pow(beta1, count)), Floor: epsilon * root,
	}
}
