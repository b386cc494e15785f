package pinn

import "github.com/stackpinn/stackpinn/law"

// The steps between calls of settle, and of adapt.
const (
	settleEvery = 20
	adaptEvery  = 200
)

// shockViscosity is what the potential form adds within shocks, over the range of speeds.
const shockViscosity = 4e-4

// memory is what an objective keeps from step to step. All that follows the
// model is a function of it, so a checkpoint need hold no more.
type memory struct {
	// The parameters at the last calls of settle and of adapt.
	Settled     []float64 `json:"settled"`
	SettledStep int       `json:"settled_step"`
	Adapted     []float64 `json:"adapted"`
	// Converged is set if the short run was enough.
	Converged bool `json:"converged"`
	// Tested is set once the held-back readings have joined the others.
	Tested *heldBackTest `json:"tested"`
}

// follow updates the parts of the loss that depend on the model, when they are due.
func (o *objective) follow(params []float64, step int) {
	if o.memory.Converged {
		return
	}
	done, _ := o.settings.place(step)
	if step > 0 && done == 0 && len(o.data.heldBack) > 0 {
		test := o.testHeldBack(params)
		o.release(&test)
	}
	if done%settleEvery == 0 {
		o.settle(params, step)
	}
	if done%adaptEvery == 0 && o.settings.Adaptive {
		o.adapt(params)
	}
}

// recall restores what follow had made.
func (o *objective) recall(m memory) {
	o.memory.Converged = m.Converged
	if m.Tested != nil {
		o.release(m.Tested)
	}
	if m.Adapted != nil {
		o.adapt(m.Adapted)
	}
	if m.Settled != nil {
		o.settle(m.Settled, m.SettledStep)
	}
}

// release lets the held-back readings join. One missing beside a jump would
// otherwise move a shock for good.
func (o *objective) release(test *heldBackTest) {
	o.memory.Tested = test
	o.data = newData(o.problem, o.settings.Form, 0, o.frame, o.states)
	*o.stateTerm = *newStateTerm(o.equation, o.data, o.settings.Background > 0)
}

// settle updates what depends on the step and on the flux, and the states on the ends.
func (o *objective) settle(params []float64, step int) {
	o.memory.Settled, o.memory.SettledStep = append(o.memory.Settled[:0], params...), step
	e, s, term := o.equation, o.settings, o.residualTerm
	e.set(params[o.stack.Len():])
	e.rebase()
	speeds := o.speeds()
	for stage := range e.viscosities {
		added := s.viscosity(stage, step, speeds)
		if s.Viscosities != nil {
			added = s.Viscosities[stage] * o.frame.viscosity()
		}
		e.viscosities[stage] = added + o.viscosity()
	}
	o.settleEnds(params)
	term.weight = s.Lambda
	if s.Form == Strong {
		return
	}
	o.trackTerm.gather(o.data)
	o.stateTerm.background.weight = s.Background * s.thickening(step) / firstThickening
	term.weight /= max(1, topSpeed(speeds))
	term.entropy = s.Entropy * speeds.Length()
	if s.Viscosities == nil {
		term.shockViscosity = max(shockViscosity*speeds.Length()-o.viscosity(), 0)
		term.convexity = e.flux.convexity(o.data.states)
	}
}

func (o *objective) settleEnds(params []float64) {
	ends, g := o.data.ends, o.equation.flux
	if len(ends) == 0 || ends[0].dirichlet {
		return
	}
	riemann := law.NewRiemann(g.function(), o.data.states.Min, o.data.states.Max)
	for _, end := range ends {
		inside := o.scaledStates(params).at(end.inside())
		for i, w := range inside {
			inside[i] = clamp(w, g.trusted)
		}
		end.settle(riemann, inside)
	}
}

// adapt moves the sampler's points toward the model's fronts.
func (o *objective) adapt(params []float64) {
	o.memory.Adapted = append(o.memory.Adapted[:0], params...)
	o.residualTerm.adapt(o.scaledStates(params).at(o.residualTerm.corners()))
}
