package godunov

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// SystemResult is a solution. Its slices are by component.
type SystemResult struct {
	// Fields holds the components of the cells' means, at their centres, from the first time to the last.
	Fields []*field.Field
	// Values holds the components at the points that were asked for.
	Values [][]float64
	// Cells and Steps are the numbers of cells and of time steps.
	Cells, Steps int
	// MassBalance is the change in the integral of the first conserved variable that the source and the
	// ends do not explain, over the largest integral of its size. Only rounding adds to it.
	MassBalance float64

	// Errors estimates each component's mean absolute error, as a share of its scale. Error
	// is the worst of them. [SolveSystem] sets neither.
	Errors []float64
	Error  float64
	// Scales holds each component's variation: its mean distance from its median over the domain. One
	// that is as good as constant has a tenth of its size instead, and one at rest takes that size from its
	// flux. The package's comment has the whole rule. A scale is above zero.
	Scales []float64

	// Notices holds reasons to distrust the result, and tells of ends that had no effect or were not stated.
	Notices notice.List
}

var errNoInitial = errors.New("a simulation needs an initial state; give one, or fit a network to the readings instead")

// SolveSystem solves p on one grid, and reads the solution at the given points of the domain, if any.
// The problem needs an initial state. An end of which nothing is known is taken to be open.
//
// A solution that blows up is an error, and so is the end of ctx.
func SolveSystem(
	ctx context.Context, p system.Problem, settings Settings, points []field.Point,
) (*SystemResult, error) {
	// A run on few cells is often one of many, and must not spend its time on the survey.
	const samplesPerCell = 16
	j, err := newJob(p, settings, points, min(samplesPerCell*settings.Cells, mostSamples))
	if err != nil {
		return nil, err
	}
	l, err := j.solve(ctx, settings, points)
	if err != nil {
		return nil, err
	}
	l.setScales()
	return l.result, nil
}

// A job is a valid problem, which may be solved on several grids.
type job struct {
	problem system.Problem
	survey  *survey
	meter   meter
}

func newJob(p system.Problem, settings Settings, points []field.Point, samples int) (*job, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	if err := p.Validate(); err != nil {
		return nil, err
	}
	p, _ = p.Resolved() // It is valid.
	if len(p.Initial) == 0 {
		return nil, errNoInitial
	}
	if i := slices.IndexFunc(points, func(at field.Point) bool { return !p.Domain.Contains(at.T, at.X) }); i >= 0 {
		at := points[i]
		return nil, fmt.Errorf("point %d (t = %g, x = %g) is outside the domain; leave it out", i+1, at.T, at.X)
	}
	return &job{problem: p, survey: newSurvey(p, samples), meter: newMeter(settings.Progress)}, nil
}

// A level is a finished run on one grid.
type level struct {
	*scheme
	result     *SystemResult
	work       float64   // that it took
	variations []float64 // each component's mean distance from its median
}

func (j *job) solve(ctx context.Context, settings Settings, points []field.Point) (*level, error) {
	s, err := newScheme(j.problem, settings, j.survey)
	if err != nil {
		return nil, err
	}
	s.probes, s.meter = newProbes(points, s.m), &j.meter
	before := j.meter.Updates
	result, err := s.run(ctx)
	if err != nil {
		return nil, err
	}
	l := &level{scheme: s, result: result, work: j.meter.Updates - before}
	for _, f := range result.Fields {
		l.variations = append(l.variations, variation(f.U))
	}
	return l, nil
}

func (s *scheme) run(ctx context.Context) (*SystemResult, error) {
	if err := s.start(ctx, nil); err != nil {
		return nil, err
	}
	span := s.domain.T
	times := field.Nodes(span.Min, span.Max, s.settings.Times)
	r := &SystemResult{Cells: s.n, Values: s.probes.values}
	for range s.m {
		r.Fields = append(r.Fields, field.New(times, s.centres))
	}
	first, largest := floats.SumCompensated(s.cells[0]), 0.0
	for i, t := range times {
		if i > 0 {
			if err := s.advance(ctx, times[i-1], span.Length()/float64(len(times)-1)); err != nil {
				return nil, err
			}
		}
		if err := s.checkCells(t); err != nil {
			return nil, err
		}
		s.keep(r.Fields, i)
		largest = max(largest, floats.Norm(s.cells[0], 1))
	}
	s.probes.record(s, math.Inf(1), 0, s.cells)

	r.Steps = s.steps
	mass := s.dx * largest
	if mass > 0 {
		r.MassBalance = math.Abs(s.dx*(floats.SumCompensated(s.cells[0])-first)-s.gained) / mass
	}
	for _, e := range s.ends {
		r.Notices = append(r.Notices, e.notices(mass)...)
	}
	return r, nil
}

// keep stores the components of the cells as row i of the fields.
func (s *scheme) keep(fields []*field.Field, i int) {
	kept := make(rows, s.m)
	for k, f := range fields {
		kept[k] = f.Row(i)
		copy(kept[k], s.cells[k])
	}
	if l, ok := s.problem.Law.(system.Upwinded); ok {
		l.PrimitiveRows(kept, s.cells, s.law.Params)
	} else if !s.direct {
		state := make([]float64, s.m)
		for j := range s.n {
			s.law.Primitive(state, column(state, s.cells, j))
			setColumn(kept, j, state)
		}
	}
	for k, c := range s.problem.Law.Components() {
		if c.Positive {
			clipNegative(kept[k])
		}
	}
}

func clipNegative(row []float64) {
	for j, w := range row {
		if w < 0 {
			row[j] = 0
		}
	}
}
