package godunov_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

func assessSystem(t *testing.T, p system.Problem, cells, order int, points ...field.Point) *godunov.SystemResult {
	t.Helper()
	r, err := godunov.AssessSystem(t.Context(), p, godunov.Settings{Cells: cells, Times: 21, CFL: 0.8, Order: order},
		points)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestSystemsConvergeAndKnowTheirError(t *testing.T) {
	for _, c := range cases.Systems() {
		if c.Exact == nil || c.Readings != nil || c.Name == "lake" || c.Name == "island" {
			continue
		}
		miss := func(cells, order int) float64 {
			r := assessSystem(t, c.Problem, cells, order)
			e := field.RelativeL1(r.Fields[0].U, c.Truth(0, 21, cells).U)
			if ratio := r.Errors[0] * r.Scales[0] / stat.Mean(r.Fields[0].U, nil) / e; ratio < 1.0/3 || ratio > 3 ||
				r.MassBalance > 1e-12 {
				t.Errorf("%s at order %d: the error is %.2g, its estimate %.2g, and the mass balance %g", c.Name,
					order, e, r.Errors[0], r.MassBalance)
			}
			for k, component := range c.Problem.Law.Components() {
				if least := slices.Min(r.Fields[k].U); component.Positive && least <= 0 && c.Name != "dam-dry" {
					t.Errorf("%s at order %d: %s falls to %g", c.Name, order, component.Name, least)
				}
			}
			return e
		}
		if coarse, fine, second := miss(100, 1), miss(400, 1), miss(400, 2); fine > 0.6*coarse || second > 0.7*fine ||
			second > 0.04 {
			t.Errorf("%s: the error falls from %.2g to %.2g, and at second order to %.2g", c.Name, coarse, fine, second)
		}
	}
}

func TestSystemSchemeIsOfSecondOrderWithASource(t *testing.T) {
	c := cases.NamedSystem("acoustics")
	damped := *c.Problem.Law.(*system.Custom)
	damped.S = func(s, u []dual.Number, _, _ dual.Number, _ []dual.Number) {
		s[0], s[1] = dual.Neg(u[0]), dual.Neg(u[1])
	}
	c.Problem.Law = &damped
	undamped := c.Exact
	c.Exact = func(w []float64, t, x float64) {
		undamped(w, t, x)
		floats.Scale(math.Exp(-t), w)
	}
	miss := func(cells int) float64 {
		return field.RelativeL1(assessSystem(t, c.Problem, cells, 2).Fields[1].U, c.Truth(1, 21, cells).U)
	}
	if order := math.Log2(miss(100) / miss(200)); order < 1.8 {
		t.Errorf("the order is %.2f", order)
	}
}

func TestLakesStayAtRest(t *testing.T) {
	for _, name := range []string{"lake", "island"} {
		for order := 1; order <= 2; order++ {
			c := cases.NamedSystem(name)
			r := assessSystem(t, c.Problem, 128, order)
			if moved := floats.Distance(r.Fields[0].U, c.Truth(0, 21, 128).U, math.Inf(1)) +
				floats.Norm(r.Fields[1].U, math.Inf(1)); moved > 1e-12 || len(r.Notices) > 0 {
				t.Errorf("%s at order %d moves by %g, with %v", name, order, moved, r.Notices)
			}
		}
	}
}

func TestWallsKeepTheVolume(t *testing.T) {
	h := assessSystem(t, cases.NamedSystem("walls").Problem, 100, 2).Fields[0]
	if volume := floats.Sum(h.Row(20)) / 100; math.Abs(volume-0.6) > 1e-13 || h.At(20, 99) < 0.7 {
		t.Errorf("the volume is %g, and the depth at the far wall %g", volume, h.At(20, 99))
	}
}

func TestInflowOnADrySlopeReachesTheNormalDepth(t *testing.T) {
	const slope, manning, discharge = 0.002, 0.03, 0.5
	p := system.Problem{
		Law: system.ShallowWater{Gravity: 9.81, Manning: manning,
			Bed: law.ConditionFunc(func(x float64) float64 { return -slope * x })},
		Domain:  law.Domain{T: law.Interval{Max: 3000}, X: law.Interval{Max: 1000}},
		Initial: system.State{"h": law.Constant(0), "q": law.Constant(0)},
	}
	normal := math.Pow(discharge*manning/math.Sqrt(slope), 0.6)
	p.Left.State, p.Right.State = system.State{"q": law.Constant(discharge)}, system.State{"h": law.Constant(normal)}
	r := assessSystem(t, p, 100, 2, field.Point{T: 3000, X: 500})
	if h, q := r.Values[0][0], r.Values[1][0]; math.Abs(h/normal-1) > 0.02 || math.Abs(q/discharge-1) > 0.03 {
		t.Errorf("h is %g and q is %g, not %g and %g", h, q, normal, discharge)
	}
}

func TestFastRelaxationGivesTheScalarLaw(t *testing.T) {
	c := cases.NamedSystem("arz-shock")
	c.Problem.Law, c.Problem.Right = system.ARZ{FreeSpeed: 1, JamDensity: 1, RelaxationTime: 1e-7}, system.End{}
	r := assessSystem(t, c.Problem, 200, 2, field.Point{T: 0.5, X: 0.55}, field.Point{T: 0.5, X: 0.75})
	if !floats.EqualApprox(slices.Concat(r.Values...), []float64{0.3, 0.4, 0.7, 0.6}, 2e-3) || r.Steps > 400 {
		t.Errorf("the states are %v after %d steps", r.Values, r.Steps)
	}
}

func TestSystemNoticesAndErrors(t *testing.T) {
	p := cases.NamedSystem("sod").Problem
	p.Left = system.End{}
	p.Initial["density"] = law.ConditionFunc(func(x float64) float64 { return 2 + math.Sin(800*math.Pi*x) })
	p.Initial["pressure"] = law.Constant(1)
	r := assessSystem(t, p, 40, 1)
	for _, kind := range []notice.Kind{notice.GridTooCoarse, notice.UnresolvedDetail, notice.OpenEndInflow} {
		if !r.Notices.Has(kind) {
			t.Errorf("no %s in %v", kind, r.Notices)
		}
	}
	// The source drives b below zero, where the speeds ±√b are complex.
	p.Initial, p.Law = system.State{"a": law.Constant(0), "b": law.Constant(0.1)}, &system.Custom{
		Variables: []system.Component{{Name: "a"}, {Name: "b"}},
		F: func(f, u []dual.Number, _, _ dual.Number, _ []dual.Number) {
			f[0], f[1] = dual.Mul(u[1], u[1]), u[0]
		},
		S: func(s, _ []dual.Number, _, _ dual.Number, _ []dual.Number) { s[1] = dual.Const(-1) },
	}
	if _, err := godunov.SolveSystem(t.Context(), p, godunov.DefaultSettings(), nil); err == nil ||
		!strings.Contains(err.Error(), "not hyperbolic") {
		t.Errorf("the error is %v", err)
	}
}
