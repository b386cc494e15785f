package pinn

import (
	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// residualTerm is the equation's residual at the sampler's points.
type residualTerm struct {
	*equation
	sampler
	weight float64

	// The potential form adds shockViscosity where waves converge, which is where
	// N_xx opposes the flux's convexity. It keeps a shock wide enough to be
	// sampled, and leaves the fans alone.
	shockViscosity, convexity float64
	// Within a physical front, the residual without viscosity has the sign of
	// N_xx (Oleinik's condition). Their product, where negative, costs entropy
	// times its size. Unlike the residual, that cost stays as a front narrows.
	entropy float64
}

func (t *residualTerm) Begin([]float64) ([]field.Point, int) { return t.points, 1 }

func (t *residualTerm) Channels(stage int) mlp.Channels {
	if t.viscosities[stage] == 0 && t.shockViscosity == 0 && t.entropy == 0 {
		return mlp.Gradient
	}
	return mlp.Full
}

func (t *residualTerm) Eval(v *stack.View) (loss float64) {
	full := t.Channels(v.Stage) == mlp.Full
	for i := range v.Points {
		out, viscosity := v.Jets.At(0, i), t.viscosities[v.Stage]
		if !full {
			out.XX = 0
		}
		inviscid, g := t.residual(out)
		if t.convexity*out.XX < 0 {
			viscosity += t.shockViscosity
		}
		r, weight := inviscid-viscosity*out.XX, t.weight*t.weights[v.First+i]*t.fairness
		loss += weight * (r * r)
		pull := 2 * r * weight // on the inviscid residual
		adjoint := dual.Jet{XX: pull * -viscosity}
		if wrong := -inviscid * out.XX; wrong > 0 && t.entropy > 0 {
			loss += weight * t.entropy * wrong
			pull -= weight * t.entropy * out.XX
			adjoint.XX -= weight * t.entropy * inviscid
		}
		adjoint.T, adjoint.X = pull, pull*g.E1
		if t.form == Strong {
			adjoint.U = pull * (g.E12 * out.X)
		}
		v.Adjoints.Add(0, i, adjoint)
		t.addSlopeGradient(v, adjoint.X)
		for k := range t.flux.fitted {
			derivative, ofSpeed := t.flux.sensitivity(t.form.state(out, t.slope), k)
			if t.form == Strong {
				derivative = ofSpeed * out.X
			}
			v.OwnedGradient[k] += pull * derivative
		}
	}
	t.addFairnessGradient(v, loss)
	return loss
}
