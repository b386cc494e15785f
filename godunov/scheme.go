package godunov

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// A numericalFlux gives what passes through the faces of the cells during a step. Each is a
// file named flux_*.go, and [scheme.chooseFlux] lists them.
type numericalFlux interface {
	// courant returns the largest stable Courant number.
	courant() float64
	// effort returns about how much a cell costs in a step, where one of shallow water costs 1.
	effort() float64
	// fill sets the scheme's faces and speed for the step dt, whose middle is at time t. It leaves the
	// ends to [scheme.closeEnds], for which it stores the states inside them.
	fill(t, dt float64) error
	// through sets the flux on an end's face from the states outside and inside it, and returns their top speed.
	through(e *end, t float64) (speed float64)
	// accepts may mend the cells that a step has reached, and reports whether they will do.
	accepts(t, dt float64) bool
}

// chooseFlux returns the sharpest numerical flux that the law's abilities allow.
func (s *scheme) chooseFlux() (numericalFlux, error) {
	if scalar, ok := s.problem.Scalar(); ok {
		return newExactFlux(s, scalar)
	}
	switch l := s.problem.Law.(type) {
	case system.Bedded:
		return newWaterFlux(s, l), nil
	case system.Upwinded:
		return newOwnFlux(s, l), nil
	}
	return newJacobianFlux(s), nil
}

// scheme is the state of one solution as it is stepped through time.
type scheme struct {
	grid
	problem  system.Problem
	settings Settings
	survey   *survey
	law      *system.Evaluator
	m        int  // the number of components
	direct   bool // whether they are the conserved variables

	padded, cells    rows // the means of the conserved variables, with and without the ends
	paddedNext, next rows // the same after the step that is being tried
	faces            rows // the flux through each face
	forces           rows // what else the flux adds to each cell, in its units; a row may be nil
	speed, topSpeed  float64
	met              []law.Interval // the range of each variable so far

	flux numericalFlux
	clock
	muscl
	source   *source   // nil without one
	implicit *implicit // nil without a source or viscosity
	ends     []*end    // none if the domain is periodic
	probes   probes
	meter    *meter
	steady   *equilibrium // from which it started, or nil
	taken    func(step)   // or nil; it is called before the next cells become the present ones

	steps  int
	gained float64 // of the first variable, from the ends and the source
}

// newScheme takes a valid problem and valid settings.
func newScheme(p system.Problem, settings Settings, v *survey) (*scheme, error) {
	n, m := settings.Cells, len(p.Law.Components())
	s := &scheme{
		grid: newGrid(p.Domain, n), problem: p, settings: settings, survey: v,
		law: p.Evaluator(), m: m, direct: system.ConservesComponents(p.Law),
		padded: newRows(m, n+2), paddedNext: newRows(m, n+2), faces: newRows(m, n+1), forces: make(rows, m),
	}
	s.meter = new(newMeter(nil))
	s.cells, s.next = unpadded(s.padded), unpadded(s.paddedNext)
	s.startLines()
	for _, side := range p.Ends() {
		s.ends = append(s.ends, newEnd(s, side))
	}
	if system.LevelSource(p.Law) != nil {
		s.source = newSource(s)
	}
	if s.source != nil || p.Viscosity > 0 {
		s.implicit = newImplicit(s)
	}
	s.fillCells()
	if err := s.checkCells(p.Domain.T.Min); err != nil {
		return nil, err
	}
	var err error
	if s.flux, err = s.chooseFlux(); err != nil {
		return nil, err
	}
	s.measure()
	return s, s.startClock()
}

// start moves the cells to the steady state, if the problem starts from that. Near may be nil.
func (s *scheme) start(ctx context.Context, near *equilibrium) (err error) {
	if !s.problem.Steady {
		return nil
	}
	waiting := s.probes
	s.probes = probes{}
	if s.steady, err = s.settle(ctx, near); err != nil {
		return err
	}
	s.probes, s.steps, s.gained, s.topSpeed = waiting, 0, 0, 0
	s.depart()
	return s.startClock()
}

