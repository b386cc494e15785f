package law

import (
	"errors"
	"math"

	"github.com/stackpinn/stackpinn/dual"
)

// Function is a function of the state, the time and the position: a source
// s(u, t, x), or as a [Flux], one that varies. It may jump in t and in x.
type Function struct {
	// At returns the value for parameters in the order of [Problem.Params]. A
	// source thus finds the flux's parameters before its own, and may share them.
	// At must not allocate and must be safe for concurrent use.
	At func(u, t, x dual.Number, params []dual.Number) dual.Number
	// Parameters are those that the function adds to the problem.
	Parameters []Param
	// BreaksT and BreaksX are the rising times and fixed positions at which the
	// function is known to jump or bend. They are optional, and keep a solver from
	// stepping over a brief or narrow feature.
	BreaksT, BreaksX []float64
	// Rows is optional, and returns the same function at the positions x, for many states at once.
	Rows func(x []float64, params []dual.Number) RowFunc
}

// RowFunc evaluates a flux or a source at fixed positions. It takes a row of values for each
// of m conserved variables, and fills a row of out for each. Unless jacobian is nil, its row i·m + k
// gets the derivative of output i in variable k. It must not allocate, and need not be safe for concurrent use.
type RowFunc = func(out, jacobian, u [][]float64, t float64)

// Eval returns NaN: a flux that varies has no value for a state alone.
func (*Function) Eval(dual.Number, []dual.Number) dual.Number {
	nan := math.NaN()
	return dual.Number{Real: nan, E1: nan, E2: nan, E12: nan}
}

// Params returns Parameters.
func (f *Function) Params() []Param { return f.Parameters }

// Validate reports a missing At, and breaks that do not rise.
func (f *Function) Validate() error {
	if f.At == nil {
		return errors.New("the function has no value; set At")
	}
	if err := checkRising("break in t", f.BreaksT); err != nil {
		return err
	}
	return checkRising("break in x", f.BreaksX)
}

// Values returns the values of parameters, as [Function.At] and [Flux.Eval] take them.
func Values(params []Param) []dual.Number {
	var values []dual.Number
	for _, p := range params {
		values = append(values, dual.Const(p.Value))
	}
	return values
}

// FluxVaries reports whether the flux depends on t or x.
func (p Problem) FluxVaries() bool {
	_, varies := p.Flux.(*Function)
	return varies
}

// FluxFunction returns the flux as f(u, t, x), whether or not it varies.
func (p Problem) FluxFunction() *Function {
	if f, ok := p.Flux.(*Function); ok {
		return f
	}
	flux, own := p.Flux, p.Flux.Params()
	return &Function{Parameters: own, At: func(u, _, _ dual.Number, params []dual.Number) dual.Number {
		return flux.Eval(u, params[:len(own)])
	}}
}
