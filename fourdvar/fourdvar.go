// Package fourdvar reconstructs the solution of a scalar conservation law from
// readings by variational data assimilation (4D-Var: Le Dimet and Talagrand, 1986).
//
// It looks for the unknown initial state, end states and parameters whose
// finite-volume solution best fits the readings. The gradient comes from the discrete
// adjoint of [godunov.Tape]. [Solve] gives one such fit, and [Sample] many, whose spread
// shows what the readings leave open. docs/sparse-readings.md describes the method.
package fourdvar

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/law"
)

// Problem is a conservation law with readings. The initial state, if it is nil, and the
// state at each end of which nothing is said, are unknown.
type Problem struct {
	law.Problem

	// Readings are measurements. Those outside the domain are left out.
	Readings []law.Reading
	// Fit names the unknown parameters of the flux and the source. Their values are
	// first guesses. It may also name "viscosity", unless the law has a parameter of that name.
	Fit []string
}

// Settings are the grid, the prior and the effort. Start from [DefaultSettings].
type Settings struct {
	// Cells is the most cells of the finest grid. A law that is costly to
	// evaluate, or whose waves cross the domain many times, gets fewer. Unknown
	// parameters get a last descent on twice as many.
	Cells int
	// Iterations of Adam are shared by three grids, each twice as fine as the last.
	Iterations int
	// Variation weighs the total variation of the unknown states, as a share of their
	// range, against half the sum of the squared misfits, in standard deviations.
	Variation float64
	// Search tries each unknown parameter from a thousandth of its guess to a thousand
	// times it, in both signs, before the descent.
	Search bool
	// Members is the number of fits that [Sample] draws, from Seed. It drops those that get stuck.
	Members int
	Seed    uint64
	// Threads is for [Sample]. Zero means all processors; the result does not depend on it.
	Threads int
}

// DefaultSettings returns 500 cells, 600 iterations, a wide search and 48 members.
func DefaultSettings() Settings {
	return Settings{Cells: 500, Iterations: 600, Variation: 3, Search: true, Members: 48, Seed: 1}
}

// Validate reports a setting that is out of range.
func (s Settings) Validate() error {
	const mostCells, mostMembers = 10_000, 1000
	switch {
	case s.Cells < fewestCells || s.Cells > mostCells:
		return fmt.Errorf("cells is %d; give from %d to %d", s.Cells, fewestCells, mostCells)
	case s.Iterations < len(levels):
		return fmt.Errorf("there are %d iterations; give at least %d", s.Iterations, len(levels))
	case !(s.Variation >= 0) || math.IsInf(s.Variation, 0):
		return fmt.Errorf("the weight of the variation is %g; give zero or a positive number", s.Variation)
	case s.Members < 2 || s.Members > mostMembers:
		return fmt.Errorf("there are %d members; give from 2 to %d", s.Members, mostMembers)
	case s.Threads < 0:
		return fmt.Errorf("threads is %d; give a count, or zero for all processors", s.Threads)
	}
	return nil
}

// An Analysis is a solution of the law that fits the readings. It is safe for concurrent use.
type Analysis struct {
	// Parameters holds the value of each that was fitted.
	Parameters map[string]float64
	// Noise is the estimated standard deviation of the readings' errors, and
	// Misfit the root mean square difference from them.
	Noise, Misfit float64
	// Cells is the number that the solution has.
	Cells int

	domain law.Domain
	tape   *godunov.Tape
}

// Predict stores the state at each point, or NaN for a point outside the domain.
// It panics if the lengths differ.
func (a *Analysis) Predict(dst []float64, points []field.Point) {
	if len(dst) != len(points) {
		panic("fourdvar: destination does not match the points")
	}
	for i, p := range points {
		if dst[i] = math.NaN(); a.domain.Contains(p.T, p.X) {
			a.tape.Sample(dst[i:i+1], points[i:i+1])
		}
	}
}

// Field returns the state on a grid, with NaN outside the domain.
func (a *Analysis) Field(t, x []float64) *field.Field {
	f := field.New(t, x)
	a.Predict(f.U, f.Points())
	return f
}

// Solve fits the unknowns of p to its readings. If ctx ends first, it returns its error.
func Solve(ctx context.Context, p Problem, s Settings) (*Analysis, error) {
	a, err := newAssimilation(p, s)
	if err != nil {
		return nil, err
	}
	best, err := a.solve(ctx)
	if err != nil {
		return nil, err
	}
	return best.analysis(), nil
}

func validate(p Problem, s Settings) error {
	stated, err := inverse.FromScalar(p.Problem, p.Readings, p.Fit)
	if err == nil {
		err = stated.Validate()
	}
	if err := errors.Join(s.Validate(), err); err != nil {
		return err
	}
	if len(p.Readings) == 0 {
		return errors.New("there are no readings to assimilate; give some, or simulate the problem instead")
	}
	return nil
}
