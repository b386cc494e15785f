package godunov

import (
	"math"

	"github.com/stackpinn/stackpinn/law"
)

// fillCells sets the cells to the means of the initial state.
func (s *scheme) fillCells() {
	var cuts []float64
	if !s.settings.Paper {
		cuts = s.survey.initial.cuts(s.dx)
	}
	for k, row := range s.cells {
		copy(row, s.means(s.initial(k), cuts))
	}
}

// initial returns the first state of a conserved variable.
func (s *scheme) initial(k int) law.Condition {
	given, w := s.problem.Initial.Ordered(s.problem.Law), make([]float64, s.m)
	if s.direct {
		return given[k]
	}
	return law.ConditionFunc(func(x float64) float64 {
		given.At(w, x)
		s.law.Conserved(w, w)
		return w[k]
	})
}

// moveToFace fills the cell that holds x from the side of x on which its centre lies. The scheme
// takes a jump of the flux, a step or a dam to be on a face, and a mix of both sides would not be at rest.
func (s *scheme) moveToFace(x float64) {
	j := s.cellAt(x)
	if math.Min(x-s.face(j), s.face(j+1)-x) < 1e-9*s.dx {
		return
	}
	for k, row := range s.cells {
		row[j] = s.initial(k).At(s.centres[j])
	}
}
