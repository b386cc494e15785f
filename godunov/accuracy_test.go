package godunov_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
)

func grid(cells int) godunov.Settings {
	settings := godunov.DefaultSettings()
	settings.Cells, settings.Times, settings.Order = cells, 2, 1
	return settings
}

func solve(t *testing.T, p law.Problem, settings godunov.Settings) *godunov.Result {
	t.Helper()
	result, err := godunov.Solve(t.Context(), p, settings)
	if err != nil {
		t.Fatal(err)
	}
	if !(result.MassBalance < 1e-12) {
		t.Errorf("mass balance is %g", result.MassBalance)
	}
	return result
}

// finalError returns the relative L1 error at the last time.
func finalError(t *testing.T, c cases.Case, cells int) float64 {
	t.Helper()
	return field.RelativeL1(solve(t, c.Problem, grid(cells)).Field.Row(1), c.Truth(2, cells).Row(1))
}

func TestCases(t *testing.T) {
	for _, c := range cases.Forward() {
		t.Run(c.Name, func(t *testing.T) {
			coarse, fine := finalError(t, c, 200), finalError(t, c, 400)
			t.Logf("relative L1 %.2e on 200 cells, %.2e on 400", coarse, fine)
			if !(coarse < 0.02) {
				t.Errorf("relative L1 is %g on 200 cells", coarse)
			}
			if exact := 1e-14; !(fine < coarse || fine < exact) {
				t.Errorf("refining took the error from %g to %g", coarse, fine)
			}
		})
	}
}

// meanError is finalError against the answer's mean over each cell, which does
// not jump as refining moves a shock past a cell's centre.
func meanError(t *testing.T, c cases.Case, cells, order int) float64 {
	t.Helper()
	const samples = 16
	var means []float64
	for cell := range slices.Chunk(c.Truth(2, samples*cells).Row(1), samples) {
		means = append(means, stat.Mean(cell, nil))
	}
	return field.RelativeL1(last(t, c.Problem, cells, order), means)
}

// observedOrder fits the errors on the given cells, and on twice and four times as many.
func observedOrder(t *testing.T, c cases.Case, coarsest, order int) float64 {
	t.Helper()
	var logWidths, logErrors []float64
	for _, cells := range []int{coarsest, 2 * coarsest, 4 * coarsest} {
		logWidths = append(logWidths, -math.Log(float64(cells)))
		logErrors = append(logErrors, math.Log(meanError(t, c, cells, order)))
	}
	_, slope := stat.LinearRegression(logWidths, logErrors, nil, false)
	return slope
}

func TestOrderOfConvergence(t *testing.T) {
	smooth := cases.Named("periodic")
	smooth.Name, smooth.Problem.Domain.T.Max = "sine before it breaks", 0.1
	for _, c := range []struct {
		cases.Case
		cells  int // on the coarsest of three grids
		lo, hi float64
	}{
		{smooth, 400, 0.95, 1.05},
		{cases.Named("viscous-front"), 50, 0.95, 1.05},
		{cases.Named("shock-speed"), 200, 0.95, 1.05},
		{cases.Named("fan-burgers"), 200, 0.7, 0.9}, // A centred fan converges as h log h.
		{cases.Named("buckley-leverett"), 200, 0.7, 1},
	} {
		order := observedOrder(t, c.Case, c.cells, 1)
		t.Logf("%s: order %.2f", c.Name, order)
		if !(c.lo < order && order < c.hi) {
			t.Errorf("%s: order %.2f, want %v to %v", c.Name, order, c.lo, c.hi)
		}
	}
}

// The solver keeps its own account of the ends. This one uses the exact flows.
func TestMassFollowsTheEnds(t *testing.T) {
	for name, want := range map[string]float64{
		"shock-speed":           0.5 + 0.5,
		"inflow-above-capacity": 0.2 + 0.25 - 0.16,
		"jam-entering":          0.2 + 0.16 - 0.09,
		"long-horizon":          1,
	} {
		p := cases.Named(name).Problem
		mass := stat.Mean(solve(t, p, grid(200)).Field.Row(1), nil) * p.Domain.X.Length()
		if !(math.Abs(mass-want) < 1e-12) {
			t.Errorf("%s: final mass %v, want %v", name, mass, want)
		}
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	perMetre := solve(t, cases.Named("metres-and-seconds").Problem, grid(200)).Field.U
	perKilometre := solve(t, cases.Named("kilometres-and-hours").Problem, grid(200)).Field.U
	floats.Scale(1000, perMetre)
	if !floats.EqualApprox(perMetre, perKilometre, 1e-11) {
		t.Errorf("the fields differ by %g", field.RelativeL1(perMetre, perKilometre))
	}
}

func TestHeatEquationOnARing(t *testing.T) {
	const viscosity = 0.05
	p := cases.Named("periodic").Problem
	p.Flux, p.Viscosity = law.FluxFunc(func(dual.Number) dual.Number { return dual.Const(0) }), viscosity
	p.Domain.T.Max = 0.5
	// The implicit steps are long, and at first order their error is the larger part.
	for order, tolerance := range map[int]float64{1: 2e-3, 2: 2e-4} {
		u := last(t, p, 100, order)
		for j, x := range field.Centres(0, 1, 100) {
			want := 0.5 + math.Exp(-4*math.Pi*math.Pi*viscosity*0.5)*math.Sin(2*math.Pi*x)
			if !(math.Abs(u[j]-want) < tolerance) {
				t.Fatalf("order %d, at x = %v: got %v, want %v", order, x, u[j], want)
			}
		}
	}
}

// A monotone scheme stays in the range of its data, and on a ring its total
// variation cannot grow, whatever the flux.
func TestRandomProblemsStayMonotone(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	pieces := func() law.Condition {
		return law.Piecewise{Breaks: []float64{0.2, 0.4 + 0.5*random.Float64()},
			Values: []float64{random.Float64(), random.Float64(), random.Float64()}}
	}
	for trial := range 60 {
		ripple, drift, unit := 10*random.Float64(), random.NormFloat64(), law.Interval{Max: 1}
		p := law.Problem{
			Flux: law.FluxFunc(func(u dual.Number) dual.Number {
				return dual.Add(dual.Scale(drift, u), dual.Scale(0.2, dual.Sin(dual.Scale(ripple, u))))
			}),
			Viscosity: []float64{0, 0.01, 5}[trial%3],
			Domain:    law.Domain{T: unit, X: unit, Periodic: trial%2 == 0},
			Initial:   pieces(),
		}
		if !p.Domain.Periodic {
			p.Left, p.Right = pieces(), pieces()
		}
		result := solve(t, p, godunov.Settings{Cells: 1 + trial/6, Times: 11, CFL: 1}).Field
		lo, hi, _ := p.Range()
		if floats.Min(result.U) < lo-1e-14 || floats.Max(result.U) > hi+1e-14 {
			t.Errorf("trial %d: states in [%v, %v] from data in [%v, %v]", trial, floats.Min(result.U),
				floats.Max(result.U), lo, hi)
		}
		for i := 1; p.Domain.Periodic && i < len(result.T); i++ {
			if before, after := variation(result.Row(i-1)), variation(result.Row(i)); after > before+1e-14 {
				t.Errorf("trial %d: the total variation grew from %v to %v", trial, before, after)
			}
		}
	}
}

func variation(ring []float64) float64 {
	return floats.Distance(ring, slices.Concat(ring[1:], ring[:1]), 1)
}
