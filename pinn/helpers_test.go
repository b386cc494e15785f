package pinn

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/notice"
)

func problemOf(name string) Problem {
	c := cases.Named(name)
	return Problem{Problem: c.Problem, Readings: c.Readings, Fit: c.Fit}
}

// tiny shrinks settings until a step costs next to nothing.
func tiny(s Settings, steps int) Settings {
	s.Blocks, s.BaseWidths, s.BlockWidths, s.Kinks = 1, []int{5, 4}, []int{3}, min(s.Kinks, 2)
	s.Steps, s.PhysicsPoints, s.DataPoints = steps, 40, 32
	s.Compare, s.Lean = false, false
	return s
}

func mustTrain(t *testing.T, p Problem, s Settings, hooks Hooks) *Result {
	t.Helper()
	result, err := Train(t.Context(), p, s, hooks)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func saved(t *testing.T, m *Model) string {
	t.Helper()
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func says(lines []string, text string) bool { return strings.Contains(strings.Join(lines, "\n"), text) }

// sensed returns a case with no conditions, only sensors at the given places.
func sensed(name string, times int, places ...float64) Problem {
	c := cases.Sensed(name, times, places...)
	return Problem{Problem: c.Problem, Readings: c.Readings}
}

func warnings(v Verdict) []string { return v.Notices.Texts(notice.Warning) }

// collect returns hooks that keep every checkpoint.
func collect(checkpoints *[][]byte) Hooks {
	return Hooks{Checkpoint: func(data []byte) error {
		*checkpoints = append(*checkpoints, data)
		return nil
	}}
}
