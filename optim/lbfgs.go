package optim

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/optimize"

	"github.com/stackpinn/stackpinn/internal/numerics/minimize"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// Finish says how a run of [LBFGS] ended.
type Finish struct {
	Iterations  int
	Start, Loss float64 // the loss before and after
	Reason      string  // why it stopped, in words
}

// LBFGS improves params in place by up to the given number of iterations of
// gonum's L-BFGS. The objective returns the loss and stores its gradient, and
// must give the same answer for the same parameters.
//
// The parameters never get worse. The only error is the context's, and then
// they are unchanged.
func LBFGS(
	ctx context.Context, params []float64, objective func(gradient, params []float64) float64, iterations int,
) (Finish, error) {
	problem := minimize.Problem(ctx, objective)
	loss := problem.Func(params)
	finish := Finish{Start: loss, Loss: loss, Reason: "reached the iteration limit"}
	if iterations < 1 {
		return finish, nil
	}
	if !numeric.Finite(loss) {
		finish.Reason = "the loss at the start is not finite"
		return finish, nil
	}
	result, err := optimize.Minimize(problem, params, &optimize.Settings{
		MajorIterations: iterations + 1, // gonum counts the starting point
		Converger:       &optimize.FunctionConverge{Relative: 1e-9, Iterations: 20},
	}, &optimize.LBFGS{Store: 50})
	if ctx.Err() != nil {
		return Finish{}, ctx.Err()
	}
	switch {
	case errors.Is(err, optimize.ErrLinesearcherFailure), errors.Is(err, optimize.ErrNoProgress):
		finish.Reason = "the line search found no lower loss"
	case err != nil:
		finish.Reason = err.Error()
	case result.Status == optimize.GradientThreshold:
		finish.Reason = "the gradient vanished"
	case result.Status == optimize.FunctionConvergence:
		finish.Reason = "the loss stopped falling"
	}
	if result != nil && result.F < finish.Start {
		copy(params, result.X)
		finish.Iterations, finish.Loss = result.MajorIterations-1, result.F
	}
	return finish, nil
}
