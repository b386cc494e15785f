package godunov

import (
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// A boundary is a kind of boundary condition. Each is a file named boundary_*.go, and
// [end.chooseBoundary] lists them. Its states are conserved.
type boundary interface {
	// pad turns the last cell's state into that of the cell beyond the end.
	pad(state []float64)
	// pass sets the end's outside state and its flux at time t, and returns the top speed there.
	pass(t float64) (speed float64)
	// diffusion returns the viscous flow of variable k into the domain at time t, which is
	// given - conductance·u for a value u in the last cell.
	diffusion(k int, t float64) (given, conductance float64)
}

func (e *end) chooseBoundary() boundary {
	switch {
	case e.Kind == law.Wall && e.scheme.m > 1:
		return wall{e, system.OnWall(e.scheme.problem.Law, e.Inward)}
	case e.Kind == law.Wall || e.Kind == law.GivenFlux:
		return givenFlux{e}
	case e.Kind == law.GivenGradient:
		return givenGradient{e}
	case len(e.State) == e.scheme.m:
		return givenState{e}
	case len(e.State) > 0:
		return newGivenPart(e)
	}
	return e.open()
}

// end is one end of the domain, with a record of what crossed it.
type end struct {
	system.Side
	endIndices
	boundary
	scheme *scheme
	given  system.Conditions // with nil for a component that is not
	values []float64         // of those, in the middle of the step, with NaN for the others

	responses []*response // those of given that depend on the state

	// The conserved states in the middle of the step: at the last cell's centre, and on each side of the face.
	middle, inside, outside []float64
	spare                   rows // a few more states

	// Views of the scheme's rows at the face: the flux, and the values on each side.
	flux, left, right rows

	entered bool    // a wave came in
	ignored bool    // the prescribed state differed from the cell's, to no effect
	example float64 // its first component, at one such time

	// excess is the part of a given flow that the law cannot carry in this step,
	// and uncarried is its integral over time.
	excess, uncarried float64
}

func newEnd(s *scheme, side system.Side) *end {
	states := newRows(7, s.m)
	e := &end{
		Side: side, endIndices: s.indicesOf(side.Inward), scheme: s, given: side.State.Ordered(s.problem.Law),
		values: states[0], middle: states[1], inside: states[2], outside: states[3], spare: states[4:],
	}
	e.flux, e.left, e.right = faceOf(s.faces, e.face), faceOf(s.left, e.face), faceOf(s.right, e.face)
	e.findResponses()
	e.boundary = e.chooseBoundary()
	return e
}

// at returns what is given of component k, or zero.
func (e *end) at(k int, t float64) float64 {
	if e.given[k] == nil {
		return 0
	}
	return e.given[k].At(t)
}

// sides returns the views of the values outside and inside the face.
func (e *end) sides() (outside, inside rows) {
	if e.Inward > 0 {
		return e.left, e.right
	}
	return e.right, e.left
}

// place returns the position at which the law is taken on the end's face.
func (e *end) place() float64 { return e.scheme.insideFace(e.face) }

// padEnds reads the ends at time t, and sets the cells beyond them.
func (s *scheme) padEnds(t float64) error {
	s.wrap(s.padded)
	for _, e := range s.ends {
		e.respond(t)
		e.given.At(e.values, t)
		for k, v := range e.values {
			if e.given[k] != nil && !numeric.Finite(v) {
				return fmt.Errorf("%s %v is %g at t = %g; it must be finite", e.Name, e.Kind, v, t)
			}
		}
		ghost := column(e.spare[0], s.cells, e.cell)
		e.pad(ghost)
		setColumn(s.padded, e.ghost, ghost)
	}
	if s.problem.VaryingViscosity != nil {
		s.implicit.viscosity.update(t, s.cells)
	}
	return nil
}

// closeEnds sets the fluxes through the ends, once the states inside them are known.
func (s *scheme) closeEnds(t float64) {
	for _, e := range s.ends {
		e.excess = 0
		s.speed = max(s.speed, e.pass(t))
	}
}

// watch records a step that was taken.
func (e *end) watch(t, dt float64) {
	s := e.scheme
	e.uncarried += dt * e.excess
	e.entered = e.entered || e.Kind != law.GivenState || s.problem.Viscosity > 0
	if e.entered {
		return
	}
	// Smaller differences are the tail that the scheme smears ahead of a wave.
	const noticeable = 1e-3
	own, speeds := e.spare[0], e.spare[1]
	s.law.Flux(own, e.inside, t, e.place())
	// Characteristics that come in count, even if they bring nothing new.
	e.entered = s.law.Speeds(speeds, e.inside, t, e.place()) == nil && e.entering(speeds) > 0
	for k, flux := range own {
		e.entered = e.entered || math.Abs(s.faces[k][e.face]-flux) > roundoff*math.Abs(flux)
		if !e.ignored && e.given[k] != nil && math.Abs(e.outside[k]-e.inside[k]) > noticeable*scaleOf(s.met[k]) {
			e.ignored, e.example = true, e.values[k]
		}
	}
}

// entering returns how many of the rising speeds point into the domain.
func (e *end) entering(speeds []float64) (count int) {
	still := 1e-9 * (speeds[len(speeds)-1] - speeds[0])
	for _, speed := range speeds {
		if e.Inward*speed > still {
			count++
		}
	}
	return count
}

// notices takes the solution's largest mass.
func (e *end) notices(mass float64) (list notice.List) {
	const noticeable = 0.01
	overloaded := e.uncarried > noticeable*mass
	switch {
	case !e.Known() && e.scheme.problem.Viscosity > 0:
		list.Warnf(notice.Underdetermined, "with viscosity the solution needs a %s boundary condition; "+
			"the boundary was taken to be open, so say that it is, or give a condition", e.Name)
	case !e.Known() && e.entered:
		list.Notef(notice.OpenEndInflow, "waves enter through the open %s boundary, where the last cell's state "+
			"was assumed to continue; give a boundary condition if you know one", e.Name)
	case e.Known() && e.ignored && !e.entered:
		list.Notef(notice.IdleEnd, "the %s state (%g) had no effect: no wave carries it into the domain", e.Name,
			e.example)
	case overloaded && e.closed():
		list.Warnf(notice.FlowNotCarried, "no state stops the flow at the %s wall, so a mass of %.3g piled up in the "+
			"last cell, or was drawn from it; add viscosity, or open that boundary", e.Name, e.uncarried)
	case overloaded:
		list.Warnf(notice.FlowNotCarried, "the law cannot carry the flux given at the %s boundary, so the nearest "+
			"possible flow was used, which differs by a mass of %.3g in all; check its size, and that it is positive "+
			"toward greater x", e.Name, e.uncarried)
	}
	return list
}
