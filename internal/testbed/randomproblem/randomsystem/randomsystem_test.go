package randomsystem

import (
	"testing"

	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
)

func TestEveryDrawIsValidAndRepeats(t *testing.T) {
	for seed := range uint64(50) {
		p, err := New(t.Context(), seed)
		if err != nil {
			t.Fatal(err)
		}
		if again, _ := New(t.Context(), seed); again.File != p.File {
			t.Errorf("seed %d gives two problems", seed)
		}
	}
}

// On coarse grids, one problem of each family is near its truth.
func TestTruthsAgreeWithFiniteVolumes(t *testing.T) {
	for seed := range uint64(10) {
		p, err := New(t.Context(), seed)
		if err != nil {
			t.Fatal(err)
		}
		points := cases.Lattice(p.Domain)[:5000]
		truth, err := p.Truth(points, 0.15)
		if err != nil {
			t.Fatal(err)
		}
		p.Domain.T.Max = points[len(points)-1].T
		r, err := godunov.SolveSystem(t.Context(), p.Problem,
			godunov.Settings{Cells: 250, Times: 2, CFL: 0.8, Order: 2}, points)
		if err != nil {
			t.Fatal(err)
		}
		for k := range truth {
			if miss := cases.Miss(r.Values[k], truth[k], r.Scales[k]); !(miss < 0.1) {
				t.Errorf("%s: component %d is off by %.2g", p.Description, k, miss)
			}
		}
	}
}
