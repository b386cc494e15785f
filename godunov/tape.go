package godunov

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// A Tape is a run that has kept its time steps, so that it can be differentiated. [Tape.Replay] takes the same
// steps for a nearby problem, and [Tape.Tangents] follows small changes of the conditions. It is made for
// thousands of runs, and does not validate its problems. It is safe for concurrent use.
type Tape struct {
	// Values holds the components at the points that were asked for.
	Values [][]float64
	// Updates is the work of the run, as [Accuracy.Updates] counts it.
	Updates float64
	// Crossings is how many times the fastest wave could cross the domain.
	Crossings float64

	problem  system.Problem
	settings Settings
	survey   *survey
	breaks   system.Breaks
	points   []field.Point
	steps    []step
	pace     float64      // the crossings of the run that chose the steps, if that was another
	steady   *equilibrium // or nil
	states   law.Interval // that one equation's flux has admitted
}

// ErrTooManySteps is the error of a run that would take more work than it is allowed.
var ErrTooManySteps = errors.New("the waves or the source are too fast for the steps allowed")

// A Scheme is the number of cells of a [Tape], and its order, which is 1 or 2.
type Scheme struct{ Cells, Order int }

// Record solves a valid problem, and reads it at points of the domain that are in order of
// time. It gives up after the given number of updates.
func Record(ctx context.Context, p system.Problem, on Scheme, points []field.Point, updates float64) (*Tape, error) {
	t, s, err := newTape(ctx, p, on, points, nil)
	if err != nil {
		return nil, err
	}
	span := s.domain.T
	if span.Length()/s.allowedStep()*float64(s.n)*s.effort() > updates {
		return nil, ErrTooManySteps
	}
	r := newReader(s, points)
	s.meter.limit = s.meter.Updates + updates
	s.taken = func(taken step) {
		t.steps = append(t.steps, taken)
		r.pass(taken, nil)
	}
	switch err := s.advance(ctx, span.Min, span.Length()); {
	case errors.Is(err, errOverspent):
		return nil, ErrTooManySteps
	case err != nil:
		return nil, err
	}
	return t, t.finish(r)
}

// leeway is the factor by which a tape's steps may be longer or shorter than a problem would choose.
const leeway = 1.1

// newTape returns one with no steps, and its scheme at the first time. Any steady state is sought from the given one.
func newTape(
	ctx context.Context, p system.Problem, on Scheme, points []field.Point, steady *equilibrium,
) (*Tape, *scheme, error) {
	p, err := p.Resolved()
	if err != nil {
		return nil, nil, err
	}
	t := &Tape{problem: p, settings: DefaultSettings(), points: points, breaks: allBreaks(p), steady: steady}
	t.settings.Cells, t.settings.Order, t.settings.CFL = on.Cells, on.Order, 0.75
	if on.Order == 1 {
		t.settings.CFL = 1 / leeway
	}
	t.survey = t.surveyOf(p)
	s, err := t.rewind(ctx, p, t.survey)
	if err != nil {
		return nil, nil, err
	}
	t.steady = s.steady
	if flux, ok := s.flux.(*exactFlux); ok {
		t.states = flux.expected
	}
	return t, s, nil
}

func (t *Tape) finish(r *reader) (err error) {
	if flux, ok := r.flux.(*exactFlux); ok && !flux.ranged {
		t.states = flux.states
	}
	t.Updates = float64(len(t.steps)*r.n) * r.effort()
	t.Crossings = r.topSpeed * r.domain.T.Length() / r.domain.X.Length()
	t.Values, err = r.finish()
	return err
}

// Rerecord is [Record] for another problem on the same domain, scheme and points. It keeps the tape's steps if they
// suit that too, so that the result changes as the derivatives say.
func (t *Tape) Rerecord(ctx context.Context, p system.Problem, updates float64) (*Tape, error) {
	on := Scheme{t.settings.Cells, t.settings.Order}
	next, s, err := newTape(ctx, p, on, t.points, t.steady)
	if err != nil || !slices.Equal(next.breaks.T, t.breaks.T) {
		return Record(ctx, p, on, t.points, updates)
	}
	r := newReader(s, t.points)
	for _, given := range t.steps {
		sound, err := s.force(given)
		if !sound || cmp.Or(err, ctx.Err()) != nil || given.dt > leeway*s.allowedStep() {
			return Record(ctx, p, on, t.points, updates)
		}
		r.pass(given, nil)
		s.swap()
		s.age()
		s.topSpeed = max(s.topSpeed, s.speed)
	}
	next.steps, next.pace = t.steps, cmp.Or(t.pace, t.Crossings)
	if err := next.finish(r); err != nil || leeway*leeway*next.Crossings < next.pace {
		return Record(ctx, p, on, t.points, updates)
	}
	return next, nil
}

// surveyOf leaves out the free conditions, whose bends need no cuts.
func (t *Tape) surveyOf(p system.Problem) *survey {
	const samplesPerCell = 8
	for _, state := range []*system.State{&p.Initial, &p.Left.State, &p.Right.State} {
		plain := system.State{}
		for name, c := range *state {
			plain[name] = c
			if free, ok := c.(*Free); ok {
				plain[name] = law.Constant(free.At(free.Span.Min + free.Span.Length()/2))
			}
		}
		*state = plain
	}
	return newSurvey(p, samplesPerCell*t.settings.Cells)
}

