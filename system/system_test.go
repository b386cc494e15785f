package system_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/system"
)

func TestRiemannHasThePublishedStarStates(t *testing.T) {
	// The pressure, the velocity, and the density on each side of the contact.
	for name, star := range map[string][4]float64{
		"sod": {0.3031302, 0.9274526, 0.4263194, 0.2655737}, "lax": {2.466098, 1.528723, 0.3445685, 1.304085},
		"toro-2": {0.001893873, 0, 0.02185212, 0.02185212}, "toro-3": {460.8938, 19.59745, 0.5750623, 5.999241},
		"toro-4": {46.09504, -6.196328, 5.992417, 0.5751128}, "toro-5": {1691.647, 8.689774, 14.28235, 31.0426},
	} {
		left, right := make([]float64, 3), make([]float64, 3)
		c := cases.NamedSystem(name)
		c.Exact(left, 1, 0.5+star[1]-1e-4)
		c.Exact(right, 1, 0.5+star[1]+1e-4)
		if got := []float64{left[2], right[1], left[0], right[0]}; !floats.EqualApprox(got, star[:], 1e-6) {
			t.Errorf("%s: got %v, want %v", name, got, star)
		}
	}
}

func TestRiemannSolutionsConserve(t *testing.T) {
	const rays, reach = 200_000, 3
	for _, name := range []string{"sod", "dam-wet", "dam-dry", "arz-shock", "arz-fan"} {
		c := cases.NamedSystem(name)
		e, m := system.NewEvaluator(c.Problem.Law), len(c.Problem.Law.Components())
		u, flux, balance := make([]float64, m), make([]float64, m), make([]float64, m)
		at := func(ray float64) []float64 {
			c.Exact(u, 1, 0.5+ray)
			e.Conserved(u, u)
			return u
		}
		for _, ray := range field.Centres(-reach, reach, rays) {
			floats.AddScaled(balance, 2.0*reach/rays, at(ray))
		}
		for _, side := range []float64{-1, 1} {
			e.Flux(flux, at(side*reach), 0, 0)
			floats.AddScaled(balance, -reach, u)
			floats.AddScaled(balance, side, flux)
		}
		if floats.Norm(balance, math.Inf(1)) > 5e-5 {
			t.Errorf("%s gains %v", name, balance)
		}
	}
}

func TestSpeedsAreTheEigenvalues(t *testing.T) {
	for _, l := range []system.Law{system.ShallowWater{Gravity: 9.81}, system.Euler{Gamma: 1.4},
		system.ARZ{FreeSpeed: 2, JamDensity: 3}} {
		m := len(l.Components())
		w, u, own, found := []float64{0.7, 0.4, 2}[:m], make([]float64, m), make([]float64, m), make([]float64, m)
		e := system.NewEvaluator(l)
		e.Conserved(u, w)
		custom := &system.Custom{Variables: l.Components(), F: l.Flux, Parameters: l.Params()}
		if err := errors.Join(e.Speeds(own, u, 0, 0),
			system.NewEvaluator(custom).Speeds(found, u, 0, 0)); err != nil || !floats.EqualApprox(own, found, 1e-12) {
			t.Errorf("%s: %v and %v, %v", system.Name(l), own, found, err)
		}
		if e.Primitive(u, u); !floats.EqualApprox(u, w, 1e-14) {
			t.Errorf("%s: %v comes back as %v", system.Name(l), w, u)
		}
	}
}

