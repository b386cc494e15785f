package system

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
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
}

// NewEvaluator returns an evaluator of l.
func NewEvaluator(l Law) *Evaluator {
	m := len(l.Components())
	return &Evaluator{
		Params: law.Values(l.Params()), law: l, source: l.Source(),
		in: make([]dual.Number, m), out: make([]dual.Number, m), state: make([]float64, m), jacobian: make([]float64, m*m),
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
	return eigenvalues(speeds, e.jacobian)
}

// eigenvalues sets values to the rising real parts of the eigenvalues of a.
func eigenvalues(values, a []float64) error {
	var imaginary float64
	switch m := len(values); m {
	case 1:
		values[0] = a[0]
	case 2:
		mean, half := (a[0]+a[3])/2, (a[0]-a[3])/2
		square := half*half + a[1]*a[2]
		apart := math.Sqrt(max(square, 0))
		values[0], values[1], imaginary = mean-apart, mean+apart, math.Sqrt(max(-square, 0))
	case 3:
		imaginary = cubicEigenvalues(values, a)
	default:
		var eigen mat.Eigen
		if !eigen.Factorize(mat.NewDense(m, m, a), mat.EigenNone) {
			return errNoJacobian
		}
		for i, v := range eigen.Values(nil) {
			values[i], imaginary = real(v), max(imaginary, imag(v))
		}
		slices.Sort(values)
	}
	// Rounding splits a triple eigenvalue by the cube root of the precision.
	const rounding = 1e-4
	if imaginary > rounding*max(-values[0], values[len(values)-1]) {
		return ErrNotHyperbolic
	}
	return nil
}

// cubicEigenvalues is eigenvalues for three rows, by Viète's and Cardano's formulas,
// which are far faster than iteration. It returns the largest imaginary part.
func cubicEigenvalues(values, a []float64) (imaginary float64) {
	// Less their mean, the eigenvalues are the roots of λ³ - 3pλ - 2q.
	mean := (a[0] + a[4] + a[8]) / 3
	d0, d1, d2 := a[0]-mean, a[4]-mean, a[8]-mean
	p := (a[1]*a[3] + a[2]*a[6] + a[5]*a[7] - d0*d1 - d0*d2 - d1*d2) / 3
	q := (d0*(d1*d2-a[5]*a[7]) - a[1]*(a[3]*d2-a[5]*a[6]) + a[2]*(a[3]*a[7]-d1*a[6])) / 2
	if excess := q*q - p*p*p; excess > 0 {
		first := math.Cbrt(q + math.Copysign(math.Sqrt(excess), q))
		sum := first + p/first
		values[0], values[1], values[2] = mean+min(sum, -sum/2), mean-sum/2, mean+max(sum, -sum/2)
		return math.Sqrt(3) / 2 * math.Abs(first-p/first)
	}
	sin, cos := math.Sincos(math.Atan2(math.Sqrt(max(p*p*p-q*q, 0)), q) / 3)
	radius := math.Sqrt(max(p, 0))
	values[0], values[1], values[2] = mean-radius*(cos+math.Sqrt(3)*sin), mean-radius*(cos-math.Sqrt(3)*sin), mean+2*radius*cos
	return 0
}
