package godunov

import "math"

// wall is an end of a system that lets nothing through. Outside it stands the mirror image of
// the inside, or the state that the law asks for.
type wall struct {
	*end
	fixed []float64 // the components on it, with NaN for those that are free
}

func (wall) pad([]float64) {}

func (b wall) pass(t float64) float64 {
	s := b.scheme
	components := s.problem.Law.Components()
	s.law.Primitive(b.outside, b.inside)
	for k, c := range components {
		if c.Odd {
			b.outside[k] = -b.outside[k]
		} else if !math.IsNaN(b.fixed[k]) {
			b.outside[k] = b.fixed[k]
		}
	}
	s.law.Conserved(b.outside, b.outside)
	speed := s.flux.through(b.end, t)
	for k, c := range components {
		if !c.Odd {
			s.faces[k][b.face] = 0
		}
	}
	return speed
}

func (b wall) diffusion(k int, _ float64) (given, conductance float64) {
	if b.scheme.problem.Law.Components()[k].Odd {
		return 0, b.faceConductance()
	}
	return 0, 0
}
