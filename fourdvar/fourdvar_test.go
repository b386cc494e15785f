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
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/numerics/interval"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/internal/testbed/roads"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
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
	s.Cells, s.Iterations, s.Members, s.Updates = 120, 12, 8, 5e7
	return s
}

func road(t *testing.T, seed uint64, noise float64) (Problem, *field.Field) {
	truth := must[*field.Field](t)(roads.Truth(t.Context(), roads.Random(seed)))
	readings := roads.Noisy(roads.Sensors(truth, 8), noise, seed)
	return Problem{Problem: roads.WithoutConditions(roads.Random(seed)), Readings: readings}, truth
}

func TestEnsembleBeatsInterpolationAndKnowsTheNoise(t *testing.T) {
	const noise = 0.02
	p, truth := road(t, 21, noise)
	s := quick()
	s.Cells, s.Updates = 240, DefaultSettings().Updates
	e := must[*Ensemble](t)(Sample(t.Context(), p, s, truth.T, truth.X))
	mean := e.Mean().U
	ratio := field.RMSE(mean, truth.U) / field.RMSE(roads.Interpolated(p.Readings, 8, truth.X), truth.U)
	low, high := e.Band()
	band := interval.Judge(low.U, high.U, mean, truth.U)
	if !e.Best.Jumps || ratio > 0.7 || math.Abs(e.Best.Noise-noise) > 0.003 || e.Best.Misfit < 0.9*noise ||
		band.Own > 0.9*band.Constant {
		t.Errorf("error %.2f of interpolation's, noise %g, misfit %g, band %+v", ratio, e.Best.Noise, e.Best.Misfit,
			band)
	}
}

func TestThreadsAndOrderOfReadingsDoNotMatter(t *testing.T) {
	p, truth := road(t, 2, 0.02)
	p.Fit = []string{"free_speed"}
	s := Settings{Cells: 40, Iterations: 3, Variation: 3, Members: 3, Threads: 1}
	first := must[*Ensemble](t)(Sample(t.Context(), p, s, truth.T[:3], truth.X))
	slices.Reverse(p.Readings)
	s.Threads = 3
	second := must[*Ensemble](t)(Sample(t.Context(), p, s, truth.T[:3], truth.X))
	if !slices.Equal(first.Mean().U, second.Mean().U) {
		t.Error("the ensembles differ")
	}
}

func TestSearchFindsFarParameters(t *testing.T) {
	reaction := cases.Named("reaction")
	reaction.Fit, reaction.Fitted = []string{"rate"}, map[string]float64{"rate": 1}
	logistic := func(u, _, _ dual.Number, params []dual.Number) dual.Number {
		return dual.Mul(params[0], dual.Mul(u, dual.Shift(1, dual.Neg(u))))
	}
	reaction.Problem.Source = &law.Function{Parameters: []law.Param{{Name: "rate", Value: -0.05}}, At: logistic}
	reaction.Readings = roads.Sensors(reaction.Truth(20, 50), 5)
	for _, c := range []cases.Case{
		cases.FarGuess(1), cases.FarGuess(-5), cases.Named("unknown-speed-from-below"),
		cases.Named("unknown-speed-from-above"), reaction,
	} {
		s := DefaultSettings()
		s.Cells = 120
		a := must[*Analysis](t)(Solve(t.Context(), Problem{c.Problem, c.Readings, c.Fit}, s))
		if got, want := a.Parameters[c.Fit[0]], c.Fitted[c.Fit[0]]; !(math.Abs(got/want-1) < 0.01) ||
			len(a.Notices) > 0 {
			t.Errorf("%s: got %g, want %g, with %v", c.Name, got, want, a.Notices)
		}
	}
}

