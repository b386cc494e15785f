package optim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// maxLeastSquaresParams is the most parameters that [LevenbergMarquardt] takes.
// Its two square matrices then need 1 GiB.
const maxLeastSquaresParams = 8192

// ErrNotFinite is the error of a least-squares problem at parameters where it has no finite linear model.
var ErrNotFinite = errors.New("a residual or one of its derivatives is not finite")

const (
	// window is how many residuals are held at once. Dual equations, whose
	// residuals are fewer than the parameters, so get theirs in one piece.
	window = 2 * maxLeastSquaresParams

	firstDamping = 0.1 // over the mean of JᵀJ's diagonal
	failure      = 5   // the factor on the damping when no part of a step helps
	probe        = 0.1 // the part of a step over which its curvature is measured

	epsilon = 0x1p-52
)

// trials are the parts of a step that are tried, and the factor on the damping
// if each is the best. A shorter step costs one evaluation, where a new damping
// would cost a factorization.
var trials = [...]struct{ length, factor float64 }{{1, 0.5}, {0.5, 1.3}, {0.25, 2.5}}

// LevenbergMarquardt minimises a sum of squares by damped Gauss–Newton steps
// with geodesic acceleration (Transtrum and Sethna, arXiv 1201.5885). It searches
// along θ + s·v + s²·a/2, where
//
//	(JᵀJ + λI) v = -Jᵀr,   (JᵀJ + λI) a = -Jᵀr″
//
// and r″ is the second derivative of the residuals along v.
//
// For n parameters and m residuals an iteration takes about m·n² + n³/3
// operations, and 16·n² bytes whatever m is. With m up to ¾·n it solves with JJᵀ
// instead, and m and n change places. Any number of threads gives the same bits.
type LevenbergMarquardt struct {
	// Damping is λ, and all that is remembered between iterations: restoring it
	// continues a run bit for bit. Zero picks one from the next Jacobian.
	Damping float64
	// Tolerance is the part of the loss that a step must promise to remove.
	Tolerance float64
	Threads   int // the most to use; zero means all processors

	equations                           normalEquations
	velocity, acceleration, trial, best []float64
	residuals, curvatures               []float64 // a window of each
}

// NewLevenbergMarquardt returns the method for n parameters, with a tolerance of
// 1e-12. More than 8,192 parameters is an error.
func NewLevenbergMarquardt(n int) (*LevenbergMarquardt, error) {
	if err := checkSize(n); err != nil {
		return nil, err
	}
	return &LevenbergMarquardt{Tolerance: 1e-12}, nil
}

func checkSize(n int) error {
	if n < 1 {
		return errors.New("there are no parameters to fit")
	}
	if n > maxLeastSquaresParams {
		return fmt.Errorf("%d parameters are too many for Gauss–Newton steps, which would need %.1f GiB: the limit "+
			"is %d; use a smaller network, or SOAP",
			n, 16*float64(n)*float64(n)/(1<<30), maxLeastSquaresParams)
	}
	return nil
}

// Step takes one iteration and returns the loss after it. The problem may change
// between calls, as when its points are drawn again.
//
// The status is [Running] if the loss fell. Otherwise it is [Converged] or
// [Stalled], and then, as after an error, params and Damping are unchanged.
func (lm *LevenbergMarquardt) Step(
	ctx context.Context, p LeastSquares, params []float64,
) (loss float64, status Status, err error) {
	n, e := len(params), &lm.equations
	if err := checkSize(n); err != nil {
		return 0, Running, err
	}
	if !(lm.Damping >= 0 && lm.Tolerance >= 0) || !numeric.Finite(lm.Damping) {
		return 0, Running, fmt.Errorf("the damping %g and the tolerance %g must be finite and not negative",
			lm.Damping, lm.Tolerance)
	}
	if err := e.build(ctx, p, params, true, lm.Threads); err != nil {
		return e.loss, Running, err
	}
	lm.velocity, lm.acceleration = resize(lm.velocity, n), resize(lm.acceleration, n)
	lm.trial, lm.best = resize(lm.trial, n), resize(lm.best, n)

	diagonal, damping := e.trace/float64(n), lm.Damping
	if damping == 0 {
		damping = firstDamping * diagonal
	}
	damping = max(damping, epsilon*epsilon*diagonal) // from zero it could not grow again
	undamped := false
	for status = Converged; e.trace > 0 && damping > 0 && !math.IsInf(damping, 1); damping *= failure {
		if err := ctx.Err(); err != nil {
			return e.loss, Running, err
		}
		if e.damp(damping) != nil {
			continue // rounding in the matrix outweighs the damping
		}
		e.step(lm.velocity)
		if -floats.Dot(e.gradient, lm.velocity) <= lm.Tolerance*e.loss || lm.negligible(params) {
			if status == Stalled || undamped {
				break
			}
			// The damping may hide a gain along directions of little curvature.
			damping, undamped = epsilon*e.trace, true
			continue
		}
		lm.accelerate(p, params)
		if loss, factor := lm.search(p, params); loss < e.loss {
			copy(params, lm.best)
			lm.Damping = damping * factor
			return loss, Running, nil
		}
		status = Stalled
	}
	return e.loss, status, nil
}

