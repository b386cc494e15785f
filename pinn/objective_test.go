package pinn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
)

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	fitted := sensed("shock-upstream", 41, 0, 0.45, 1)
	fitted.Fit = []string{"jam_density", "free_speed"}
	pinned := fitted
	pinned.Problem = problemOf("shock-upstream").Problem
	viscous := pinned
	viscous.Viscosity = 0.05
	diffusing := viscous
	diffusing.Fit = []string{"viscosity", "free_speed"}
	for name, c := range map[string]struct {
		p      Problem
		preset func(Problem) Settings
	}{
		"ends":                 {problemOf("jam-entering"), Sharp},
		"non-convex":           {problemOf("buckley-leverett"), Sharp},
		"ring":                 {problemOf("periodic"), Sharp},
		"fit to sensors":       {fitted, Sharp},
		"fit with condition":   {pinned, Sharp},
		"viscous fit":          {viscous, Sharp},
		"fitted viscosity":     {diffusing, Sharp},
		"paper":                {pinned, Paper},
		"every term":           {everyTerm(0, law.Wall, law.Open), SharpFormat1},
		"every term, strong":   {everyTerm(0, law.GivenFlux, law.GivenGradient), Paper},
		"every term, viscous":  {everyTerm(0.1, law.GivenGradient, law.GivenFlux), Sharp},
		"every term on a ring": {ringOf(everyTerm(0, law.Wall, law.Wall)), SharpFormat1},
		"paper on a ring":      {problemOf("periodic"), Paper},
	} {
		t.Run(name, func(t *testing.T) {
			s := tiny(c.preset(c.p), 10)
			s.Blocks, s.Adaptive, s.Mixed = 2, !testing.Short() && s.Adaptive, false
			o, err := newObjective(c.p, s)
			if err != nil {
				t.Fatal(err)
			}
			rng, params := rand.New(rand.NewPCG(1, 2)), o.start()
			params[o.stack.Len()-1] *= -1 // the last α
			gradient := make([]float64, len(params))
			o.step(gradient, params, 0, rng)
			for i := range params {
				params[i] += 0.03 * rng.NormFloat64() // away from where the loss was settled
			}
			o.loss.Eval(gradient, params)
			if err := o.loss.CheckGradient(params); err != nil { // which checks the Jacobian too
				t.Error(err)
			}
			spare := make([]float64, len(params))
			want := fd.Gradient(nil, func(x []float64) float64 { return o.loss.Eval(spare, x) }, params, &fd.Settings{Formula: fd.Central, Step: 1e-6})
			floor := 1e-8 * floats.Norm(want, math.Inf(1))
			for i := range want {
				if !(math.Abs(gradient[i]-want[i]) <= 1e-5*math.Abs(want[i])+floor) {
					t.Errorf("parameter %d of %d: gradient %g, by differences %g", i, len(want), gradient[i], want[i])
				}
			}
		})
	}
}

func TestPaperViscositiesOnThePapersRoad(t *testing.T) {
	p := Problem{Problem: law.Problem{
		Flux:    lwr.Greenshields{FreeSpeed: 1.5, JamDensity: 1},
		Domain:  law.Domain{T: law.Interval{Max: 2}, X: law.Interval{Max: 5}},
		Initial: law.Piecewise{Breaks: []float64{2}, Values: []float64{1, 0.2}},
	}}
	s := tiny(Paper(p), 1)
	s.Blocks = 3
	got := mustTrain(t, p, s, Hooks{}).Model.Viscosities()
	if want := []float64{0.1, 0.1 * 8 / 9, 0.1 * 5 / 9, 0}; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("viscosities %v, want %v", got, want)
	}
	p.Viscosity, s.Viscosities = 0.5, []float64{4, 3, 2, 0}
	got = mustTrain(t, p, s, Hooks{}).Model.Viscosities()
	if want := []float64{4.5, 3.5, 2.5, 0.5}; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("given viscosities became %v, want %v", got, want)
	}
}

// The exact potential of a shock is the lesser or greater of two planes, so
// every pinned track must agree with it.
func TestTracksIntegrateToThePotential(t *testing.T) {
	p := sensed("shock-speed", 401, -0.75, -0.25, 0.5)
	p.Initial = problemOf("shock-speed").Initial
	p.Readings = append(p.Readings, law.Reading{T: 0.3001, X: 0.9, U: 0})
	s := tiny(Sharp(p), 1)
	s.HoldBack = 0
	o, err := newObjective(p, s)
	if err != nil {
		t.Fatal(err)
	}
	if d := o.data; len(d.tracks) != 4 || len(d.loose) != 1 || d.enclosed {
		t.Fatalf("%d tracks, %d loose readings, enclosed %t; want 4, 1 and false", len(d.tracks), len(d.loose), d.enclosed)
	}
	// Here w = ±1, g = (w² + 2w)/8 and the shock starts at ξ = -1/2.
	exact := func(at field.Point) float64 { return min(at.X+0.5-3*(at.T+1)/8, -(at.X+0.5)+(at.T+1)/8) }
	offset := o.data.base.value(o.data.base.potential, -1) - exact(field.Point{T: -1, X: -1})
	for _, track := range o.data.tracks {
		track.integrate(o.equation)
		for _, along := range field.Nodes(-1, 1, 9) {
			if got, want := track.value(track.potential, along)-offset, exact(track.point(along)); math.Abs(got-want) > 2e-3 {
				t.Errorf("potential at %v is %g, want %g", track.point(along), got, want)
			}
		}
	}
}

func TestAnOutageSplitsATrack(t *testing.T) {
	p := sensed("shock-speed", 101, 0)
	p.Readings = slices.Delete(p.Readings, 40, 60)
	o, err := newObjective(p, tiny(Sharp(p), 1))
	if err != nil || len(o.data.tracks) != 2 {
		t.Fatalf("%d tracks, error %v; want 2", len(o.data.tracks), err)
	}
}

func TestAFluxUndefinedBeyondTheDataStillTrains(t *testing.T) {
	p := problemOf("corner-mismatch")
	p.Flux = law.FluxFunc(func(u dual.Number) dual.Number { return dual.Mul(u, dual.Sqrt(u)) })
	for _, s := range []Settings{Sharp(p), Paper(p)} {
		if misfit := mustTrain(t, p, tiny(s, 30), Hooks{}).Verdict.Misfit; !numeric.Finite(misfit) {
			t.Errorf("%s form: misfit %g", s.Form, misfit)
		}
	}
}

func TestRoundingDoesNotSplitATrack(t *testing.T) {
	for _, c := range []struct {
		readings, decimals int
		holdBack           float64
		want               int
	}{{31, 17, 0, 2}, {31, 4, 0, 2}, {61, 17, 0.05, 2}, {30, 17, 0, 0}} {
		p := sensed("shock-upstream", c.readings, 0, 1)
		for i, r := range p.Readings {
			p.Readings[i].T = math.Round(r.T*math.Pow10(c.decimals)) / math.Pow10(c.decimals)
		}
		s := tiny(Sharp(p), 1)
		s.HoldBack = c.holdBack
		o, err := newObjective(p, s)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(o.data.tracks); got != c.want {
			t.Errorf("%+v: %d tracks", c, got)
		}
	}
}
