package roads_test

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/internal/testbed/roads"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
)

func TestRoadsFollowTheRecipe(t *testing.T) {
	for n := 1; n <= roads.Count; n++ {
		p := roads.Problem(n)
		if err := p.Validate(); err != nil {
			t.Fatalf("road %d: %v", n, err)
		}
		pieces := func(c law.Condition) int { return len(c.(law.Piecewise).Values) }
		if p.Flux != (lwr.Greenshields{FreeSpeed: 1.5, JamDensity: 1}) ||
			p.Domain != (law.Domain{T: law.Interval{Max: 2}, X: law.Interval{Max: 5}}) ||
			pieces(p.Initial) != 14 || pieces(p.Left) != 1 || pieces(p.Right) != 11 || p.Initial.At(0) != 1 || p.Left.At(0) != 1 {
			t.Errorf("road %d is %+v", n, p)
		}
		truth, err := roads.Truth(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		if len(truth.T) != 201 || len(truth.X) != 500 || floats.Min(truth.U) < 0 || floats.Max(truth.U) > 1 {
			t.Errorf("road %d: %d × %d states in [%v, %v]", n, len(truth.T), len(truth.X), floats.Min(truth.U), floats.Max(truth.U))
		}
	}
}

func TestFineTruthIsSharperAtTheSamePoints(t *testing.T) {
	c := cases.Named("fan-burgers")
	c.Problem.Domain.T.Max = 0.1
	coarse, err := roads.Truth(t.Context(), c.Problem)
	if err != nil {
		t.Fatal(err)
	}
	fine, err := roads.FineTruth(t.Context(), c.Problem)
	if err != nil {
		t.Fatal(err)
	}
	exact := c.Truth(201, 500)
	if !slices.Equal(fine.Points(), exact.Points()) || !slices.Equal(coarse.Points(), exact.Points()) {
		t.Error("the grids differ")
	}
	if ratio := field.RelativeL1(coarse.U, exact.U) / field.RelativeL1(fine.U, exact.U); !(ratio > 4) {
		t.Errorf("nine times the cells gave only %.1f times the accuracy", ratio)
	}
}

func TestProtocols(t *testing.T) {
	f := field.New(field.Nodes(0, 200, 201), field.Nodes(0, 499, 500))
	for k, p := range f.Points() {
		f.U[k] = 1000*p.T + p.X
	}
	onEdge := func(r law.Reading) bool { return r.T == 0 || r.X == 0 || r.X == 499 }
	for _, c := range []struct {
		name     string
		readings []law.Reading
		count    int
		allowed  func(law.Reading) bool
	}{
		{"boundary", roads.Boundary(f), 500 + 2*200, onEdge},
		{"boundary and a sensor", roads.BoundaryAndSensors(f, 1), 500 + 3*200, func(r law.Reading) bool { return onEdge(r) || r.X == 250 }},
		{"sensors", roads.Sensors(f, 4), 4 * 201, func(r law.Reading) bool { return slices.Contains([]float64{0, 166, 333, 499}, r.X) }},
		{"interior", roads.Interior(f), 100 * 99, func(r law.Reading) bool { return !onEdge(r) && r.T < 200 }},
	} {
		distinct := map[law.Reading]bool{}
		for _, r := range c.readings {
			if distinct[r] = true; !c.allowed(r) || r.U != 1000*r.T+r.X {
				t.Fatalf("%s has the reading %+v", c.name, r)
			}
		}
		if len(c.readings) != c.count || len(distinct) != c.count {
			t.Errorf("%s has %d readings, %d distinct; want %d", c.name, len(c.readings), len(distinct), c.count)
		}
	}
}

func TestNoise(t *testing.T) {
	clean := make([]law.Reading, 4000)
	noisy := roads.Noisy(clean, 0.02, 1)
	var values []float64
	for _, r := range noisy {
		values = append(values, r.U)
	}
	if mean, sigma := stat.MeanStdDev(values, nil); math.Abs(mean) > 0.001 || math.Abs(sigma-0.02) > 0.001 {
		t.Errorf("the noise has mean %v and deviation %v", mean, sigma)
	}
	if clean[0].U != 0 || !slices.Equal(noisy, roads.Noisy(clean, 0.02, 1)) || cmp.Equal(noisy[0], roads.Noisy(clean, 0.02, 2)[0]) {
		t.Error("the noise must depend on the seed alone, and leave its input as it was")
	}
}
