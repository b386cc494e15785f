package godunov

import (
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/law"
)

// jumps reports whether the flux jumps in x between the centres on either side of
// a face, for the states a and b that meet there. Since it asks at every step, the
// jump may move, or come and go.
func (s *scalarLaw) jumps(before, face, after curve, a, b point) bool {
	// Across half a cell, a smooth flux changes as its derivative says. And over the
	// whole cell it is nearly straight, while one that jumps is level on one half.
	suspect := func(centre, onFace point, distance float64, beyond curve) bool {
		change := onFace.f - centre.f
		unexplained := change - distance*(centre.inX+onFace.inX)/2
		if math.Abs(unexplained) <= math.Abs(change)/4+1e-9*math.Abs(onFace.f) {
			return false
		}
		other := beyond.at(onFace.u).f - onFace.f
		return math.Abs(other-change) > math.Abs(other+change)/2
	}
	return suspect(before.at(a.u), a, s.dx/2, after) || suspect(after.at(b.u), b, -s.dx/2, before)
}

// junction returns the flux through a face at which one flux gives way to another,
// and the top speed of the waves that leave it.
//
// In general that is the limit of vanishing viscosity: the flux that the left side
// sends into some middle state and the right side draws from it (Diehl, 2009).
// Where waves would then leave the face on both sides, and each flux has a peak
// to climb to, the flow rises to the lesser of the demand on the left and the supply
// on the right (Lebacque, 1996); likewise for two troughs. So for fluxes with one
// extremum the result is always that of demand and supply.
func (s *scalarLaw) junction(before, after curve, left, right float64) (flux, speed float64, err error) {
	const widenings, farEnough = 40, 6
	reach, searched := s.scale, 0
	for range widenings {
		window := law.Interval{Min: min(left, right) - reach, Max: max(left, right) + reach}
		reach *= 2
		l, r := before.survey(left, window), after.survey(right, window)
		middle, found := balance(&l, &r)
		if !found {
			continue
		}
		a, b := before.at(middle), after.at(middle)
		sent, drawn := l.flux(a, 1), r.flux(b, -1)
		if flux = sent.f; math.Abs(drawn.speed) < math.Abs(sent.speed) {
			flux = drawn.f // the one that an error in the middle state moves less
		}
		speed = max(math.Abs(l.own.speed), math.Abs(r.own.speed), -sent.speed, drawn.speed)
		if !(sent == a && drawn == b && a.speed < 0 && b.speed > 0) {
			return flux, speed, nil
		}
		peakL, troughL := l.nextTo(middle)
		troughR, peakR := r.nextTo(middle)
		switch peaks, troughs := peakL != nil && peakR != nil, troughL != nil && troughR != nil; {
		case peaks && !troughs:
			return min(l.flux(*peakL, 1).f, r.flux(*peakR, -1).f), speed, nil
		case troughs && !peaks:
			return max(l.flux(*troughL, 1).f, r.flux(*troughR, -1).f), speed, nil
		case peaks || searched == farEnough:
			return flux, speed, nil
		}
		searched++
	}
	return math.NaN(), 0, fmt.Errorf("at t = %.6g no state carries the flow across the jump in the flux "+
		"near x = %.6g, so mass would pile up in a point; smooth the jump, or give the flux a state "+
		"that stops the flow", after.t, after.x-s.dx/2)
}

// A side is one of the two fluxes of a junction, over the part of a window of
// states in which it is defined.
type side struct {
	curve
	own     point // the cell's state
	defined law.Interval
	extrema []point
}

func (c curve) survey(own float64, window law.Interval) side {
	s := side{curve: c, own: c.at(own)}
	walk := func(to float64) (reached float64) {
		a := s.own
		for i := 1.0; i <= curvePieces; i++ {
			b := c.at(own + (to-own)*i/curvePieces)
			edge := math.IsNaN(b.f + b.speed)
			if edge {
				b = c.lastDefined(a, b.u)
			}
			if a.speed < 0 != (b.speed < 0) {
				s.extrema = append(s.extrema, c.sonic(a, b))
			}
			if a = b; edge {
				break
			}
		}
		return a.u
	}
	s.defined = law.Interval{Min: walk(window.Min), Max: walk(window.Max)}
	return s
}

// lastDefined returns the point nearest to beyond at which the curve is still defined.
func (c curve) lastDefined(a point, beyond float64) point {
	for range halvings {
		if mid := c.at((a.u + beyond) / 2); math.IsNaN(mid.f + mid.speed) {
			beyond = mid.u
		} else {
			a = mid
		}
	}
	return a
}

// halvings shrinks a bracket to the rounding error of its ends.
const halvings = 52

// flux returns the point that attains Godunov's flux between the cell and a state
// on its right (toward = 1) or its left (-1).
func (s *side) flux(other point, toward float64) point {
	direction := toward * math.Copysign(1, other.u-s.own.u)
	best := s.own
	if direction*other.f < direction*best.f || other.u == best.u {
		best = other
	}
	for _, p := range s.extrema {
		if p.u == clamp(p.u, s.own.u, other.u) && direction*p.f < direction*best.f {
			best = p
		}
	}
	return best
}

// nextTo returns the nearest extremum below a state and the nearest above, or nil.
func (s *side) nextTo(u float64) (below, above *point) {
	for i := range s.extrema {
		switch p := &s.extrema[i]; {
		case p.u < u && (below == nil || p.u > below.u):
			below = p
		case p.u >= u && (above == nil || p.u < above.u):
			above = p
		}
	}
	return below, above
}

// balance returns a middle state into which l sends what r draws from it. The
// first never rises with that state, and the second never falls.
func balance(l, r *side) (middle float64, found bool) {
	surplus := func(u float64) float64 { return l.flux(l.at(u), 1).f - r.flux(r.at(u), -1).f }
	lo, hi := max(l.defined.Min, r.defined.Min), min(l.defined.Max, r.defined.Max)
	slack := 1e-9 * (math.Abs(l.own.f) + math.Abs(r.own.f) + (math.Abs(l.own.speed)+math.Abs(r.own.speed))*l.law.scale)
	if !(surplus(lo) >= -slack && surplus(hi) <= slack) {
		return 0, false
	}
	// Where a whole stretch balances, keep near the cells' states.
	middle = clamp(l.own.u, lo, hi)
	for range halvings {
		switch excess := surplus(middle); {
		case excess == 0:
			return middle, true
		case excess > 0:
			lo = middle
		default:
			hi = middle
		}
		middle = (lo + hi) / 2
	}
	return middle, true
}
