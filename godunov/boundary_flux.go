package godunov

import (
	"math"

	"github.com/stackpinn/stackpinn/law"
)

// givenFlux is an end with a given whole flow of each conserved variable, or with none, which
// is the wall of one equation.
type givenFlux struct{ *end }

// A carrier is a numerical flux of one equation that knows which flows its law can carry.
type carrier interface {
	// nearestFlow returns the flow nearest to the given one that some state outside the end would cause.
	nearestFlow(e *end, flow, t float64) float64
}

func (givenFlux) pad([]float64) {}

// pass puts the flux on its face. Without viscosity the law can carry only some flows, as a
// road takes no more than its capacity, and the end gets the nearest of them. A wall holds even so.
func (b givenFlux) pass(t float64) float64 {
	s := b.scheme
	copy(b.outside, b.inside)
	speed := s.flux.through(b.end, t)
	for k := range s.faces {
		s.faces[k][b.face] = b.at(k, t)
	}
	if flux, ok := s.flux.(carrier); ok && s.problem.Viscosity == 0 {
		through := &s.faces[0][b.face]
		nearest := flux.nearestFlow(b.end, *through, t)
		b.excess = math.Abs(*through - nearest)
		if !b.closed() {
			*through = nearest
		}
	}
	return speed
}

func (givenFlux) diffusion(int, float64) (given, conductance float64) { return 0, 0 }

// closed reports whether nothing may pass the end.
func (e *end) closed() bool {
	return e.Kind == law.Wall || e.Kind == law.GivenFlux && e.given[0] == law.Constant(0)
}
