// Package cases holds small problems with exact answers. Each stands for a kind
// of fault that solvers of conservation laws are prone to. The answers are
// worked out apart from every solver here, package law's Riemann solver too.
// Those of systems come from package system's, which its tests hold to published values.
package cases

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
)

// Case is a problem and its answer.
type Case struct {
	Name     string
	Problem  law.Problem // a parameter in Fit is at its first guess
	Readings []law.Reading
	Fit      []string
	Exact    func(t, x float64) float64

	// Fitted holds the true value of each parameter in Fit that the readings
	// determine. A solver should say that it cannot determine any other.
	Fitted map[string]float64
	// IdleEnd, "left" or "right", is an end that a solver should note had no effect.
	IdleEnd string
	// MayWarn lets a network warn of a poor fit instead of reaching the answer.
	MayWarn bool
	// Tolerance, in a case of Extended, is the relative L1 error over the whole
	// domain that a network must stay under.
	Tolerance float64
}

// Truth returns the answer at evenly spaced times, from the first to the last,
// and at the centres of equal cells.
func (c Case) Truth(times, cells int) *field.Field {
	t, x := c.Problem.Domain.T, c.Problem.Domain.X
	truth := field.New(field.Nodes(t.Min, t.Max, times), field.Centres(x.Min, x.Max, cells))
	for k, p := range truth.Points() {
		truth.U[k] = c.Exact(p.T, p.X)
	}
	return truth
}

// Named returns the case of that name. It panics if there is none.
func Named(name string) Case {
	for _, c := range append(All(), Extended()...) {
		if c.Name == name {
			return c
		}
	}
	panic("cases: no case named " + name)
}

// All returns the cases of Forward, then those with an unknown parameter.
func All() []Case {
	spreading := func(t, x float64) float64 { return (0.8 - 0.6*x + 0.9*t) / (1 + 1.8*t) }
	speed := map[string]float64{"free_speed": 1.5}
	return append(Forward(),
		unknownSpeed("unknown-speed-from-below", 0.1, spreading, speed),
		unknownSpeed("unknown-speed-from-above", 10, spreading, speed),
		unknownSpeed("undetermined-speed", 1, constant(0.3), nil),
	)
}

// Forward returns the cases that state a whole law and its conditions, and so
// can be simulated too.
func Forward() []Case {
	var (
		burgers = law.Burgers{}
		traffic = lwr.Greenshields{FreeSpeed: 1, JamDensity: 1}
		cubic   = law.FluxFunc(func(u dual.Number) dual.Number { return dual.Scale(1.0/3, dual.PowReal(u, 3)) })
		unit    = domain(0, 1, 1)
	)
	shock := func(name string, f law.Flux, d law.Domain, left, right, at, speed float64) Case {
		return Case{Name: name, Problem: jump(f, d, left, right, at), Exact: movingJump(left, right, at, speed)}
	}
	return []Case{
		shock(
			"metres-and-seconds",
			lwr.Greenshields{FreeSpeed: 30, JamDensity: 0.12},
			domain(0, 5000, 200),
			0.024,
			0.108,
			3000,
			-3,
		),
		shock(
			"kilometres-and-hours",
			lwr.Greenshields{FreeSpeed: 108, JamDensity: 120},
			domain(0, 5, 200.0/3600),
			24,
			108,
			3,
			-10.8,
		),
		shock("tiny-values", burgers, domain(0, 10, 1000), 0.005, 0.001, 5, 0.003),
		shock("shock-speed", burgers, domain(-1, 1, 1), 1, 0, -0.5, 0.5),
		shock("shock-upstream", traffic, unit, 0.2, 0.9, 0.5, -0.1),
		shock("shock-downstream", traffic, unit, 0.1, 0.8, 0.5, 0.1),
		shock("shock-standing", traffic, unit, 0.3, 0.7, 0.5, 0),
		shock("bounds", traffic, unit, 0, 1, 0.5, 0),
		{
			Name:    "fan-burgers",
			Problem: jump(burgers, domain(-1, 1, 0.5), -1, 1, 0),
			Exact:   selfSimilar(func(ray float64) float64 { return min(max(ray, -1), 1) }),
		},
		{
			Name:    "fan-traffic",
			Problem: jump(traffic, domain(-1, 1, 0.5), 1, 0, 0),
			Exact:   selfSimilar(func(ray float64) float64 { return min(max((1-ray)/2, 0), 1) }),
		},
		{
			Name:    "buckley-leverett",
			Problem: uniform(law.BuckleyLeverett{MobilityRatio: 0.5}, domain(0, 1, 0.5), 0, 1, 0),
			Exact:   selfSimilar(waterFlood),
		},
		{Name: "cubic-flux", Problem: jump(cubic, domain(-1, 1, 0.5), 1, -1, 0), Exact: selfSimilar(cubicShockAndFan)},
		{Name: "outflow-end", Problem: uniform(traffic, unit, 0.2, 0.2, 0.7), Exact: constant(0.2), IdleEnd: "right"},
		{Name: "jam-entering", Problem: uniform(traffic, unit, 0.2, 0.2, 0.9), Exact: movingJump(0.2, 0.9, 1, -0.1)},
		{
			Name:    "inflow-above-capacity",
			Problem: uniform(traffic, unit, 0.2, 0.9, 0.2),
			Exact:   selfSimilar(func(ray float64) float64 { return max(0.2, (1-ray)/2) }),
		},
		{Name: "corner-mismatch", Problem: uniform(burgers, unit, 0, 1, 0), Exact: movingJump(1, 0, 0, 0.5)},
		{Name: "still-traffic", Problem: uniform(traffic, unit, 0.5, 0.5, 0.5), Exact: constant(0.5)},
		{Name: "still-burgers", Problem: uniform(burgers, unit, 0, 0, 0), Exact: constant(0)},
		{
			Name:    "periodic",
			Problem: ring(1.5, func(x float64) float64 { return 0.5 + math.Sin(2*math.Pi*x) }),
			Exact:   breakingSine,
		},
		{
			Name:    "long-horizon",
			Problem: ring(10, func(x float64) float64 { return 0.5 + x }),
			Exact:   func(t, x float64) float64 { return 1 + (fraction(x-t)-0.5)/(1+t) },
			MayWarn: true,
		},
		viscousFront(),
	}
}

