package loss

import (
	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

// addBoundary adds the terms of one end's boundary condition.
//
// A flow can always be given. So can a state or a gradient where there is viscosity. Without it,
// only what entering waves carry has an effect. A potential cannot resolve the thin layer that a
// small viscosity makes at an end, and outside that layer the end acts as it does without.
func (o *Objective) addBoundary(end system.Side) {
	viscous := o.viscosity > 0 && o.form == network.Strong
	flows := end.Kind == law.Wall || end.Kind == law.GivenFlux
	switch {
	case o.single != nil && (!viscous && !flows || o.form == network.Potential):
		o.single.addEnd(end)
		return
	case !viscous && !flows:
		if len(end.State) > 0 && end.Kind == law.GivenState || len(o.survey.Initial) > 0 {
			o.others = append(o.others, newWaveEnd(o, end))
		}
		return
	}

	components := o.model.Components()
	for k, given := range end.State.Ordered(o.model) {
		q, weight := o.gradient(end), o.tuning.flow
		switch {
		case end.Kind == law.Wall && components[k].Odd:
			q = o.component()
		case flows:
			q = o.flow()
		case end.Kind == law.GivenState && given != nil:
			q, weight = o.component(), o.tuning.end
		}
		if given == nil {
			given = law.Constant(0)
		}
		set := o.targets.addEnd(end.Name, q, weight, func(time float64) (target, bool) {
			at := field.Point{T: time, X: -end.Inward}
			return target{Point: at, Component: k, Value: given.At(network.FromSide(time, o.Domain.T))}, true
		})
		set.Threshold = 0
	}
}

// flow is the whole flow of a conserved variable, in the problem's units.
func (o *Objective) flow() quantity {
	reads := mlp.Slope
	if o.form == network.Potential {
		reads = mlp.Gradient
	}
	return quantity{reads, func(s *stack.Sample, t target) dual.Number {
		given := t.Value * o.SpeedFactor() / o.Units[t.Component]
		return dual.Scale(1/o.carrying, dual.Shift(-given, o.flowIn(s, 0, t.Component)))
	}}
}

// gradient is that of a conserved variable on an end, in the problem's units and the strong form.
func (o *Objective) gradient(end system.Side) quantity {
	return quantity{mlp.Slope, func(s *stack.Sample, t target) dual.Number {
		// The depth to which the gradient reaches, by diffusion and by entering waves.
		entering := max(0, end.Inward*o.speeds.Min, end.Inward*o.speeds.Max)
		depth := min(1, o.laggedViscosity/o.carrying+entering)
		given := t.Value * o.Domain.X.Length() / 2 / o.Units[t.Component]
		return dual.Scale(depth, dual.Shift(-given, s.Jets[t.Component].X))
	}}
}
