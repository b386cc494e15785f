package pinn

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// residualTerm is the equation's residual at the sampler's points.
type residualTerm struct {
	*equation
	*sampler
	weight float64
}

func (t *residualTerm) Begin([]float64) ([]field.Point, int) { return t.points, 1 }

func (t *residualTerm) Channels(stage int) mlp.Channels {
	if t.viscosities[stage] == 0 && t.entropy == 0 {
		return mlp.Gradient
	}
	return mlp.Full
}

func (t *residualTerm) Eval(v *stack.View) (loss float64) {
	viscosity := t.viscosities[v.Stage]
	for i := range v.Points {
		jet := v.Jets.At(0, i)
		if viscosity == 0 && t.entropy == 0 {
			jet.XX = 0 // not computed
		}
		r, partials := t.residual(jet, viscosity)
		weight := t.weight * t.weights[v.First+i] * t.emphasis[v.Stage]
		cost, pull := soften(r, t.knee)
		extra := 0.0
		if r0 := r + viscosity*jet.XX; t.entropy > 0 && r0*jet.XX < 0 {
			cost -= t.entropy * r0 * jet.XX
			pull -= t.entropy * jet.XX
			extra = -t.entropy * (r0 + viscosity*jet.XX)
		}
		loss += weight * cost
		pull *= weight
		v.Adjoints.Add(0, i, dual.Jet{U: pull * partials.U, T: pull, X: pull * partials.X, XX: pull*partials.XX + weight*extra})
		t.addSlopeGradient(v, pull*partials.X)
		for k := range t.flux.fitted {
			ofFlux, ofSpeed := t.flux.sensitivity(t.form.state(jet, t.slope), k)
			if t.form == Strong {
				ofFlux = ofSpeed * jet.X
			}
			v.OwnedGradient[k] += pull * ofFlux
		}
	}
	return loss
}

// soften returns a cost and its derivative. The cost is r² up to about the knee,
// and grows like |r| beyond it. With no knee it is r² throughout.
func soften(r, knee float64) (cost, derivative float64) {
	if knee == 0 {
		return r * r, 2 * r
	}
	root := math.Sqrt(1 + r*r/(knee*knee))
	return 2 * r * r / (1 + root), 2 * r / root
}
