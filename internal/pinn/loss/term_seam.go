package loss

import (
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// seamTerm closes a periodic domain for potentials whose inputs are not periodic. Pairs of points
// on its two ends have one flow and one state.
type seamTerm struct {
	*equation
	term *stack.ResidualTerm
}

func newSeamTerm(o *Objective) *seamTerm {
	t := &seamTerm{equation: o.equation}
	t.term = o.unknowns.newTerm("periodic", mlp.Gradient, t.residuals)
	t.term.Group, t.term.Count, t.term.Weight = 2, 2*len(o.Units), o.tuning.flow
	return t
}

func (t *seamTerm) residualTerm() *stack.ResidualTerm { return t.term }

func (t *seamTerm) draw(b training.Batch, collocation *training.Points, rng *rand.Rand) {
	points := alongEnd(-1, (2*b.Data+2)/3, rng)
	addOnEnd(points, lawOnEnd, b, collocation)
	t.term.Points = t.term.Points[:0]
	for _, at := range points {
		t.term.Points = append(t.term.Points, at, field.Point{T: at.T, X: 1})
	}
}

func (t *seamTerm) residuals(r []dual.Number, s *stack.Sample) {
	const stateWeight = 0.25 // The state may jump there, as a shock passes.
	for k, unit := range t.Units {
		r[2*k] = dual.Scale(1/t.carrying, dual.Sub(t.flowIn(s, 0, k), t.flowIn(s, 1, k)))
		step := dual.Sub(t.variableIn(s, 0, k), t.variableIn(s, 1, k))
		r[2*k+1] = dual.Scale(stateWeight, dual.Shift((t.Origin(k, -1)-t.Origin(k, 1))/unit, step))
	}
}