// allBreaks returns those of the law and of the conditions.
func allBreaks(p system.Problem) system.Breaks {
	b := p.Structure().All()
	for _, c := range p.Initial {
		b.X = union(b.X, law.Breaks(c, p.Domain.X))
	}
	for _, end := range p.Ends() {
		for _, c := range end.State {
			b.T = union(b.T, law.Breaks(c, p.Domain.T))
		}
	}
	return b
}

// Replay returns the components of a problem that is near the tape's, at points that are in order of time. Its
// steps are the tape's, so the result is continuous in the problem. They follow any break in time that has moved.
func (t *Tape) Replay(ctx context.Context, p system.Problem, points []field.Point) ([][]float64, error) {
	p, err := p.Resolved()
	if err != nil {
		return nil, err
	}
	v, breaks := t.survey, allBreaks(p)
	if !reflect.DeepEqual(breaks, t.breaks) {
		v = t.surveyOf(p)
	}
	s, err := t.rewind(ctx, p, v)
	if err != nil {
		return nil, err
	}
	ends := []float64{p.Domain.T.Min, p.Domain.T.Max}
	before, after := union(ends, t.breaks.T), union(ends, breaks.T)
	moved := len(before) == len(after) && !slices.Equal(before, after)
	r := newReader(s, points)
	for _, next := range t.steps {
		if moved {
			from, to := numeric.Polyline(before, after, next.t-next.dt/2),
				numeric.Polyline(before, after, next.t+next.dt/2)
			next.t, next.dt = (from+to)/2, to-from
		}
		sound, err := s.force(next)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		r.pass(next, nil)
		s.swap()
		s.age()
		if !sound {
			s.refresh()
		}
	}
	return r.finish()
}

// rewind returns a scheme at the first time.
func (t *Tape) rewind(ctx context.Context, p system.Problem, v *survey) (*scheme, error) {
	s, err := newScheme(p, t.settings, v)
	if err != nil {
		return nil, err
	}
	if flux, ok := s.flux.(*exactFlux); ok {
		flux.expect(t.states)
	}
	return s, s.start(ctx, t.steady)
}

// An uneven numerical flux knows forms of the variables, u·factor + shift, that are smoother than they are.
type uneven interface {
	smoothIn(k, j int) (shift, factor float64)
	smoothAt(k int, x float64) (shift, factor float64)
}

// A reader reads a run at points as the steps pass them.
type reader struct {
	*scheme
	points []field.Point
	values rows
	done   int
	state  []float64
}

// A stencil is the three cells from which a point is read, and its place among them and in its step.
type stencil struct {
	x          float64
	first, own int     // the first cell, and which of the three holds the point
	offset     float64 // from the centre of that, in cells
	later      float64
}

func newReader(s *scheme, points []field.Point) *reader {
	r := &reader{scheme: s, points: points, state: make([]float64, s.m)}
	for range s.m {
		r.values = append(r.values, make([]float64, len(points)))
	}
	return r
}

// pass reads the points that a step has reached, and calls any visit for each.
func (r *reader) pass(taken step, visit func(point int, at stencil)) {
	end := taken.t + taken.dt/2
	for ; r.done < len(r.points) && r.points[r.done].T <= end+1e-6*taken.dt; r.done++ {
		point := r.points[r.done]
		place := (point.X - r.domain.X.Min) / r.dx
		j := min(max(int(place), 0), r.n-1)
		first := min(max(j-1, 0), r.n-3)
		at := stencil{point.X, first, j - first, place - float64(j) - 0.5, clamp(1-(end-point.T)/taken.dt, 0, 1)}
		for k := range r.state {
			before := r.read(k, at, [3]float64(r.cells[k][first:]))
			r.state[k] = before + at.later*(r.read(k, at, [3]float64(r.next[k][first:]))-before)
		}
		if visit != nil {
			visit(r.done, at)
		}
		r.toComponents(r.state)
		setColumn(r.values, r.done, r.state)
	}
}

// read returns variable k at a point, from a limited line through the given cells.
func (r *reader) read(k int, at stencil, u [3]float64) float64 {
	line := func(u [3]float64) float64 { return u[at.own] + at.offset*kernel.LimitedRise(u[1]-u[0], u[2]-u[1]) }
	plain := line(u)
	flux, ok := r.flux.(uneven)
	if !ok {
		return plain
	}
	least := min(u[0], u[1], u[2])
	for i := range u {
		shift, factor := flux.smoothIn(k, at.first+i)
		u[i] = u[i]*factor + shift
	}
	shift, factor := flux.smoothAt(k, at.x)
	smooth := (line(u) - shift) / factor
	if r.problem.Law.Components()[k].Positive { // A film follows the bed, and a shore has no level beyond it.
		return plain + clamp(smooth-plain, -least/2, least/2)
	}
	return smooth
}

func (r *reader) finish() (rows, error) {
	for k, row := range r.values {
		if i := slices.IndexFunc(row, func(v float64) bool { return !numeric.Finite(v) }); i >= 0 {
			return nil, fmt.Errorf("%s is %g at t = %g, x = %g; the solution may blow up there",
				system.Names(r.problem.Law)[k], row[i], r.points[i].T, r.points[i].X)
		}
	}
	if r.done < len(r.points) || math.IsNaN(r.speed) {
		return nil, errors.New("the run did not reach every point; give points of the domain, in order of time")
	}
	return r.values, nil
}