func TestValidateNamesThePlace(t *testing.T) {
	elliptic := &system.Custom{
		Variables: []system.Component{{Name: "h"}, {Name: "q"}},
		F:         func(f, u []dual.Number, _, _ dual.Number, _ []dual.Number) { f[0], f[1] = u[1], dual.Neg(u[0]) },
	}
	for want, change := range map[string]func(*system.Problem){
		"initial state: h is -1 at x = 0; it must not be negative": func(p *system.Problem) {
			p.Initial["h"] = law.Constant(-1)
		},
		"initial state: q is missing": func(p *system.Problem) { delete(p.Initial, "q") },
		`left state: the law has no component "u"`: func(p *system.Problem) {
			p.Left = system.End{State: system.State{"u": law.Constant(0)}}
		},
		"where h = 1, q = 0, the system is not hyperbolic": func(p *system.Problem) { p.Law = elliptic },
		"gravity is -1":    func(p *system.Problem) { p.Values = map[string]float64{"gravity": -1} },
		`no parameter "g"`: func(p *system.Problem) { p.Values = map[string]float64{"g": 1} },
		"viscosity is -1":  func(p *system.Problem) { p.Viscosity = -1 },
		"needs a value":    func(p *system.Problem) { p.Left.Kind = law.GivenFlux },
		"left state: q is missing": func(p *system.Problem) {
			p.Left = system.End{Kind: law.GivenGradient, State: system.State{"h": law.Constant(-1)}}
		},
		"gamma is 0.5": func(p *system.Problem) {
			*p = cases.NamedSystem("sod").Problem
			p.Values = map[string]float64{"gamma": 0.5}
		},
		"above jam_density, 0.35": func(p *system.Problem) {
			*p = cases.NamedSystem("arz-shock").Problem
			p.Values = map[string]float64{"jam_density": 0.35}
		},
	} {
		p := cases.NamedSystem("dam-wet").Problem
		if change(&p); p.Validate() == nil || !strings.Contains(p.Validate().Error(), want) {
			t.Errorf("got %v, want %q", p.Validate(), want)
		}
	}
}

func TestScalarProblemsAreValidSystems(t *testing.T) {
	for _, c := range append(cases.Forward(), cases.Extended()...) {
		if err := system.FromScalar(c.Problem).Validate(); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
	}
}

func TestClippedAndTypicalStatesAreAllowed(t *testing.T) {
	for _, name := range []string{"dam-wet", "sod", "arz-shock"} {
		p := cases.NamedSystem(name).Problem
		params, m := p.Evaluator().Params, len(p.Initial)
		for _, w := range [][]float64{{-1, 3, -2}, {9, -1, 0}, system.Typical(p.Law, params)} {
			system.Clip(p.Law, w[:m], params)
			for k, component := range system.Names(p.Law) {
				p.Initial[component] = law.Constant(w[k])
			}
			if err := p.Validate(); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestRowsAgreeWithSingleStates(t *testing.T) {
	scalar := func(flux law.Flux) system.Law { return system.FromScalar(law.Problem{Flux: flux}).Law }
	for _, l := range []system.Law{
		system.ShallowWater{Gravity: 9.81, Manning: 0.03}, system.ARZ{FreeSpeed: 2, JamDensity: 3, RelaxationTime: 0.5},
		scalar(law.Burgers{}), scalar(law.BuckleyLeverett{MobilityRatio: 0.4}),
		scalar(lwr.Greenshields{FreeSpeed: 2, JamDensity: 3}),
		scalar(lwr.Triangular{FreeSpeed: 2, WaveSpeed: 1, JamDensity: 1}),
		scalar(lwr.Triangular{FreeSpeed: 2, WaveSpeed: 1, JamDensity: 1, Smoothing: 0.1}),
	} {
		e, m, x := system.NewEvaluator(l), len(l.Components()), make([]float64, 4)
		u := system.Rows{{1e-5, 0.2, 0.9, 70}, {1e-6, -0.3, 0, 50}}[:m]
		one, rows := system.Func(l.Flux), e.FluxRows(x)
		if l.Source() != nil {
			one, rows = l.Source(), e.SourceRows(x)
		}
		got := slices.Collect(slices.Chunk(make([]float64, (m+m*m)*len(x)), len(x)))
		rows(got[:m], got[m:], u, 0)
		for j := range x {
			state, want := []float64{u[0][j], u[m-1][j]}[:m], make([]float64, m+m*m)
			e.Flux(want[:m], state, 0, 0)
			if l.Source() != nil {
				e.Source(want[:m], state, 0, 0)
			}
			e.Jacobian(want[m:], one, state, 0, 0)
			for i, w := range want {
				if !(math.Abs(got[i][j]-w) <= 1e-12*math.Abs(w)) {
					t.Errorf("%+v at %v: row %d is %g, want %g", l, state, i, got[i][j], w)
				}
			}
		}
	}
}
