package godunov_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/notice"
)

var unitSquare = law.Domain{T: law.Interval{Max: 1}, X: law.Interval{Max: 1}}

func function(f func(u, t, x dual.Number) dual.Number) *law.Function {
	return &law.Function{At: func(u, t, x dual.Number, _ []dual.Number) dual.Number { return f(u, t, x) }}
}

func linear(speed float64) law.FluxFunc {
	return func(u dual.Number) dual.Number { return dual.Scale(speed, u) }
}

// last returns the cells at the last time.
func last(t *testing.T, p law.Problem, cells, order int) []float64 {
	t.Helper()
	settings := grid(cells)
	settings.Order = order
	return solve(t, p, settings).Field.Row(1)
}

func bothOrders(t *testing.T, test func(order int)) {
	t.Helper()
	test(1)
	test(2)
}

// manufacture returns a problem with a flux that varies in t and x, a source that is
// not linear in u, and ends of the given kinds, whose answer is smooth.
func manufacture(viscosity float64, left, right law.EndKind) cases.Case {
	answer := func(t, x dual.Number) dual.Number {
		return dual.Shift(1, dual.Scale(0.3, dual.Sin(dual.Sub(dual.Scale(4, x), dual.Scale(3, t)))))
	}
	flux := func(u, t, x dual.Number) dual.Number {
		return dual.Mul(dual.Shift(1, dual.Scale(0.4, dual.Cos(dual.Add(dual.Scale(3, x), t)))),
			dual.Scale(0.5, dual.Mul(u, u)))
	}
	flow := func(t, x dual.Number) dual.Number { return flux(answer(t, x), t, x) }
	given := func(kind law.EndKind, x float64) law.ConditionFunc {
		return func(t float64) float64 {
			u := dual.JetOf(answer, t, x)
			return map[law.EndKind]float64{law.GivenState: u.U, law.GivenGradient: u.X,
				law.GivenFlux: dual.JetOf(flow, t, x).U - viscosity*u.X}[kind]
		}
	}
	exact := func(t, x float64) float64 { return answer(dual.Const(t), dual.Const(x)).Real }
	return cases.Case{Exact: exact, Problem: law.Problem{
		Flux: function(flux), Viscosity: viscosity, Domain: unitSquare,
		Source: function(func(u, t, x dual.Number) dual.Number {
			a := dual.JetOf(answer, t.Real, x.Real)
			return dual.Shift(a.T+flow(t, dual.Var(x.Real)).E1-viscosity*a.XX+a.U*a.U, dual.Neg(dual.Mul(u, u)))
		}),
		Initial: law.ConditionFunc(func(x float64) float64 { return exact(0, x) }),
		Left:    given(left, 0), LeftKind: left, Right: given(right, 1), RightKind: right,
	}}
}

