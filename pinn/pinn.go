package pinn

import (
	"context"
	"errors"

	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// SystemProblem is a hyperbolic system and what is known of its solution. It needs a reading, an
// initial state or the state at an end, and no more.
type SystemProblem struct {
	system.Problem
	// Readings are measurements of any components or derived quantities. Those outside the domain are left out, with
	// a note.
	Readings []system.Reading
	// Fit names the unknown parameters and functions. Their values are first guesses. It may
	// also name "viscosity", unless the law has a parameter of that name.
	Fit []string
}

// Problem is a [SystemProblem] of one equation.
type Problem struct {
	law.Problem
	Readings []law.Reading
	Fit      []string
}

// System returns p as a system of one component.
func (p Problem) System() SystemProblem {
	return SystemProblem{system.FromScalar(p.Problem), system.FromScalarReadings(p.Readings), p.Fit}
}

// Validate reports the first thing that keeps p from being solved.
func (p SystemProblem) Validate() error { return inverse.Problem(p).Validate() }

// Validate reports the first thing that keeps p from being solved.
func (p Problem) Validate() error {
	if err := p.Problem.Validate(); err != nil {
		return err
	}
	return p.System().Validate()
}

// SolveSystem trains a model of p with the settings of [SharpSystem].
func SolveSystem(ctx context.Context, p SystemProblem) (*Result, error) {
	survey, err := p.survey(ctx)
	if err != nil {
		return nil, err
	}
	return run(ctx, survey, sharp(ctx, survey), Hooks{})
}

// Solve is [SolveSystem] for one equation.
func Solve(ctx context.Context, p Problem) (*Result, error) {
	if err := p.Problem.Validate(); err != nil {
		return nil, err
	}
	return SolveSystem(ctx, p.System())
}

// TrainSystem trains a model of p.
//
// If training diverges, it returns the last good model beside an error that wraps
// train.ErrDiverged. With any other error the result is nil.
func TrainSystem(ctx context.Context, p SystemProblem, s Settings, hooks Hooks) (*Result, error) {
	survey, err := p.survey(ctx)
	if err != nil {
		return nil, err
	}
	return run(ctx, survey, s, hooks)
}

// Train is [TrainSystem] for one equation.
func Train(ctx context.Context, p Problem, s Settings, hooks Hooks) (*Result, error) {
	if err := p.Problem.Validate(); err != nil {
		return nil, err
	}
	return TrainSystem(ctx, p.System(), s, hooks)
}

func (p SystemProblem) survey(ctx context.Context) (*plan.Survey, error) {
	task, err := inverse.Problem(p).State()
	if err != nil {
		return nil, err
	}
	if task, err = atGuesses(ctx, task); err != nil {
		return nil, err
	}
	return plan.New(ctx, task)
}

// ErrUnsuited is wrapped by the error of a valid problem that no network can take, such as one with
// a bed that jumps. [SolveClassically] may still solve it.
var ErrUnsuited = errors.New("a network cannot take this problem")
