package pinn

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/train"
)

// mixed has some of everything that follows the model: ends, readings and a fit.
func mixed() Problem {
	p := sensed("jam-entering", 61, 0.5, 0.95)
	p.Problem, p.Fit = problemOf("jam-entering").Problem, []string{"free_speed"}
	return p
}

func TestBitsDependOnTheSeedAlone(t *testing.T) {
	p := mixed()
	s := tiny(Sharp(p), 25)
	s.PhysicsPoints, s.Threads = 300, 1
	want := saved(t, mustTrain(t, p, s, Hooks{}).Model)

	s.Threads = 2
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(p.Readings), func(i, j int) { p.Readings[i], p.Readings[j] = p.Readings[j], p.Readings[i] })
	before := slices.Clone(p.Readings)
	if saved(t, mustTrain(t, p, s, Hooks{}).Model) != want {
		t.Error("two threads and shuffled readings gave another model")
	}
	if !slices.Equal(before, p.Readings) {
		t.Error("training changed the caller's readings")
	}
	s.Seed++
	if saved(t, mustTrain(t, p, s, Hooks{}).Model) == want {
		t.Error("another seed gave the same model")
	}
}

func TestUnitsChangeOnlyTheRounding(t *testing.T) {
	grid := cases.Named("metres-and-seconds").Truth(5, 20)
	train := func(p Problem, s Settings) []float64 {
		d := p.Domain
		m := mustTrain(t, p, s, Hooks{}).Model
		return m.Field(m.Stages()-1, field.Nodes(d.T.Min, d.T.Max, len(grid.T)), field.Centres(d.X.Min, d.X.Max, len(grid.X))).U
	}
	metres, kilometres := problemOf("metres-and-seconds"), problemOf("kilometres-and-hours")
	s := tiny(Sharp(metres), 30)

	// Powers of two do not round. Times are 4, positions 8 and states 16 times as large.
	doubled := Problem{Problem: law.Problem{
		Flux:    lwr.Greenshields{FreeSpeed: 2 * 30, JamDensity: 16 * 0.12},
		Domain:  law.Domain{T: law.Interval{Max: 4 * 200}, X: law.Interval{Max: 8 * 5000}},
		Initial: law.Piecewise{Breaks: []float64{8 * 3000}, Values: []float64{16 * 0.024, 16 * 0.108}},
		Left:    law.Constant(16 * metres.Left.At(0)), Right: law.Constant(16 * metres.Right.At(0)),
	}}
	want := train(metres, s)
	if floats.Scale(16, want); !slices.Equal(train(doubled, s), want) {
		t.Errorf("under %s, units that differ by powers of two gave other bits", s.Optimizer)
	}

	s.Optimizer, s.Rate, s.FinalRate = Adam, 0.02, 1e-5 // which does not amplify rounding in so few steps
	want = train(metres, s)
	floats.Scale(1000, want)
	if e := field.RelativeL2(train(kilometres, s), want); e > 1e-6 {
		t.Errorf("under Adam the models differ by %g", e)
	}
}

func TestEveryCheckpointResumesToTheSameBits(t *testing.T) {
	for name, p := range map[string]Problem{"whole run": mixed(), "early stop": sensed("still-traffic", 61, 0, 1)} {
		t.Run(name, func(t *testing.T) {
			s := tiny(Sharp(p), 1030)
			s.LBFGS = 2
			if name == "early stop" {
				s.Steps = 8000
			}
			if testing.Short() {
				s.Steps, s.LBFGS, s.Adaptive = 50, 0, false
			}
			var checkpoints [][]byte
			want := mustTrain(t, p, s, collect(&checkpoints))
			if early := want.Steps < s.Steps; early != (name == "early stop") && !testing.Short() {
				t.Fatalf("took %d of %d steps", want.Steps, s.Steps)
			}
			for _, i := range []int{0, 1, len(checkpoints) - 1} {
				got := mustTrain(t, p, s, Hooks{Resume: checkpoints[i]})
				if got.ResumedFrom == 0 || saved(t, got.Model) != saved(t, want.Model) {
					t.Errorf("resuming at step %d gave another model", got.ResumedFrom)
				}
				got.ResumedFrom, got.Model = 0, want.Model
				if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmp.AllowUnexported(Result{}), cmp.Comparer(func(a, b *Model) bool { return a == b })); diff != "" {
					t.Errorf("checkpoint %d gave another result:\n%s", i, diff)
				}
			}
		})
	}
}

