package pinn

import (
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
	if resumed := trainSystem(t, p, s, Hooks{Resume: saved}); resumed.ResumedFrom == 0 || !slices.Equal(resumed.Model.windows[0].Weights, whole.Model.windows[0].Weights) {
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
	value, spread := r.Model.Parameters()[p.Fit[0]], r.StandardErrors[p.Fit[0]]
	if math.Abs(value-0.4) > 0.01 || !(spread < 0.02) || !r.Verdict.Passed() || r.Classical == nil {
		t.Errorf("got %g ± %g, with %v", value, spread, r.Verdict.Notices)
	}
}

func TestSystemWarnsWhenItIsWrongOrOpen(t *testing.T) {
	_, p := systemCase("toro-5")
	p.Left = system.End{}
	notices := trainSystem(t, p, briefSystem(p, 2), Hooks{}).Verdict.Notices
	for _, kind := range []notice.Kind{notice.ReferenceMismatch, notice.OpenEndInflow} {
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
		"no readings and no conditions":           func(p *SystemProblem, _ *Settings) { p.Initial = nil },
	} {
		_, p := systemCase("dam-wet")
		s := briefSystem(p, 1)
		change(&p, &s)
		if _, err := TrainSystem(t.Context(), p, s, Hooks{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// ownGas is Euler's, but no built-in law by its name.
type ownGas struct{ system.Euler }

func TestALawOfYourOwnKeepsItsComponentsWhenStored(t *testing.T) {
	c, p := systemCase("sod")
	p.Law = ownGas{system.Euler{Gamma: 1.4}}
	m := trainSystem(t, p, briefSystem(p, 10), Hooks{}).Model
	loaded, err := Load(strings.NewReader(saved(t, m)))
	if err != nil {
		t.Fatal(err)
	}
	at := c.Truth(0, 11, 100)
	for k, name := range loaded.Components() {
		want := m.Component(k).Field(0, at.T, at.X).U
		if e := field.RelativeL1(loaded.Component(k).Field(0, at.T, at.X).U, want); !(e < 0.002) || loaded.Method() != Network {
			t.Errorf("the stored %s differs by %g", name, e)
		}
	}
}

// With viscosity, each of the two waves of sound decays as exp(-4π²νt).
func TestASystemHasViscosity(t *testing.T) {
	const viscosity = 0.05
	_, p := systemCase("acoustics")
	p.Domain.T.Max, p.Viscosity = 0.25, viscosity
	p.Initial = system.State{"p": law.ConditionFunc(func(x float64) float64 { return math.Sin(2 * math.Pi * x) }), "v": law.Constant(0)}
	r := trainSystem(t, p, briefSystem(p, 60), Hooks{})
	truth := field.New(field.Nodes(0, 0.25, 11), field.Centres(0, 1, 50))
	for i, at := range truth.Points() {
		truth.U[i] = math.Sin(2*math.Pi*at.X) * math.Cos(4*math.Pi*at.T) * math.Exp(-4*math.Pi*math.Pi*viscosity*at.T)
	}
	if e := field.RelativeL1(estimate(r, truth), truth.U); !(e < 0.002) || !r.Verdict.Passed() {
		t.Errorf("relative L1 %g, with %v", e, r.Verdict.Notices)
	}
}

func TestASystemMarchesAndResumes(t *testing.T) {
	c, p := systemCase("acoustics")
	p.Domain.T.Max = 1.5 // three times around
	s := briefSystem(p, 50)
	var checkpoints [][]byte
	r := trainSystem(t, p, s, collect(&checkpoints))
	loaded, err := Load(strings.NewReader(saved(t, r.Model)))
	if err != nil {
		t.Fatal(err)
	}
	c.Problem.Domain = p.Domain
	for k := range 2 {
		truth := c.Truth(k, 51, 100)
		if e := field.RelativeL1(loaded.Component(k).Field(0, truth.T, truth.X).U, truth.U); !(e < 0.01) || loaded.Windows() < 3 {
			t.Errorf("component %d is off by %g, in %d windows", k, e, loaded.Windows())
		}
	}
	resumed := trainSystem(t, p, s, Hooks{Resume: checkpoints[len(checkpoints)-2]})
	if saved(t, resumed.Model) != saved(t, r.Model) || resumed.ResumedFrom == 0 {
		t.Errorf("the run that resumed from %d differs", resumed.ResumedFrom)
	}
}
