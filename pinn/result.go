package pinn

import (
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/train"
)

// Result is a model and how it came about.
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

	// ofVariation is the model's error as far as finite volumes tell it, as a share of the variation.
	ofVariation float64
	fit         *classicalFit // or nil
}

// Verdict judges a model without the truth.
type Verdict struct {
	// Misfit is the root mean square error at the readings and the conditions that trained the
	// model. HeldBackMisfit is that at the HeldBack readings which did not, taken before they joined.
	// Both are NaN if there is nothing to compare. They are in the units of the first component,
	// to which an error in another is converted by their ranges.
	Misfit, HeldBackMisfit float64
	HeldBack               int
	// Distance is the mean distance of the worst component from a finite-volume solution, and
	// ReferenceError the estimated error of that solution. Both are shares of the component's mean
	// size, or of its range if that is less. They are NaN unless the conditions fix the solution.
	Distance, ReferenceError float64
	// MassBalance is the largest change in ∫u dx, for the first conserved variable, that the source
	// and the flow through the ends do not explain. It is a share of the largest ∫|u| dx.
	MassBalance float64
	// Residual is the last stage's residual in its form, in scaled units, with only the
	// equation's own viscosity. It is nil for a classical model.
	Residual *field.Field
	// Terms holds the weighted parts of the loss, in scaled units and on fresh points.
	//
	//   - law: the equation, with the costs on entropy and range
	//   - readings, initial, left, right: the misfit there
	//   - tracks: the potential's misfit along lines of readings
	//   - periodic: the difference between the two boundaries, for a system's potentials
	//   - junctions: the condition at each jump of the flux or the source
	//   - remainders: steps in the integral of a source, which would act as forces
	//   - background: the distance from interpolation, or from a classical solution
	//   - guesses: a faint pull of each fitted parameter toward its first guess
	//   - penalty: the blocks' α
	Terms []stack.TermLoss
	// Notices holds the warnings, which say why the model may be wrong, and the notes.
	Notices notice.List
}

// Passed reports whether no warning casts doubt on the model. One that a band or a comparison
// is missing does not.
func (v Verdict) Passed() bool {
	return !slices.ContainsFunc(v.Notices, func(n notice.Notice) bool {
		return n.Level == notice.Warning && n.Kind != notice.NoBand && n.Kind != notice.NoClassical
	})
}
