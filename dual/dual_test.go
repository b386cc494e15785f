package dual_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/num/hyperdual"

	"github.com/stackpinn/stackpinn/dual"
)

var near = cmpopts.EquateApprox(1e-12, 1e-13)

func toGonum(a dual.Number) hyperdual.Number {
	return hyperdual.Number{Real: a.Real, E1mag: a.E1, E2mag: a.E2, E1E2mag: a.E12}
}

// draw returns a number with four unrelated parts, the real one in [lo, hi].
func draw(random *rand.Rand, lo, hi float64) dual.Number {
	return dual.Number{Real: lo + (hi-lo)*random.Float64(), E1: random.NormFloat64(), E2: random.NormFloat64(), E12: random.NormFloat64()}
}

func TestFunctionsMatchGonum(t *testing.T) {
	type function struct {
		name   string
		lo     float64
		ours   func(dual.Number) dual.Number
		oracle func(hyperdual.Number) hyperdual.Number
	}
	functions := []function{
		{"Neg", -3, dual.Neg, func(a hyperdual.Number) hyperdual.Number { return hyperdual.Scale(-1, a) }},
		{"Scale", -3, func(a dual.Number) dual.Number { return dual.Scale(2.5, a) }, func(a hyperdual.Number) hyperdual.Number { return hyperdual.Scale(2.5, a) }},
		{"Shift", -3, func(a dual.Number) dual.Number { return dual.Shift(2.5, a) }, func(a hyperdual.Number) hyperdual.Number { return hyperdual.Add(hyperdual.Number{Real: 2.5}, a) }},
		{"Inv", -3, dual.Inv, hyperdual.Inv},
		{"Abs", -3, dual.Abs, hyperdual.Abs},
		{"Sqrt", 0.1, dual.Sqrt, hyperdual.Sqrt},
		{"Exp", -3, dual.Exp, hyperdual.Exp},
		{"Log", 0.1, dual.Log, hyperdual.Log},
		{"Sin", -3, dual.Sin, hyperdual.Sin},
		{"Cos", -3, dual.Cos, hyperdual.Cos},
		{"Tanh", -3, dual.Tanh, hyperdual.Tanh},
	}
	for _, p := range []float64{-2, -0.5, 0, 1, 1.5, 2, 3, 4} {
		lo := 0.1
		if p == math.Trunc(p) {
			lo = -3
		}
		functions = append(functions, function{"PowReal", lo,
			func(a dual.Number) dual.Number { return dual.PowReal(a, p) },
			func(a hyperdual.Number) hyperdual.Number { return hyperdual.PowReal(a, p) }})
	}
	random := rand.New(rand.NewPCG(1, 0))
	for _, f := range functions {
		for range 50 {
			a := draw(random, f.lo, 3)
			if diff := cmp.Diff(f.oracle(toGonum(a)), toGonum(f.ours(a)), near); diff != "" {
				t.Fatalf("%s(%v) (-gonum +ours):\n%s", f.name, a, diff)
			}
		}
	}
}

func TestOperatorsMatchGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for _, op := range []struct {
		name   string
		ours   func(a, b dual.Number) dual.Number
		oracle func(a, b hyperdual.Number) hyperdual.Number
	}{
		{"Add", dual.Add, hyperdual.Add},
		{"Sub", dual.Sub, hyperdual.Sub},
		{"Mul", dual.Mul, hyperdual.Mul},
		{"Div", dual.Div, func(a, b hyperdual.Number) hyperdual.Number { return hyperdual.Mul(a, hyperdual.Inv(b)) }},
		{"Pow", dual.Pow, hyperdual.Pow},
	} {
		for range 50 {
			a, b := draw(random, 0.1, 3), draw(random, -3, 3)
			if diff := cmp.Diff(op.oracle(toGonum(a), toGonum(b)), toGonum(op.ours(a, b)), near); diff != "" {
				t.Fatalf("%s(%v, %v) (-gonum +ours):\n%s", op.name, a, b, diff)
			}
		}
	}
}

func TestSpecialPoints(t *testing.T) {
	type parts = [4]float64
	zero, inf, nan := dual.Var(0), math.Inf(1), math.NaN()
	for _, c := range []struct {
		name string
		got  dual.Number
		want parts
	}{
		{"tanh keeps the second-order part at 0", dual.Tanh(dual.Number{E1: 2, E2: 3, E12: 5}), parts{0, 2, 3, 5}},
		{"tanh saturates", dual.Tanh(dual.Var(1000)), parts{1, 0, 0, 0}},
		{"root of a constant 0", dual.Sqrt(dual.Const(0)), parts{}},
		{"root at 0", dual.Sqrt(zero), parts{0, inf, inf, -inf}},
		{"log of a constant 0", dual.Log(dual.Const(0)), parts{-inf, 0, 0, 0}},
		{"0^0", dual.PowReal(zero, 0), parts{1, 0, 0, 0}},
		{"square at 0", dual.PowReal(zero, 2), parts{0, 0, 0, 2}},
		{"power 2.5 at 0", dual.PowReal(zero, 2.5), parts{}},
		{"negative base", dual.Pow(dual.Var(-2), dual.Const(5)), parts{-32, 80, 80, -160}},
		{"0 to a varying power", dual.Pow(dual.Const(0), dual.Var(2)), parts{}},
		{"abs at 0", dual.Abs(zero), parts{0, 1, 1, 0}},
		{"min", dual.Min(dual.Const(2), dual.Var(1)), parts{1, 1, 1, 0}},
		{"max", dual.Max(dual.Const(0), dual.Var(1)), parts{1, 1, 1, 0}},
		{"min on a tie", dual.Min(zero, dual.Const(0)), parts{0, 1, 1, 0}},
		{"max on a tie", dual.Max(zero, dual.Const(0)), parts{0, 1, 1, 0}},
		{"min with NaN first", dual.Min(dual.Const(nan), zero), parts{nan}},
		{"min with NaN second", dual.Min(zero, dual.Const(nan)), parts{nan}},
		{"max with NaN first", dual.Max(dual.Const(nan), zero), parts{nan}},
		{"max with NaN second", dual.Max(zero, dual.Const(nan)), parts{nan}},
	} {
		if got := (parts{c.got.Real, c.got.E1, c.got.E2, c.got.E12}); !cmp.Equal(got, c.want, cmpopts.EquateNaNs()) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestJetMatchesClosedForm(t *testing.T) {
	wave := func(t, x dual.Number) dual.Number {
		return dual.Mul(dual.Exp(dual.Scale(-2, t)), dual.Sin(dual.Mul(x, x)))
	}
	for _, p := range [][2]float64{{0, 0}, {0.3, -1.2}, {2, 0.7}} {
		time, x := p[0], p[1]
		decay, sin, cos := math.Exp(-2*time), math.Sin(x*x), math.Cos(x*x)
		want := dual.Jet{U: decay * sin, T: -2 * decay * sin, X: 2 * x * decay * cos, XX: decay * (2*cos - 4*x*x*sin)}
		if diff := cmp.Diff(want, dual.JetOf(wave, time, x), near); diff != "" {
			t.Errorf("at %v (-want +got):\n%s", p, diff)
		}
	}
}
