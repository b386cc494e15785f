package pinn

import (
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
)

const endKnots = 513

// end is a prescribed end, in scaled units. Unless it is a Dirichlet one, the
// state on it is that of the Riemann problem between the prescribed state and
// the model's own just inside, so that it enters only when waves carry it in.
type end struct {
	*track
	prescribed func(t float64) float64
	dirichlet  bool
}

func newEnd(x float64, prescribed func(float64) float64, dirichlet bool) *end {
	t := &track{overTime: true, at: x, knots: field.Nodes(side.Min, side.Max, endKnots), states: make([]float64, endKnots)}
	return &end{t, prescribed, dirichlet}
}

// inside returns a point just inside the end for each knot.
func (e *end) inside() []field.Point {
	points := make([]field.Point, len(e.knots))
	for i, t := range e.knots {
		points[i] = field.Point{T: t, X: e.at * (1 - knob("inset", 0.01))}
	}
	return points
}

// settle sets the states on the end, given those at the points of inside.
func (e *end) settle(riemann *law.Riemann, inside []float64) {
	for i, t := range e.knots {
		left, right := e.prescribed(t), inside[i]
		if e.at > 0 {
			left, right = right, left
		}
		_, e.states[i] = riemann.Flux(left, right)
	}
	e.fresh = false
}

// sample returns the state at a time near t.
func (e *end) sample(t float64) sample {
	if e.dirichlet {
		return sample{e.point(t), e.prescribed(t)}
	}
	i := min(int((t-side.Min)/side.Length()*endKnots), endKnots-1)
	return sample{e.point(e.knots[i]), e.states[i]}
}
