package loss

import (
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// A remainder shares its kinks and its corners with the potentials. The two terms here keep
// either from misusing what the other needs.

// forceTerm forbids steps in a remainder. Two sharp kinks side by side make one, too thin for any
// collocation point to see, and it acts as a force.
//
// Over a short cell, the mean slope must lie between the slopes at the cell's two ends. Any
// monotone front passes that, however sharp.
type forceTerm struct {
	*equation
	term *stack.ResidualTerm
}

func newForceTerm(o *Objective) *forceTerm {
	t := &forceTerm{equation: o.equation}
	t.term = o.unknowns.newTerm("remainders", mlp.Slope, t.residuals)
	t.term.Group, t.term.Count, t.term.Weight = 2, len(o.remainders), o.tuning.flow
	return t
}

func (t *forceTerm) residualTerm() *stack.ResidualTerm { return t.term }

func (t *forceTerm) draw(b training.Batch, _ *training.Points, rng *rand.Rand) {
	const reach = 0.01 // to each side
	t.term.Points = t.term.Points[:0]
	count := b.Collocation / 3
	for i := range count {
		// The cells overhang the ends, so that a step beside one is seen as often as any.
		time, x := training.Along(rng.Float64()), (1+reach/2)*training.Along(training.Stratum(i, count, rng))
		t.term.Points = append(t.term.Points,
			field.Point{T: time, X: network.Clamp(x-reach, network.Side)},
			field.Point{T: time, X: network.Clamp(x+reach, network.Side)})
	}
}

func (t *forceTerm) residuals(r []dual.Number, s *stack.Sample) {
	width := s.Points[1].X - s.Points[0].X
	for j := range r {
		left, right := &s.Jets[len(t.Units)+j], &s.Jets[t.outputs()+len(t.Units)+j]
		mean := dual.Scale(1/width, dual.Sub(right.U, left.U))
		between := dual.Min(dual.Max(mean, dual.Min(left.X, right.X)), dual.Max(left.X, right.X))
		r[j] = dual.Scale(t.remainders[j].weight/t.carrying, dual.Sub(mean, between))
	}
}

// bends returns the scaled positions at which a remainder needs a corner and the states do not: those
// where only the source jumps. Among many such places each bend is slight, and none is returned.
func (e *equation) bends() []float64 {
	places := plan.ScaledPlaces(e.structure.Source.X, e.Domain.X)
	if len(e.remainders) == 0 || len(places)+len(e.junctions) > network.MostFolds {
		return nil
	}
	return slices.DeleteFunc(places, func(x float64) bool { return slices.Contains(e.junctions, x) })
}

// bendTerm keeps the states continuous at the bends. No viscosity reaches a true corner of a
// potential, so a jump that should be a fan could otherwise stand there.
type bendTerm struct {
	*equation
	term   *stack.ResidualTerm
	places []float64
}

func newBendTerm(o *Objective, places []float64) *bendTerm {
	t := &bendTerm{equation: o.equation, places: places}
	t.term = o.unknowns.newTerm("junctions", mlp.Slope, t.residuals)
	t.term.Group, t.term.Count, t.term.Weight = 2, len(o.Units), o.tuning.end
	return t
}

func (t *bendTerm) residualTerm() *stack.ResidualTerm { return t.term }

func (t *bendTerm) draw(b training.Batch, _ *training.Points, rng *rand.Rand) {
	t.term.Points = drawBeside(t.term.Points[:0], t.places, b.Data, rng)
}

func (t *bendTerm) residuals(r []dual.Number, s *stack.Sample) {
	for k := range r {
		r[k] = dual.Sub(t.variableIn(s, 0, k), t.variableIn(s, 1, k))
	}
}
