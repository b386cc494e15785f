package godunov

import (
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

// end is one end of the domain, with a record of what crossed it.
type end struct {
	law.End
	face, cell, ghost int     // indices into faces, cells and padded
	value             float64 // in the middle of the step

	entered bool    // a wave came in
	ignored bool    // the prescribed state differed from the cell's, to no effect
	example float64 // one such state

	// excess is the part of a given flux that the law cannot carry in this step,
	// and uncarried is its integral over time.
	excess, uncarried float64
	wall              bool
}

func newEnd(e law.End, cells int) *end {
	wall := e.Kind == law.GivenFlux && e.Value == law.Constant(0)
	if e.Value == nil {
		e.Kind = law.GivenGradient
	}
	if e.Inward > 0 {
		return &end{End: e, wall: wall}
	}
	return &end{End: e, wall: wall, face: cells, cell: cells - 1, ghost: cells + 1}
}

func (e *end) at(t float64) float64 {
	if e.Value == nil {
		return 0
	}
	return e.Value.At(t)
}

// fillEnds sets the states outside the two ends for time t.
func (s *scheme) fillEnds(t float64) error {
	n := len(s.cells)
	s.padded[0], s.padded[n+1] = s.cells[n-1], s.cells[0]
	for _, e := range s.ends {
		if e.value = e.at(t); !numeric.Finite(e.value) {
			return fmt.Errorf("%s %v is %g at t = %g; it must be finite", e.Name, e.Kind, e.value, t)
		}
		u := s.cells[e.cell]
		switch e.Kind {
		case law.GivenGradient:
			u -= e.Inward * e.value * s.dx
		case law.GivenState:
			if u = e.value; !s.states.Contains(u) {
				if err := s.admit(s.widened(u, u)); err != nil {
					return err
				}
			}
		}
		s.padded[e.ghost] = u
	}
	return nil
}

// beyond returns the state just outside the end at second order. A given state is
// on the face already. Any other is a cell's mean, which shift takes to the face.
func (e *end) beyond(ghost, shift float64) float64 {
	if e.Kind == law.GivenState {
		return ghost
	}
	return ghost + shift
}

// impose puts a given flux on its face. Without viscosity the law can carry only
// some flows, as a road takes no more than its capacity, and the end gets the
// nearest of them. A wall holds even so.
func (s *scheme) impose(e *end, t float64) {
	if e.Kind != law.GivenFlux {
		return
	}
	s.faces[e.face] = e.value
	if s.problem.Viscosity > 0 {
		return
	}
	nearest := s.nearestFlow(e, t)
	if e.excess = math.Abs(e.value - nearest); !e.wall {
		s.faces[e.face] = nearest
	}
}

// nearestFlow returns the flow nearest to the given one that some state outside the
// end would cause. That flow never falls as a state on the left rises.
func (s *scheme) nearestFlow(e *end, t float64) (flow float64) {
	const widenings = 12
	flux := s.curveOnFace(t, e.face)
	inside := flux.at(s.cells[e.cell])
	more := math.Copysign(1, e.value-inside.f)
	reach := more * e.Inward * s.scale / curvePieces
	flow = inside.f
	for range widenings {
		left, right := flux.at(inside.u+reach), inside
		if e.Inward < 0 {
			left, right = right, left
		}
		// A wider search is also a coarser one, and may pass over what the last one found.
		caused, _ := flux.between(left, right)
		flow = more * max(more*flow, more*caused)
		if !(more*(e.value-flow) > roundoff*math.Abs(inside.f)) {
			return e.value
		}
		reach *= 4
	}
	return flow
}

// viscousInflow returns the viscous flow into the domain at time t, which is
// given - conductance·u for a state u in the last cell.
func (s *scheme) viscousInflow(e *end, t float64) (given, conductance float64) {
	switch e.Kind {
	case law.GivenState: // It sits on the face, half a cell away.
		conductance = 2 * s.problem.Viscosity / s.dx
		return conductance * e.at(t), conductance
	case law.GivenGradient:
		return -e.Inward * s.problem.Viscosity * e.at(t), 0
	}
	return 0, 0 // A given flux includes it.
}

// watch records a step in which the given states met at the end.
func (s *scheme) watch(e *end, t, dt, left, right float64) {
	e.uncarried += dt * e.excess
	if e.entered = e.entered || e.Kind == law.GivenFlux || s.problem.Viscosity > 0; e.entered {
		return
	}
	outside, inside := left, right
	if e.Inward < 0 {
		outside, inside = right, left
	}
	// Smaller differences are the tail that the scheme smears ahead of a wave.
	const noticeable = 1e-3
	switch own, flux := s.curveOnFace(t, e.face).at(inside), s.faces[e.face]; {
	case e.Inward*own.speed > 0: // The characteristics come in, even if they bring nothing new.
		e.entered = true
	case flux != own.f:
		e.entered = math.Abs(flux-own.f) > roundoff*math.Abs(own.f)
	case !e.ignored && e.Kind == law.GivenState && math.Abs(outside-inside) > noticeable*s.states.Length():
		e.ignored, e.example = true, outside
	}
}

// notices takes the solution's largest mass.
func (e *end) notices(viscous bool, mass float64) (list notice.List) {
	const noticeable = 0.01
	switch overloaded := e.uncarried > noticeable*mass; {
	case e.Value == nil && viscous:
		list.Warnf(notice.Underdetermined, "with viscosity the solution depends on the %s end, of which nothing is given; it was taken to be open, so say that it is, or prescribe it", e.Name)
	case e.Value == nil && e.entered:
		list.Notef(notice.OpenEndInflow, "waves enter through the open %s end, where the last cell's state was assumed to continue; prescribe that end if it is known", e.Name)
	case e.ignored && !e.entered:
		list.Notef(notice.IdleEnd, "the %s state (%g) had no effect: no wave carries it into the domain", e.Name, e.example)
	case overloaded && e.wall:
		list.Warnf(notice.FlowNotCarried, "no state stops the flow at the %s wall, so a mass of %.3g piled up in the last cell, or was drawn from it; add viscosity, or open that end", e.Name, e.uncarried)
	case overloaded:
		list.Warnf(notice.FlowNotCarried, "the law cannot carry the flux given at the %s end, so the nearest possible flow was used, which differs by a mass of %.3g in all; check its size, and that it is positive toward greater x", e.Name, e.uncarried)
	}
	return list
}