func TestJumpInTheFlux(t *testing.T) {
	type diagram interface {
		law.Flux
		Flow(float64) float64
		CriticalDensity() float64
	}
	for _, pair := range [][2]diagram{
		{lwr.Greenshields{FreeSpeed: 1, JamDensity: 1}, lwr.Greenshields{FreeSpeed: 0.5, JamDensity: 1}},
		// These cross.
		{lwr.Greenshields{FreeSpeed: 2, JamDensity: 1}, lwr.Greenshields{FreeSpeed: 0.7, JamDensity: 3}},
		{lwr.Greenshields{FreeSpeed: 0.7, JamDensity: 3}, lwr.Greenshields{FreeSpeed: 2, JamDensity: 1}},
		{lwr.Triangular{FreeSpeed: 1, WaveSpeed: 0.3, JamDensity: 3},
			lwr.Triangular{FreeSpeed: 1, WaveSpeed: 0.3, JamDensity: 2}},
	} {
		a, b := pair[0], pair[1]
		before, after := law.Bind(a), law.Bind(b)
		for trial := range 2 * 16 {
			shares := []float64{0, 0.2, 0.6, 1}
			left, right := 2*a.CriticalDensity()*shares[trial%4], 2*b.CriticalDensity()*shares[trial/4%4]
			want := min(a.Flow(min(left, a.CriticalDensity())), b.Flow(max(right, b.CriticalDensity())))
			sign := []float64{1, -1}[trial/16] // Negative states turn the peaks into troughs.
			p := law.Problem{
				Flux: function(func(u, _, x dual.Number) dual.Number {
					if x.Real < 0.5 {
						return dual.Scale(sign, before(dual.Scale(sign, u)))
					}
					return dual.Scale(sign, after(dual.Scale(sign, u)))
				}),
				Domain:  law.Domain{T: law.Interval{Max: 0.1}, X: law.Interval{Max: 1}},
				Initial: law.Piecewise{Breaks: []float64{0.5}, Values: []float64{sign * left, sign * right}},
			}
			bothOrders(t, func(order int) {
				gained := sign*stat.Mean(last(t, p, 40, order)[20:], nil)/2 - right/2
				if got := gained/0.1 + b.Flow(right); !(math.Abs(got-want) < 0.01*want+1e-6) {
					t.Errorf("order %d, %v to %v, states %g and %g: a flow of %g, want %g", order, a, b, sign*left,
						sign*right, got, want)
				}
			})
		}
	}
}

func TestJumpBetweenOtherFluxes(t *testing.T) {
	jump := func(before, after law.FluxFunc) law.Problem {
		return law.Problem{Domain: unitSquare, Initial: law.Constant(1), Left: law.Constant(1),
			Flux: function(func(u, _, x dual.Number) dual.Number {
				if x.Real < 0.123 {
					return before(u)
				}
				return after(u)
			})}
	}
	manning := func(u dual.Number) dual.Number { return dual.PowReal(u, 5.0/3) }
	bothOrders(t, func(order int) {
		for want, p := range map[float64]law.Problem{
			4:                jump(linear(2), linear(0.5)),
			math.Pow(3, 0.6): jump(linear(3), manning),
		} {
			if got := last(t, p, 100, order)[20]; !(math.Abs(got-want) < 1e-5) {
				t.Errorf("order %d: the state after the jump is %g, want %g", order, got, want)
			}
		}
	})
	wantError(t, jump(linear(1), linear(-1)), grid(20), "pile up")
}

// A red light inside the road stops the flow, for a time that no kept time or plain step would land on.
func TestFluxThatSwitches(t *testing.T) {
	const from, to = 0.1234, 0.4321
	road := law.Bind(lwr.Greenshields{FreeSpeed: 1, JamDensity: 1})
	flux := function(func(u, t, x dual.Number) dual.Number {
		if x.Real > 0.5 && from < t.Real && t.Real < to {
			return dual.Const(0)
		}
		return road(u)
	})
	flux.BreaksT = []float64{from, to}
	p := law.Problem{Flux: flux, Domain: law.Domain{T: law.Interval{Max: to}, X: law.Interval{Max: 1}},
		Initial: law.Constant(0.2), Left: law.Constant(0.2)}
	bothOrders(t, func(order int) {
		u := last(t, p, 100, order)
		if got, want := stat.Mean(u, nil), 0.2+0.16*(to-from); !(math.Abs(got-want) < 1e-9) || floats.Max(u) > 1+1e-9 {
			t.Errorf("order %d: a mass of %v, want %v, and states up to %v", order, got, want, floats.Max(u))
		}
	})
}

