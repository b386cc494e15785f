// Package system describes a hyperbolic system of balance laws
//
//	∂U/∂t + ∂F(U, t, x)/∂x = S(U, t, x)
//
// by its flux, source, domain and conditions. It knows no solver.
//
// A state has two forms of equal length: the conserved variables U, called u in
// arguments, and the components W that users give and get, called w. Euler's
// equations conserve mass, momentum and energy, and their components are density,
// velocity and pressure.
//
// A law is written once, over hyper-dual numbers, which gives its derivatives in
// the state and in its parameters. An [Evaluator] serves plain numbers.
package system

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// Law is a system of balance laws. Flux, Conserved and Primitive fill their first
// argument, which must not overlap the second, and take parameters in the order of
// Params. They must not allocate and must be safe for concurrent use.
type Law interface {
	// Components describes W. The caller must not change the result.
	Components() []Component
	// Params returns the parameters at the law's own values.
	Params() []law.Param
	// Flux sets f to F(u, t, x).
	Flux(f, u []dual.Number, t, x dual.Number, params []dual.Number)
	// Source returns S, or nil if there is none.
	Source() Func
	// Conserved sets u to the conserved variables of the components w.
	Conserved(u, w, params []dual.Number)
	// Primitive is the inverse of Conserved.
	Primitive(w, u, params []dual.Number)
}

// Func sets out to a flux or a source at the conserved state u, under the contract
// of [Law].
type Func func(out, u []dual.Number, t, x dual.Number, params []dual.Number)

// Component is one of the quantities that users give and get.
type Component struct {
	Name string `json:"name"`
	// Positive says that it is never below zero.
	Positive bool `json:"positive,omitempty"`
	// Odd says that a mirror changes its sign, and that of the conserved variable
	// with the same index. An odd component is zero at a wall, and so is the flux of
	// every conserved variable that is not odd.
	Odd bool `json:"odd,omitempty"`
}

// Names returns the names of the components.
func Names(l Law) []string {
	var names []string
	for _, c := range l.Components() {
		names = append(names, c.Name)
	}
	return names
}

// Index returns the index of the named component.
func Index(l Law, name string) (int, error) {
	names := Names(l)
	if i := slices.Index(names, name); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("the law has no component %q; it has %s", name, strings.Join(names, ", "))
}

// Reflect turns a state, in either form, into its image in a wall.
func Reflect(l Law, state []float64) {
	for i, c := range l.Components() {
		if c.Odd {
			state[i] = -state[i]
		}
	}
}

// negligible is a divisor below which derivatives overflow.
const negligible = 1e-100

// quotient returns a/b, or zero for a b that is as good as zero or less.
func quotient(a, b float64) float64 {
	if b < negligible {
		return 0
	}
	return a / b
}

// reciprocal returns 1/a as [Singular] describes it. It has two continuous
// derivatives at the floor.
func reciprocal(a dual.Number, floor float64) dual.Number {
	switch {
	case a.Real < floor && floor > 0:
		return dual.Inv(dual.Shift(floor, dual.Scale(floor/2, dual.Tanh(dual.Scale(2/floor, dual.Shift(-floor, a))))))
	case a.Real < negligible:
		return dual.Number{}
	}
	return dual.Inv(a)
}
