package training

import "slices"

// The steps of Adam or SOAP between renewals of the lagged coefficients, and of the sampler.
const (
	renewEvery = 20
	adaptEvery = 200
)

// Memory is what a trainer keeps from step to step. The lagged coefficients are
// functions of it, so a checkpoint need hold no more.
type Memory struct {
	// The parameters from which the lagged coefficients and the sampler were last taken.
	Renewed     []float64 `json:"settled"`
	RenewedStep int       `json:"settled_step"`
	Adapted     []float64 `json:"adapted"`
	// Converged is set if the short run was enough.
	Converged bool `json:"converged"`
	// Tested is set once the held-back readings have joined the others.
	Tested *HeldBackTest `json:"tested"`
}

// renewDue renews what is due before a step of Adam or SOAP.
func (t *Trainer) renewDue(params []float64, step int) {
	if t.state.Memory.Converged {
		return
	}
	done, _ := t.settings.phase(step)
	if step > 0 && done == 0 {
		t.join(params)
	}
	if done%renewEvery == 0 {
		t.renew(params, step)
	}
	if done%adaptEvery == 0 && t.settings.Adaptive {
		t.adapt(params)
	}
}

// restore brings the objective and the sampler to where the memory left them.
func (t *Trainer) restore() {
	m := t.state.Memory
	if m.Tested != nil {
		t.tried.JoinHeldBack()
	}
	if m.Adapted != nil {
		t.objective.Renew(m.Adapted, t.settings.progress(m.RenewedStep)) // The states may depend on it.
		t.adapt(m.Adapted)
	}
	if m.Renewed != nil {
		t.renew(m.Renewed, m.RenewedStep)
	}
}

// join scores any held-back readings, and lets them train. One that is missing beside
// a jump would otherwise move a shock for good.
func (t *Trainer) join(params []float64) {
	if t.state.Memory.Tested != nil {
		return
	}
	if test := t.HeldBack(params); test.Readings > 0 {
		t.state.Memory.Tested = &test
		t.tried.JoinHeldBack()
	}
}

func (t *Trainer) renew(params []float64, step int) {
	m := &t.state.Memory
	m.Renewed, m.RenewedStep = append(m.Renewed[:0], params...), step
	t.objective.Renew(params, t.settings.progress(step))
}

// adapt moves the sampler's points toward the model's fronts.
func (t *Trainer) adapt(params []float64) {
	fronted, ok := t.objective.(Fronted)
	if !ok {
		return
	}
	m := &t.state.Memory
	m.Adapted = append(m.Adapted[:0], params...)
	t.sampler.adapt(fronted.States(params, samplerCorners()))
}

// Clone returns a copy that later training does not change.
func (m Memory) Clone() Memory {
	m.Renewed, m.Adapted = slices.Clone(m.Renewed), slices.Clone(m.Adapted)
	return m
}
