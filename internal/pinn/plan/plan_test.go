package plan

import (
	"math"
	"sort"
	"testing"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

func survey(t *testing.T, task inverse.Task) *Survey {
	t.Helper()
	s, err := New(t.Context(), task)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestThePilotFindsTheRange(t *testing.T) {
	filling := cases.Named("still-burgers")
	filling.Problem.Left, filling.Problem.LeftKind = law.Constant(2), law.GivenFlux
	for name, c := range map[string]struct {
		task   inverse.Task
		lo, hi float64
	}{
		"walls":            {cases.Named("kynch").Task(), 0, 1},
		"a queue":          {cases.Named("speed-limit").Task(), 0.3, 0.88},
		"a narrow source":  {cases.Named("on-ramp").Task(), 0.1, 0.168},
		"an empty domain":  {filling.Task(), 0, 2},
		"a bounded growth": {cases.Named("reaction").Task(), 0, 1},
		"a strong shock":   {cases.NamedSystem("toro-2").Task(), 0.02, 1},
	} {
		got, slack := survey(t, c.task).States[0], 0.1*(c.hi-c.lo)
		if math.Abs(got.Min-c.lo) > slack || math.Abs(got.Max-c.hi) > slack {
			t.Errorf("%s: states %v, want about [%g, %g]", name, got, c.lo, c.hi)
		}
	}
}

func TestOnlyASolutionWithoutShocksStaysSmooth(t *testing.T) {
	damped := func(rate float64) inverse.Task {
		c := cases.Named("periodic") // which breaks unless the rate is above 2π
		c.Problem.Source = &law.Function{At: func(u, _, _ dual.Number, _ []dual.Number) dual.Number {
			return dual.Scale(-rate, u)
		}}
		return c.Task()
	}
	for name, c := range map[string]struct {
		task inverse.Task
		want bool
	}{
		"manufactured":    {cases.Named("manufactured").Task(), true},
		"reaction":        {cases.Named("reaction").Task(), true},
		"strongly damped": {damped(9), true},
		"weakly damped":   {damped(5), false},
		"walls":           {cases.Named("kynch").Task(), false},
		"sound":           {cases.NamedSystem("acoustics").Task(), true},
		"a dam":           {cases.NamedSystem("dam-wet").Task(), false},
	} {
		if got := survey(t, c.task).StaysSmooth(t.Context()); got != c.want {
			t.Errorf("%s: %t", name, got)
		}
	}
}

func TestATraceOfViscosityDoesNotSmoothALinearLaw(t *testing.T) {
	for _, c := range []struct {
		viscosity float64
		right     law.Condition
		want      bool
	}{{1e-9, nil, false}, {1e-5, nil, true}, {1e-5, law.Constant(0), false}, {1e-2, law.Constant(0), true}} {
		linear := cases.Named("corner-mismatch")
		linear.Problem.Flux = law.FluxFunc(func(u dual.Number) dual.Number { return u })
		linear.Problem.Viscosity, linear.Problem.Right = c.viscosity, c.right
		if got := survey(t, linear.Task()).Viscous(); got != c.want {
			t.Errorf("viscosity %g, right end %v: viscous %t", c.viscosity, c.right, got)
		}
	}
}

// A small wave on a lake must set the scale, and not the bed below it.
func TestAStateNearlySteadyIsScaledByItsDeparture(t *testing.T) {
	lake := cases.NamedSystem("lake")
	still := lake.Problem.Initial["h"]
	wave := law.ConditionFunc(func(x float64) float64 { return still.At(x) + 0.01*math.Exp(-200*(x-0.2)*(x-0.2)) })
	lake.Problem.Initial = system.State{"h": wave, "q": law.Constant(0)}
	scaling := survey(t, lake.Task()).Scaling
	if scaling.Steady == nil || scaling.Units[0] > 0.02 || math.Abs(scaling.Origin(0, 0)-0.5) > 1e-6 {
		t.Errorf("units %v about a depth of %g over the hump", scaling.Units, scaling.Origin(0, 0))
	}
	if survey(t, cases.NamedSystem("dam-wet").Task()).Scaling.Steady != nil {
		t.Error("a dam break is taken to be nearly steady")
	}
}

func windowsOf(t *testing.T, task inverse.Task, c Capacity) (list []Window) {
	w := survey(t, task).Windows(c)
	for start := task.Domain.T.Min; start < task.Domain.T.Max; start = list[len(list)-1].Domain.T.Max {
		list = append(list, w.Over(law.Interval{Min: start, Max: w.Cut(start, 1)}))
	}
	return list
}

func TestWindowsFollowTheProblem(t *testing.T) {
	capacity := Capacity{Crossings: 3, Variation: 2.2, Settled: 2.2}
	for _, name := range []string{"fan-burgers", "periodic"} {
		if n := len(windowsOf(t, cases.Named(name).Task(), capacity)); n != 1 {
			t.Errorf("%s has %d windows", name, n)
		}
	}

	light := windowsOf(t, cases.Named("light").Task(), capacity)
	for i, w := range light {
		if want := 30 * float64(i+1); len(light) != 8 || math.Abs(w.Domain.T.Max-want) > 1e-5 {
			t.Fatalf("window %d of %d is %v, and should end with the phase at %g", i+1, len(light), w.Domain, want)
		}
	}

	pulse := windowsOf(t, cases.Named("pulse").Task(), capacity)
	if first := pulse[0].Domain.X; first.Length() > 0.1 {
		t.Errorf("a pulse of 0.01 starts in the window %v", first)
	}
	truth := cases.Named("pulse").Truth(101, 4000)
	for i, at := range truth.Points() {
		w := pulse[sort.Search(len(pulse), func(n int) bool { return pulse[n].Domain.T.Max >= at.T })]
		if !w.Domain.X.Contains(at.X) && truth.U[i] != 0 {
			t.Fatalf("the pulse is %g at %v, outside its window %v", truth.U[i], at, w.Domain)
		}
	}
}

func TestWindowsGrowOnlyOnceTheWavesHaveSettled(t *testing.T) {
	capacity := Capacity{Crossings: 1, Variation: 2.2, Settled: 0.5}
	ringing, leaving := cases.NamedSystem("acoustics"), cases.NamedSystem("dam-wet")
	ringing.Problem.Domain.T.Max, leaving.Problem.Domain.T.Max = 5, 10 // ten crossings or more
	if n := len(windowsOf(t, ringing.Task(), capacity)); n != 10 {
		t.Errorf("sound on a periodic domain has %d windows", n)
	}
	if n := len(windowsOf(t, leaving.Task(), capacity)); n > 4 {
		t.Errorf("waves that leave have %d windows", n)
	}
}
