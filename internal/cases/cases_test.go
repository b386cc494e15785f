package cases_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cases"
	"github.com/stackpinn/stackpinn/law"
)

// trueFlux returns the flux with each fitted parameter at its true value.
func trueFlux(c cases.Case) func(u float64) float64 {
	var params []dual.Number
	for _, p := range c.Problem.Flux.Params() {
		if value, ok := c.Fitted[p.Name]; ok {
			p.Value = value
		}
		params = append(params, dual.Const(p.Value))
	}
	return func(u float64) float64 { return c.Problem.Flux.Eval(dual.Const(u), params).Real }
}

func integral(f func(float64) float64, over law.Interval) float64 {
	values := field.Centres(over.Min, over.Max, 5000)
	for i, s := range values {
		values[i] = f(s)
	}
	return stat.Mean(values, nil) * over.Length()
}

func part(i law.Interval, from, to float64) law.Interval {
	return law.Interval{Min: i.Min + from*i.Length(), Max: i.Min + to*i.Length()}
}

// In any box, the mass gained is the flow in less the flow out. Package
// godunov's tests show that the answers are also the entropy solutions.
func TestAnswersConserveMass(t *testing.T) {
	for _, c := range cases.All() {
		flux := trueFlux(c)
		for _, box := range [][4]float64{{0, 1, 0.02, 0.97}, {0.1, 0.9, 0.13, 0.47}, {0.2, 0.6, 0.53, 0.81}} {
			times, span := part(c.Problem.Domain.T, box[0], box[1]), part(c.Problem.Domain.X, box[2], box[3])
			mass := func(t float64) float64 { return integral(func(x float64) float64 { return c.Exact(t, x) }, span) }
			flow := func(x float64) float64 {
				return integral(func(t float64) float64 {
					total := flux(c.Exact(t, x))
					if c.Problem.Viscosity > 0 {
						total -= c.Problem.Viscosity * fd.Derivative(func(x float64) float64 { return c.Exact(t, x) }, x, nil)
					}
					return total
				}, times)
			}
			before, after, in, out := mass(times.Min), mass(times.Max), flow(span.Min), flow(span.Max)
			size := integral(func(x float64) float64 { return math.Abs(c.Exact(times.Max, x)) }, span) + math.Abs(in) + math.Abs(out)
			if !(math.Abs(after-before-in+out) <= 1e-3*size) {
				t.Errorf("%s in %v × %v: gained %v from a net inflow of %v", c.Name, times, span, after-before, in-out)
			}
		}
	}
}

func TestAnswersMatchTheirData(t *testing.T) {
	for _, c := range cases.All() {
		if err := c.Problem.Validate(); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
		if c.Problem.Initial == nil {
			if len(c.Readings) == 0 {
				t.Errorf("%s has no data", c.Name)
			}
			continue
		}
		truth := c.Truth(2, 100)
		for j, x := range truth.X {
			if want := c.Problem.Initial.At(x); !(math.Abs(truth.At(0, j)-want) < 1e-12) {
				t.Errorf("%s at x = %v: the answer starts at %v, the problem at %v", c.Name, x, truth.At(0, j), want)
			}
		}
	}
}

func TestShockHeights(t *testing.T) {
	const step = 1e-9
	for _, shock := range []struct {
		name              string
		t, x, left, right float64
	}{
		{"periodic", 1.5, 0.25, 0.80090, 0.19910},
		{"buckley-leverett", 0.5, (1 + math.Sqrt(3)) / 4, 0.57735, 0},
		{"cubic-flux", 0.5, 0.125, 1, -0.5},
	} {
		exact := cases.Named(shock.name).Exact
		left, right := exact(shock.t, shock.x-step), exact(shock.t, shock.x+step)
		if !(math.Abs(left-shock.left) < 1e-5 && math.Abs(right-shock.right) < 1e-5) {
			t.Errorf("%s: a jump from %v to %v, want %v to %v", shock.name, left, right, shock.left, shock.right)
		}
	}
}
