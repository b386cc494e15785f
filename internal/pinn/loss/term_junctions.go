package loss

import (
	"math"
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

// findJunctions returns the scaled positions at which the flux jumps for some of the states, whose
// range has the given span. On a periodic domain the first may be that where the ends meet.
func (e *equation) findJunctions(span float64) (junctions []float64) {
	if e.structure.Uniform {
		return nil
	}
	breaks := plan.ScaledPlaces(e.structure.Flux.X, e.Domain.X)
	if e.Domain.Periodic {
		breaks = slices.Insert(breaks, 0, -1)
	}
	times := plan.BesideEach(plan.ScaledPlaces(e.structure.Flux.T, e.Domain.T), network.Side)
	times = append(times, field.Centres(-1, 1, 64)...)
	w := e.workFor(nil)
	state, left, right := w.vector(stateVector), w.vector(outVector), w.vector(otherVector)
	for _, x := range breaks {
		var jump, size float64
		for _, at := range field.New(times, field.Centres(-span/2, span/2, 8)).Points() {
			for k := range state {
				state[k] = dual.Const(at.X)
			}
			sides := beside(at.T, x)
			e.flux(left, state, sides[0], 0, w)
			e.flux(right, state, sides[1], 0, w)
			for k := range state {
				jump, size = max(jump, math.Abs(left[k].Real-right[k].Real)), max(size, math.Abs(left[k].Real))
			}
		}
		if jump > 1000*network.Hair*size {
			junctions = append(junctions, x)
		}
	}
	return junctions
}

// beside returns a point on each side of a scaled position.
func beside(time, x float64) [2]field.Point {
	left := x - 2*network.Hair
	if x == -1 {
		left += network.Side.Length()
	}
	return [2]field.Point{{T: time, X: left}, {T: time, X: x + 2*network.Hair}}
}

// junctionTerm holds the two sides of each jump in the flux together. The network
// has a true corner there, which no collocation point sees.
//
// In the strong form the state is continuous, and the term makes the flow so. A
// potential passes the flow on by itself, but a single one admits any flow up to the greatest.
// The term picks the one at which waves do not leave the jump on both sides, which
// for a flux with one peak is the lesser of demand and supply (Lebacque, 1996).
type junctionTerm struct {
	*equation
	term *stack.ResidualTerm
	span float64
}

func newJunctionTerm(o *Objective) *junctionTerm {
	t := &junctionTerm{equation: o.equation, span: o.tuning.span}
	t.term = o.unknowns.newTerm("junctions", mlp.Slope, t.residuals)
	t.term.Group, t.term.Count, t.term.Weight = 2, len(o.Units), o.tuning.loose
	return t
}

func (t *junctionTerm) residualTerm() *stack.ResidualTerm { return t.term }

func (t *junctionTerm) draw(b training.Batch, _ *training.Points, rng *rand.Rand) {
	count := b.Data
	if !b.Exhaustive {
		count /= 4
	}
	t.term.Points = drawBeside(t.term.Points[:0], t.junctions, count, rng)
}

// drawBeside appends about count points, in pairs on the two sides of some positions.
func drawBeside(points []field.Point, places []float64, count int, rng *rand.Rand) []field.Point {
	for _, x := range places {
		for _, at := range alongEnd(x, 1+count/(2*len(places)), rng) {
			sides := beside(at.T, x)
			points = append(points, sides[:]...)
		}
	}
	return points
}

func (t *junctionTerm) residuals(r []dual.Number, s *stack.Sample) {
	if t.form == network.Strong {
		for k := range r {
			r[k] = dual.Scale(1/t.carrying, dual.Sub(t.flowIn(s, 0, k), t.flowIn(s, 1, k)))
		}
		return
	}
	speed := func(i int) dual.Number {
		w := t.workIn(s)
		w.vector(slopeVector)[0] = dual.Const(1)
		t.fluxSlope(w.vector(outVector), t.stateIn(s, i, w), w.vector(slopeVector), s.Points[i], 0, w)
		return w.vector(outVector)[0]
	}
	if left, right := speed(0), speed(1); left.Real < 0 && right.Real > 0 {
		r[0] = dual.Scale(t.span/t.carrying, dual.Min(dual.Neg(left), right))
	}
}
