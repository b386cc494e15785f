package optim

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
	"github.com/stackpinn/stackpinn/internal/numerics/linalg"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/numerics/pool"
)

// blockRows is how many rows of a Jacobian are held at once to sum JᵀJ.
const blockRows = 512

// normalEquations gives damped least-squares steps -(JᵀJ + λI)⁻¹Jᵀr.
//
// The primal form sums JᵀJ block of rows by block of rows. The dual form keeps J
// and uses the equal -Jᵀ(JJᵀ + λI)⁻¹r, whose matrix has a row for each residual.
// Both leave out the rows of J that are zero, as those of an idle one-sided
// penalty are.
type normalEquations struct {
	residuals int
	loss      float64
	gradient  []float64 // Jᵀr
	trace     float64   // of JᵀJ

	dual     bool
	block    linalg.Matrix
	rows     [][]float64    // of block
	values   []float64      // the residuals of those rows
	jacobian *linalg.Matrix // the part of block in use
	kept     []int          // the number of each of its rows

	gram   linalg.Matrix
	update linalg.Gram
	factor linalg.Cholesky
	shift  []float64
	solved []float64
	pool   pool.Pool
}

// dualIsCheaper reports whether J, JJᵀ and its factor fit into the memory of JᵀJ
// and its factor. The dual form then takes at most two thirds of the work.
func dualIsCheaper(residuals, params int) bool { return 4*residuals <= 3*params }

func resize(s []float64, n int) []float64 { return slices.Grow(s[:0], n)[:n] }

// build linearizes a problem at params.
func (e *normalEquations) build(
	ctx context.Context, p LeastSquares, params []float64, allowDual bool, threads int,
) error {
	n := len(params)
	e.residuals, e.loss, e.trace = p.Load(params), 0, 0
	e.dual = allowDual && dualIsCheaper(e.residuals, n)
	e.update.Threads, e.factor.Threads = pool.Threads(threads), pool.Threads(threads)
	e.gradient = resize(e.gradient, n)
	clear(e.gradient)
	if e.dual {
		e.reserve(kernel.Pad(e.residuals), n)
	} else {
		e.reserve(blockRows, n)
		e.gram.Reset(n, n)
	}
	for next := 0; next < e.residuals; {
		if err := ctx.Err(); err != nil {
			return err
		}
		next = e.fill(p, next)
		e.addRows(e.gradient, e.values)
		if e.dual {
			e.gram.Reset(kernel.Pad(len(e.kept)), kernel.Pad(len(e.kept)))
			e.update.AddRows(&e.gram, e.jacobian)
		} else {
			e.update.AddColumns(&e.gram, e.jacobian)
		}
	}
	if e.residuals == 0 {
		return errors.New("the loss has no residuals; give its terms some points and weight")
	}
	order, _ := e.gram.Dims()
	for i := range order {
		e.trace += e.gram.Row(i)[i]
	}
	if !numeric.Finite(e.loss, e.trace) {
		return ErrNotFinite
	}
	return nil
}

func (e *normalEquations) reserve(rows, cols int) {
	if r, c := e.block.Dims(); r == rows && c == cols {
		return
	}
	e.block.Reset(rows, cols)
	e.rows, e.values = e.rows[:0], resize(e.values, rows)
	for i := range rows {
		e.rows = append(e.rows, e.block.Row(i))
	}
}

// fill takes rows from number next on until the block is nearly full, or in the
// dual form until none is left. It returns the number of the first not taken.
func (e *normalEquations) fill(p LeastSquares, next int) int {
	e.kept = e.kept[:0]
	for next < e.residuals && (e.dual || 4*len(e.kept) < 3*len(e.rows)) {
		from := len(e.kept)
		to := min(len(e.rows), from+e.residuals-next)
		p.Jacobian(e.rows[from:to], e.values[from:to], next)
		for i := from; i < to; i, next = i+1, next+1 {
			e.loss += e.values[i] * e.values[i]
			if !slices.ContainsFunc(e.rows[i], func(v float64) bool { return v != 0 }) {
				continue
			}
			if free := len(e.kept); free < i {
				copy(e.rows[free], e.rows[i])
				e.values[free] = e.values[i]
			}
			e.kept = append(e.kept, next)
		}
	}
	// Zero rows fill the kernels' last vector, and change no step.
	for i := len(e.kept); i < kernel.Pad(len(e.kept)); i++ {
		clear(e.rows[i])
		e.values[i] = 0
	}
	e.jacobian = e.block.Slice(0, kernel.Pad(len(e.kept)))
	return next
}

// addRows adds the kept rows, each times its weight, to dst. Threads share it by
// columns, so their number does not change the sums.
func (e *normalEquations) addRows(dst, weights []float64) {
	parts := e.update.Threads
	e.pool.Work = func(_, part int) {
		from, to := part*len(dst)/parts, (part+1)*len(dst)/parts
		for i, row := range e.rows[:len(e.kept)] {
			floats.AddScaled(dst[from:to], weights[i], row[from:to])
		}
	}
	e.pool.Run(parts, parts)
}

// damp factorizes the system for one λ.
func (e *normalEquations) damp(damping float64) error {
	order, _ := e.gram.Dims()
	e.shift = resize(e.shift, order)
	for i := range e.shift {
		e.shift[i] = damping
	}
	return e.factor.Factorize(&e.gram, e.shift)
}

// step stores the damped Gauss–Newton step.
func (e *normalEquations) step(dst []float64) {
	if e.dual {
		e.solved = append(e.solved[:0], e.values[:len(e.shift)]...)
		e.solveDual(dst)
	} else {
		copy(dst, e.gradient)
		e.solvePrimal(dst)
	}
}

// stepFor stores the step for other residuals than the problem's, which dual
// equations take whole.
func (e *normalEquations) stepFor(dst, residuals []float64) {
	clear(e.solved)
	for i, row := range e.kept {
		e.solved[i] = residuals[row]
	}
	e.solveDual(dst)
}

// solvePrimal turns Jᵀr into the step for r.
func (e *normalEquations) solvePrimal(x []float64) {
	e.factor.Solve(x)
	floats.Scale(-1, x)
}

// solveDual stores the step for the residuals in e.solved.
func (e *normalEquations) solveDual(dst []float64) {
	e.solvePrimal(e.solved)
	clear(dst)
	e.addRows(dst, e.solved)
}
