package pde

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
)

// Sample is the network's solution at one point, as a [Residual] sees it. Its numbers carry the
// derivatives that training needs, so compute with package dual, and take Real only to choose a branch.
// It is valid only during the call.
type Sample struct {
	field.Point
	// Normal is the outward unit normal, in a condition.
	Normal field.Point

	term             *term
	planes, unknowns []dual.Number // as the network has them
	target           float64       // of a given value
}

// U returns the value of an output.
func (s *Sample) U(output int) dual.Number { return s.D(output, dual.U) }

// D returns a derivative of an output. One that the residual did not ask for ends [Solve] with an error.
func (s *Sample) D(output int, d dual.Derivative) dual.Number {
	t, o := s.term, s.term.objective
	i := slices.Index(t.asked, d)
	if i < 0 || output < 0 || output >= len(o.Units) {
		return s.failToRead(output, d)
	}
	n := dual.Scale(o.Units[output], s.planes[output*len(o.layout)+t.planes[i]])
	if d == dual.U {
		n.Real += o.Centres[output]
	}
	return n
}

func (s *Sample) failToRead(output int, d dual.Derivative) dual.Number {
	unasked := fmt.Errorf("it reads %v, which it does not ask for; add that to its Derivatives", d)
	return s.fail(cmp.Or(checkOutput(output, len(s.term.Units)), unasked))
}

// NormalDerivative returns the slope of an output along the outward normal, in a condition.
func (s *Sample) NormalDerivative(output int) (slope dual.Number) {
	if s.Normal == (field.Point{}) {
		return s.fail(fmt.Errorf("it reads a normal derivative, but %s has no normal", s.term.Domain.describe(s.Point)))
	}
	for i, part := range vectorOf(s.Normal) {
		if part != 0 {
			slope = dual.Add(slope, dual.Scale(part, s.D(output, dual.Coordinates[i])))
		}
	}
	return slope
}

// Unknown returns one of [Problem.Unknowns].
func (s *Sample) Unknown(name string) dual.Number {
	o := s.term.objective
	i := slices.Index(o.unknowns, name)
	if i < 0 {
		return s.fail(fmt.Errorf("it reads the unknown %q, which the problem's Unknowns lack", name))
	}
	return unknownAt(o.problem.Unknowns[name], s.unknowns[i])
}

// unknownAt returns an unknown's value. Its parameter counts in units of the first guess.
func unknownAt(guess float64, parameter dual.Number) dual.Number {
	if guess == 0 {
		return parameter
	}
	return dual.Scale(guess, dual.Shift(1, parameter))
}

// fail ends the run, since a residual cannot return an error.
func (s *Sample) fail(err error) dual.Number {
	s.term.cancel(fmt.Errorf("%s: %w", s.term.name, err))
	return dual.Number{}
}