func TestCancellingLeavesACheckpointForThisRunAlone(t *testing.T) {
	p := mixed()
	s := tiny(Sharp(p), 60)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last []byte
	_, err := Train(ctx, p, s, Hooks{
		Checkpoint: func(data []byte) error { last = data; return nil },
		Progress: func(at train.Progress) {
			if at.Step == 23 {
				cancel()
			}
		},
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("error %v", err)
	}
	resumed := mustTrain(t, p, s, Hooks{Resume: last})
	if resumed.ResumedFrom != 23 || saved(t, resumed.Model) != saved(t, mustTrain(t, p, s, Hooks{}).Model) {
		t.Errorf("resumed from step %d to another model", resumed.ResumedFrom)
	}
	for name, change := range map[string]func(*Problem, *Settings){
		"reading": func(p *Problem, _ *Settings) { p.Readings[7].U += 1e-9 },
		"end":     func(p *Problem, _ *Settings) { p.Left = law.Constant(0.3) },
		"fit":     func(p *Problem, _ *Settings) { p.Fit = []string{"jam_density"} },
		"lambda":  func(_ *Problem, s *Settings) { s.Lambda *= 2 },
	} {
		p, s := mixed(), s
		change(&p, &s)
		if _, err := Train(t.Context(), p, s, Hooks{Resume: last}); !errors.Is(err, ErrChanged) {
			t.Errorf("changed %s: error %v", name, err)
		}
	}
}

func TestDivergenceKeepsAFiniteModel(t *testing.T) {
	p := problemOf("shock-speed")
	for _, s := range []Settings{Paper(p), Sharp(p)} {
		s = tiny(s, 200)
		s.Optimizer, s.Rate, s.FinalRate = Adam, 1e3, 1e3
		result, err := Train(t.Context(), p, s, Hooks{})
		if !errors.Is(err, train.ErrDiverged) {
			t.Fatalf("%s form: error %v", s.Form, err)
		}
		if !numeric.Finite(floats.Sum(result.Model.Field(1, []float64{0, 1}, []float64{-1, 0, 1}).U)) {
			t.Errorf("%s form: the model kept is not finite", s.Form)
		}
	}
}

func TestTheFinishLowersTheLossAndSaysWhyItStopped(t *testing.T) {
	if testing.Short() {
		t.Skip("the finish takes many points")
	}
	p := problemOf("viscous-front")
	s := tiny(forViscousFronts(), 50)
	s.LBFGS = 15
	f := mustTrain(t, p, s, Hooks{}).Finish
	if f.Loss > f.Start/2 || f.Iterations != 15 || !strings.Contains(f.Reason, "limit") {
		t.Errorf("finish %+v", f)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	bare := func(p *Problem) { p.Initial, p.Left, p.Right = nil, nil, nil }
	for want, spoil := range map[string]func(*Problem, *Settings){
		"no flux":                      func(p *Problem, _ *Settings) { p.Flux = nil },
		"reversed":                     func(p *Problem, _ *Settings) { p.Domain.T.Max = -1 },
		"reading 4 is u = NaN":         func(p *Problem, _ *Settings) { p.Readings[3].U = math.NaN() },
		"all 122 readings lie outside": func(p *Problem, _ *Settings) { p.Domain.X.Max = 0.1 },
		"too far":                      func(p *Problem, _ *Settings) { p.Readings[0].U, p.Readings[1].U = -1e308, 1e308 },
		"before any training":          func(p *Problem, _ *Settings) { p.Viscosity = 1e300 },
		"no readings and no":           func(p *Problem, _ *Settings) { bare(p); p.Readings = nil },
		"no readings to fit":           func(p *Problem, _ *Settings) { p.Readings = nil },
		"only free_speed, jam_density": func(p *Problem, _ *Settings) { p.Fit = []string{"speed"} },
		"fitted twice":                 func(p *Problem, _ *Settings) { p.Fit = append(p.Fit, p.Fit[0]) },
		"has no parameters":            func(p *Problem, _ *Settings) { p.Flux = law.Burgers{} },
		"initial state: u is NaN": func(p *Problem, _ *Settings) {
			p.Initial = law.ConditionFunc(func(float64) float64 { return math.NaN() })
		},
		"not finite at u": func(p *Problem, _ *Settings) {
			p.Fit, p.Flux = nil, law.FluxFunc(func(u dual.Number) dual.Number { return dual.Sqrt(dual.Shift(-0.5, u)) })
		},
		"unknown form":        func(_ *Problem, s *Settings) { *s = Settings{} },
		"unknown optimizer":   func(_ *Problem, s *Settings) { s.Optimizer = "sgd" },
		"(collocation)":       func(_ *Problem, s *Settings) { s.PhysicsPoints = 0 },
		"1 viscosities for 2": func(_ *Problem, s *Settings) { s.Viscosities = []float64{0} },
		"lambda is NaN":       func(_ *Problem, s *Settings) { s.Lambda = math.NaN() },
		"width 1000000000":    func(_ *Problem, s *Settings) { s.BlockWidths = []int{1e9} },
		"past the limit":      func(_ *Problem, s *Settings) { s.BaseWidths = slices.Repeat([]int{1024}, 8) },
		"Howard":              func(_ *Problem, s *Settings) { s.Howard = true },
	} {
		p := mixed()
		s := Sharp(p)
		spoil(&p, &s)
		if _, err := Train(t.Context(), p, s, Hooks{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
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

func TestAFluxUndefinedBeyondTheDataStillTrains(t *testing.T) {
	p := problemOf("corner-mismatch")
	p.Flux = law.FluxFunc(func(u dual.Number) dual.Number { return dual.Mul(u, dual.Sqrt(u)) })
	for _, s := range []Settings{Sharp(p), Paper(p)} {
		if misfit := mustTrain(t, p, tiny(s, 30), Hooks{}).Verdict.Misfit; !numeric.Finite(misfit) {
			t.Errorf("%s form: misfit %g", s.Form, misfit)
		}
	}
}

func TestNoParameterIsDeterminedWithoutTheLaw(t *testing.T) {
	p := mixed()
	s := tiny(Paper(p), 1)
	s.Lambda = 0
	if got := warnings(mustTrain(t, p, s, Hooks{}).Verdict); !says(got, "raise lambda") {
		t.Errorf("warnings %q", got)
	}
}

func TestAnUntrainedModelIsWarnedOf(t *testing.T) {
	p := sensed("shock-upstream", 101, 0, 0.45, 1)
	p.Readings = append(p.Readings, law.Reading{T: 2, X: 0, U: 0.2})
	v := mustTrain(t, p, tiny(Sharp(p), 1), Hooks{}).Verdict
	if v.Passed() || !v.Notices.Has(notice.DataMisfit) || !v.Notices.Has(notice.ReadingsOutsideDomain) {
		t.Error(v.Notices)
	}
	if v.HeldBack != 16 || !(v.HeldBackMisfit > 0.05) {
		t.Errorf("%d held back with misfit %g", v.HeldBack, v.HeldBackMisfit)
	}
}

func TestHeldBackReadingsDoNotTrain(t *testing.T) {
	p := sensed("shock-upstream", 101, 0, 1)
	s := tiny(Sharp(p), 20)
	want := mustTrain(t, p, s, Hooks{})
	_, heldBack := cases.Case{Problem: p.Problem, Readings: p.Readings}.Task().HoldBack(s.HoldBack)
	for i, r := range p.Readings {
		if r.T == heldBack[3].T && r.X == heldBack[3].X {
			p.Readings[i].U = 0.5
		}
	}
	got := mustTrain(t, p, s, Hooks{})
	if saved(t, got.Model) != saved(t, want.Model) || got.Verdict.HeldBackMisfit == want.Verdict.HeldBackMisfit {
		t.Error("a held-back reading must change the verdict, and not the model")
	}
}