func TestUndeterminedParameterKeepsItsGuessAndAWideError(t *testing.T) {
	c := cases.Named("undetermined-speed")
	a := must[*Analysis](t)(Solve(t.Context(), Problem{c.Problem, c.Readings, c.Fit}, quick()))
	speed, spread := a.Parameters["free_speed"], a.StandardErrors["free_speed"]
	if math.Abs(speed-1) > 0.01 || spread < 0.3 || !a.Notices.Has(notice.UndeterminedParameter) {
		t.Errorf("the speed is %g ± %g, with %v", speed, spread, a.Notices)
	}
}

func TestNoiseOfScatteredReadings(t *testing.T) {
	c := cases.FarGuess(30)
	a := must[*Analysis](t)(Solve(t.Context(), Problem{Problem: c.Problem, Readings: roads.Noisy(c.Readings, 0.1, 1)}, quick()))
	if math.Abs(a.Noise-0.1) > 0.03 {
		t.Errorf("the noise is %g", a.Noise)
	}
}

// river returns 8 km of one with a known inflow, which rises by the given share, and its levels at three gauges.
func river(t *testing.T, rise float64) SystemProblem {
	inflow := func(t float64) float64 { return 40 * (1 + rise*math.Exp(-math.Pow((t-7000)/2500, 2))) }
	p := system.Problem{
		Law:    system.ShallowWater{Gravity: 9.81, Manning: 0.03, Width: law.Constant(20)},
		Domain: law.Domain{T: law.Interval{Max: 16_000}, X: law.Interval{Max: 8000}},
		Functions: []system.Function{
			{Name: "bed", Curve: law.Sampled{Knots: []float64{0, 3000, 8000}, Values: []float64{104, 102, 100}}},
		},
		Steady: true,
		Left:   system.End{State: system.State{"discharge": law.ConditionFunc(inflow)}},
		Right: system.End{State: system.State{"q": system.FeedbackFunc(func(w []float64, _ float64) float64 {
			return math.Pow(w[0], 5.0/3) * math.Sqrt(4e-4) / 0.03
		})}},
	}
	settings := godunov.DefaultSettings()
	settings.Cells = 160
	points := field.New(field.Nodes(0, 16_000, 41), []float64{500, 4000, 7500}).Points()
	truth := must[*godunov.SystemResult](t)(godunov.SolveSystem(t.Context(), p, settings, points))
	read, random := SystemProblem{Problem: p}, rand.New(rand.NewPCG(1, 2))
	for i, at := range points {
		level := truth.Values[0][i] + p.Functions[0].Curve.At(at.X) + 0.005*random.NormFloat64()
		read.Readings = append(read.Readings, system.Reading{T: at.T, X: at.X, Component: "level", Value: level})
	}
	return read
}

func TestRoughnessNeedsAFloodOrAGauging(t *testing.T) {
	s := quick()
	s.Cells = 60
	fit := func(rise float64, more ...system.Reading) *Analysis {
		p := river(t, rise)
		p.Steady, p.Left, p.Right, p.Fit = false, system.End{}, system.End{}, []string{"manning"}
		p.Values, p.Readings = map[string]float64{"manning": 0.05}, append(p.Readings, more...)
		return must[*Analysis](t)(SolveSystem(t.Context(), p, s))
	}
	steady := fit(0)
	warnings := steady.Notices.Texts(notice.Warning)
	if len(warnings) == 0 || !strings.Contains(warnings[0], "manning cannot be determined") ||
		!strings.Contains(warnings[0], "discharge") ||
		steady.StandardErrors["manning"] < 0.3*steady.Parameters["manning"] {
		t.Errorf("in steady flow it is %v ± %v, with %v", steady.Parameters, steady.StandardErrors, steady.Notices)
	}
	gauging := system.Reading{T: 8000, X: 4000, Component: "discharge", Value: 40, Noise: 2}
	for name, a := range map[string]*Analysis{"a flood": fit(2), "a gauging": fit(0, gauging)} {
		n, spread := a.Parameters["manning"], a.StandardErrors["manning"]
		if !(math.Abs(n-0.03) < 3*spread && spread < 0.003) || len(a.Notices) > 0 {
			t.Errorf("with %s it is %g ± %g, with %v", name, n, spread, a.Notices)
		}
	}
	mistyped := system.Reading{T: 9000, X: 4000, Component: "discharge", Value: 400, Noise: 2}
	warned := strings.Join(fit(0, gauging, mistyped).Notices.Texts(notice.Warning), "; ")
	if !strings.Contains(warned, "of discharge") {
		t.Errorf("gaugings that contradict each other give the warnings %q", warned)
	}
}

