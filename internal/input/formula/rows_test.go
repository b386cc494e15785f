package formula_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/input/formula"
)

func TestRowsAgreeWithDualNumbers(t *testing.T) {
	const places = 300 // more than a block
	x, params := field.Nodes(-1, 2, places), []dual.Number{dual.Const(9.81), dual.Const(1.5)}
	u := [][]float64{field.Nodes(0, 3, places), field.Nodes(2, -2, places)}
	rows := func(count int) [][]float64 {
		return slices.Collect(slices.Chunk(make([]float64, count*places), places))
	}
	for _, texts := range [][2]string{
		{"q", "q^2/(h + 1) + g*h^2/2"},
		{"0", "g"},
		{"x", "t"},
		{"exp(-x^2)*sin(t)*h", "cos(x)^2 + tanh(t*g) - q/g"},
		{"x < 0 ? h : (q > h or t >= 1 ? -q : sqrt(h))", "x <= 1 and q < 0 ? log(h) : 1"},
		{"sqrt(max(q, 0))*h", "min(h, q)*abs(q) - floor(3*h)"},
		{"h^n + (h + 1)^-3", "(h + 1)^q + q^5 + pow(h + 2, 7/3) + 2^h"},
		{"g > 1 ? sinh(q)*cosh(h) : tan(x)", "(h + x*t)/(q*q + 1)"},
	} {
		var all []*formula.Formula
		for _, text := range texts {
			f, err := formula.Library(nil).CompileSystem(text, []string{"h", "q"}, []string{"g", "n"})
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, f)
		}
		evaluate, plain, out, jacobian := formula.Rows(all, x, params), rows(2), rows(2), rows(4)
		for _, time := range []float64{0.3, 1.7} {
			allocations := testing.AllocsPerRun(1, func() {
				evaluate(plain, nil, u, time)
				evaluate(out, jacobian, u, time)
			})
			if allocations > 0 {
				t.Errorf("%q: %g allocations", texts, allocations)
			}
			for i, f := range all {
				for j := range x {
					state := []dual.Number{{Real: u[0][j], E1: 1}, {Real: u[1][j], E2: 1}}
					want := f.EvalSystem(state, dual.Const(time), dual.Const(x[j]), params)
					got := []float64{plain[i][j], out[i][j], jacobian[2*i][j], jacobian[2*i+1][j]}
					for k, w := range []float64{want.Real, want.Real, want.E1, want.E2} {
						if got[k] != w && !(math.Abs(got[k]-w) <= 1e-12*(1+math.Abs(w))) {
							t.Fatalf("%v at %v, t = %g, x = %g: got %v, want %v", f, state, time, x[j], got, want)
						}
					}
				}
			}
		}
	}
}
