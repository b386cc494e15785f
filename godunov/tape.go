package godunov

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// Inputs are what a [Tape] runs from, or the derivatives in each of them.
type Inputs struct {
	// Initial holds the cells' first means. If it is nil, the problem gives them.
	Initial []float64
	// Ends holds the states outside the left and the right end, in the middles of equal
	// spans of time. Each is for an end of which the problem says nothing, and else nil.
	Ends [2][]float64
	// Params holds the parameters of the law, in their order, and then the viscosity.
	Params []float64
}

// A Tape runs the first-order scheme and records every step, so that [Tape.Adjoint] can
// differentiate the result. It is made for thousands of runs on a coarse grid, and
// differs from [Solve] by terms of first order: its steps are equal, the source is
// explicit, and a flux that jumps in x is taken on the faces (Towers, 2000), which
// gives the limit of vanishing viscosity. A Tape is not safe for concurrent use.
type Tape struct {
	// MostSteps is the most time steps that a run may take.
	MostSteps int

	setup   *tapeSetup
	polygon *polygon // nil if the flux varies
	system  tridiagonal
	initial []float64 // the problem's, if it has one

	states    law.Interval // at which the steps are stable
	params    []float64    // of the last run
	viscosity float64
	rate      float64 // the number of steps per unit of time that a sample of the law needs
	haste     float64 // how many times more than that the runs have needed
	steps     int
	dt        float64
	given     [2][]float64 // the value at each end, for each step

	// The record has a row for each step: the padded cells before it, and for each face the
	// state that attains its flux, or NaN for a given flux, and the wave speed there.
	cells, attaining, speeds []float64
}

// tapeSetup is a problem on a tape's grid.
type tapeSetup struct {
	scalarLaw
	problem law.Problem
	ends    []*tapeEnd
	nodes   [][]node  // of the source, in each cell
	faces   []float64 // the flux through each face
}

// A tapeEnd of which nothing is known is of the kind GivenState, and has its states among the inputs.
type tapeEnd struct {
	law.End
	endIndices
	wall bool
}

func newTapeSetup(p law.Problem, cells int) *tapeSetup {
	g := newGrid(p.Domain, cells)
	s := &tapeSetup{scalarLaw: newScalarLaw(p, &g), problem: p, faces: make([]float64, cells+1)}
	for _, e := range p.Ends() {
		wall := e.Kind == law.GivenFlux && e.Value == law.Constant(0)
		s.ends = append(s.ends, &tapeEnd{e, g.indicesOf(e.Inward), wall})
	}
	if p.Source != nil {
		s.nodes = g.nodes(p.Source.BreaksX)
	}
	return s
}

// meanSource returns the source's mean over cell j for a state u, and its derivative in u.
func (s *tapeSetup) meanSource(j int, t, u float64) (value, slope float64) {
	for _, node := range s.nodes[j] {
		v := s.problem.Source.At(dual.Number{Real: u, E1: 1}, dual.Const(t), dual.Const(node.x), s.params)
		value, slope = value+node.share*v.Real, slope+node.share*v.E1
	}
	return value, slope
}

// ErrTooManySteps is the error of a run that needs more steps than its [Tape] allows.
var ErrTooManySteps = errors.New("the waves or the source are too fast for the steps allowed")

// NewTape returns a Tape for p on the given number of cells. Its steps are stable for
// the given states, and for any others that a run reaches.
func NewTape(p law.Problem, cells int, states law.Interval) (*Tape, error) {
	if err := errors.Join(p.Validate(), Settings{Cells: cells, Times: 2, CFL: 1}.Validate()); err != nil {
		return nil, err
	}
	if err := states.Validate(); err != nil {
		return nil, fmt.Errorf("the range of the states: %w", err)
	}
	s := newTapeSetup(p, cells)
	s.scale = states.Length()
	t := &Tape{MostSteps: 64 * cells, setup: s, system: newTridiagonal(cells, p.Domain.Periodic), states: states,
		haste: 1}
	if !p.FluxVaries() {
		t.polygon = new(polygon)
	}
	if p.Initial != nil {
		t.initial = s.means(p.Initial, law.Breaks(p.Initial, p.Domain.X))
	}
	return t, nil
}

// Steps returns the number of time steps of the last run.
func (t *Tape) Steps() int { return t.steps }

// Run solves the problem from in. It panics if in lacks something that the problem does not give.
func (t *Tape) Run(in Inputs) error {
	const mostTries = 24
	if len(in.Params) != len(t.setup.params)+1 {
		panic("godunov: need each of the law's parameters, and the viscosity")
	}
	if in.Initial == nil {
		in.Initial = t.initial
	}
	if len(in.Initial) != t.setup.n {
		panic("godunov: need a first state for each cell")
	}
	for i, e := range t.setup.ends {
		if e.Value == nil && len(in.Ends[i]) == 0 {
			panic("godunov: need the states at each end of which the problem says nothing")
		}
	}
	states, haste := t.states, t.haste
	err := errors.New("the solution grows without bound, or reaches states at which the law is not defined")
	for try := range mostTries {
		if try > 0 || !slices.Equal(in.Params, t.params) {
			if failure := t.prepare(in.Params); failure != nil {
				err = failure
				break
			}
		}
		if t.record(in) {
			return nil
		}
	}
	t.states, t.haste, t.params = states, haste, nil // One wild run must not slow the next.
	return err
}

// widened returns the states with a margin, which is a share of their range.
func widened(states law.Interval, margin float64) law.Interval {
	return law.Interval{Min: states.Min - margin*states.Length(), Max: states.Max + margin*states.Length()}
}

// reach returns the states that the polygon covers, and that may stand outside an end with a given flux.
func (t *Tape) reach() law.Interval { return widened(t.states, 0.25) }

