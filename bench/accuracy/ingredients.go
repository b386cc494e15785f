package main

import (
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/internal/testbed/roads"
	"github.com/stackpinn/stackpinn/pinn"
)

// A variant is the default settings with at most one thing left out. Adam has
// rates of its own, and the single network about as many weights as the stack.
type variant struct {
	name   string
	cost   float64 // of a step, as measured against the default's
	change func(*pinn.Settings)
}

// of returns t as a short run of the variant, with no bound. A cheaper step is
// made up for by more steps, so that all variants take about as long.
func (v variant) of(t task) task {
	const steps = 5000
	t.group, t.most = v.name, 0
	t.change = func(s *pinn.Settings) {
		s.Steps, s.StopEarly, s.HoldBack, s.Lean = int(steps/v.cost), false, 0, false
		v.change(s)
	}
	return t
}

// ingredients returns short runs that each leave one thing out of the defaults.
// The viscous Burgers problem is left out unless data names the public data's folder.
func ingredients(data string) []task {
	var (
		all         = variant{"all", 1, func(*pinn.Settings) {}}
		noPotential = variant{"no-potential", 0.85, func(s *pinn.Settings) { s.Form = pinn.Strong }}
		noSOAP      = variant{"no-soap", 0.93, func(s *pinn.Settings) {
			s.Optimizer, s.Rate, s.FinalRate = pinn.Adam, 5e-3, 1e-4
		}}
		noStack = variant{"no-stack", 0.85, func(s *pinn.Settings) {
			s.Blocks, s.BaseWidths = 0, []int{48, 48, 48, 48}
		}}
		noKinks      = variant{"no-kinks", 0.82, func(s *pinn.Settings) { s.Kinks = 0 }}
		noSampling   = variant{"no-sampling", 0.87, func(s *pinn.Settings) { s.Adaptive = false }}
		noEntropy    = variant{"no-entropy", 1, func(s *pinn.Settings) { s.Entropy = 0 }}
		noBackground = variant{"no-background", 1, func(s *pinn.Settings) { s.Background = 0 }}
		noMarch      = variant{"no-march", 1, func(s *pinn.Settings) { s.March = false }}
		noEndShare   = variant{"no-end-share", 1, func(s *pinn.Settings) { s.EndShare = 0 }}
		noLimits     = variant{"no-confinement", 1, func(s *pinn.Settings) { s.Confinement = 0 }}
	)
	var tasks []task
	for _, v := range []variant{all, noPotential, noSOAP, noStack, noKinks, noSampling, noEntropy} {
		for n := 1; n <= roads.Count; n++ {
			tasks = append(tasks, v.of(task{name: roads.Name(n), measure: "relative L2", prepare: fromBoundary(n)}))
		}
	}
	// Some ingredients matter on other problems than these.
	sensors := task{name: "sensors-" + roads.Name(3), measure: "error / interpolation's", prepare: fromSensors(3)}
	flood := caseTask(cases.Named("buckley-leverett"))
	tasks = append(tasks, all.of(sensors), noBackground.of(sensors), all.of(flood), noEntropy.of(flood))
	for _, name := range []string{"light-2", "pulse", "kynch"} {
		t := caseTask(cases.Named(name))
		tasks = append(tasks, all.of(t), noMarch.of(t), noEndShare.of(t), noLimits.of(t))
	}
	if data != "" {
		burgers := viscousTask(data)
		tasks = append(tasks, all.of(burgers), noSampling.of(burgers))
	}
	return tasks
}
