package main

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackpinn/stackpinn/internal/testbed/corridor"
	"github.com/stackpinn/stackpinn/traffic"
)

func TestMeansAreOverRoadsThatAllMethodsEstimate(t *testing.T) {
	outcomes := []outcome{
		{name: "a", speed: []float64{1, 2, 3, 4}},
		{name: "b", speed: []float64{50, 60, math.NaN(), math.NaN()}},
		{name: "c", speed: []float64{3, 4, 5, 6}},
	}
	got := table("", methodNames, "%g", outcomes, func(o outcome) []float64 { return o.speed }).Rows
	want := [][]string{
		{"a", "1", "2", "3", "4"}, {"b", "50", "60", "", ""}, {"c", "3", "4", "5", "6"},
		{"mean of 2", "2", "3", "4", "5"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryMethodIsCloseInFreeFlow(t *testing.T) {
	freeway, settings := corridor.Builtin(), traffic.DefaultSettings()
	freeway.Duration, settings.Steps = 420, 1
	o, err := score(t.Context(), freeway, settings, true)
	if err != nil {
		t.Fatal(err)
	}
	for i, name := range methodNames {
		if !(o.speed[i] > 0 && o.speed[i] < 8 && o.density[i] > 0 && o.density[i] < 0.3) {
			t.Errorf("%s is off by %g km/h, and by %g in density", name, o.speed[i], o.density[i])
		}
	}
}