func domain(left, right, duration float64) law.Domain {
	return law.Domain{T: law.Interval{Max: duration}, X: law.Interval{Min: left, Max: right}}
}

// jump starts from two states, which the ends then hold.
func jump(f law.Flux, d law.Domain, left, right, at float64) law.Problem {
	initial := law.Piecewise{Breaks: []float64{at}, Values: []float64{left, right}}
	return law.Problem{Flux: f, Domain: d, Initial: initial, Left: law.Constant(left), Right: law.Constant(right)}
}

// uniform starts from one state, with others prescribed at the ends.
func uniform(f law.Flux, d law.Domain, initial, left, right law.Constant) law.Problem {
	return law.Problem{Flux: f, Domain: d, Initial: initial, Left: left, Right: right}
}

// ring is Burgers' equation on the periodic interval [0, 1).
func ring(duration float64, initial law.ConditionFunc) law.Problem {
	d := domain(0, 1, duration)
	d.Periodic = true
	return law.Problem{Flux: law.Burgers{}, Domain: d, Initial: initial}
}

func viscousFront() Case {
	exact := func(t, x float64) float64 { return 0.5 - 0.5*math.Tanh((x-t/2)/0.4) }
	return Case{Name: "viscous-front", Exact: exact, Problem: law.Problem{
		Flux:      law.Burgers{},
		Viscosity: 0.1,
		Domain:    domain(-1, 1, 1),
		Initial:   law.ConditionFunc(func(x float64) float64 { return exact(0, x) }),
		Left:      law.ConditionFunc(func(t float64) float64 { return exact(t, -1) }),
		Right:     law.ConditionFunc(func(t float64) float64 { return exact(t, 1) }),
	}}
}

// unknownSpeed has four sensors, no conditions, and a guess at the free speed.
func unknownSpeed(name string, guess float64, exact func(t, x float64) float64, fitted map[string]float64) Case {
	c := Case{
		Name:    name,
		Problem: law.Problem{Flux: lwr.Greenshields{FreeSpeed: guess, JamDensity: 1}, Domain: domain(0, 1, 1)},
		Fit:     []string{"free_speed"},
		Exact:   exact,
		Fitted:  fitted,
	}
	for _, t := range field.Nodes(0, 1, 101) {
		for _, x := range []float64{0, 0.25, 0.75, 1} {
			c.Readings = append(c.Readings, law.Reading{T: t, X: x, U: exact(t, x)})
		}
	}
	return c
}

// FarGuess has a sine circle a ring nearly five times, at a speed b of 30 that starts from the
// given guess. The misfit at its scattered readings has a minimum for each whole turn.
func FarGuess(guess float64) Case {
	const speed, readings = 30, 200
	c := Case{
		Name: fmt.Sprint("far-guess-", guess), Fit: []string{"b"}, Fitted: map[string]float64{"b": speed},
		Problem: law.Problem{Flux: advection(guess), Domain: domain(0, 2*math.Pi, 1), Initial: law.ConditionFunc(math.Sin)},
		Exact:   func(t, x float64) float64 { return math.Sin(x - speed*t) },
	}
	c.Problem.Domain.Periodic = true
	random := rand.New(rand.NewPCG(1, 1))
	for range readings {
		t, x := random.Float64(), 2*math.Pi*random.Float64()
		c.Readings = append(c.Readings, law.Reading{T: t, X: x, U: c.Exact(t, x)})
	}
	return c
}

// advection is the flux b u.
type advection float64

func (advection) Eval(u dual.Number, params []dual.Number) dual.Number { return dual.Mul(params[0], u) }

func (b advection) Params() []law.Param { return []law.Param{{Name: "b", Value: float64(b)}} }
