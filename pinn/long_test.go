//go:build long

package pinn

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/randomproblem"
)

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

func TestRandomProblems(t *testing.T) {
	for _, seed := range []uint64{2, 4, 11} {
		random := randomproblem.New(seed)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := trainBriefly(t, Problem{Problem: random.Problem}, 1200)
			truth, _, err := random.Truth(t.Context(), 51, 200)
			if err != nil {
				t.Fatal(err)
			}
			if e := field.RelativeL1(estimate(r, truth), truth.U); !(e < 0.03) || warnings(r.Verdict) != nil {
				t.Errorf("%s: relative L1 %g, and the warnings %q", random.Description, e, warnings(r.Verdict))
			}
		})
	}
}
