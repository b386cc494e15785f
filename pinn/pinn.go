// Package pinn takes a conservation law with any mix of conditions and readings
// to a trained stacked-residual network. [Solve] does so in one call.
//
// It scales time, position and state itself, so the choice of units changes only
// the rounding. Training amplifies that: models in different units are equally
// good, and differ as those of two seeds do. One seed gives the same bits on any
// number of threads, and for any order of the readings. docs/method.md describes
// the loss.
package pinn

import (
	"context"
	"fmt"

	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/train"
)

// Problem is a conservation law and what is known of its solution. It needs a
// reading, an initial state or the state at an end, and no more.
type Problem struct {
	law.Problem

	// Readings are measurements. Those outside the domain are left out, with a note.
	Readings []law.Reading
	// Fit names the unknown parameters of the flux and the source. Their values are
	// first guesses. It may also name "viscosity", unless the law has a parameter of that name.
	Fit []string
}

// Result is a trained model and how it came about.
type Result struct {
	Model   *Model
	Verdict Verdict

	History     []train.Progress
	Steps       int           // with any Gauss–Newton iterations
	Iterations  int           // those alone
	Converged   bool          // so early that some steps were left out
	ResumedFrom int           // the step of the checkpoint, or zero
	Finish      *optim.Finish // of L-BFGS, if it ran

	// Classical is nil unless 4D-Var ran. See [Settings.Compare].
	Classical *Classical
	// StandardErrors holds that of each fitted parameter, or is nil if none is known.
	StandardErrors map[string]float64
	// NextSensor is the position at which one more sensor would help most. It is NaN
	// unless the model has a band, and the readings decide the answer.
	NextSensor float64
}

// Solve trains a model of p with the settings of [Sharp].
func Solve(ctx context.Context, p Problem) (*Result, error) {
	return Train(ctx, p, Sharp(p), Hooks{})
}

// Validate reports the first thing that keeps p from being trained on.
func (p Problem) Validate() error { return inverse.Problem(p).Validate() }

const viscosityName = inverse.Viscosity

func (p Problem) fitsViscosity() bool { return inverse.Problem(p).FitsViscosity() }

// states returns the range that sets the scale: that of the conditions and of the
// readings in the domain, with what a law that does not keep to it may reach. A mere
// guess at the law widens no range that readings give.
func (p Problem) states() (law.Interval, error) {
	lo, hi, err := p.Range()
	for _, r := range p.Readings {
		if p.Domain.Contains(r.T, r.X) {
			lo, hi = min(lo, r.U), max(hi, r.U)
		}
	}
	if err == nil && lo <= hi && !p.KeepsRange() && (len(p.Fit) == 0 || lo == hi) {
		reach := newCharacteristics(p.Problem).reach(law.Interval{Min: lo, Max: hi})
		lo, hi = reach.Min, reach.Max
	}
	if err == nil && !numeric.Finite(hi-lo) {
		err = fmt.Errorf("the data run from %g to %g, too far to compute with; leave out any that stand for a missing value", lo, hi)
	}
	return law.Interval{Min: lo, Max: hi}, err
}

// forced reports whether the state changes along a characteristic.
func (p Problem) forced() bool { return p.Source != nil || p.FluxVaries() }

// keepsBounds reports whether nothing can push the state past the bounds of the flux.
func (p Problem) keepsBounds() bool {
	return p.Source == nil && max(p.LeftKind, p.RightKind) <= law.Wall
}

func clamp(v float64, to law.Interval) float64 { return min(max(v, to.Min), to.Max) }
