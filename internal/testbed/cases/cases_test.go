package cases_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
)

// alongAnswer returns a function of the law at the answer's states, with each fitted
// parameter at its true value.
func alongAnswer(c cases.Case, f *law.Function) func(t, x float64) float64 {
	var params []dual.Number
	for _, p := range c.Problem.Params() {
		if value, ok := c.Fitted[p.Name]; ok {
			p.Value = value
		}
		params = append(params, dual.Const(p.Value))
	}
	return func(t, x float64) float64 {
		return f.At(dual.Const(c.Exact(t, x)), dual.Const(t), dual.Const(x), params).Real
	}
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

// In any box, the mass gained is the flow in, and the source, less the flow out.
// Package godunov's tests show that the answers are also the entropy solutions.
func TestAnswersConserveMass(t *testing.T) {
	for _, c := range append(cases.All(), cases.Extended()...) {
		if c.Name == "pulse" {
			continue // These sums are too coarse for it. TestKnownValues weighs it.
		}
		flux := alongAnswer(c, c.Problem.FluxFunction())
		for _, box := range [][4]float64{{0, 1, 0.02, 0.97}, {0.1, 0.9, 0.13, 0.47}, {0.2, 0.6, 0.53, 0.81}} {
			times, span := part(c.Problem.Domain.T, box[0], box[1]), part(c.Problem.Domain.X, box[2], box[3])
			mass := func(t float64) float64 { return integral(func(x float64) float64 { return c.Exact(t, x) }, span) }
			flow := func(x float64) float64 {
				return integral(func(t float64) float64 {
					total := flux(t, x)
					if c.Problem.Viscosity > 0 {
						total -= c.Problem.Viscosity * fd.Derivative(func(x float64) float64 { return c.Exact(t, x) }, x, nil)
					}
					return total
				}, times)
			}
			before, after, in, out := mass(times.Min), mass(times.Max), flow(span.Min), flow(span.Max)
			if c.Problem.Source != nil {
				source := alongAnswer(c, c.Problem.Source)
				for _, t := range field.Centres(times.Min, times.Max, 20) {
					in += integral(func(x float64) float64 { return source(t, x) }, span) * times.Length() / 20
				}
			}
			size := integral(func(x float64) float64 { return math.Abs(c.Exact(times.Max, x)) }, span) + math.Abs(in) + math.Abs(out)
			if !(math.Abs(after-before-in+out) <= 1e-3*size) {
				t.Errorf("%s in %v × %v: gained %v from a net inflow of %v", c.Name, times, span, after-before, in-out)
			}
		}
	}
}

func TestAnswersMatchTheirData(t *testing.T) {
	for _, c := range append(cases.All(), cases.Extended()...) {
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

func TestKnownValues(t *testing.T) {
	at := func(name string, t, x float64) float64 { return cases.Named(name).Exact(t, x) }
	mass := func(name string, t, length float64) float64 {
		exact := cases.Named(name).Exact
		return integral(func(x float64) float64 { return exact(t, x) }, law.Interval{Max: length})
	}
	flow := func(u float64) float64 { return u * (1 - u) }
	for what, c := range map[string]struct{ got, want, within float64 }{
		"inside the queue":       {at("light", 88.8, 400-57.5), 0.15, 0},
		"before the queue":       {at("light", 88.8, 400-57.7), 0.02, 0},
		"the pulse's early mass": {mass("pulse", 0.01, 0.2), 0.01, 5e-5},
		"the pulse's mass":       {mass("pulse", 1, 4), 0.01, 5e-5},
		"behind gravity's shock": {at("gravity", 0.25, 0.25), 0.92, 0.01},
		"the outlet":             {at("outlet", 1, 1), 0.875, 5e-4},
		"the insulated end":      {at("insulated", 0.5, 1), 0.629, 5e-4},
		"the settled mass":       {mass("kynch", 4, 1), 0.15, 2e-4},
		"past the speed limit":   {flow(at("speed-limit", 2, 1e-9)) / 2, 0.125, 1e-9},
		"before the ramp":        {flow(at("on-ramp", 3, 0.3)), 0.09, 1e-9},
		"after the ramp":         {flow(at("on-ramp", 3, 0.9)), 0.14, 1e-9},
	} {
		if !(math.Abs(c.got-c.want) <= c.within) {
			t.Errorf("%s: got %v, want %v", what, c.got, c.want)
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
