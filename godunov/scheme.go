package godunov

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// roundoff is a relative difference too small to mean anything.
const roundoff = 1e-12

// scheme is the state of one solution as it is stepped through time.
type scheme struct {
	problem  law.Problem
	settings Settings
	flux     *law.Function
	params   []dual.Number
	dx       float64
	centres  []float64

	// classic marks the paper's scheme, which is first order for an inviscid f(u)
	// between given states. It samples its data, heedless of their breaks.
	classic bool

	padded []float64 // the cells, with the state outside at each end
	cells  []float64 // padded without its ends
	next   []float64 // the cells after the step that is being tried
	faces  []float64 // the flux through each face

	junctions []bool // whether the flux jumped at the left face of each cell, in the last step

	waves
	clock
	muscl    *muscl    // nil at first order
	source   *source   // nil without one
	implicit *implicit // nil without a source or viscosity
	ends     []*end    // none on a ring
	probes   probes

	steps  int
	gained float64 // the mass from the ends and the source
}

func newScheme(p law.Problem, settings Settings) (*scheme, error) {
	if err := validate(p, settings); err != nil {
		return nil, err
	}
	s := newGrid(p, settings.Cells)
	s.settings, s.classic = settings, settings.Paper
	if settings.Order == 2 {
		s.muscl = newMUSCL(settings.Cells)
	}
	if p.Source != nil || p.Viscosity > 0 {
		s.implicit = newImplicit(s)
	}
	s.startClock()

	var breaks []float64
	if !s.classic {
		breaks = law.Breaks(p.Initial, p.Domain.X)
	}
	s.average(p.Initial, breaks)
	if err := s.checkCells(p.Domain.T.Min); err != nil {
		return nil, err
	}
	lo, hi, err := p.Range()
	if err != nil {
		return nil, err
	}
	return s, s.admit(law.Interval{Min: min(lo, floats.Min(s.cells)), Max: max(hi, floats.Max(s.cells))})
}

// newGrid returns a scheme with its law, its ends and n empty cells.
func newGrid(p law.Problem, n int) *scheme {
	x := p.Domain.X
	s := &scheme{
		problem:   p,
		flux:      p.FluxFunction(),
		params:    law.Values(p.Params()),
		dx:        x.Length() / float64(n),
		centres:   field.Centres(x.Min, x.Max, n),
		padded:    make([]float64, n+2),
		next:      make([]float64, n),
		junctions: make([]bool, n),
		faces:     make([]float64, n+1),
	}
	s.cells = s.padded[1 : n+1]
	for _, e := range p.Ends() {
		s.ends = append(s.ends, newEnd(e, n))
	}
	if p.Source != nil {
		s.source = newSource(s)
	}
	return s
}

// average fills the empty cells with the means of a state that has the given breaks.
func (s *scheme) average(state law.Condition, breaks []float64) {
	s.eachPiece(breaks, func(j int, from, to, share float64) { s.cells[j] += share * law.Mean(state, from, to) })
}

// face returns the position of the left face of cell j.
func (s *scheme) face(j int) float64 {
	x := s.problem.Domain.X
	return min(x.Max, x.Min+x.Length()*float64(j)/float64(len(s.cells)))
}

// eachPiece cuts the cells at the rising breaks, and visits each piece with its share of cell j.
func (s *scheme) eachPiece(breaks []float64, visit func(j int, from, to, share float64)) {
	for j := range s.cells {
		from, end := s.face(j), s.face(j+1)
		width, rest := end-from, 1.0
		for ; len(breaks) > 0 && breaks[0] < end; breaks = breaks[1:] {
			if to := breaks[0]; to > from {
				share := (to - from) / width
				visit(j, from, to, share)
				from, rest = to, rest-share
			}
		}
		visit(j, from, end, rest)
	}
}

// try moves the cells through the step dt, whose middle is at time t, unless it
// finds the step too long. It has then shortened the one that is allowed. All but
// the viscous ends take their data at t, which is of second order.
func (s *scheme) try(t, dt float64) (taken bool, err error) {
	if err := s.fillEnds(t); err != nil {
		return false, err
	}
	if s.source != nil {
		if err := s.source.linearize(t, dt); err != nil {
			return false, err
		}
	}
	if s.tooLong(dt) {
		return false, nil
	}
	left, right := s.padded[:len(s.faces)], s.padded[1:]
	if s.muscl != nil {
		left, right = s.reconstruct(t, dt)
	}
	if err := s.fillFaces(t, left, right); err != nil || s.tooLong(dt) {
		return false, err
	}
	for _, e := range s.ends {
		s.impose(e, t)
	}

	gain := dt * (s.faces[0] - s.faces[len(s.cells)])
	if s.implicit != nil {
		gain += s.implicit.step(t, dt)
	} else {
		ratio := dt / s.dx
		for j, u := range s.cells {
			s.next[j] = u - ratio*(s.faces[j+1]-s.faces[j])
		}
	}
	if !s.problem.KeepsRange() && !(s.source.stayedLinear(t, dt) && s.stayedStable(t, dt)) {
		s.caution = dt / 2
		return false, nil
	}

	for _, e := range s.ends {
		s.watch(e, t, dt, left[e.face], right[e.face])
	}
	s.probes.record(t+dt/2, dt, s.profile(s.cells), s.profile(s.next))
	copy(s.cells, s.next)
	s.gained += gain
	s.steps++
	return true, nil
}

// checkCells reports the first cell that is not finite.
func (s *scheme) checkCells(t float64) error {
	for j, u := range s.cells {
		if !numeric.Finite(u) {
			return fmt.Errorf("cell %d of %d (x = %.6g) is %g at t = %g; the conditions and the flux must be finite", j+1, len(s.cells), s.centres[j], u, t)
		}
	}
	return nil
}

func clamp(v, a, b float64) float64 { return min(max(v, min(a, b)), max(a, b)) }

func magnitude(i law.Interval) float64 { return max(math.Abs(i.Min), math.Abs(i.Max)) }
