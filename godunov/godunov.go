// Package godunov solves a scalar conservation law by Godunov's finite-volume
// method, at first or second order, and estimates the error of the result.
//
// The scheme is conservative. At first order it is also monotone, so it converges
// to the entropy solution for any flux, convex or not. Waves are explicit, and set
// the time step. Viscosity and the source are implicit, so neither a fine grid nor
// a fast decay shortens it. docs/problem-files.md describes the method.
//
// [SolveSystem] does the same for a system, and a [Tape] differentiates a run.
package godunov

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

// Result is a solution.
type Result struct {
	// Field holds the cells' means at their centres, from the first time to
	// the last.
	Field *field.Field
	// Steps is the number of time steps taken.
	Steps int
	// MassBalance is the change in ∫u dx that the source and the flow through the
	// ends do not explain, over the largest ∫|u| dx. Only rounding adds to it.
	MassBalance float64
	// Notices holds reasons to distrust the result, and tells of ends that had no effect or were not stated.
	Notices notice.List
}

func (r *Result) notify(notices notice.List) { r.Notices = append(r.Notices, notices...) }

// Solve solves p, which needs an initial state. An end of which nothing is known
// is taken to be open. If ctx ends first, Solve returns its error. It does not
// tell whether the grid is fine enough: [Assess] does.
func Solve(ctx context.Context, p law.Problem, settings Settings) (*Result, error) {
	s, err := newScheme(p, settings)
	if err != nil {
		return nil, err
	}
	return s.run(ctx)
}

func validate(p law.Problem, settings Settings) error {
	if err := settings.Validate(); err != nil {
		return err
	}
	if err := p.Validate(); err != nil {
		return err
	}
	if p.Initial == nil {
		return errNoInitial
	}
	return nil
}

var errNoInitial = errors.New("a simulation needs an initial state; give one, or fit a network to the readings instead")

func (s *scheme) run(ctx context.Context) (*Result, error) {
	t, times := s.problem.Domain.T, s.settings.Times
	solution := field.New(field.Nodes(t.Min, t.Max, times), s.centres)
	copy(solution.Row(0), s.cells)
	largest := floats.Norm(s.cells, 1)
	for i := 1; i < times; i++ {
		if err := s.advance(ctx, solution.T[i-1], t.Length()/float64(times-1)); err != nil {
			return nil, err
		}
		if err := s.checkCells(solution.T[i]); err != nil {
			return nil, err
		}
		copy(solution.Row(i), s.cells)
		largest = max(largest, floats.Norm(s.cells, 1))
	}
	s.probes.record(math.Inf(1), 0, s.profile(s.cells), s.profile(s.cells))

	result := &Result{Field: solution, Steps: s.steps}
	if mass := s.dx * largest; mass > 0 {
		gain := s.dx * (floats.SumCompensated(s.cells) - floats.SumCompensated(solution.Row(0)))
		result.MassBalance = math.Abs(gain-s.gained) / mass
	}
	for _, e := range s.ends {
		result.notify(e.notices(s.problem.Viscosity > 0, s.dx*largest))
	}
	return result, nil
}
