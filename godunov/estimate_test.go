package godunov_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// assess gives the error as a share of the solution's mean size.
func assess(t *testing.T, p law.Problem, cells, order int) *godunov.Result {
	t.Helper()
	settings := godunov.DefaultSettings()
	settings.Cells, settings.Order = cells, order
	r, err := godunov.AssessSystem(t.Context(), system.FromScalar(p), settings, nil)
	if err != nil {
		t.Fatal(err)
	}
	if !(r.MassBalance < 1e-11) {
		t.Errorf("mass balance is %g", r.MassBalance)
	}
	u := r.Fields[0]
	size := floats.Norm(u.U, 1) / float64(len(u.U))
	return &godunov.Result{Field: u, Steps: r.Steps, Error: r.Error * r.Scales[0] / size, Notices: r.Notices}
}

func TestExtendedCases(t *testing.T) {
	for _, c := range cases.Extended() {
		t.Run(c.Name, func(t *testing.T) {
			if testing.Short() && c.Name == "light-12" {
				t.Skip()
			}
			t.Parallel()
			truth, coarseTruth := c.Truth(201, 500), c.Truth(201, 125)
			for order := 1; order <= 2; order++ {
				a := assess(t, c.Problem, 500, order)
				actual := field.RelativeL1(a.Field.U, truth.U)
				coarse := field.RelativeL1(solve(t, c.Problem,
					godunov.Settings{Cells: 125, Times: 201, CFL: 0.8, Order: order}).Field.U, coarseTruth.U)
				t.Logf("%s, order %d: relative L1 %.2e, estimated %.2e, in %d steps; %.2e on a quarter of the cells",
					c.Name, order, actual, a.Error, a.Steps, coarse)
				if !(actual < coarse/2) {
					t.Errorf("order %d does not converge", order)
				}
				if order == 2 && !(actual < c.Tolerance ||
					field.RelativeL1(assess(t, c.Problem, 1000, 2).Field.U, c.Truth(201, 1000).U) < c.Tolerance) {
					t.Errorf("1,000 cells do not reach %g", c.Tolerance)
				}
				if !(actual/3 < a.Error && a.Error < 3*actual) {
					t.Errorf("order %d: the estimate is off by a factor of %.2g", order, a.Error/actual)
				}
				if warned := len(a.Notices.Texts(notice.Warning)) > 0; warned && actual < 0.01 ||
					!a.Notices.Has(notice.GridTooCoarse) && actual > 0.03 {
					t.Errorf("order %d: the warnings are %q", order, a.Notices.Texts(notice.Warning))
				}
			}
		})
	}
}

// All three grids agree on these, and are wrong.
func TestDetailBetweenTheCells(t *testing.T) {
	still := func() law.Problem {
		p := cases.Named("inflow").Problem
		p.Initial, p.Left = law.Constant(1), law.Constant(1)
		return p
	}
	spike := func(s float64) float64 { return math.Exp(-math.Pow((s-0.30123)/1e-4, 2)) }
	for want, spoil := range map[string]func(p *law.Problem){
		"initial state has a feature in u near x = 0.301": func(p *law.Problem) {
			p.Initial = law.ConditionFunc(func(x float64) float64 { return 1 + 99*spike(x) })
		},
		"initial state has a feature in u near x = 0.5": func(p *law.Problem) {
			p.Initial = law.Piecewise{Breaks: []float64{0.5, 0.5 + 1e-9}, Values: []float64{1, 9, 1}}
		},
		"left boundary condition has a feature": func(p *law.Problem) {
			p.Left = law.ConditionFunc(func(t float64) float64 { return 1 + math.Sin(2000*math.Pi*t) })
		},
		"flux has a feature near x = 0.301": func(p *law.Problem) {
			p.Flux = function(func(u, _, x dual.Number) dual.Number { return dual.Scale(1-0.9*spike(x.Real), u) })
		},
		"fronts about": func(p *law.Problem) {
			p.Initial, p.Domain.T.Max = law.Piecewise{Breaks: []float64{0.2}, Values: []float64{1, 0}}, 0.1
			p.Source = function(func(u, _, _ dual.Number) dual.Number {
				return dual.Scale(-5000, dual.Mul(dual.Mul(u, dual.Shift(-1, u)), dual.Shift(-0.5, u)))
			})
		},
	} {
		p := still()
		spoil(&p)
		if a := assess(t, p, 100, 1); !a.Notices.Has(notice.UnresolvedDetail) ||
			!strings.Contains(strings.Join(a.Notices.Texts(notice.Warning), "\n"), want) {
			t.Errorf("the warnings are %q, want %q", a.Notices.Texts(notice.Warning), want)
		}
	}
	if a := assess(t, still(), 100, 1); a.Error != 0 || len(a.Notices) > 0 {
		t.Errorf("a constant has an error of %g and the notices %v", a.Error, a.Notices)
	}
}

func TestEstimateOnFewCells(t *testing.T) {
	c := cases.Named("fan-traffic")
	for _, cells := range []int{3, 10, 33} {
		a := assess(t, c.Problem, cells, 1)
		if actual := field.RelativeL1(a.Field.U, c.Truth(201, cells).U); !(actual/3 < a.Error && a.Error < 3*actual) {
			t.Errorf("%d cells: the error is %g, and its estimate %g", cells, actual, a.Error)
		}
	}
}

func TestReference(t *testing.T) {
	c := cases.Named("inflow")
	truth := c.Truth(37, 41) // between the times that are kept
	for _, try := range []struct {
		accuracy godunov.Accuracy
		cells    int
	}{
		{godunov.Accuracy{Error: 0.02, Updates: 1e9}, 500},
		{godunov.Accuracy{Error: 1e-9, Updates: 1e5}, 250},
	} {
		a, err := godunov.Reference(t.Context(), c.Problem, try.accuracy, truth.Points())
		if err != nil {
			t.Fatal(err)
		}
		if actual := field.RelativeL1(a.Values, truth.U); len(a.Field.X) != try.cells || !(actual < 2*a.Error) {
			t.Errorf("%+v: %d cells, with an error of %g and an estimate of %g", try.accuracy, len(a.Field.X), actual,
				a.Error)
		}
	}
	if _, err := godunov.Reference(t.Context(), c.Problem, godunov.DefaultAccuracy(),
		[]field.Point{{T: 3}}); err == nil {
		t.Error("a point outside the domain was accepted")
	}
}

// The queue's tail crosses a whole number of cells between the times that are kept, on every grid.
func TestTheEstimateSeesAFrontThatKeepsToTheFaces(t *testing.T) {
	c := cases.Named("light")
	points, s := cases.Lattice(c.Problem.Domain), godunov.DefaultSettings()
	s.Cells = 1000
	r, err := godunov.AssessSystem(t.Context(), system.FromScalar(c.Problem), s, points)
	if err != nil {
		t.Fatal(err)
	}
	truth := make([]float64, len(points))
	for i, at := range points {
		truth[i] = c.Exact(at.T, at.X)
	}
	if miss := cases.Miss(r.Values[0], truth, 0); !(r.Error > miss/2 && r.Error < 2*miss) {
		t.Errorf("the error is %.2g, and its estimate %.2g", miss, r.Error)
	}
}