// negligible reports whether the step would change no parameter beyond rounding.
func (lm *LevenbergMarquardt) negligible(params []float64) bool {
	for i, v := range lm.velocity {
		if !(math.Abs(v) <= epsilon*math.Abs(params[i])) {
			return false
		}
	}
	return true
}

func (lm *LevenbergMarquardt) load(p LeastSquares, params []float64) {
	if p.Load(params) != lm.equations.residuals {
		panic("optim: the number of residuals depends on the parameters")
	}
}

// accelerate finds the acceleration. A central difference gives r″ without J·v.
func (lm *LevenbergMarquardt) accelerate(p LeastSquares, params []float64) {
	e := &lm.equations
	clear(lm.acceleration)
	for first := 0; first < e.residuals; first += window {
		count := min(window, e.residuals-first)
		lm.residuals, lm.curvatures = resize(lm.residuals, count), resize(lm.curvatures, count)
		clear(lm.curvatures)
		for _, node := range [...]struct{ at, weight float64 }{{probe, 1}, {-probe, 1}, {0, -2}} {
			lm.load(p, floats.AddScaledTo(lm.trial, params, node.at, lm.velocity))
			p.Residuals(lm.residuals, first)
			floats.AddScaled(lm.curvatures, node.weight/(probe*probe), lm.residuals)
		}
		if !e.dual {
			p.Pullback(lm.trial, lm.curvatures, first)
			floats.Add(lm.acceleration, lm.trial)
		}
	}
	if e.dual {
		e.stepFor(lm.acceleration, lm.curvatures)
	} else {
		e.solvePrimal(lm.acceleration)
	}
	if !numeric.Finite(lm.acceleration...) {
		clear(lm.acceleration) // a probe left the residuals' domain
	}
}

// search leaves the best trial in lm.best, and returns its loss and its factor on the damping.
func (lm *LevenbergMarquardt) search(p LeastSquares, params []float64) (best, factor float64) {
	best = lm.equations.loss
	for _, trial := range trials {
		floats.AddScaledTo(lm.trial, params, trial.length, lm.velocity)
		floats.AddScaled(lm.trial, trial.length*trial.length/2, lm.acceleration)
		if loss := lm.lossAt(p, lm.trial); loss < best {
			best, factor = loss, trial.factor
			copy(lm.best, lm.trial)
		} else if factor != 0 {
			break // past the minimum
		}
	}
	return best, factor
}

func (lm *LevenbergMarquardt) lossAt(p LeastSquares, params []float64) (loss float64) {
	lm.load(p, params)
	for first := 0; first < lm.equations.residuals; first += window {
		lm.residuals = resize(lm.residuals, min(window, lm.equations.residuals-first))
		p.Residuals(lm.residuals, first)
		for _, r := range lm.residuals {
			loss += r * r
		}
	}
	return loss
}

// Covariance returns the rows and columns of (JᵀJ + ridge·I)⁻¹ for the parameters
// with the given indices. If each residual is divided by its standard deviation,
// that is their covariance in the Laplace approximation, under a prior of variance
// 1/ridge on every parameter. If all share an unknown variance, multiply by it.
//
// A network's weights are never all determined, so they need a positive ridge.
// A variance near 1/ridge says that the residuals tell nothing of that parameter.
func (lm *LevenbergMarquardt) Covariance(
	ctx context.Context, p LeastSquares, params []float64, ridge float64, indices []int,
) (*mat.SymDense, error) {
	e := &lm.equations
	if err := checkSize(len(params)); err != nil {
		return nil, err
	}
	if len(indices) == 0 || slices.Min(indices) < 0 || slices.Max(indices) >= len(params) {
		return nil, fmt.Errorf("a covariance needs some indices from 0 to %d, not %v", len(params)-1, indices)
	}
	if ridge < 0 || !numeric.Finite(ridge) {
		return nil, fmt.Errorf("the ridge %g must be finite and not negative", ridge)
	}
	if err := e.build(ctx, p, params, false, lm.Threads); err != nil {
		return nil, err
	}
	if err := e.damp(ridge); err != nil {
		return nil, fmt.Errorf("the residuals do not determine every parameter; raise the ridge: %w", err)
	}
	covariance, column := mat.NewSymDense(len(indices), nil), make([]float64, len(params))
	for i, index := range indices {
		clear(column)
		column[index] = 1
		e.factor.Solve(column)
		// Beyond this variance inflation, rounding in JᵀJ has decided the answer.
		if column[index]*e.gram.Row(index)[index] > 1e-3/epsilon {
			return nil, fmt.Errorf("the residuals do not determine parameter %d; raise the ridge", index)
		}
		for j, other := range indices[:i+1] {
			covariance.SetSym(i, j, column[other])
		}
	}
	return covariance, nil
}
