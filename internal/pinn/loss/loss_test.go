package loss

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

// tiny returns settings with every cost, for a network that costs next to nothing.
func tiny(form network.Form) Settings {
	s := Settings{
		Shape:  network.Shape{Form: form, BaseWidths: []int{5, 4}, BlockWidths: []int{3}, Blocks: 1},
		Start:  stack.Start{Alpha: 0.1, Widen: 6},
		Lambda: 0.1, Entropy: 0.005, Background: 0.005, EndShare: 0.05, Confinement: 1, Clip: true, Seed: 1,
	}
	if form == network.Potential {
		s.Shape.Kinks = 2
	}
	return s
}

func objective(t *testing.T, task inverse.Task, s Settings) *Objective {
	t.Helper()
	survey, err := plan.New(t.Context(), task)
	if err != nil {
		t.Fatal(err)
	}
	o, err := New(survey, s)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// everyTerm has a flux that varies and jumps, a source in the state, and a parameter to fit in each.
func everyTerm(viscosity float64, left, right law.EndKind) cases.Case {
	c := cases.Sensed("shock-upstream", 41, 0.2, 0.7)
	c.Fit = []string{"v", "r"}
	p := &c.Problem
	p.Initial, p.Viscosity = law.Piecewise{Breaks: []float64{0.5}, Values: []float64{0.8, 0.2}}, viscosity
	p.Flux = &law.Function{
		BreaksX: []float64{0.4}, Parameters: []law.Param{{Name: "v", Value: 1, Positive: true}},
		At: func(u, t, x dual.Number, params []dual.Number) dual.Number {
			speed := dual.Mul(params[0], dual.Shift(2, dual.Mul(t, dual.Sin(x))))
			f := dual.Mul(speed, dual.Mul(u, dual.Shift(1, dual.Neg(u))))
			if x.Real < 0.4 {
				return dual.Neg(f)
			}
			return f
		},
	}
	p.Source = &law.Function{
		Parameters: []law.Param{{Name: "r", Value: -0.5}},
		At: func(u, t, x dual.Number, params []dual.Number) dual.Number {
			return dual.Mul(dual.Mul(params[1], dual.Add(t, x)), dual.Mul(u, u))
		},
	}
	p.LeftKind, p.RightKind = left, right
	if left > law.Wall {
		p.Left, p.Right = law.Constant(0.1), law.Constant(-0.1)
	}
	return c
}

// river has a bed, friction, a given inflow, a wall, a reading and parameters to fit.
func river(viscosity float64) inverse.Task {
	c := cases.NamedSystem("walls")
	bed := law.Sampled{Knots: []float64{0.6, 0.8}, Values: []float64{0, 0.1}}
	c.Problem.Law, c.Problem.Viscosity = system.ShallowWater{Gravity: 1, Manning: 0.3, Bed: bed}, viscosity
	c.Problem.Left = system.End{State: system.State{"q": law.Constant(0.1)}}
	c.Readings = []system.Reading{{T: 0.5, X: 0.3, Component: "q", Value: 0.2}}
	if viscosity > 0 {
		return c.Task("gravity", "viscosity")
	}
	return c.Task("gravity", "manning")
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	fitted := cases.Sensed("shock-upstream", 41, 0, 0.45, 1)
	fitted.Fit = []string{"jam_density", "free_speed"}
	pinned := fitted
	pinned.Problem = cases.Named("shock-upstream").Problem
	viscous := pinned
	viscous.Problem.Viscosity, viscous.Fit = 0.05, []string{"viscosity", "free_speed"}
	ring := everyTerm(0, law.GivenState, law.GivenState)
	ring.Problem.Domain.Periodic = true

	const strong, potential = network.Strong, network.Potential
	for name, c := range map[string]struct {
		task inverse.Task
		form network.Form
	}{
		"ends":                  {cases.Named("jam-entering").Task(), potential},
		"non-convex":            {cases.Named("buckley-leverett").Task(), potential},
		"periodic":              {cases.Named("periodic").Task(), potential},
		"periodic, strong":      {cases.Named("periodic").Task(), strong},
		"fit to sensors":        {fitted.Task(), potential},
		"fit with condition":    {pinned.Task(), potential},
		"fit, strong":           {pinned.Task(), strong},
		"fitted viscosity":      {viscous.Task(), strong},
		"every term":            {everyTerm(0, law.Wall, law.Open).Task(), potential},
		"every term, strong":    {everyTerm(0, law.GivenFlux, law.GivenGradient).Task(), strong},
		"every term, viscous":   {everyTerm(0.1, law.GivenGradient, law.GivenFlux).Task(), strong},
		"every term, periodic":  {ring.Task(), potential},
		"river":                 {river(0), potential},
		"river, viscous":        {river(0.05), strong},
		"gas between open ends": {cases.NamedSystem("sod").Task(), potential},
		"sound, periodic":       {cases.NamedSystem("acoustics").Task(), potential},
	} {
		t.Run(name, func(t *testing.T) {
			o := objective(t, c.task, tiny(c.form))
			settings := training.Settings{Steps: 10, CollocationPoints: 40, DataPoints: 32}
			trainer, err := training.New(o, settings, new(training.State))
			if err != nil {
				t.Fatal(err)
			}
			rng, params := rand.New(rand.NewPCG(1, 2)), o.Start()
			params[o.stack.Len()-1] *= -1 // the last α
			o.Renew(params, 0)
			loss := trainer.Loss(40)
			for i := range params {
				params[i] += 0.03 * rng.NormFloat64() // away from where the loss was renewed
			}
			if err := loss.CheckGradient(params); err != nil { // which checks the Jacobian too
				t.Error(err)
			}

			gradient, spare := make([]float64, len(params)), make([]float64, len(params))
			loss.Eval(gradient, params)
			value := func(x []float64) float64 { return loss.Eval(spare, x) }
			want := fd.Gradient(nil, value, params, &fd.Settings{Formula: fd.Central, Step: 1e-6})
			floor := 1e-8 * floats.Norm(want, math.Inf(1))
			for i := range want {
				if !(math.Abs(gradient[i]-want[i]) <= 1e-5*math.Abs(want[i])+floor) {
					t.Errorf("parameter %d of %d: gradient %g, by differences %g", i, len(want), gradient[i], want[i])
				}
			}
		})
	}
}

// The exact potential of a shock is the lesser of two planes, so every pinned track must agree with it.
func TestTracksIntegrateToThePotential(t *testing.T) {
	c := cases.Sensed("shock-speed", 401, -0.75, -0.25, 0.5)
	c.Problem.Initial = cases.Named("shock-speed").Problem.Initial
	c.Readings = append(c.Readings, law.Reading{T: 0.3001, X: 0.9, U: 0})
	o := objective(t, c.Task(), tiny(network.Potential))
	s := o.single
	if len(s.dense) != 4 || o.targets.loose.readings != 1 || s.enclosed {
		t.Fatalf("%d tracks, %d loose readings, enclosed %t", len(s.dense), o.targets.loose.readings, s.enclosed)
	}
	// Here w = ±1, g = (w² + 2w)/8 and the shock starts at ξ = -1/2.
	exact := func(at field.Point) float64 { return min(at.X+0.5-3*(at.T+1)/8, -(at.X+0.5)+(at.T+1)/8) }
	offset := s.base.value(s.base.potential, -1) - exact(field.Point{T: -1, X: -1})
	for _, track := range s.dense {
		track.integrate(o.equation)
		for _, along := range field.Nodes(-1, 1, 9) {
			got, want := track.value(track.potential, along)-offset, exact(track.point(along))
			if math.Abs(got-want) > 2e-3 {
				t.Errorf("potential at %v is %g, want %g", track.point(along), got, want)
			}
		}
	}
}

func TestAnOutageSplitsATrack(t *testing.T) {
	c := cases.Sensed("shock-speed", 101, 0)
	c.Readings = slices.Delete(c.Readings, 40, 60)
	if got := len(objective(t, c.Task(), tiny(network.Potential)).single.dense); got != 2 {
		t.Errorf("%d tracks, want 2", got)
	}
}

func TestRoundingDoesNotSplitATrack(t *testing.T) {
	for _, c := range []struct {
		readings, decimals int
		holdBack           float64
		want               int
	}{{31, 17, 0, 2}, {31, 4, 0, 2}, {61, 17, 0.05, 2}, {30, 17, 0, 0}} {
		sensed, s := cases.Sensed("shock-upstream", c.readings, 0, 1), tiny(network.Potential)
		for i, r := range sensed.Readings {
			sensed.Readings[i].T = math.Round(r.T*math.Pow10(c.decimals)) / math.Pow10(c.decimals)
		}
		s.HoldBack = c.holdBack
		if got := len(objective(t, sensed.Task(), s).single.dense); got != c.want {
			t.Errorf("%+v: %d tracks", c, got)
		}
	}
}

func TestANarrowSourceCountsInFull(t *testing.T) {
	const from, width = 0.4, 1e-5
	rate := func(x dual.Number) dual.Number {
		if x.Real < from || x.Real > from+width {
			return dual.Number{}
		}
		return dual.Const(0.05 / width)
	}
	breaks := []float64{from, from + width}
	road := cases.Named("on-ramp")
	road.Problem.Source = &law.Function{
		BreaksX: breaks,
		At:      func(_, _, x dual.Number, _ []dual.Number) dual.Number { return rate(x) },
	}
	pipe := cases.NamedSystem("acoustics")
	sourced := *pipe.Problem.Law.(*system.Custom)
	sourced.BreaksX = breaks
	sourced.S = func(s, _ []dual.Number, _, x dual.Number, _ []dual.Number) { s[0], s[1] = rate(x), dual.Number{} }
	pipe.Problem.Law = &sourced

	for _, task := range []inverse.Task{road.Task(), pipe.Task()} {
		o := objective(t, task, tiny(network.Potential))
		for x, want := range map[float64]float64{0.39: 0, 0.41: 0.05} {
			got := o.integrals[0].alongTrack(0, o.Point(field.Point{T: 0.1, X: x})) * o.Units[0] / o.SpeedFactor()
			if math.Abs(got-want) > 1e-9 || len(o.remainders) > 0 {
				t.Errorf("%d components: the source adds a flow of %g up to x = %g, want %g", len(o.Units), got, x, want)
			}
		}
	}
}

// With all weights zero, the model is the mean state alone, which decays as exp(rt).
func TestThePeriodicMeanFollowsTheSource(t *testing.T) {
	c := cases.Named("periodic")
	c.Readings, c.Fit = []law.Reading{{T: 1, X: 0.5, U: 0.1}}, []string{"r"}
	c.Problem.Source = &law.Function{
		Parameters: []law.Param{{Name: "r", Value: -2}},
		At:         func(u, _, _ dual.Number, params []dual.Number) dual.Number { return dual.Mul(params[0], u) },
	}
	o := objective(t, c.Task(), tiny(network.Potential))
	params := o.Start()
	clear(params[:o.stack.Len()])
	o.Renew(params, 1)
	n, err := o.Network(params)
	if err != nil {
		t.Fatal(err)
	}
	got, at, want := make([]float64, 1), field.Point{T: 1, X: 0.3}, 0.5*math.Exp(-2)
	if n.Predict(got, []field.Point{at}, 1, 0); math.Abs(got[0]/want-1) > 1e-3 {
		t.Errorf("the mean at t = 1 is %g, want %g", got[0], want)
	}
	m := o.integrals[0]
	ofRate := law.Sampled{Knots: m.times, Values: m.gains[1]}.At(o.Point(at).T) * o.Units[0] / o.fitted[0].now.E2
	if math.Abs(ofRate/want-1) > 1e-3 {
		t.Errorf("its derivative in r is %g, want %g", ofRate, want)
	}
}

// A network that gives nothing is the steady state itself.
func TestALakeAtRestNeedsNoTraining(t *testing.T) {
	s := tiny(network.Potential)
	s.Shape.Blocks, s.Shape.Kinks = 0, 0
	o := objective(t, cases.NamedSystem("lake").Task(), s)
	params := o.Start()
	o.Renew(params, 1)
	if residual, misfit := o.meanResidual(params), o.Misfit(params); !(residual < 1e-4) || !(misfit < 1e-4) {
		t.Errorf("the mean residual is %g and the misfit %g", residual, misfit)
	}
}

func TestAnOpenEndHoldsItsStateWhileWavesEnter(t *testing.T) {
	c := cases.Named("shock-upstream")
	c.Problem.Left, c.Problem.LeftKind = nil, law.Open
	o := objective(t, c.Task(), tiny(network.Potential))
	light, queue := []float64{o.Scale(0, 0.3, 0)}, []float64{o.Scale(0, 0.9, 0)}
	e := o.single.riemanns[0]
	e.solve(slices.Concat(slices.Repeat(light, 300), slices.Repeat(queue, endKnots-300)))
	held := o.Centres[0] + o.Units[0]*e.states[299]
	if math.Abs(held-0.2) > 1e-12 || !e.imposes[299] || slices.Contains(e.imposes[300:], true) {
		t.Errorf("the end holds %g; want 0.2, until the queue arrives and leaves through it", held)
	}
}

// A jam that has reached its end must still be held there, or the end lets any mass in.
func TestEnteringWavesAreHeldToTheirEnd(t *testing.T) {
	o := objective(t, cases.Named("light").Task(), tiny(network.Potential))
	right := o.single.riemanns[1]
	right.solve(slices.Repeat([]float64{o.single.states.Max}, endKnots))
	if _, imposes := right.target(network.ToSide(15, o.Domain.T)); !imposes {
		t.Error("a red light imposes nothing on a jam")
	}
}

func TestOnlyAnExpansionShockIsAWrongFront(t *testing.T) {
	o := objective(t, cases.Named("fan-burgers").Task(), tiny(network.Potential))
	for left, want := range map[float64]float64{-1: 0.125, 1: 0} {
		grid := field.New(field.Nodes(-1, 1, 5), field.Centres(-1, 1, 10))
		for i, p := range grid.Points() {
			grid.U[i] = math.Copysign(1, -left*p.X)
		}
		if got := o.single.entropyViolation(grid); math.Abs(got-want) > 1e-12 {
			t.Errorf("a jump from %g scores %g, want %g", left, got, want)
		}
	}
}

// A model that holds one state everywhere is measured against a left end.
func TestTheMisfitCoversPrescribedEnds(t *testing.T) {
	for name, c := range map[string]struct{ model, left, viscosity, want float64 }{
		"inflow met":              {0.2, 0.2, 0, 0},
		"inflow missed":           {0.2, 0.4, 0, 0.2},
		"outflow":                 {0.9, 0.6, 0, 0},
		"outflow, with viscosity": {0.9, 0.6, 0.1, 0.3},
	} {
		road := cases.Named("shock-upstream")
		p := &road.Problem
		p.Viscosity, p.Initial, p.Left, p.Right = c.viscosity, law.Constant(c.model), law.Constant(c.left), law.Constant(c.model)
		s := tiny(network.Strong)
		s.Shape.Blocks = 0
		o := objective(t, road.Task(), s)
		params := make([]float64, o.stack.Len())
		params[len(params)-1] = o.Scale(0, c.model, 0) // the output's bias
		o.Renew(params, 1)
		misfit, want := o.Misfit(params)*o.survey.Ranges[0], c.want*math.Sqrt(endKnots/(2*endKnots+1000.0))
		if math.Abs(misfit-want) > 1e-5 || o.Converged(params) != (c.want == 0) {
			t.Errorf("%s: misfit %g, want %g; converged %t", name, misfit, want, o.Converged(params))
		}
	}
}
