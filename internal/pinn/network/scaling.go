package network

import (
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
)

// Side is either side of the scaled domain.
var Side = law.Interval{Min: -1, Max: 1}

// Hair is the share of a side by which a point keeps clear of a break or an end.
const Hair = 1e-9

// Scaling maps the domain onto the square [-1, 1]², with coordinates τ and ξ. The
// conserved variable k is Centres[k] + Steady[k](ξ) + Units[k]·w, for a scaled state w.
type Scaling struct {
	Domain         law.Domain
	Centres, Units []float64
	// Steady is nil, or holds a state from which the solution departs only a little.
	Steady []law.Sampled
}

// Point returns the scaled point of a time and a position.
func (s *Scaling) Point(at field.Point) field.Point {
	return field.Point{T: ToSide(at.T, s.Domain.T), X: ToSide(at.X, s.Domain.X)}
}

// Place returns the time and the position of a scaled point. It keeps just inside the
// ends, beyond which the law may differ.
func (s *Scaling) Place(at field.Point) (t, x float64) {
	inside := min(max(at.X, Side.Min+2*Hair), Side.Max-2*Hair)
	return FromSide(at.T, s.Domain.T), FromSide(inside, s.Domain.X)
}

// Origin returns the conserved variable k for which w is zero at a scaled position.
func (s *Scaling) Origin(k int, x float64) float64 {
	if s.Steady == nil {
		return s.Centres[k]
	}
	return s.Centres[k] + s.Steady[k].At(x)
}

// OriginSlope returns the derivative of [Scaling.Origin] in ξ.
func (s *Scaling) OriginSlope(k int, x float64) float64 {
	const reach = 1.0 / 4096 // half the usual space between knots, so that the error is of second order
	if s.Steady == nil {
		return 0
	}
	from, to := max(x-reach, Side.Min), min(x+reach, Side.Max)
	return (s.Steady[k].At(to) - s.Steady[k].At(from)) / (to - from)
}

// Scale returns w for the conserved variable k at a scaled position.
func (s *Scaling) Scale(k int, u, x float64) float64 { return (u - s.Origin(k, x)) / s.Units[k] }

// SpeedFactor scales a speed.
func (s *Scaling) SpeedFactor() float64 { return s.Domain.T.Length() / s.Domain.X.Length() }

// ViscosityFactor scales a viscosity.
func (s *Scaling) ViscosityFactor() float64 { return 2 * s.SpeedFactor() / s.Domain.X.Length() }

// ToSide maps an interval onto [-1, 1].
func ToSide(v float64, of law.Interval) float64 { return 2*(v-of.Min)/of.Length() - 1 }

// FromSide is the inverse of [ToSide]. It stays within the interval.
func FromSide(s float64, of law.Interval) float64 { return Clamp(of.Min+(s+1)/2*of.Length(), of) }

// Clamp returns the value in an interval that is nearest to v.
func Clamp(v float64, to law.Interval) float64 { return min(max(v, to.Min), to.Max) }