func TestStepsWithoutAMaximumPrinciple(t *testing.T) {
	ring := unitSquare
	ring.Periodic = true
	reacting := func(start float64, s func(u dual.Number) dual.Number) law.Problem {
		return law.Problem{Flux: law.Burgers{}, Domain: ring, Initial: law.Constant(start),
			Source: function(func(u, _, _ dual.Number) dual.Number { return s(u) })}
	}
	for name, c := range map[string]struct {
		law.Problem
		want, within float64
		steps        int
	}{
		"stiff decay": {reacting(1, func(u dual.Number) dual.Number {
			return dual.Scale(1e5,
				dual.Shift(0.5, dual.Neg(u)))
		}), 0.5, 1e-9, 300},
		"stiff cubic decay": {reacting(1, func(u dual.Number) dual.Number {
			return dual.Scale(-1e4,
				dual.PowReal(u, 3))
		}), 1 / math.Sqrt(1+2e4), 0.1, 500},
		"ignition": {reacting(1e-6, func(u dual.Number) dual.Number {
			return dual.Scale(1e4,
				dual.Mul(u, dual.Shift(1, dual.Neg(u))))
		}), 1, 1e-9, 1000},
		"growth":         {reacting(1, linear(3)), math.Exp(3), 0.03, 3000},
		"rain from rest": {reacting(0, func(dual.Number) dual.Number { return dual.Const(20) }), 20, 1e-9, 3000},
	} {
		bothOrders(t, func(order int) {
			result := solve(t, c.Problem, godunov.Settings{Cells: 100, Times: 2, CFL: 0.8, Order: order})
			if got := result.Field.At(1, 7); !(math.Abs(got/c.want-1) < c.within) || result.Steps > c.steps {
				t.Errorf("%s, order %d: %g after %d steps, want %g", name, order, got, result.Steps, c.want)
			}
		})
	}
	explosive := reacting(2, func(u dual.Number) dual.Number { return dual.Mul(u, u) })
	explosive.Flux = linear(0)
	wantError(t, explosive, grid(50), "may blow up")
	wantError(t, reacting(1, linear(30)), godunov.Settings{Cells: 2, Times: 2, Step: 0.1}, "too long for how fast")
}

// The flux is not defined below zero, where the slope starts.
func TestRainOnADrySlope(t *testing.T) {
	p := law.Problem{
		Flux: law.FluxFunc(func(u dual.Number) dual.Number { return dual.PowReal(u, 1.5) }), Initial: law.Constant(0),
		LeftKind: law.Wall,
		Source:   function(func(_, _, _ dual.Number) dual.Number { return dual.Const(8) }), Domain: unitSquare,
	}
	want := field.Centres(0, 1, 100)
	for j, x := range want {
		want[j] = math.Pow(8*x, 2.0/3)
	}
	bothOrders(t, func(order int) {
		if got := field.RelativeL1(last(t, p, 100, order), want); !(got < 0.01) {
			t.Errorf("order %d: an error of %g", order, got)
		}
	})
}

func TestGivenFlows(t *testing.T) {
	road := lwr.Greenshields{FreeSpeed: 1, JamDensity: 1}
	for name, c := range map[string]struct {
		law.Problem
		mass  float64
		warns bool
	}{
		"an inflow": {law.Problem{Flux: road, Initial: law.Constant(0), Left: law.Constant(0.2),
			LeftKind: law.GivenFlux, RightKind: law.Wall}, 0.2, false},
		"more than the capacity": {law.Problem{Flux: road, Initial: law.Constant(0), Left: law.Constant(0.4),
			LeftKind: law.GivenFlux, RightKind: law.Wall}, 0.25, true},
		"a metered exit": {law.Problem{Flux: road, Initial: law.Constant(0.5), LeftKind: law.Wall,
			Right: law.Constant(0.1), RightKind: law.GivenFlux}, 0.4, false},
		"a wall that stops nothing": {law.Problem{Flux: linear(1), Initial: law.Constant(1), Left: law.Constant(1),
			RightKind: law.Wall}, 2, true},
		"a gradient": {law.Problem{Flux: linear(0), Viscosity: 3, Initial: law.Constant(1),
			LeftKind: law.Open, Right: law.Constant(2), RightKind: law.GivenGradient}, 7, false},
	} {
		c.Domain = unitSquare
		bothOrders(t, func(order int) {
			result := solve(t, c.Problem, godunov.Settings{Cells: 50, Times: 2, CFL: 0.8, Order: order})
			if mass := stat.Mean(result.Field.Row(1), nil); !(math.Abs(mass-c.mass) < 1e-9) ||
				result.Notices.Has(notice.FlowNotCarried) != c.warns {
				t.Errorf("%s, order %d: a mass of %v, and the warnings %q", name, order, mass,
					result.Notices.Texts(notice.Warning))
			}
		})
	}
}

