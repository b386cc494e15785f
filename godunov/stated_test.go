package godunov_test

import (
	"testing"

	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/internal/testbed/cases/stated"
	"github.com/stackpinn/stackpinn/notice"
)

// These small grids give each case's known numbers. bench/systems runs all with the defaults.
func TestStatedCases(t *testing.T) {
	grids := map[string]int{
		"bowl": 200, "bump": 200, "hammer": 100, "lake-ends": 37, "layered-bar": 50, "long-channel": 40,
		"macdonald": 60, "nozzle": 100, "open-outlet": 20, "overflow": 101, "rain": 80, "screen": 50,
		"shu-osher": 1000, "side-inflow": 50, "step": 100, "surge": 50, "weir": 250,
		"blast": 200, "sound": 0, "stiff": 0, // The last two need thousands, and have tests of their own kind.
	}
	all, err := stated.All(t.Context())
	if err != nil || len(all) != len(grids) {
		t.Fatal(len(all), err)
	}
	for _, c := range all {
		if grids[c.Name] == 0 {
			continue
		}
		settings := godunov.Settings{Cells: grids[c.Name], Times: 11, CFL: 0.8, Order: 2}
		r, err := godunov.SolveSystem(t.Context(), c.Problem, settings, c.Points)
		if err != nil {
			t.Errorf("%s: %v", c.Name, err)
			continue
		}
		if misses := c.Check(r.Values); misses != nil || r.MassBalance > 1e-11 ||
			r.Notices.Texts(notice.Warning) != nil {
			t.Errorf("%s: %v, a mass balance of %g, and the notices %v", c.Name, misses, r.MassBalance, r.Notices)
		}
		for k, truth := range c.Truths {
			if len(truth) == 0 {
				continue
			}
			if miss := cases.Miss(r.Values[k][:c.Scored], truth, r.Scales[k]); !(miss < 0.01) {
				t.Errorf("%s: component %d is off by %.2g", c.Name, k, miss)
			}
		}
	}
}

func TestAnyGridRuns(t *testing.T) {
	all, err := stated.All(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range all {
		for _, settings := range []godunov.Settings{
			{Cells: 1, Order: 2}, {Cells: 2, Order: 2}, {Cells: 3, Order: 2}, {Cells: 7, Order: 2}, {Cells: 30},
			{Cells: 5, Paper: true},
		} {
			settings.Times, settings.CFL = 3, 1
			r, err := godunov.SolveSystem(t.Context(), c.Problem, settings, nil)
			if err != nil {
				t.Errorf("%s, %+v: %v", c.Name, settings, err)
			} else if !(r.MassBalance < 1e-10) {
				t.Errorf("%s, %+v: the mass balance is %g", c.Name, settings, r.MassBalance)
			}
		}
	}
}
