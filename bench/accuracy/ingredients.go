package main

import (
	"github.com/stackpinn/stackpinn/internal/cases"
	"github.com/stackpinn/stackpinn/internal/roads"
	"github.com/stackpinn/stackpinn/pinn"
)

// ingredients returns short runs that each leave one thing out of the defaults.
// A cheaper step is made up for by more steps, so that all take about as long.
// The viscous Burgers problem is left out unless data names the public data's folder.
func ingredients(data string) []task {
	const steps = 5000
	variants := []struct {
		name   string
		cost   float64 // of a step, as measured against the default's
		change func(*pinn.Settings)
	}{
		{"all", 1, func(*pinn.Settings) {}},
		{"no-potential", 0.66, func(s *pinn.Settings) { s.Form, s.Kinks, s.Lambda = pinn.Strong, 0, 0.01 }},
		{"no-soap", 0.93, func(s *pinn.Settings) { s.Optimizer, s.Rate, s.FinalRate = pinn.Adam, 5e-3, 1e-4 }},
		{"no-stack", 0.92, func(s *pinn.Settings) { s.Blocks, s.BaseWidths, s.Kinks = 0, []int{48, 48, 48, 48}, 21 }},
		{"no-kinks", 0.82, func(s *pinn.Settings) { s.Kinks = 0 }},
		{"no-sampling", 0.87, func(s *pinn.Settings) { s.Adaptive = false }},
		{"no-entropy", 1, func(s *pinn.Settings) { s.Entropy = 0 }},
	}
	var tasks []task
	add := func(t task, cost float64, change func(*pinn.Settings)) {
		t.change = func(s *pinn.Settings) {
			s.Steps, s.StopEarly, s.HoldBack = int(steps/cost), false, 0
			change(s)
		}
		tasks = append(tasks, t)
	}
	for _, v := range variants {
		for n := 1; n <= roads.Count; n++ {
			add(task{group: v.name, name: roads.Name(n), measure: "relative L2", prepare: fromBoundary(n)}, v.cost, v.change)
		}
	}
	// Three ingredients matter on other problems than these.
	compare := func(t task, without string, cost float64, change func(*pinn.Settings)) {
		t.most, t.group = 0, "all"
		add(t, 1, func(*pinn.Settings) {})
		t.group = without
		add(t, cost, change)
	}
	sensors := task{name: "sensors-" + roads.Name(3), measure: "error / interpolation's", prepare: fromSensors(3)}
	compare(sensors, "no-background", 1, func(s *pinn.Settings) { s.Background = 0 })
	compare(caseTask(cases.Named("buckley-leverett")), "no-entropy", 1, func(s *pinn.Settings) { s.Entropy = 0 })
	if data != "" {
		compare(viscousTask(data), "no-sampling", 0.87, func(s *pinn.Settings) { s.Adaptive = false })
	}
	return tasks
}
