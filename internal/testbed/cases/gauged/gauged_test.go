package gauged

import (
	"slices"
	"testing"

	"github.com/stackpinn/stackpinn/pinn"
)

// quick names the cases that take a few seconds. The build tag long adds the others.
var quick = []string{"source", "flux", "outlier", "pipe-speed-500"}

func TestQuickCases(t *testing.T) {
	if testing.Short() {
		t.Skip("fits for seconds")
	}
	solveCases(t, func(name string) bool { return slices.Contains(quick, name) })
}

func solveCases(t *testing.T, wanted func(name string) bool) {
	for _, c := range All() {
		if !wanted(c.Name) {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			file, err := c.Load(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			r, err := pinn.SolveClassically(t.Context(), *file.System, pinn.SharpSystem(*file.System))
			if err != nil {
				t.Fatal(err)
			}
			if !r.Verdict.Passed() {
				t.Errorf("it fails its checks: %v", r.Verdict.Notices)
			}
			for _, s := range c.Check(file, r) {
				if !s.Met() {
					t.Errorf("%s: %.2g, over %.2g", s.What, s.Error, s.Bound)
				}
			}
		})
	}
}