func TestViscosityNeedsBothEndsAndFewSteps(t *testing.T) {
	p := cases.Named("insulated").Problem
	p.RightKind = law.GivenState
	if result := solve(t, p, godunov.DefaultSettings()); result.Steps > 1000 ||
		!result.Notices.Has(notice.Underdetermined) {
		t.Errorf("%d steps, and the notices %v", result.Steps, result.Notices)
	}
}

func TestSecondOrder(t *testing.T) {
	smooth := cases.Named("periodic")
	smooth.Problem.Domain.T.Max = 0.1
	for _, c := range []struct {
		name string
		cases.Case
		least float64
	}{
		{"sine before it breaks", smooth, 1.9},
		{"viscous front", cases.Named("viscous-front"), 1.9},
		{"source", cases.Named("manufactured"), 1.9},
		{"reaction", cases.Named("reaction"), 1.9},
		{"viscous end that starts with a jump", cases.Named("outlet"), 1.4}, // Its layer grows as √t.
		{"varying flux, given state", manufacture(0, law.GivenState, law.GivenState), 1.9},
		{"varying flux, given flux", manufacture(0, law.GivenFlux, law.GivenGradient), 1.9},
		{"viscous, given states", manufacture(0.2, law.GivenState, law.GivenState), 1.9},
		{"viscous, gradient and flux", manufacture(0.2, law.GivenGradient, law.GivenFlux), 1.8},
		{"shock", cases.Named("shock-speed"), 0.9},
		{"centred fan", cases.Named("fan-burgers"), 0.9},
		{"shock and fan", cases.Named("buckley-leverett"), 0.8},
		{"cubic shock and fan", cases.Named("cubic-flux"), 0.7},
	} {
		order := observedOrder(t, c.Case, 100, 2)
		t.Logf("%s: order %.2f", c.name, order)
		if !(order > c.least) {
			t.Errorf("%s: want at least %v", c.name, c.least)
		}
	}
}

// A jam outside feeds a road at its capacity, from whatever state the first cell has passed through.
func TestNoFalseJumpAtAnEnd(t *testing.T) {
	road := lwr.Triangular{FreeSpeed: 1, WaveSpeed: 0.25, JamDensity: 1}
	p := law.Problem{
		Flux: road, Domain: unitSquare, Left: law.Constant(0.48),
		Initial: law.Piecewise{Breaks: []float64{0.02}, Values: []float64{0.26, 0.17}},
	}
	bothOrders(t, func(order int) {
		if got := last(t, p, 50, order)[10]; !(math.Abs(got-road.CriticalDensity()) < 1e-6) {
			t.Errorf("order %d: a state of %g, want %g", order, got, road.CriticalDensity())
		}
	})
}

func TestSecondOrderKeepsTheRange(t *testing.T) {
	for _, c := range slices.Concat(cases.Forward(),
		[]cases.Case{cases.Named("pulse"), cases.Named("gravity"), cases.Named("light-2"), cases.Named("insulated")}) {
		lo, hi, _ := c.Problem.Range()
		u := solve(t, c.Problem, godunov.Settings{Cells: 100, Times: 41, CFL: 0.8, Order: 2}).Field.U
		if slack := 1e-12 * hi; floats.Min(u) < lo-slack || floats.Max(u) > hi+slack {
			t.Errorf("%s: states in [%v, %v] from data in [%v, %v]", c.Name, floats.Min(u), floats.Max(u), lo, hi)
		}
	}
}
