package verdict

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

// caseOf takes a function for the estimate of a case.
func caseOf(t *testing.T, c cases.Case, u func(t, x float64) float64) Case {
	t.Helper()
	survey, err := plan.New(t.Context(), c.Task())
	if err != nil {
		t.Fatal(err)
	}
	return Case{Task: survey.Task, Ranges: survey.Ranges, Estimate: func(dst []float64, points []field.Point, _ int) {
		for i, at := range points {
			dst[i] = u(at.T, at.X)
		}
	}}
}

func judge(t *testing.T, c cases.Case, u func(t, x float64) float64) Report {
	t.Helper()
	report, err := caseOf(t, c, u).Judge(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func constant(u float64) func(t, x float64) float64 { return func(_, _ float64) float64 { return u } }

func warnings(list notice.List) string { return strings.Join(list.Texts(notice.Warning), "\n") }

func TestTheDistanceFromFiniteVolumes(t *testing.T) {
	offset := cases.Named("periodic")
	offset.Problem.Domain.T.Max = 1e-4
	offset.Problem.Initial = law.ConditionFunc(func(x float64) float64 { return 1000 + math.Sin(2*math.Pi*x) })
	for name, c := range map[string]struct {
		c           cases.Case
		model, want float64
	}{
		"near a constant": {cases.Named("still-traffic"), 0.5014, 0.028},
		"off a constant":  {cases.Named("still-traffic"), 0.5026, 0.052},
		"zero":            {cases.Named("still-burgers"), 0, 0},
		"a large offset":  {offset, 1000, 1 / math.Pi},
		"a lost pulse":    {cases.Named("pulse"), 0, 1},
	} {
		r := judge(t, c.c, constant(c.model))
		wrong := c.want > Right
		if math.Abs(r.Distance-c.want) > 0.01*max(c.want, 0.1) || r.Notices.Has(notice.ReferenceMismatch) != wrong ||
			!wrong && warnings(r.Notices) != "" {
			t.Errorf("%s: distance %g, want %g; notices %v", name, r.Distance, c.want, r.Notices)
		}
	}
}

func TestTheComparisonCatchesEachKindOfFault(t *testing.T) {
	brief := cases.Named("outflow-end")
	brief.Problem.Left = law.Piecewise{Breaks: []float64{0.5, 0.52}, Values: []float64{0.2, 0.4, 0.2}}
	fan, sensed := cases.Named("fan-burgers"), cases.Sensed("shock-speed", 41, -1, 1)
	for name, c := range map[string]struct {
		c cases.Case
		u func(t, x float64) float64
	}{
		"a brief inflow missed": {brief, constant(0.2)},
		"a wall that leaks":     {cases.Named("kynch"), constant(0.15)},
		"an expansion shock":    {fan, func(_, x float64) float64 { return fan.Exact(0, x) }},
		"a shock that is still": {sensed, func(_, x float64) float64 { return sensed.Exact(0, x) }},
	} {
		if r := judge(t, c.c, c.u); !r.Notices.Has(notice.ReferenceMismatch) {
			t.Errorf("%s: distance %g, notices %v", name, r.Distance, r.Notices)
		}
	}
}

func TestExactAnswersRaiseNoDoubt(t *testing.T) {
	all := []cases.Case{cases.Sensed("shock-upstream", 61, 0, 0.45, 1)}
	for _, name := range []string{"fan-burgers", "jam-entering", "outflow-end", "buckley-leverett", "on-ramp"} {
		all = append(all, cases.Named(name))
	}
	for _, c := range all {
		// A small error spares the finest grids.
		r := judge(t, c, func(t, x float64) float64 { return 1.002 * c.Exact(t, x) })
		if warnings(r.Notices) != "" || r.Notices.Has(notice.IdleEnd) != (c.IdleEnd != "") {
			t.Errorf("%s: %v", c.Name, r.Notices)
		}
	}
}

func TestWhatAComparisonDecides(t *testing.T) {
	for _, c := range []struct {
		distance, uncertainty float64
		want                  notice.Kind
	}{
		{0.02, 0.005, ""},
		{0.035, 0.005, notice.ReferenceMismatch},
		{0.045, 0.03, notice.Unconfirmed},
		{0.025, 0.03, notice.Unconfirmed},
		{math.NaN(), 0, notice.ReferenceMismatch},
	} {
		got := Comparison{Distance: c.distance, Uncertainty: c.uncertainty}.ofStated()
		if len(got) > 1 || (c.want == "") != (got == nil) || got != nil && got[0].Kind != c.want {
			t.Errorf("distance %g ± %g: %v, want %q", c.distance, c.uncertainty, got, c.want)
		}
	}
}

func TestAnEndThatMattersMustBeKnown(t *testing.T) {
	sensor := func(x float64) []law.Reading { return cases.Sensed("outflow-end", 41, x).Readings }
	for name, c := range map[string]struct {
		change func(*cases.Case)
		want   notice.Kind
	}{
		"waves leave":           {func(c *cases.Case) { c.Problem.Right = nil }, ""},
		"waves enter":           {func(c *cases.Case) { c.Problem.Left, c.Problem.Right = nil, nil }, notice.OpenEndInflow},
		"a sensor reads them":   {func(c *cases.Case) { c.Problem.Left, c.Readings = nil, sensor(0.1) }, ""},
		"a sensor out of reach": {func(c *cases.Case) { c.Problem.Left, c.Readings = nil, sensor(0.9) }, notice.Underdetermined},
		"diffusion enters":      {func(c *cases.Case) { c.Problem.Right, c.Problem.Viscosity = nil, 0.5 }, notice.Underdetermined},
	} {
		road := cases.Named("outflow-end")
		c.change(&road)
		got := judge(t, road, constant(0.2)).Notices
		if (c.want == "") != (got == nil) || got != nil && !got.Has(c.want) {
			t.Errorf("%s: %v, want %q", name, got, c.want)
		}
	}
}

// productFlux is a·b·u²/2, in which only the product shows.
type productFlux struct{}

func (productFlux) Eval(u dual.Number, p []dual.Number) dual.Number {
	return dual.Scale(0.5, dual.Mul(dual.Mul(p[0], p[1]), dual.Mul(u, u)))
}

func (productFlux) Params() []law.Param {
	return []law.Param{{Name: "a", Value: 1, Positive: true}, {Name: "b", Value: 1}}
}

func TestUndeterminedParameters(t *testing.T) {
	noisy, rng := cases.Sensed("outflow-end", 101, 0, 1), rand.New(rand.NewPCG(1, 1))
	for i := range noisy.Readings {
		noisy.Readings[i].U += 0.02 * rng.NormFloat64()
	}
	product := cases.Sensed("shock-speed", 41, -1, -0.25, 1)
	product.Problem.Flux = productFlux{}
	for name, c := range map[string]struct {
		c    cases.Case
		fit  []string
		want string
	}{
		"moving shock":   {cases.Sensed("shock-upstream", 41, 0, 0.45, 1), []string{"free_speed"}, ""},
		"one factor":     {product, []string{"b"}, ""},
		"both factors":   {product, []string{"a", "b"}, "make up for it"},
		"standing shock": {cases.Sensed("shock-standing", 41, 0, 1), []string{"free_speed"}, "hardly depends"},
		"only noise":     {noisy, []string{"free_speed"}, "hardly depends"},
		"one sensor":     {cases.Sensed("shock-upstream", 41, 0.45), []string{"free_speed"}, "more than one place"},
	} {
		c.c.Fit = c.fit
		got := warnings(caseOf(t, c.c, c.c.Exact).CheckUnknowns(t.Context()))
		if (c.want == "") != (got == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: warnings %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatAGoodFitWouldHideIsWarnedOf(t *testing.T) {
	for want, spoil := range map[string]func(*cases.Case){
		"from [0.2, 0.9] to [0.2, 9999]": func(c *cases.Case) { c.Readings[50].U = 9999 },
		"from [0.2, 0.9] to [-99, 0.9]":  func(c *cases.Case) { c.Readings[50].U = -99 },
		"many solutions":                 func(c *cases.Case) { c.Readings = c.Readings[:1] },
		"give an initial state":          func(c *cases.Case) { c.Readings, c.Problem.Left = nil, law.Constant(0.2) },
	} {
		c := cases.Sensed("shock-upstream", 61, 0, 0.45, 1)
		spoil(&c)
		if got := warnings(caseOf(t, c, c.Exact).CheckReadings()); !strings.Contains(got, want) {
			t.Errorf("no warning has %q: %q", want, got)
		}
	}
}

func TestTheMassBalanceIsAShareOfTheSolutionsOwnMass(t *testing.T) {
	c := cases.Named("still-burgers")
	c.Problem.Left, c.Problem.LeftKind = law.Constant(0.005), law.GivenFlux
	if got := caseOf(t, c, constant(0.01)).MassBalance(); math.Abs(got/0.495-1) > 0.01 {
		t.Errorf("a mass of 0.01 that should have gained 0.00495 is off by %g", got)
	}
	ramp := cases.Named("on-ramp")
	if got := caseOf(t, ramp, ramp.Exact).MassBalance(); got > 1e-3 {
		t.Errorf("the exact answer with a narrow source is off by %g", got)
	}
}