// prepare takes the parameters, and chooses the number of steps. It keeps the
// last number while that serves, so that the result is continuous in the inputs.
func (t *Tape) prepare(params []float64) error {
	const courant, lowestCourant = 0.9, 0.8
	s := t.setup
	t.params, t.viscosity = append(t.params[:0], params...), params[len(s.params)]
	for i := range s.params {
		s.params[i] = dual.Const(params[i])
	}
	if t.polygon != nil && !t.polygon.set(s.curve(0, 0), t.reach()) {
		return fmt.Errorf("the flux is not finite for any state in %v", t.reach())
	}
	duration, fewest := s.problem.Domain.T.Length(), s.n
	if s.problem.Source == nil && t.viscosity == 0 {
		fewest = (fewest + 1) / 2
	}
	t.rate = t.sampleRate()
	needed := t.haste * t.rate * duration
	if !(needed/courant <= float64(t.MostSteps)) {
		return ErrTooManySteps
	}
	if steps := float64(t.steps); steps < max(needed, 1) || steps > max(needed/lowestCourant+1, float64(fewest)) {
		t.resize(max(int(math.Ceil(needed/courant)), fewest))
	}
	if t.viscosity > 0 {
		coupling := t.dt * t.viscosity / (s.dx * s.dx)
		for j := range t.system.diagonal {
			t.system.diagonal[j] = 1
		}
		for _, e := range s.ends {
			if e.Kind == law.GivenState {
				t.system.diagonal[e.cell] += 2 * coupling
			}
		}
		t.system.factorize(coupling)
	}
	return nil
}

// sourceCaution is how many steps must fit into the time in which the source changes a state by a factor of e.
const sourceCaution = 2

// sampleRate returns the number of steps per unit of time that some states and places need.
func (t *Tape) sampleRate() float64 {
	s, states := t.setup, field.Nodes(t.states.Min, t.states.Max, 9)
	top := func(f *law.Function) (top float64) {
		for _, at := range s.fewPoints(f) {
			for _, u := range states {
				if slope := f.At(dual.Var(u), dual.Const(at.T), dual.Const(at.X), s.params).E1; numeric.Finite(slope) {
					top = max(top, math.Abs(slope))
				}
			}
		}
		return top
	}
	rate := 1e-9 / s.problem.Domain.T.Length() // so that haste has something to multiply
	if t.polygon != nil {
		rate += t.polygon.topSpeed(t.states) / s.dx
	} else {
		rate += top(s.flux) / s.dx
	}
	if s.problem.Source != nil {
		rate = max(rate, sourceCaution*top(s.problem.Source))
	}
	return rate
}

func (t *Tape) resize(steps int) {
	s, n := t.setup, t.setup.n
	t.steps, t.dt = steps, s.problem.Domain.T.Length()/float64(steps)
	sized := func(v []float64, length int) []float64 { return slices.Grow(v[:0], length)[:length] }
	t.cells, t.attaining, t.speeds = sized(t.cells, (steps+1)*(n+2)), sized(t.attaining, steps*(n+1)),
		sized(t.speeds, steps*(n+1))
	for i, e := range s.ends {
		t.given[i] = sized(t.given[i], steps)
		for step := 0; step < steps && e.Value != nil; step++ {
			t.given[i][step] = law.Mean(e.Value, t.middle(step)-t.dt/2,
				min(t.middle(step)+t.dt/2, s.problem.Domain.T.Max))
		}
	}
}

// middle returns the time in the middle of a step.
func (t *Tape) middle(step int) float64 {
	return t.setup.problem.Domain.T.Min + (float64(step)+0.5)*t.dt
}

// padded returns the cells before a step, with the state outside each end.
func (t *Tape) padded(step int) []float64 {
	n := t.setup.n + 2
	return t.cells[step*n : (step+1)*n]
}

// faces returns a step's record of the faces.
func (t *Tape) faces(step int) (attaining, speeds []float64) {
	n := t.setup.n + 1
	return t.attaining[step*n : (step+1)*n], t.speeds[step*n : (step+1)*n]
}

// between returns where a step lies among n values of an end: after which, and how far toward the next.
func (t *Tape) between(step, n int) (before, after int, share float64) {
	return straddle((float64(step)+0.5)/float64(t.steps)*float64(n)-0.5, n)
}

// straddle returns the indices below n on either side of a place, and its share of the way between them.
func straddle(place float64, n int) (before, after int, share float64) {
	place = clamp(place, 0, float64(n-1))
	before = int(place)
	return before, min(before+1, n-1), place - float64(before)
}

// A stencil holds the steps and the cells around a point, and its share of the way between each pair.
type stencil struct {
	step, left, right int
	later, toRight    float64
}

func (t *Tape) stencil(p field.Point) (s stencil) {
	d, n := t.setup.problem.Domain, t.setup.n
	time := clamp((p.T-d.T.Min)/t.dt, 0, float64(t.steps))
	s.step = min(int(time), t.steps-1)
	s.later = time - float64(s.step)
	place := (p.X-d.X.Min)/t.setup.dx - 0.5
	if s.left, s.right, s.toRight = straddle(place, n); d.Periodic && (place < 0 || place > float64(n-1)) {
		s.left, s.right, s.toRight = n-1, 0, place-math.Floor(place)
	}
	return s
}

// Sample stores the last run's state at points of the domain. It is linear between
// the steps, and between the cells' centres.
func (t *Tape) Sample(dst []float64, points []field.Point) {
	for i, p := range points {
		s := t.stencil(p)
		at := func(cells []float64) float64 { return cells[s.left] + s.toRight*(cells[s.right]-cells[s.left]) }
		before := at(t.padded(s.step)[1:])
		dst[i] = before + s.later*(at(t.padded(s.step + 1)[1:])-before)
	}
}
