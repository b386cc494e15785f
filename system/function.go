package system

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// Viscosity is the name by which a [Function] or a fit means the viscosity, unless the law has a parameter of that
// name.
const Viscosity = "viscosity"

// Function is a named curve that stands where a parameter would.
type Function struct {
	Name string
	// Of names its argument: x, which is the default, t, or a component or derived quantity.
	Of    string
	Curve law.Condition
	// Positive says that only values above zero make sense.
	Positive bool
}

// Argument returns Of, or x if that is empty.
func (f Function) Argument() string { return cmp.Or(f.Of, "x") }

// Expression is a number that depends on the components w, the time and the position. It takes
// parameters in the order of [Problem.Params], and must be safe for concurrent use.
//
// It may also have either of these methods, of which the first is as in [Rowwise], with one output:
//
//	Rows(x []float64, params []dual.Number) RowFunc
//	Breaks(d law.Domain) Breaks
type Expression interface {
	Eval(w []dual.Number, t, x dual.Number, params []dual.Number) dual.Number
}

// ExpressionFunc is an Expression given by a function.
type ExpressionFunc func(w []dual.Number, t, x dual.Number, params []dual.Number) dual.Number

// Eval calls f.
func (f ExpressionFunc) Eval(w []dual.Number, t, x dual.Number, params []dual.Number) dual.Number {
	return f(w, t, x, params)
}

// breaksOf returns where an expression, which may be nil, is known to jump or bend.
func breaksOf(e Expression, d law.Domain) Breaks {
	if e, ok := e.(interface{ Breaks(law.Domain) Breaks }); ok {
		return e.Breaks(d)
	}
	return Breaks{}
}

// RowsOf returns an expression in m components at the positions x.
func RowsOf(e Expression, m int, x []float64, params []dual.Number) RowFunc {
	if e, ok := e.(interface {
		Rows([]float64, []dual.Number) RowFunc
	}); ok {
		return e.Rows(x, params)
	}
	state := make([]dual.Number, m)
	return func(out, jacobian, w Rows, t float64) {
		for j, at := range x {
			for k := range state {
				state[k] = dual.Const(w[k][j])
			}
			out[0][j] = e.Eval(state, dual.Const(t), dual.Const(at), params).Real
			for k, row := range jacobian {
				state[k].E1 = 1
				row[j] = e.Eval(state, dual.Const(t), dual.Const(at), params).E1
				state[k].E1 = 0
			}
		}
	}
}

// expression returns a function as one in the components.
func (p Problem) expression(f Function) (Expression, error) {
	switch f.Argument() {
	case "x":
		return curveInX{f.Curve}, nil
	case "t":
		return curveInT{f.Curve}, nil
	}
	quantities := p.Quantities()
	i := slices.IndexFunc(quantities, func(q Quantity) bool { return q.Name == f.Of })
	if i < 0 {
		return nil, fmt.Errorf("%s is a function of %q; choose x, t, a component or a derived quantity", f.Name, f.Of)
	}
	return ExpressionFunc(func(w []dual.Number, t, x dual.Number, params []dual.Number) dual.Number {
		return law.Eval(f.Curve, quantities[i].Value.Eval(w, t, x, params))
	}), nil
}

type (
	curveInX struct{ curve law.Condition }
	curveInT struct{ curve law.Condition }
)

func (c curveInX) Eval(_ []dual.Number, _, x dual.Number, _ []dual.Number) dual.Number {
	return law.Eval(c.curve, x)
}

func (c curveInT) Eval(_ []dual.Number, t, _ dual.Number, _ []dual.Number) dual.Number {
	return law.Eval(c.curve, t)
}

func (c curveInX) Breaks(d law.Domain) Breaks { return Breaks{X: law.Breaks(c.curve, d.X)} }
func (c curveInT) Breaks(d law.Domain) Breaks { return Breaks{T: law.Breaks(c.curve, d.T)} }

func (c curveInX) Rows(x []float64, _ []dual.Number) RowFunc {
	values := make([]float64, len(x))
	for j, at := range x {
		values[j] = c.curve.At(at)
	}
	return func(out, jacobian, _ Rows, _ float64) {
		copy(out[0], values)
		clearRows(jacobian)
	}
}

func (c curveInT) Rows([]float64, []dual.Number) RowFunc {
	return func(out, jacobian, _ Rows, t float64) {
		value := c.curve.At(t)
		for j := range out[0] {
			out[0][j] = value
		}
		clearRows(jacobian)
	}
}

func clearRows(rows Rows) {
	for _, row := range rows {
		clear(row)
	}
}
