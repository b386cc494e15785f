// Package minimize adapts objectives to gonum's optimize package.
package minimize

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// Problem returns the problem of an objective that gives its value and stores
// its gradient in one pass. gonum asks for the two separately, so the last
// evaluation is cached. A run stops when ctx is cancelled.
func Problem(ctx context.Context, objective func(gradient, x []float64) float64) optimize.Problem {
	var at, gradient []float64
	var value float64
	evaluate := func(x []float64) float64 {
		if at == nil || !slices.Equal(x, at) {
			at, gradient = append(at[:0], x...), slices.Grow(gradient[:0], len(x))[:len(x)]
			value = objective(gradient, at)
		}
		return value
	}
	return optimize.Problem{
		Func: evaluate,
		Grad: func(dst, x []float64) {
			evaluate(x)
			copy(dst, gradient)
		},
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
}