// try moves the cells through the step dt, whose middle is at time t, unless it finds fault
// with the step. It has then shortened the one that is allowed, or flattened some cells. All
// but the viscous ends take their data at t, which is of second order.
func (s *scheme) try(t, dt float64) (taken bool, err error) {
	if s.tooLong(dt) {
		return false, nil
	}
	s.meter.count(s, t)
	if err := s.padEnds(t); err != nil {
		return false, err
	}
	if s.source != nil {
		if err := s.source.linearize(t, dt); err != nil || s.tooLong(dt) {
			return false, err
		}
	}
	if err := s.flux.fill(t, dt); err != nil || s.unstable(dt) {
		return false, err
	}
	gain := s.move(t, dt)
	if !s.source.stayedLinear(t, dt) {
		s.caution = dt / 2
		return false, nil
	}
	if !s.flux.accepts(t, dt) {
		s.retreat(dt)
		return false, nil
	}

	if s.taken != nil {
		s.taken(step{t, dt, s.sinceBreak, slices.Clone(s.flat)})
	} else {
		for _, e := range s.ends {
			e.watch(t, dt)
		}
		s.probes.record(s, t+dt/2, dt, s.next)
	}
	s.swap()
	s.flat, s.obstacle = s.flat[:0], nil
	s.gained += gain
	s.topSpeed = max(s.topSpeed, s.speed)
	s.age()
	return true, nil
}

// move sets the next cells from the faces' fluxes, and returns the gain in the first variable.
func (s *scheme) move(t, dt float64) (gain float64) {
	gain = dt * (s.faces[0][0] - s.faces[0][s.n])
	if s.forces[0] != nil {
		gain += dt * floats.Sum(s.forces[0])
	}
	if s.implicit != nil {
		return gain + s.implicit.step(t, dt)
	}
	s.transport(s.next, s.cells, dt)
	return gain
}

// age counts a step that was taken.
func (s *scheme) age() {
	s.steps++
	// The ranges serve only as sizes, and change slowly after the first steps.
	if every := 16; s.steps < every || s.steps%every == 0 {
		s.measure()
	}
}

// transport sets to what the faces and the forces make of from in a step dt.
func (s *scheme) transport(to, from rows, dt float64) {
	ratio := dt / s.dx
	for k, before := range from {
		after, entering, leaving := to[k][:len(before)], s.faces[k][:len(before)], s.faces[k][1:][:len(before)]
		if s.forces[k] == nil {
			for j, u := range before {
				after[j] = u - ratio*(leaving[j]-entering[j])
			}
			continue
		}
		forces := s.forces[k][:len(before)]
		for j, u := range before {
			after[j] = u - ratio*(leaving[j]-entering[j]-forces[j])
		}
	}
}

// measure widens the range of each variable to hold the cells.
func (s *scheme) measure() {
	for k, row := range s.cells {
		if len(s.met) == k {
			s.met = append(s.met, law.Interval{Min: row[0], Max: row[0]})
		}
		met := s.met[k]
		for _, u := range row {
			if u < met.Min {
				met.Min = u
			} else if u > met.Max {
				met.Max = u
			}
		}
		s.met[k] = met
	}
}

// scaleOf returns the size of a large change among the given states.
func scaleOf(states law.Interval) float64 {
	switch {
	case states.Length() > 1e-6*magnitude(states):
		return states.Length()
	case magnitude(states) > 0:
		return magnitude(states)
	}
	return 1 // for as long as all are zero
}

// checkCells reports the first cell that is not finite.
func (s *scheme) checkCells(t float64) error {
	for _, row := range s.cells {
		if finite(row) {
			continue
		}
		for j, u := range row {
			if !numeric.Finite(u) {
				return fmt.Errorf("cell %d of %d (x = %.6g) is %g at t = %g; "+
					"the conditions and the flux must be finite", j+1, s.n, s.centres[j], u, t)
			}
		}
	}
	return nil
}

// describe returns the components of a cell as text.
func (s *scheme) describe(cells rows, j int) string {
	w := column(make([]float64, s.m), cells, j)
	s.law.Primitive(w, w)
	return system.Describe(s.problem.Law, w)
}

// finite reports whether a row surely holds only finite numbers.
func finite(row []float64) bool { return math.Abs(floats.Sum(row)) <= math.MaxFloat64 }
