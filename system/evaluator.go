package system

import (
	"errors"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/numerics/spectrum"
	"github.com/stackpinn/stackpinn/law"
)

// ErrNotHyperbolic says that the flux's Jacobian has complex eigenvalues, so that
// the problem is ill-posed.
var ErrNotHyperbolic = errors.New("the system is not hyperbolic: its wave speeds are complex")

var errNoJacobian = errors.New("the flux or its derivative is not finite")

// Evaluator evaluates a law at plain numbers. Its methods fill their first argument,
// which may be the second too. It is not safe for concurrent use.
type Evaluator struct {
	// Params start at the law's own values, and may be changed.
	Params []dual.Number

	law             Law
	source          Func
	in, out         []dual.Number
	state, jacobian []float64
	spectrum        *spectrum.Solver
}

// NewEvaluator returns an evaluator of l.
func NewEvaluator(l Law) *Evaluator {
	m := len(l.Components())
	return &Evaluator{
		Params: law.Values(l.Params()), law: l, source: l.Source(), spectrum: spectrum.New(m),
		in: make([]dual.Number, m), out: make([]dual.Number, m),
		state: make([]float64, m), jacobian: make([]float64, m*m),
	}
}

func (e *Evaluator) load(state []float64) []dual.Number {
	for i := range e.in {
		e.in[i], e.out[i] = dual.Const(state[i]), dual.Number{}
	}
	return e.in
}

func (e *Evaluator) store(state []float64) {
	for i := range e.out {
		state[i] = e.out[i].Real
	}
}

// Conserved sets u to the conserved variables of the components w.
func (e *Evaluator) Conserved(u, w []float64) {
	e.law.Conserved(e.out, e.load(w), e.Params)
	e.store(u)
}

// Primitive sets w to the components of the conserved variables u.
func (e *Evaluator) Primitive(w, u []float64) {
	e.law.Primitive(e.out, e.load(u), e.Params)
	e.store(w)
}

// Flux sets f to F(u, t, x).
func (e *Evaluator) Flux(f, u []float64, t, x float64) {
	e.law.Flux(e.out, e.load(u), dual.Const(t), dual.Const(x), e.Params)
	e.store(f)
}

// Source sets s to S(u, t, x), which is zero for a law without one.
func (e *Evaluator) Source(s, u []float64, t, x float64) {
	if in := e.load(u); e.source != nil {
		e.source(e.out, in, dual.Const(t), dual.Const(x), e.Params)
	}
	e.store(s)
}

// Jacobian sets a, which has a row for each output, to the derivative in u of f,
// the law's Flux or its Source.
func (e *Evaluator) Jacobian(a []float64, f Func, u []float64, t, x float64) {
	m := len(e.load(u))
	for j := 0; j < m; j += 2 { // two columns at a time
		next := min(j+1, m-1)
		e.in[j].E1, e.in[next].E2 = 1, 1
		f(e.out, e.in, dual.Const(t), dual.Const(x), e.Params)
		e.in[j].E1, e.in[next].E2 = 0, 0
		for i, out := range e.out {
			a[i*m+j], a[i*m+next] = out.E1, out.E2
		}
	}
}

// Speeds sets speeds to the rising wave speeds at the conserved state u: the law's
// own if it is [Hyperbolic], and else the eigenvalues of ∂F/∂U. If those are complex
// it gives their real parts, and [ErrNotHyperbolic].
func (e *Evaluator) Speeds(speeds, u []float64, t, x float64) error {
	if l, ok := e.law.(Hyperbolic); ok {
		e.Primitive(e.state, u)
		l.Speeds(speeds, e.state, e.Params)
		return nil
	}
	e.Jacobian(e.jacobian, e.law.Flux, u, t, x)
	if !numeric.Finite(e.jacobian...) {
		return errNoJacobian
	}
	if !e.spectrum.Eigenvalues(speeds, e.jacobian) {
		return ErrNotHyperbolic
	}
	return nil
}
