package pinn

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

func systemCase(name string) (cases.System, SystemProblem) {
	c := cases.NamedSystem(name)
	return c, SystemProblem{Problem: c.Problem, Readings: c.Readings}
}

// briefSystem returns the default settings with a small network and few points.
func briefSystem(p SystemProblem, iterations int) Settings {
	s := SharpSystem(p)
	s.BaseWidths, s.GaussNewton.Iterations, s.GaussNewton.FirstPoints, s.GaussNewton.Points = []int{10, 10}, iterations, 200, 400
	return s
}

func trainSystem(t *testing.T, p SystemProblem, s Settings, hooks Hooks) *Result {
	t.Helper()
	r, err := TrainSystem(t.Context(), p, s, hooks)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// The accuracy benchmark holds the full runs to the cases' own tolerances.
func TestBriefRunsOnSystemsComeCloseAndSurviveStorage(t *testing.T) {
	for name, most := range map[string][]float64{"sod": {0.01, 0.04, 0.01}, "arz-fan": {0.01, 0.01}, "island": {0.001}, "gauges": {0.02, 0.1}} {
		c, p := systemCase(name)
		r := trainSystem(t, p, briefSystem(p, 120), Hooks{})
		var file bytes.Buffer
		if err := r.Model.Save(&file); err != nil {
			t.Fatal(err)
		}
		loaded, err := Load(&file)
		if err != nil {
			t.Fatal(err)
		}
		for k := range most {
			truth := c.Truth(k, 21, 200)
			u := r.Model.Component(k).Field(0, truth.T, truth.X).U
			if miss := field.RelativeL1(u, truth.U); miss > most[k] {
				t.Errorf("%s: %s is off by %.2g", name, loaded.Components()[k], miss)
			}
			if !slices.Equal(u, loaded.Component(k).Field(0, truth.T, truth.X).U) {
				t.Errorf("%s: the loaded model differs", name)
			}
		}
	}
}

func TestSystemLossHasTheGradientOfFiniteDifferences(t *testing.T) {
	_, p := systemCase("walls")
	p.Law = system.ShallowWater{Gravity: 1, Manning: 0.3, Bed: law.Sampled{Knots: []float64{0.6, 0.8}, Values: []float64{0, 0.1}}}
	p.Left, p.Fit = system.End{State: system.State{"q": law.Constant(0.1)}}, []string{"gravity", "manning"}
	p.Readings = []system.Reading{{T: 0.5, X: 0.3, Component: "q", Value: 0.2}}
	s := briefSystem(p, 10)
	s.Blocks = 1
	o, err := newSystemObjective(t.Context(), p, s, nil)
	if err != nil {
		t.Fatal(err)
	}
	params := o.start()
	o.updateLagged(params, 0)
	o.drawAbout(64)
	if err := o.loss.CheckGradient(params); err != nil {
		t.Error(err)
	}
}

func TestSystemResumesWithTheSameBits(t *testing.T) {
	_, p := systemCase("arz-shock")
	s := briefSystem(p, 20)
	whole := trainSystem(t, p, s, Hooks{})
	var saved []byte
	stop := errors.New("stop")
	if _, err := TrainSystem(t.Context(), p, s, Hooks{Checkpoint: func(data []byte) error { saved = data; return stop }}); !errors.Is(err, stop) {
		t.Fatal(err)
	}
	s.Threads = 1
	if resumed := trainSystem(t, p, s, Hooks{Resume: saved}); resumed.ResumedFrom == 0 || !slices.Equal(resumed.Model.content.Weights, whole.Model.content.Weights) {
		t.Errorf("the run that resumed from %d differs", resumed.ResumedFrom)
	}
	p.Law = system.ARZ{FreeSpeed: 1.1, JamDensity: 1}
	if _, err := TrainSystem(t.Context(), p, s, Hooks{Resume: saved}); !errors.Is(err, ErrChanged) {
		t.Errorf("another law gives %v", err)
	}
}

func TestSystemFitsAParameterFromFar(t *testing.T) {
	_, p := systemCase("arz-shock")
	p.Law = system.ARZ{FreeSpeed: 1, JamDensity: 1, RelaxationTime: 0.4}
	points := field.New(field.Nodes(0, 0.5, 20), []float64{0.2, 0.55, 0.8}).Points()
	truth, err := godunov.SolveSystem(t.Context(), p.Problem, godunov.Settings{Cells: 400, Times: 11, CFL: 0.8, Order: 2}, points)
	if err != nil {
		t.Fatal(err)
	}
	for i, at := range points {
		p.Readings = append(p.Readings, system.Reading{T: at.T, X: at.X, Component: "speed", Value: truth.Values[1][i]})
	}
	p.Law, p.Fit = system.ARZ{FreeSpeed: 1, JamDensity: 1, RelaxationTime: 5}, []string{"relaxation_time"}
	r := trainSystem(t, p, briefSystem(p, 80), Hooks{})
	if value, spread := r.Model.Parameters()[p.Fit[0]], r.StandardErrors[p.Fit[0]]; math.Abs(value-0.4) > 0.01 || !(spread < 0.02) || len(r.Verdict.Warnings) > 0 || !r.Verdict.Notices.Has(notice.NoClassical) {
		t.Errorf("got %g ± %g, with %v", value, spread, r.Verdict.Notices)
	}
}

func TestSystemWarnsWhenItIsWrongOrOpen(t *testing.T) {
	_, p := systemCase("toro-5")
	p.Left = system.End{}
	s := briefSystem(p, 2)
	s.Bands = true
	notices := trainSystem(t, p, s, Hooks{}).Verdict.Notices
	for _, kind := range []notice.Kind{notice.ReferenceMismatch, notice.Underdetermined, notice.NoBand} {
		if !notices.Has(kind) {
			t.Errorf("no %s in %v", kind, notices)
		}
	}
}

func TestSystemRefusals(t *testing.T) {
	for want, change := range map[string]func(*SystemProblem, *Settings){
		"the bed jumps at x = 0.7": func(p *SystemProblem, _ *Settings) {
			p.Law = system.ShallowWater{Gravity: 1, Bed: law.Piecewise{Breaks: []float64{0.7}, Values: []float64{0, 0.1}}}
		},
		`reading 1: the law has no component "u"`: func(p *SystemProblem, _ *Settings) { p.Readings = []system.Reading{{Component: "u"}} },
		"no readings and no initial state":        func(p *SystemProblem, _ *Settings) { p.Initial = nil },
		"potential form alone":                    func(_ *SystemProblem, s *Settings) { s.Form = Strong },
	} {
		_, p := systemCase("dam-wet")
		s := briefSystem(p, 1)
		change(&p, &s)
		if _, err := TrainSystem(t.Context(), p, s, Hooks{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The model has two opposite kinks side by side, at x = 0.5, and so a state of 1 between two of 0.
func TestASpikeBetweenTwoKinksIsRemovedAndAPlateauKept(t *testing.T) {
	for width, want := range map[float64]float64{1e-4: 0, 1e-2: 1} {
		m := &Model{content: modelContent{
			frame: frame{Domain: law.Domain{T: law.Interval{Max: 1}, X: law.Interval{Max: 1}}, Unit: 1},
			network: network{
				Form: Potential, Features: stack.Waves{{T: 1}, {X: 1}}, BaseWidths: []int{1}, Kinks: 1, Outputs: 1,
				Anchors: []stack.Anchor{{T: -1, X: -width}, {T: -1, X: width}},
			},
			System: &systemScaling{Components: []system.Component{{Name: "a"}}, Centres: []float64{0}, Units: []float64{1}},
		}}
		m.stack, m.law = m.content.network.build(), &system.Custom{Variables: m.content.System.Components}
		m.content.Weights = make([]float64, m.stack.Len())
		copy(m.content.Weights[m.stack.Len()-10:], []float64{0, 0.5, -0.5, 0, 0, 0, -30, -30}) // the sizes, the plane and each ln δ
		u := make([]float64, 2)
		if m.Predict(u, []field.Point{{T: 0.5, X: 0.5}, {T: 2, X: 0.5}}); math.Abs(u[0]-want) > 1e-6 || !math.IsNaN(u[1]) {
			t.Errorf("a feature %g wide gives %v, want %g and NaN", width, u, want)
		}
	}
}
