package fourdvar

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/interval"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/internal/testbed/roads"
	"github.com/stackpinn/stackpinn/law"
)

func must[T any](t *testing.T) func(T, error) T {
	return func(v T, err error) T {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func quick() Settings {
	s := DefaultSettings()
	s.Cells, s.Iterations, s.Members = 200, 300, 16
	return s
}

func road(t *testing.T, seed uint64, noise float64) (Problem, *field.Field) {
	truth := must[*field.Field](t)(roads.Truth(t.Context(), roads.Random(seed)))
	return Problem{Problem: roads.WithoutConditions(roads.Random(seed)), Readings: roads.Noisy(roads.Sensors(truth, 8), noise, seed)}, truth
}

func TestCostHasTheGradientOfFiniteDifferences(t *testing.T) {
	p, _ := road(t, 1, 0.02)
	p.Fit = []string{"free_speed"}
	a := must[*assimilation](t)(newAssimilation(p, quick()))
	f := must[*fit](t)(a.newFit(a.firstGuess(), 40))
	f.centre = a.onGrid(a.randomGuess(f.inputs, rand.New(rand.NewPCG(1, 1))), f.cells)
	f.cost()
	gradient := a.onGrid(f.gradient, f.cells)
	for name, pair := range map[string][2]*float64{
		"initial": {&f.inputs.Initial[17], &gradient.Initial[17]},
		"right":   {&f.inputs.Ends[1][9], &gradient.Ends[1][9]},
		"speed":   {&f.inputs.Params[0], &gradient.Params[0]},
	} {
		const step = 1e-7
		at := func(shift float64) float64 {
			defer func(v float64) { *pair[0] = v }(*pair[0])
			*pair[0] += shift
			return must[float64](t)(0, f.run()) + f.cost()
		}
		if want := (at(step) - at(-step)) / (2 * step); !(math.Abs(*pair[1]-want) < 1e-3*(1+math.Abs(want))) {
			t.Errorf("%s: the adjoint gives %g, and differences %g", name, *pair[1], want)
		}
	}
}

func TestEnsembleBeatsInterpolationAndKnowsTheNoise(t *testing.T) {
	for _, noise := range []float64{0, 0.02} {
		p, truth := road(t, 21, noise)
		e := must[*Ensemble](t)(Sample(t.Context(), p, quick(), truth.T, truth.X))
		mean := e.Mean().U
		ratio := field.RMSE(mean, truth.U) / field.RMSE(roads.Interpolated(p.Readings, 8, truth.X), truth.U)
		band := interval.Judge(e.Quantile(0).U, e.Quantile(1).U, mean, truth.U)
		if ratio > 0.7 || math.Abs(e.Best.Noise-noise) > 0.003 || e.Best.Misfit < 0.9*noise || band.Own > 0.9*band.Constant {
			t.Errorf("with noise %g: error %.2f of interpolation's, noise %g, misfit %g, band %+v", noise, ratio, e.Best.Noise, e.Best.Misfit, band)
		}
	}
}

func TestThreadsAndOrderOfReadingsDoNotMatter(t *testing.T) {
	p, truth := road(t, 2, 0.02)
	s := Settings{Cells: 40, Iterations: 30, Variation: 3, Members: 5, Threads: 1}
	first := must[*Ensemble](t)(Sample(t.Context(), p, s, truth.T[:3], truth.X))
	slices.Reverse(p.Readings)
	s.Threads = 3
	if second := must[*Ensemble](t)(Sample(t.Context(), p, s, truth.T[:3], truth.X)); !slices.Equal(first.Mean().U, second.Mean().U) {
		t.Error("the ensembles differ")
	}
}

func TestSearchFindsFarParameters(t *testing.T) {
	reaction := cases.Named("reaction")
	reaction.Fit, reaction.Fitted = []string{"rate"}, map[string]float64{"rate": 1}
	reaction.Problem.Source = &law.Function{Parameters: []law.Param{{Name: "rate", Value: -0.05}}, At: func(u, _, _ dual.Number, params []dual.Number) dual.Number {
		return dual.Mul(params[0], dual.Mul(u, dual.Shift(1, dual.Neg(u))))
	}}
	reaction.Readings = roads.Sensors(reaction.Truth(20, 50), 5)
	for _, c := range []cases.Case{cases.FarGuess(1), cases.FarGuess(-5), cases.Named("unknown-speed-from-below"), cases.Named("unknown-speed-from-above"), reaction} {
		a := must[*Analysis](t)(Solve(t.Context(), Problem{c.Problem, c.Readings, c.Fit}, quick()))
		if got, want := a.Parameters[c.Fit[0]], c.Fitted[c.Fit[0]]; !(math.Abs(got/want-1) < 0.03) {
			t.Errorf("%s: got %g, want %g", c.Name, got, want)
		}
	}
}

func TestUndeterminedParameterKeepsItsGuessAndAWideError(t *testing.T) {
	c := cases.Named("undetermined-speed")
	e := must[*Ensemble](t)(Sample(t.Context(), Problem{c.Problem, c.Readings, c.Fit}, quick(), []float64{0}, []float64{0.5}))
	if speed, spread := e.Best.Parameters["free_speed"], e.StandardErrors["free_speed"]; math.Abs(speed-1) > 0.01 || spread < 0.1 {
		t.Errorf("the speed is %g ± %g", speed, spread)
	}
}

func TestNoiseOfScatteredReadings(t *testing.T) {
	c := cases.FarGuess(30)
	a := must[*Analysis](t)(Solve(t.Context(), Problem{Problem: c.Problem, Readings: roads.Noisy(c.Readings, 0.1, 1)}, quick()))
	if math.Abs(a.Noise-0.1) > 0.03 {
		t.Errorf("the noise is %g", a.Noise)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	p, _ := road(t, 1, 0)
	for want, change := range map[string]func(*Problem, *Settings){
		"no readings":       func(p *Problem, _ *Settings) { p.Readings, p.Initial = nil, law.Constant(0) },
		`cannot fit "sped"`: func(p *Problem, _ *Settings) { p.Fit = []string{"sped"} },
		"cells is 0":        func(_ *Problem, s *Settings) { s.Cells = 0 },
	} {
		p, s := p, quick()
		change(&p, &s)
		if _, err := Solve(t.Context(), p, s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Solve(ctx, p, quick()); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gives %v", err)
	}
}

// From interpolated states, a shock of this road ends on the wrong side of a sensor, with twice the misfit.
func TestAStuckFitIsRestarted(t *testing.T) {
	const seed, noise = 9, 0.02
	truth, err := roads.FineTruth(t.Context(), roads.Random(seed))
	if err != nil {
		t.Fatal(err)
	}
	p := Problem{Problem: roads.WithoutConditions(roads.Random(seed)), Readings: roads.Noisy(roads.Sensors(truth, 8), noise, seed)}
	a, err := Solve(t.Context(), p, DefaultSettings())
	if err != nil {
		t.Fatal(err)
	}
	if a.Misfit > 1.25*noise {
		t.Errorf("the misfit is %g", a.Misfit)
	}
}
