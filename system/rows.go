package system

import (
	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// Rows holds many states, with a row for each variable.
type Rows = [][]float64

// RowFunc evaluates a flux or a source at fixed positions, for a conserved state at each.
type RowFunc = law.RowFunc

// Rowwise is implemented by a Law that evaluates itself over rows of plain numbers, which
// is many times faster than one state at a time. Either method may return nil.
type Rowwise interface {
	// FluxRows returns the flux at the positions x.
	FluxRows(x []float64, params []dual.Number) RowFunc
	// SourceRows does so for the source, which for a [Bedded] law is its LevelSource.
	SourceRows(x []float64, params []dual.Number) RowFunc
}

// Upwinded is implemented by a Law whose flux depends on neither t nor x, and that has
// a Riemann solver of its own. Its methods are those of a finite-volume scheme that draws a
// line in each cell: w holds the components in the middles, and rises their changes across.
type Upwinded interface {
	Hyperbolic
	// PrimitiveRows and ConservedRows are Primitive and Conserved for many states.
	PrimitiveRows(w, u Rows, params []dual.Number)
	ConservedRows(u, w Rows, params []dual.Number)
	// Drift sets moved to the components after a short time, given as its ratio to a cell's width.
	Drift(moved, w, rises Rows, ratio float64, params []dual.Number)
	// Upwind sets f to the fluxes between the components on the left and on the right of some faces, and
	// returns the top speed of their waves.
	Upwind(f, left, right Rows, params []dual.Number) (speed float64)
}

// LevelSource returns the source of l, less the force of its bed if it is [Bedded]. It is nil if there is none.
func LevelSource(l Law) Func {
	if l, ok := l.(Bedded); ok {
		return l.LevelSource()
	}
	return l.Source()
}

// FluxRows returns the flux at the positions x, whether or not the law is [Rowwise].
func (e *Evaluator) FluxRows(x []float64) RowFunc {
	if l, ok := e.law.(Rowwise); ok {
		if f := l.FluxRows(x, e.Params); f != nil {
			return f
		}
	}
	return e.oneByOne(e.law.Flux, x)
}

// SourceRows is FluxRows for the [LevelSource], which the law must have.
func (e *Evaluator) SourceRows(x []float64) RowFunc {
	if l, ok := e.law.(Rowwise); ok {
		if f := l.SourceRows(x, e.Params); f != nil {
			return f
		}
	}
	return e.oneByOne(LevelSource(e.law), x)
}

func (e *Evaluator) oneByOne(f Func, positions []float64) RowFunc {
	m := len(e.in)
	state := make([]float64, m)
	return func(out, jacobian, u Rows, t float64) {
		for j, x := range positions {
			for k := range state {
				state[k] = u[k][j]
			}
			if jacobian == nil {
				f(e.out, e.load(state), dual.Const(t), dual.Const(x), e.Params)
			} else {
				e.Jacobian(e.jacobian, f, state, t, x)
			}
			for i, row := range jacobian {
				row[j] = e.jacobian[i]
			}
			for k := range e.out {
				out[k][j] = e.out[k].Real
			}
		}
	}
}
