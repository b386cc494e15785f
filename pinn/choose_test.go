package pinn

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
)

func mustChoose(t *testing.T, p SystemProblem, s Settings) (network, chosen *Result) {
	t.Helper()
	network = trainSystem(t, p, s, Hooks{})
	chosen, err := Choose(t.Context(), p, s, network)
	if err != nil {
		t.Fatal(err)
	}
	return network, chosen
}

func TestFiniteVolumesReplaceAPoorNetworkAndAreStored(t *testing.T) {
	c, p := systemCase("dam-wet")
	network, r := mustChoose(t, p, briefSystem(p, 1))
	if network.Verdict.Passed() || !r.Verdict.Passed() || r.Model.Method() != FiniteVolumes {
		t.Fatalf("%s is chosen, with %v; the network has %v", r.Model.Method(), r.Verdict.Notices, network.Verdict.Notices)
	}
	loaded, err := Load(strings.NewReader(saved(t, r.Model)))
	if err != nil {
		t.Fatal(err)
	}
	for k, name := range loaded.Components() {
		truth := c.Truth(k, 37, 211) // off the grid's own times and places
		u := loaded.Component(k).Field(0, truth.T, truth.X).U
		if e := field.RelativeL1(u, truth.U); !(e < 0.005) || !slices.Equal(u, r.Model.Component(k).Field(0, truth.T, truth.X).U) {
			t.Errorf("the stored %s is off by %g, or differs from the model's", name, e)
		}
	}
	if u := loaded.Field(0, []float64{0.3}, []float64{0.5}).U[0]; !math.IsNaN(u) || loaded.Method() != FiniteVolumes {
		t.Errorf("the loaded %s gives %g after the last time", loaded.Method(), u)
	}
}

func TestANetworkAsGoodAsTheFinestGridStands(t *testing.T) {
	p := problemOf("viscous-front")
	if network, r := mustChoose(t, p.System(), briefly(p)); r != network {
		t.Errorf("%s is chosen over a network within %g ± %g", r.Model.Method(), network.Verdict.Distance, network.Verdict.ReferenceError)
	}
}

func TestFourDVarReplacesANetworkThatMissesTheReadings(t *testing.T) {
	c := cases.Named("unknown-speed-from-below")
	p := Problem{Problem: c.Problem, Readings: c.Readings, Fit: c.Fit}
	_, r := mustChoose(t, p.System(), tiny(Sharp(p), 300))
	speed := r.Model.Parameters()["free_speed"]
	if r.Model.Method() != FourDVar || math.Abs(speed/c.Fitted["free_speed"]-1) > 0.03 || !(r.StandardErrors["free_speed"] > 0) {
		t.Errorf("%s gives %g ± %v, with %v", r.Model.Method(), speed, r.StandardErrors, r.Verdict.Notices)
	}
}

func TestNoClassicalMethodTakesASystemWithNeitherStartNorReadings(t *testing.T) {
	_, p := systemCase("walls")
	p.Initial = nil
	if _, err := SolveClassically(t.Context(), p, SharpSystem(p)); err == nil || !strings.Contains(err.Error(), "initial state") {
		t.Errorf("error %v", err)
	}
}
