package godunov_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

func wantError(t *testing.T, p law.Problem, settings godunov.Settings, want string) {
	t.Helper()
	if _, err := godunov.Solve(t.Context(), p, settings); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

// blip is inside from lo to hi, and outside elsewhere.
func blip(lo, hi, inside, outside float64) law.ConditionFunc {
	return func(s float64) float64 {
		if lo < s && s < hi {
			return inside
		}
		return outside
	}
}

func TestHiddenNaN(t *testing.T) {
	p := cases.Named("still-traffic").Problem
	p.Initial = blip(0.495, 0.5, math.NaN(), 0.5)
	wantError(t, p, grid(200), "initial state: u is NaN at x = 0.495")
	p.Initial, p.Right = law.Constant(0.5), blip(0.4, 0.6, math.NaN(), 0.5)
	wantError(t, p, grid(200), "right state: u is NaN at t = 0.4")

	// These fall between the points at which a problem is validated.
	p.Right = blip(0.5001, 0.5009, math.NaN(), 0.5)
	wantError(t, p, godunov.Settings{Cells: 10, Times: 1001, CFL: 1}, "right state is NaN at t = 0.500")
	p.Initial, p.Right = blip(0.5001, 0.5009, math.NaN(), 0.5), nil
	wantError(t, p, grid(1000), "cell 501 of 1000")
}

func TestFixedStep(t *testing.T) {
	p, settings := cases.Named("buckley-leverett").Problem, grid(200)
	settings.Step = 0.0025
	wantError(t, p, settings, "stability limit 0.0024029 (top wave speed 2.0808")
	settings.Step = 0.002
	if steps := solve(t, p, settings).Steps; steps != 250 {
		t.Errorf("took %d steps, want 250", steps)
	}
}

// The pulse falls between the points at which the end is scanned beforehand.
func TestStepShrinksForAnUnforeseenState(t *testing.T) {
	p := cases.Named("corner-mismatch").Problem
	p.Left = blip(0.5001, 0.5009, 50, 1)
	settings := grid(100)
	settings.Times = 1001
	result := solve(t, p, settings)
	if lo, hi := floats.Min(result.Field.U), floats.Max(result.Field.U); lo < 0 || hi < 10 || hi > 50 {
		t.Errorf("states in [%v, %v], want the pulse to enter without overshoot", lo, hi)
	}
}

func TestNotes(t *testing.T) {
	want := func(name string, p law.Problem, text string) {
		t.Helper()
		result := solve(t, p, grid(100))
		notes := strings.Join(result.Notices.Texts(notice.Note), "\n")
		if result.Notices.Has(notice.IdleEnd) != strings.Contains(notes, "no effect") ||
			result.Notices.Has(notice.OpenEndInflow) != strings.Contains(notes, "open") {
			t.Errorf("%s: the notices are %v", name, result.Notices)
		}
		if !strings.Contains(notes, text) || text == "" && notes != "" {
			t.Errorf("%s: the notes are %q, want %q", name, notes, text)
		}
	}
	for _, c := range cases.Forward() {
		if c.IdleEnd == "" {
			want(c.Name, c.Problem, "")
		} else {
			want(c.Name, c.Problem, c.IdleEnd+" state (0.7) had no effect")
		}
	}
	p := cases.Named("outflow-end").Problem
	p.Right = nil
	want("open outflow", p, "")
	p.Left = nil
	want("open inflow", p, "waves enter through the open left boundary")

	p = cases.Named("shock-upstream").Problem
	p.Domain.T.Max = 10
	want("an inflow that the jam reaches later", p, "")
}

func TestBadInput(t *testing.T) {
	good := cases.Named("shock-speed").Problem
	for want, settings := range map[string]godunov.Settings{
		"cells is 0":         {},
		"cells is 1000001":   {Cells: 1_000_001, Times: 2, CFL: 1},
		"times is 1":         {Cells: 10, Times: 1, CFL: 1},
		"limit of 100000000": {Cells: 1000, Times: math.MaxInt, CFL: 1},
		"CFL number is 1.1":  {Cells: 10, Times: 2, CFL: 1.1},
		"CFL number is NaN":  {Cells: 10, Times: 2, CFL: math.NaN()},
		"time step is -1":    {Cells: 10, Times: 2, Step: -1},
		"cell updates":       {Cells: 10, Times: 2, Step: 1e-20},
	} {
		wantError(t, good, settings, want)
	}
	for want, spoil := range map[string]func(p *law.Problem){
		"needs an initial state": func(p *law.Problem) { p.Initial = nil },
		"reversed":               func(p *law.Problem) { p.Domain.T.Min = 5 },
		"no finite wave speed":   func(p *law.Problem) { p.Flux = law.FluxFunc(dual.Sqrt) },
	} {
		p := good
		spoil(&p)
		wantError(t, p, grid(10), want)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := godunov.Solve(ctx, cases.Named("shock-speed").Problem, grid(10)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
