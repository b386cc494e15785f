package pinn

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/internal/testbed/randomproblem"
)

func TestWindowsFollowTheProblem(t *testing.T) {
	if s := Sharp(problemOf("fan-burgers")); s.March {
		t.Error("a single wave marches")
	}
	light := planWindows(problemOf("light"), mostWindows)
	for i, w := range light {
		if want := 30 * float64(i+1); len(light) != 8 || math.Abs(w.Domain.T.Max-want) > 1e-5 {
			t.Fatalf("window %d of %d is %v, and should end with the phase at %g", i+1, len(light), w.Domain, want)
		}
	}
	if n := len(planWindows(problemOf("light-12"), 5)); n > 5 {
		t.Errorf("%d windows, where 5 are allowed", n)
	}

	c := cases.Named("pulse")
	pulse := planWindows(problemOf("pulse"), mostWindows)
	if first := pulse[0].Domain.X; first.Length() > 0.1 {
		t.Errorf("a pulse of 0.01 starts in the window %v", first)
	}
	truth := c.Truth(101, 4000)
	for i, at := range truth.Points() {
		w := pulse[sort.Search(len(pulse), func(n int) bool { return pulse[n].Domain.T.Max >= at.T })]
		if !w.Domain.X.Contains(at.X) && truth.U[i] != 0 {
			t.Fatalf("the pulse is %g at %v, outside its window %v", truth.U[i], at, w.Domain)
		}
	}
}

func TestAMarchResumesToTheSameBits(t *testing.T) {
	p := problemOf("pulse")
	s := tiny(Sharp(p), 50)
	var checkpoints [][]byte
	whole := mustTrain(t, p, s, Hooks{Checkpoint: func(data []byte) error { checkpoints = append(checkpoints, data); return nil }})
	want := saved(t, whole.Model)
	if whole.Model.Windows() < 3 || whole.Steps > s.Steps || whole.Model.Domain() != p.Domain {
		t.Fatalf("%d windows and %d steps over %v", whole.Model.Windows(), whole.Steps, whole.Model.Domain())
	}
	// Within a window, between two, and at the end.
	for _, i := range []int{14, 21, len(checkpoints) - 1} {
		if r := mustTrain(t, p, s, Hooks{Resume: checkpoints[i]}); saved(t, r.Model) != want || r.ResumedFrom == 0 || !slices.Equal(r.History, whole.History) {
			t.Errorf("from checkpoint %d, at step %d, the run differs", i, r.ResumedFrom)
		}
	}

	loaded, err := Load(strings.NewReader(want))
	if err != nil {
		t.Fatal(err)
	}
	grid := field.New(field.Nodes(0, 1, 41), field.Nodes(0, 4, 101))
	got := loaded.Field(1, grid.T, grid.X)
	if !slices.Equal(got.U, whole.Model.Field(1, grid.T, grid.X).U) || got.At(0, 100) != 0 || !strings.Contains(want, `"version":2`) {
		t.Error("the loaded model differs, is not zero beside its first window, or is not of version 2")
	}
	if outside := loaded.Field(1, []float64{1.1, math.NaN()}, []float64{1}).U; !math.IsNaN(outside[0]) || !math.IsNaN(outside[1]) {
		t.Errorf("outside the domain: %v", outside)
	}
}

// A jam that has reached its end must still be held there, or the end lets any mass in.
func TestEnteringWavesAreHeldToTheirEnd(t *testing.T) {
	p := problemOf("light")
	o, err := newObjective(p, tiny(Sharp(p), 1))
	if err != nil {
		t.Fatal(err)
	}
	right := o.data.ends[1]
	right.update(o.flux, o.flux.riemann(o.data.states, true), slices.Repeat([]float64{o.data.states.Max}, endKnots))
	if red := knotNear(toSide(15, p.Domain.T)); !right.imposes[red] {
		t.Error("a red light imposes nothing on a jam")
	}
}

func TestAQueueAtARedLight(t *testing.T) {
	c, p := cases.Named("light"), problemOf("light")
	p.Domain.T.Max = 60
	r := trainBriefly(t, p, 4000)
	truth := field.New(field.Centres(0, 60, 50), field.Centres(0, 400, 200))
	for i, at := range truth.Points() {
		truth.U[i] = c.Exact(at.T, at.X)
	}
	queue := r.Model.Field(r.Model.Stages()-1, []float64{28.8}, []float64{400 - 57.6 - 4, 400 - 57.6 + 4}).U
	if e := field.RelativeL1(estimate(r, truth), truth.U); !(e < c.Tolerance) || queue[0] > 0.03 || queue[1] < 0.14 || r.Verdict.Warnings != nil {
		t.Errorf("relative L1 %g, the states %v around the queue's tail, and the warnings %q", e, queue, r.Verdict.Warnings)
	}
}

func TestRandomProblems(t *testing.T) {
	for _, seed := range []uint64{2, 4, 11} {
		random := randomproblem.New(seed)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := trainBriefly(t, Problem{Problem: random.Problem}, 1200)
			truth, _, err := random.Truth(t.Context(), 51, 200)
			if err != nil {
				t.Fatal(err)
			}
			if e := field.RelativeL1(estimate(r, truth), truth.U); !(e < 0.03) || r.Verdict.Warnings != nil {
				t.Errorf("%s: relative L1 %g, and the warnings %q", random.Description, e, r.Verdict.Warnings)
			}
		})
	}
}
