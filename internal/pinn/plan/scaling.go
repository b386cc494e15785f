package plan

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// leastShare is the share of a unit below which a departure from a steady state, or the variation
// in one window, is not scaled up. That would only magnify the errors of the state that it starts from.
const leastShare = 0.02

// findScaling scales each variable by its variation, so that a background hides nothing.
func (s *Survey) findScaling(whole *Survey) {
	const constant = 1e-9 // of its size, which is the most that rounding varies a variable by
	m := len(s.States)
	s.Scaling = network.Scaling{Domain: s.Domain, Centres: make([]float64, m), Units: make([]float64, m)}
	units := s.Scaling.Units
	for k, states := range s.States {
		s.Scaling.Centres[k] = states.Min + states.Length()/2
		if states.Length() > constant*s.size(k) {
			units[k] = states.Length() / 2
		}
	}
	if whole != nil {
		atLeastShareOf(units, whole.Scaling.Units)
	}
	if floats.Max(units) == 0 {
		for k, mean := range s.mean {
			units[k] = math.Abs(mean) / 10
		}
	}
	s.couple(units)
	for k := range units {
		units[k] = cmp.Or(units[k], math.Abs(s.mean[k])/10, floats.Max(units), 0.5)
	}
	if steady := s.steadyState(whole); steady != nil {
		s.departFrom(steady)
	}
	s.findRanges()
}

func atLeastShareOf(units, others []float64) {
	for k, other := range others {
		units[k] = max(units[k], leastShare*other)
	}
}

// size returns that of a variable. One that is zero, such as a momentum at rest, takes it from
// the others.
func (s *Survey) size(k int) float64 {
	sizes := make([]float64, len(s.mean))
	for j, mean := range s.mean {
		sizes[j] = math.Abs(mean)
	}
	s.couple(sizes)
	return sizes[k]
}

// couple raises each unit to the change that the waves of the other variables bring it.
func (s *Survey) couple(units []float64) {
	m, p := len(units), s.floored()
	jacobian := make([]float64, m*m)
	t, x := s.Scaling.Place(field.Point{})
	p.Evaluator().Jacobian(jacobian, p.Law.Flux, s.mean, t, x)
	speed := cmp.Or(TopSpeed(s.Speeds), 1/s.Scaling.SpeedFactor())
	for range m - 1 {
		for i, a := range jacobian {
			if k, j := i/m, i%m; k != j && numeric.Finite(a) {
				units[k] = max(units[k], math.Abs(a)*units[j]/(2*speed))
			}
		}
	}
}

// steadyState returns the initial state if much of its shape stays, as in a flow over a bed. Any shape
// stays through a short window, so that takes the steady state of the whole problem, or none.
func (s *Survey) steadyState(whole *Survey) system.State {
	const (
		much = 1.0 / 3
		long = 2 // crossings
	)
	switch {
	case s.pilot == nil || s.Single() || s.Viscosity > 0 || len(s.Initial) == 0:
	case (whole == nil || s.Crossings() > long) && s.pilot.persistence(s.Scaling.Units) > much:
		return s.Initial
	case whole != nil && whole.Scaling.Steady != nil:
		return whole.Initial
	}
	return nil
}

// departFrom lets the network learn only the departure from a steady state.
func (s *Survey) departFrom(steady system.State) {
	const nodes = 4097
	units, components, e := s.Scaling.Units, steady.Ordered(s.Law), s.Evaluator()
	places := slices.Concat(scan(components, s.Domain.X, nodes), BesideEach(s.Breaks(), s.Domain.X))
	knots := Merged(ScaledPlaces(places, s.Domain.X), []float64{-1, 1})
	s.Scaling.Steady = make([]law.Sampled, len(units))
	u := make([]float64, len(units))
	for _, x := range knots {
		components.At(u, network.FromSide(x, s.Domain.X))
		e.Conserved(u, u)
		for k := range u {
			s.Scaling.Steady[k] = law.Sampled{Knots: knots, Values: append(s.Scaling.Steady[k].Values, u[k])}
		}
	}
	for k, steady := range s.Scaling.Steady {
		centre, size := s.pilot.departure(k, steady)
		s.Scaling.Centres[k], units[k] = centre, max(size, leastShare*units[k])
	}
	s.couple(units)
}

// findRanges carries the variables' spans over to the components, at the mean state.
func (s *Survey) findRanges() {
	m, p := len(s.States), s.floored()
	components := func(w, u []dual.Number, _, _ dual.Number, params []dual.Number) { p.Law.Primitive(w, u, params) }
	jacobian := make([]float64, m*m)
	p.Evaluator().Jacobian(jacobian, components, s.mean, 0, 0)
	s.Ranges = make([]float64, m)
	for i, a := range jacobian {
		s.Ranges[i/m] = max(s.Ranges[i/m], 2*math.Abs(a)*s.Scaling.Units[i%m])
	}
}

// ScaledPlaces scales those of the places that lie inside a span.
func ScaledPlaces(places []float64, span law.Interval) []float64 {
	places = law.Piecewise{Breaks: places}.BreaksIn(span)
	for i, at := range places {
		places[i] = network.ToSide(at, span)
	}
	return places
}

// Merged returns the scaled places of both lists in order, without any that only rounding sets apart.
func Merged(a, b []float64) (all []float64) {
	for _, at := range slices.Sorted(slices.Values(slices.Concat(a, b))) {
		if network.Side.Contains(at) && (all == nil || at-all[len(all)-1] > network.Hair) {
			all = append(all, at)
		}
	}
	return all
}
