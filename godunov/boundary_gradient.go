package godunov

import (
	"math"

	"github.com/stackpinn/stackpinn/law"
)

// givenGradient is an end with a given ∂U/∂x, or with none, which is an open end.
type givenGradient struct{ *end }

// rise returns the given change of variable k across a cell.
func (b givenGradient) rise(k int) float64 {
	if b.given[k] == nil {
		return 0
	}
	return b.values[k] * b.scheme.dx
}

func (b givenGradient) pad(state []float64) {
	for k := range state {
		state[k] -= b.Inward * b.rise(k)
	}
}

// pass takes the cell beyond to have the same line as the last one.
func (b givenGradient) pass(t float64) float64 {
	for k := range b.outside {
		b.outside[k] = 2*b.middle[k] - b.inside[k] - b.Inward*b.rise(k)
	}
	return b.scheme.flux.through(b.end, t)
}

func (b givenGradient) diffusion(k int, t float64) (given, conductance float64) {
	return -b.Inward * b.viscosity() * b.at(k, t), 0
}

// open returns the boundary of an open end. It has no gradient, so that a uniform flow leaves
// unchanged. But a system may start there in a steady state that has one, as a lake over a slope
// does. That state then continues beyond the end.
func (e *end) open() boundary {
	s := e.scheme
	if s.m == 1 || s.problem.Viscosity > 0 || !e.startsGraded() {
		return givenGradient{e}
	}
	s.problem.Initial.Ordered(s.problem.Law).At(e.values, e.X+e.Inward*hair(s.domain.X))
	for k, w := range e.values {
		e.given[k] = law.Constant(w)
	}
	return givenState{e}
}

// startsGraded reports whether the initial state next to the end is steady and not uniform.
func (e *end) startsGraded() (graded bool) {
	const (
		reach     = 1e-5 // the share of the domain over which differences are taken
		imbalance = 0.02 // the share of its terms by which a steady equation may be off
		noise     = 1e-6 // a share of a value that is no change, over the whole domain
	)
	s := e.scheme
	t, length := s.domain.T.Min, s.domain.X.Length()
	step := e.Inward * reach * length
	states, fluxes, source := newRows(3, s.m), newRows(3, s.m), make([]float64, s.m)
	for i, u := range states {
		x := e.X + float64(i+1)*step/2
		s.problem.Initial.Ordered(s.problem.Law).At(u, x)
		s.law.Conserved(u, u)
		s.law.Flux(fluxes[i], u, t, x)
	}
	s.law.Source(source, states[1], t, e.X+step)
	for k, gain := range source {
		loss := (fluxes[2][k] - fluxes[0][k]) / step
		if !(math.Abs(gain-loss) <= imbalance*math.Abs(gain)+noise*math.Abs(fluxes[1][k])/length) {
			return false
		}
		graded = graded || math.Abs(states[2][k]-states[0][k]) > noise*reach*math.Abs(states[1][k])
	}
	return graded
}
