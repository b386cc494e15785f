package pinn

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
)

func TestAMarchResumesToTheSameBits(t *testing.T) {
	p := problemOf("pulse")
	s := tiny(Sharp(p), 50)
	var checkpoints [][]byte
	whole := mustTrain(t, p, s, collect(&checkpoints))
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

func TestAQueueAtARedLight(t *testing.T) {
	c, p := cases.Named("light"), problemOf("light")
	p.Domain.T.Max = 60
	r := trainBriefly(t, p, 4000)
	truth := field.New(field.Centres(0, 60, 50), field.Centres(0, 400, 200))
	for i, at := range truth.Points() {
		truth.U[i] = c.Exact(at.T, at.X)
	}
	queue := r.Model.Field(r.Model.Stages()-1, []float64{28.8}, []float64{400 - 57.6 - 4, 400 - 57.6 + 4}).U
	if e := field.RelativeL1(estimate(r, truth), truth.U); !(e < c.Tolerance) || queue[0] > 0.03 || queue[1] < 0.14 || warnings(r.Verdict) != nil {
		t.Errorf("relative L1 %g, the states %v around the queue's tail, and the warnings %q", e, queue, warnings(r.Verdict))
	}
}
