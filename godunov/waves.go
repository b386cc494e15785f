package godunov

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// waves is what the scheme knows of the flux over the states that it has met.
type waves struct {
	states  law.Interval
	scale   float64      // the size of a large change of state
	speed   float64      // the top one: over all the states, or if the flux varies, in the last step
	riemann *law.Riemann // nil if the flux varies
	convex  bool         // or concave; only second order asks
}

// admit prepares for the given states.
func (s *scheme) admit(states law.Interval) error {
	s.states, s.scale = states, states.Length()
	if s.scale <= 1e-6*magnitude(states) {
		s.scale = magnitude(states)
	}
	if s.scale == 0 {
		s.scale = 1 // for the first step alone
	}
	if !s.problem.FluxVaries() {
		flux := law.Bind(s.problem.Flux)
		if s.speed = flux.MaxSpeed(states.Min, states.Max); !numeric.Finite(s.speed) {
			return fmt.Errorf("the flux has no finite wave speed for some states in %v; change the flux or the conditions", states)
		}
		s.riemann = law.NewRiemann(flux, states.Min, states.Max)
	}
	s.convex = s.muscl != nil
	for _, at := range s.fewPoints(s.flux) {
		s.convex = s.convex && s.curve(at.T, at.X).keepsCurvature(states)
		if s.riemann != nil {
			break
		}
	}
	return nil
}

// fewPoints returns points at which to look at a function: some spread over the
// domain, and some between its first breaks.
func (s *scheme) fewPoints(f *law.Function) []field.Point {
	d := s.problem.Domain
	return (&field.Field{T: fewPlaces(d.T, f.BreaksT), X: fewPlaces(d.X, f.BreaksX)}).Points()
}

func fewPlaces(span law.Interval, breaks []float64) []float64 {
	const few = 4
	places := field.Centres(span.Min, span.Max, few)
	for i := 1; i < min(len(breaks), few); i++ {
		places = append(places, clamp((breaks[i-1]+breaks[i])/2, span.Min, span.Max))
	}
	return places
}

// widened returns the admitted states with [lo, hi] among them. Without a maximum
// principle it leaves room to grow, where the flux is defined there.
func (s *scheme) widened(lo, hi float64) law.Interval {
	const room = 0.02
	states := law.Interval{Min: min(lo, s.states.Min), Max: max(hi, s.states.Max)}
	if s.problem.KeepsRange() {
		return states
	}
	flux, margin := s.curve(s.problem.Domain.T.Min, s.centres[0]), room*states.Length()
	if lo < s.states.Min && numeric.Finite(flux.at(lo-margin).speed) {
		states.Min -= margin
	}
	if hi > s.states.Max && numeric.Finite(flux.at(hi+margin).speed) {
		states.Max += margin
	}
	return states
}

// stayedStable reports whether the step was also stable for the states that it
// reached, and if so admits them. That stands in for the maximum principle.
func (s *scheme) stayedStable(t, dt float64) bool {
	if !numeric.Finite(floats.Sum(s.next)) {
		return false
	}
	stable := func(speed float64) bool { return dt <= s.stabilityLimit(speed)*(1+roundoff) }
	if s.riemann == nil {
		for j, u := range s.cells {
			if math.Abs(s.next[j]-u) > s.scale/curvePieces {
				if _, speed := s.curve(t, s.centres[j]).godunov(u, s.next[j]); !stable(speed) {
					return false
				}
			}
		}
	}
	lo, hi := floats.Min(s.next), floats.Max(s.next)
	if s.states.Contains(lo) && s.states.Contains(hi) {
		return true
	}
	before := s.waves
	if s.admit(s.widened(lo, hi)) != nil || !stable(s.speed) {
		s.waves = before
		return false
	}
	return true
}

// fillFaces sets the flux through each face from the states on its two sides.
func (s *scheme) fillFaces(t float64, left, right []float64) error {
	if s.muscl == nil && s.riemann != nil {
		s.riemann.Fluxes(s.faces, s.padded)
		return nil
	}
	top := 0.0
	for j := range s.faces {
		flux, speed, err := s.faceFlux(t, j, left[j], right[j])
		if math.IsNaN(flux + speed) { // Second order may overshoot the states at which the flux is defined.
			lo, hi := s.states.Min, s.states.Max
			flux, speed, err = s.faceFlux(t, j, clamp(s.padded[j], lo, hi), clamp(s.padded[j+1], lo, hi))
		}
		if err != nil {
			return err
		}
		if math.IsNaN(flux+speed) || math.IsInf(flux+speed, 0) {
			return fmt.Errorf("the flux or its slope is not finite at t = %.6g, x = %.6g for states from %.6g to %.6g; change the flux or the conditions", t, s.face(j), left[j], right[j])
		}
		s.faces[j], top = flux, max(top, speed)
	}
	s.speed = top
	return nil
}

// faceFlux returns the flux through face j, and a bound on the speed of its waves.
func (s *scheme) faceFlux(t float64, j int, left, right float64) (flux, speed float64, err error) {
	if s.riemann != nil {
		flux, _ = s.riemann.Flux(left, right)
		return flux, s.speed, nil
	}
	n, ring := len(s.cells), s.problem.Domain.Periodic
	if ring && j == n {
		return s.faces[0], 0, nil
	}
	here := s.curveOnFace(t, j)
	a, b := here.at(left), here.at(right)
	if ring || 0 < j && j < n {
		before, after := s.curve(t, s.centres[(j+n-1)%n]), s.curve(t, s.centres[j])
		if s.junctions[j] = s.jumps(before, here, after, a, b); s.junctions[j] {
			return s.junction(before, after, s.padded[j], s.padded[j+1])
		}
	}
	flux, speed = here.between(a, b)
	return flux, speed, nil
}
