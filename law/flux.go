// Package law describes a scalar conservation law
//
//	∂u/∂t + ∂f(u, t, x)/∂x = ν ∂²u/∂x² + s(u, t, x)
//
// by its flux, source, domain and conditions, and solves the Riemann problem of
// a flux f(u) exactly. It knows no solver.
//
// A flux is written once, over hyper-dual numbers, which gives its derivatives
// in the state and in its parameters.
package law

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
)

// Param is a named parameter of a flux or a source.
type Param struct {
	Name     string
	Value    float64
	Positive bool // only values above zero make sense
}

// Flux is a flux function f(u) with parameters that a solver may fit. One that
// also depends on t or x is a [*Function].
type Flux interface {
	// Eval returns f(u) for the given parameters, which are in the order of
	// Params. It must not allocate and must be safe for concurrent use.
	Eval(u dual.Number, params []dual.Number) dual.Number
	// Params returns the parameters at the flux's own values.
	Params() []Param
}

// Bounded is implemented by a Flux whose states make physical sense only in a
// range, such as densities from zero to a jam.
type Bounded interface {
	// Bounds returns the range for parameters in the order of Params.
	Bounds(params []float64) (lo, hi float64)
}

// Rowwise is implemented by a Flux that evaluates many states at once, faster than Eval would.
type Rowwise interface {
	// Rows is as in a [Function].
	Rows(x []float64, params []dual.Number) RowFunc
}

// RowsOf returns the rows of a flux, given a function for its value and its slope at one state.
func RowsOf(at func(u float64) (f, speed float64)) RowFunc {
	return func(out, jacobian, u [][]float64, _ float64) {
		values := out[0][:len(u[0])]
		speeds := values // which then overwrite them
		if jacobian != nil {
			speeds = jacobian[0][:len(values)]
		}
		for j, state := range u[0] {
			f, speed := at(state)
			speeds[j] = speed
			values[j] = f
		}
	}
}

// FluxFunc is a Flux with no parameters.
type FluxFunc func(u dual.Number) dual.Number

// Eval returns f(u).
func (f FluxFunc) Eval(u dual.Number, _ []dual.Number) dual.Number { return f(u) }

// Params returns nil.
func (FluxFunc) Params() []Param { return nil }

// Bind returns f with its parameters fixed at their own values.
func Bind(f Flux) FluxFunc {
	if bound, ok := f.(FluxFunc); ok {
		return bound
	}
	params := Values(f.Params())
	return func(u dual.Number) dual.Number { return f.Eval(u, params) }
}

// MaxSpeed returns the largest wave speed |f′(u)| for u in [lo, hi], which need
// not be at either end. It is NaN if it finds a state where f′ is not defined.
func (f FluxFunc) MaxSpeed(lo, hi float64) float64 {
	top := 0.0
	for _, u := range append(f.inflections(lo, hi), scanStates(lo, hi)...) {
		top = max(top, math.Abs(f.speed(u)))
	}
	return top
}

func (f FluxFunc) value(u float64) float64 { return f(dual.Const(u)).Real }

func (f FluxFunc) speed(u float64) float64 { return f(dual.Number{Real: u, E1: 1}).E1 }
