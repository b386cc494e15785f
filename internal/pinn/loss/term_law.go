package loss

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// lawTerm is the equation's residual at the collocation points.
type lawTerm struct {
	*equation
	*stack.ResidualTerm

	// threshold, if positive, is that of a pseudo-Huber loss on the flows, which a shock upsets
	// harmlessly. A remainder has none, since a narrow error in it would be a force.
	threshold float64

	// The rest is for a single potential.

	// shockViscosity acts only in compression, as that of von Neumann and Richtmyer (1950) did,
	// which is where N_ξξ opposes the flux's convexity. It keeps a shock wide enough to be
	// sampled, and leaves the fans alone.
	shockViscosity, convexity float64
	// inAnyFront adds it everywhere, for a flux that is neither convex nor concave. The
	// state behind a shock then depends on the path through it, which must be sampled too.
	inAnyFront bool

	// Within a physical front, the residual without viscosity has the sign of N_ξξ (the entropy
	// condition of Oleinik, 1959). Their product, where negative, costs entropy times its size.
	// Unlike the residual, that cost stays as a front narrows. Below softening it is quadratic.
	entropy, softening float64

	// The square of a state's distance from limits costs confinement times as much.
	confinement float64
	limits      law.Interval
}

// newLawTerm returns the term that must come first in the loss, since it gives the equation
// the unknowns of each evaluation.
func newLawTerm(e *equation) *lawTerm {
	t := &lawTerm{equation: e}
	t.ResidualTerm = e.unknowns.newTerm("law", mlp.Full, t.residuals)
	t.Count, t.Prepare = e.outputs(), e.set
	t.PerStage = func(stage int) (float64, mlp.Channels) {
		if t.viscous(stage) {
			return 1, mlp.Full
		}
		return 1, mlp.Gradient
	}
	return t
}

// setCosts gives each point a further residual for each cost with a positive weight.
func (t *lawTerm) setCosts(entropy, confinement float64) {
	t.entropy, t.confinement, t.Count = entropy, confinement, t.outputs()
	for _, weight := range []float64{entropy, confinement} {
		if weight > 0 {
			t.Count++
		}
	}
}

// soften gives the root of the entropy cost the finite slope that Gauss–Newton steps need.
func (t *lawTerm) soften(gaussNewton bool) {
	if gaussNewton {
		t.softening = 0.01
	}
}

func (t *lawTerm) viscous(stage int) bool {
	return t.added[stage]+t.viscosity != 0 || t.shockViscosity != 0 || t.entropy != 0
}

func (t *lawTerm) residuals(r []dual.Number, s *stack.Sample) {
	t.inviscid(r, s)
	if t.entropy > 0 && r[0].Real*s.Jets[0].XX.Real < 0 {
		violation := dual.Neg(dual.Mul(r[0], s.Jets[0].XX))
		r[1] = dual.Div(violation, dual.Sqrt(dual.Scale(1/t.entropy, dual.Shift(t.softening, violation))))
	}
	if t.viscous(s.Stage) {
		added := t.added[s.Stage]
		if t.convexity*s.Jets[0].XX.Real < 0 || t.inAnyFront {
			added += t.shockViscosity
		}
		t.diffuse(r, s, added)
	}
	for k := 0; k < len(t.Units) && t.threshold > 0; k++ {
		r[k] = dual.HuberRoot(r[k], t.threshold)
	}
	if t.confinement > 0 {
		w := t.variableIn(s, 0, 0)
		if excess := w.Real - network.Clamp(w.Real, t.limits); excess != 0 {
			w.Real = excess
			r[len(r)-1] = dual.Scale(math.Sqrt(t.confinement), w)
		}
	}
	t.normaliser.apply(r, s)
}

// diffuse takes the equation's own viscosity, and so much more, into the residuals.
func (e *equation) diffuse(r []dual.Number, s *stack.Sample, added float64) {
	viscosity := dual.Shift(added, e.viscosityIn(s))
	for k := range e.Units {
		r[k] = dual.Sub(r[k], dual.Mul(viscosity, s.Jets[k].XX))
	}
}