func TestAFunctionAndAConstantOfAConditionAreFitted(t *testing.T) {
	p := system.Problem{
		Law: system.FromScalar(law.Problem{
			Flux: law.FluxFunc(func(u dual.Number) dual.Number { return u }),
			Source: &law.Function{
				Parameters: []law.Param{{Name: "spill"}},
				At:         func(_, _, _ dual.Number, params []dual.Number) dual.Number { return params[0] },
			},
		}).Law,
		Domain:     law.Domain{T: law.Interval{Max: 1}, X: law.Interval{Max: 1}},
		Functions:  []system.Function{{Name: "spill", Curve: law.Constant(0)}},
		Parameters: []law.Param{{Name: "inlet", Value: 1}},
		Initial:    system.State{"u": law.Constant(0)},
		Right:      system.End{Kind: law.Open},
		Define: func(p *system.Problem) {
			inlet := p.Value("inlet")
			p.Left.State = system.State{"u": law.ConditionFunc(func(t float64) float64 { return inlet * t * t })}
		},
	}
	// The spill is 2 sin(4x), and nothing is read beyond x = 0.6.
	read, random := SystemProblem{Problem: p, Fit: []string{"spill", "inlet"}}, rand.New(rand.NewPCG(3, 4))
	for _, at := range field.New(field.Nodes(0, 1, 41), []float64{0.3, 0.6}).Points() {
		u := (math.Cos(4*max(at.X-at.T, 0))-math.Cos(4*at.X))/2 + 0.4*math.Pow(max(at.T-at.X, 0), 2)
		read.Readings = append(read.Readings,
			system.Reading{T: at.T, X: at.X, Component: "u", Value: u + 0.003*random.NormFloat64()})
	}
	read.Readings[31].Value = 9999
	a := must[*Analysis](t)(SolveSystem(t.Context(), read, quick()))
	if inlet := a.Parameters["inlet"]; !(math.Abs(inlet-0.4) < 3*a.StandardErrors["inlet"] &&
		math.Abs(inlet-0.4) < 0.02) {
		t.Errorf("the inlet is %g ± %v", inlet, a.StandardErrors)
	}
	if len(a.Outliers) != 1 || a.Outliers[0].Value != 9999 || !a.AtNoise {
		t.Errorf("the outliers are %v, and the misfit %g", a.Outliers, a.Misfit)
	}
	f := a.Functions[0]
	for i, x := range f.Knots {
		width := f.High[i] - f.Low[i]
		if 0.05 < x && x < 0.55 && (math.Abs(f.Values[i]-2*math.Sin(4*x)) > 0.1 || width > 0.3) || x > 0.9 &&
			width < 0.6 {
			t.Fatalf("the spill at %g is %g, in a band of %g", x, f.Values[i], width)
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	p, _ := road(t, 1, 0)
	for want, change := range map[string]func(*Problem, *Settings){
		"no readings":       func(p *Problem, _ *Settings) { p.Readings, p.Initial = nil, law.Constant(0) },
		`cannot fit "sped"`: func(p *Problem, _ *Settings) { p.Fit = []string{"sped"} },
		"cells is 0":        func(_ *Problem, s *Settings) { s.Cells = 0 },
		"determine nothing: they are the same whatever free_speed": func(p *Problem, _ *Settings) {
			p.Problem, p.Readings, p.Fit = roads.Random(1), p.Readings[:8], []string{"free_speed"}
		},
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
