package randomproblem

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

func solve(t *testing.T, p law.Problem) *godunov.Result {
	t.Helper()
	result, err := godunov.Solve(t.Context(), p, godunov.Settings{Cells: 40, Times: 5, CFL: 0.8, Order: 2})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestProblemsAreWellPosedAndVaried(t *testing.T) {
	var all strings.Builder
	for seed := range uint64(300) {
		p := New(seed)
		all.WriteString(p.Description)
		result := solve(t, p.Problem)
		u := result.Field.U
		if len(result.Notices.Texts(notice.Warning)) > 0 || result.Notices.Has(notice.OpenEndInflow) || !(result.MassBalance < 1e-11) || floats.Min(u) == floats.Max(u) {
			t.Errorf("seed %d (%s): notices %v, mass balance %g, states from %g to %g", seed, p.Description, result.Notices, result.MassBalance, floats.Min(u), floats.Max(u))
		}
		if seed < 10 && !slices.Equal(u, solve(t, New(seed).Problem).Field.U) {
			t.Errorf("seed %d gives two problems", seed)
		}
	}
	for _, feature := range []string{"cubic", "ring", "wall up", "wall down", "open", "flux up", "gradient", "jumps in x", "varies in t", "bottleneck", "logistic", "viscosity", "as a sine", "square pulse", "to the left"} {
		if strings.Count(all.String(), feature) < 2 {
			t.Errorf("hardly any problem has %q", feature)
		}
	}
}

func TestUnitsAndMirrorsChangeNothing(t *testing.T) {
	for seed := range uint64(60) {
		d := newDraft(rand.New(rand.NewPCG(seed, 1)))
		plain := solve(t, d.inUnits(units{axis{0, 1}, axis{0, 1}, 1})).Field.Row(4)
		other := solve(t, d.inUnits(units{axis{-700, 60}, axis{0.3, -0.002}, 1e-4})).Field.Row(4)
		slices.Reverse(other)
		floats.Scale(1e4, other)
		if apart := field.RelativeL1(other, plain); !(apart < 1e-3) {
			t.Errorf("%q: the solutions are %g apart", d.words, apart)
		}
	}
}

func TestTruthIsConverged(t *testing.T) {
	for seed := range uint64(3) {
		p := New(seed)
		if _, estimate, err := p.Truth(t.Context(), 11, 50); err != nil || !(estimate < 0.01) {
			t.Errorf("seed %d (%s): an error of %g, %v", seed, p.Description, estimate, err)
		}
	}
}
