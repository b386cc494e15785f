package training

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestThinningWithoutFocusKeepsTheMean(t *testing.T) {
	for focus, want := range map[float64]float64{0: 0.25, 1: 0.625} {
		var s sampler
		rng := rand.New(rand.NewPCG(1, 1))
		s.draw(40_000, rng)
		inQuarter := func() (marks []float64) {
			for _, p := range s.At {
				marks = append(marks, math.Floor(p.X+0.5)*math.Floor(p.X+1))
			}
			return marks
		}
		s.Thin(10_000, inQuarter(), focus, rng)
		got := floats.Dot(inQuarter(), s.Weights)
		if math.Abs(got-want) > 0.01 || math.Abs(float64(len(s.At)-10_000)) > 1 {
			t.Errorf("focus %g: %d points, of which those with a residual weigh %g", focus, len(s.At), got)
		}
	}
}

// The residual of a window is the square of its length over that of the longest that suits.
func TestAWindowsLengthFollowsItsResidual(t *testing.T) {
	for name, c := range map[string]struct {
		suits       float64
		steps       int
		least, most int // windows kept
	}{
		"as planned":        {suits: 1, steps: 1000, least: 10, most: 10},
		"shorter":           {suits: 0.25, steps: 1000, least: 38, most: 42},
		"longer":            {suits: 5, steps: 1000, least: 4, most: 6},
		"within the budget": {suits: 0.01, steps: 250, least: 20, most: 25},
	} {
		m := March{End: 10, Tolerance: 1, Steps: c.steps, WindowSteps: 10}
		m.Cut = func(start, pace float64) float64 { return min(start+pace, m.End) }
		at, windows := m.Begin(0), 0
		for at.Time < m.End {
			next, kept := m.Advance(at, m.WindowSteps, math.Pow((m.Cut(at.Time, at.Pace)-at.Time)/c.suits, 2))
			if kept != (next.Time > at.Time) {
				t.Fatalf("%s: from %+v to %+v, kept %t", name, at, next, kept)
			}
			if at = next; kept {
				windows++
			}
		}
		if windows < c.least || windows > c.most || at.Spent > c.steps {
			t.Errorf("%s: %d windows in %d steps", name, windows, at.Spent)
		}
	}
}
