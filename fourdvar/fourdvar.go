package fourdvar

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// SystemProblem is a system with readings. The initial state, if it is not given, and the state at each end of
// which nothing is said, are unknown.
type SystemProblem struct {
	system.Problem
	// Readings are measurements of components or derived quantities. Those outside the domain are left out.
	Readings []system.Reading
	// Fit names the unknown parameters and functions. Their values are first guesses. It may also name
	// "viscosity", unless the law has a parameter of that name.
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

// Settings are the grid, the prior and the effort. Start from [DefaultSettings].
type Settings struct {
	// Cells is the most cells of the finest grid. Grids are doubled until the estimate stops changing, or
	// until the next would pass the budget.
	Cells int
	// Updates is that budget, as [godunov.Accuracy] counts it. It grows in proportion where waves cross the domain
	// more than 50 times. There are always two grids.
	Updates float64
	// Iterations is the most Gauss–Newton steps on one grid.
	Iterations int
	// Variation is for readings that show jumps. It weighs the total variation of the unknown states, as a share of
	// their range, against half the sum of the squared misfits, in standard deviations.
	Variation float64
	// Search first tries each unknown constant from a thousandth of its guess to a thousand times it, in both signs.
	Search bool
	// HoldBack is the share of the readings that join only for the last steps, and so test the fit.
	HoldBack float64
	// Members is the most solutions in an [Ensemble], which are drawn from Seed.
	Members int
	Seed    uint64
	// Threads, if zero, means all processors. The result does not depend on it.
	Threads int
	// Progress, unless nil, is called after each step, with the cells of its grid and the mean miss as a share
	// of the range.
	Progress func(cells int, misfit float64)
}

// DefaultSettings returns a wide search, half a minute's work on up to 2,000 cells, and 48 members.
func DefaultSettings() Settings {
	return Settings{
		Cells: 2000, Updates: godunov.MinuteOfUpdates / 2, Iterations: 25, Variation: 3, Search: true, Members: 48,
		Seed: 1,
	}
}

// Validate reports a setting that is out of range.
func (s Settings) Validate() error {
	const fewestCells, mostCells, mostMembers = 16, 10_000, 1000
	switch {
	case s.Cells < fewestCells || s.Cells > mostCells:
		return fmt.Errorf("cells is %d; give from %d to %d", s.Cells, fewestCells, mostCells)
	case !(s.Updates >= 0):
		return fmt.Errorf("the budget is %g updates; give zero or a positive number", s.Updates)
	case s.Iterations < 1:
		return fmt.Errorf("there are %d iterations; give at least 1", s.Iterations)
	case !(s.Variation > 0) || math.IsInf(s.Variation, 0):
		return fmt.Errorf("the weight of the variation is %g; give a positive number", s.Variation)
	case !(s.HoldBack >= 0 && s.HoldBack <= 0.5):
		return fmt.Errorf("the share of readings held back is %g; give from 0 to 0.5", s.HoldBack)
	case s.Members < 2 || s.Members > mostMembers:
		return fmt.Errorf("there are %d members; give from 2 to %d", s.Members, mostMembers)
	case s.Threads < 0:
		return fmt.Errorf("threads is %d; give a count, or zero for all processors", s.Threads)
	}
	return nil
}

// ErrUninformative is wrapped by the error of readings that are the same whatever the unknowns are.
var ErrUninformative = errors.New("the readings determine nothing")

// SolveSystem fits the unknowns of p to its readings. If ctx ends first, it returns its error.
func SolveSystem(ctx context.Context, p SystemProblem, s Settings) (*Analysis, error) {
	a, err := newAssimilation(p, s)
	if err != nil {
		return nil, err
	}
	analysis, err := a.solve(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return analysis, err
}

// Solve is [SolveSystem] for one equation.
func Solve(ctx context.Context, p Problem, s Settings) (*Analysis, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	return SolveSystem(ctx, p.System(), s)
}

// Sample is [Solve] and then [Analysis.Ensemble].
func Sample(ctx context.Context, p Problem, s Settings, t, x []float64) (*Ensemble, error) {
	a, err := Solve(ctx, p, s)
	if err != nil {
		return nil, err
	}
	return a.Ensemble(ctx, t, x)
}
