package stack

import (
	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
)

// Jet is a [dual.Jet] whose numbers carry derivatives.
type Jet struct{ U, T, X, XX dual.Number }

// Sample is what the function of a [ResidualTerm] sees: one group of points, at one stage.
type Sample struct {
	Stage  int
	Index  int // of the group among the term's
	Points []field.Point
	// Jets holds the stage's outputs, point after point. A residual that depends
	// on a channel which the term did not ask for panics.
	Jets []Jet
	// Planes takes the place of Jets under a [NetworkOf]. It has each jet as the numbers of the layout.
	Planes []dual.Number
	// Unknowns holds those of the term, in its order.
	Unknowns []dual.Number

	params  []dual.Number // scratch for Slope
	scratch []dual.Number
}

// shape makes room for so many jets of a stack.
func (s *Sample) shape(of *Stack, jets int) {
	if of.jets == nil {
		s.Jets = resize(s.Jets, jets)
	} else {
		s.Planes = resize(s.Planes, jets*len(of.jets))
	}
}

// number returns the one of a jet that a plane of a tile holds.
func (s *Sample) number(of *Stack, jet, plane int) *dual.Number {
	if of.jets != nil {
		return &s.Planes[jet*len(of.jets)+plane]
	}
	j := &s.Jets[jet]
	return [...]*dual.Number{&j.U, &j.X, &j.T, &j.XX}[plane]
}

// Scratch returns n numbers of working memory, which hold anything, and which the next
// call reuses. It lets a residual hand slices to an interface without allocating.
func (s *Sample) Scratch(n int) []dual.Number {
	if len(s.scratch) < n {
		s.scratch = make([]dual.Number, n)
	}
	return s.scratch[:n]
}

// Lift returns a function of the unknowns alone as a number, given its value
// and its derivative in each. That lets [ResidualTerm.Prepare] compute it once.
func (s *Sample) Lift(value float64, gradient []float64) dual.Number {
	n := dual.Const(value)
	for k, derivative := range gradient {
		n.E1 += derivative * s.Unknowns[k].E1
		n.E2 += derivative * s.Unknowns[k].E2
	}
	return n
}

// Slope returns ∂f/∂u as a number, such as the wave speed of a flux. All else
// that f takes from the sample must come to it through params.
func (s *Sample) Slope(
	f func(u dual.Number, params []dual.Number) dual.Number, u dual.Number, params ...dual.Number,
) dual.Number {
	// With ε₁ on u and one of the sample's directions on ε₂, E12 is the slope's derivative.
	first, second := u.E1 != 0, u.E2 != 0
	s.params = s.params[:0]
	for _, p := range params {
		first, second = first || p.E1 != 0, second || p.E2 != 0
		s.params = append(s.params, dual.Number{Real: p.Real, E2: p.E1})
	}
	var slope dual.Number
	if first || !second {
		v := f(dual.Number{Real: u.Real, E1: 1, E2: u.E1}, s.params)
		slope.Real, slope.E1 = v.E1, v.E12
	}
	if second {
		for k, p := range params {
			s.params[k].E2 = p.E2
		}
		v := f(dual.Number{Real: u.Real, E1: 1, E2: u.E2}, s.params)
		slope.Real, slope.E2 = v.E1, v.E12
	}
	return slope
}
