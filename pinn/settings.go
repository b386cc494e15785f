package pinn

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/stack"
)

// Form is what the stack outputs, and so which residual it is trained on.
type Form string

const (
	// Strong is the paper's form. The output is u, and the residual is
	// u_t + f′(u) u_x - γ u_xx, which grows without bound at a sharp shock.
	Strong Form = "strong"
	// Potential is the Hamilton–Jacobi (in traffic, Moskowitz) form. Its output N has
	// u = N_x, and the residual N_t + f(N_x) - γ N_xx, which stays bounded at a shock.
	Potential Form = "potential"
)

// Optimizer names an optimizer of package optim.
type Optimizer string

// The optimizers.
const (
	Adam Optimizer = "adam"
	SOAP Optimizer = "soap"
	// LevenbergMarquardt takes damped Gauss–Newton steps, as [GaussNewton] says.
	LevenbergMarquardt Optimizer = "levenberg-marquardt"
	// Auto is LevenbergMarquardt for a strong form of up to 2,500 weights, and otherwise SOAP.
	Auto Optimizer = "auto"
)

// Settings past these limits are refused before anything is allocated.
const (
	maxBlocks     = 32
	maxLayers     = 32
	maxWidth      = 1024
	maxKinks      = 255
	maxParameters = 5_000_000
	maxPoints     = 10_000_000
)

// Settings are the hyperparameters of the network and its training.
// Start from [Sharp] or [Paper].
type Settings struct {
	Form Form

	// Blocks is the number of stages after the first. BaseWidths and BlockWidths
	// are the hidden layers of the first stage and of each later one.
	Blocks                  int
	BaseWidths, BlockWidths []int
	// Howard makes the later stages those of Howard's stacked PINN.
	Howard bool
	// Kinks is the number of rounded corners that each stage can add to its
	// smooth output. A corner in the potential is a shock.
	Kinks int
	// Start says how the first weights are drawn.
	Start stack.Start

	// Viscosities holds what each stage adds to the equation's own viscosity, in
	// length²/time. If it is nil, they follow the form's schedule.
	Viscosities []float64
	// Lambda is the weight of the residual against the data, both scaled.
	Lambda  float64
	Penalty stack.Penalty
	// Entropy weighs fronts that violate the entropy condition, against the residual.
	// Background weighs a fading prior, linear interpolation between the sensors,
	// when there is no initial state. Both are for the potential form.
	Entropy, Background float64

	// The learning rate falls from Rate to FinalRate over the steps: by a constant
	// factor under Adam, and along a parabola, after a warm-up, under SOAP.
	Optimizer       Optimizer
	Rate, FinalRate float64
	Steps           int
	// StopEarly spends the first eighth of 1,000 or more steps on a short run,
	// and ends there if the residual and the misfit are already small. Gauss–Newton
	// iterations end at their Goal.
	StopEarly bool
	// LBFGS is the most iterations of an L-BFGS finish. Zero means none.
	LBFGS int

	// PhysicsPoints and DataPoints are drawn afresh at each step of Adam or SOAP.
	PhysicsPoints, DataPoints int
	// Adaptive turns on importance sampling: more of the physics points are drawn
	// where the solution is steep.
	Adaptive bool

	// HoldBack is the share of the readings kept from training to test the model.
	// They join after the short run, if there is one, or half way through the
	// Gauss–Newton iterations. None is kept from fewer than 100.
	HoldBack float64
	// Clip keeps the model's output within the flux's bounds and, where the data give
	// the first time and both ends, within their range (the maximum principle).
	Clip bool

	Seed    uint64
	Threads int // zero means all processors; the result does not depend on it

	// Mixed runs the hidden layers in float32 in the steps of Adam and SOAP. The
	// weights, the other optimizers and the model are always in float64.
	Mixed       bool        `json:",omitzero"`
	GaussNewton GaussNewton `json:",omitzero"`
	// ShockViscosity is what the potential form adds in the shocks of a convex or
	// concave flux, over the range of wave speeds, in scaled units. Zero means 4·10⁻⁴.
	ShockViscosity float64 `json:",omitzero"`
	// March lets a problem that has an initial state and no readings be cut into
	// windows of time. Each gets a network of its own, which starts from the last
	// one's final state. They share the Steps.
	March bool `json:",omitzero"`
	// EndShare adds that share of physics points close to each end of which something
	// is given, at full weight. A thin layer there would otherwise cost too little.
	EndShare float64 `json:",omitzero"`
	// Confinement weighs, against the residual, how far the potential form's state
	// passes the limits of Clip. States beyond them can hide mass that Clip then drops.
	// Above zero, it also gives a third of ShockViscosity to any other flux, everywhere.
	Confinement float64 `json:",omitzero"`

	// Compare also runs 4D-Var whenever the readings decide the answer, for
	// [Result.Classical] and [Result.StandardErrors]. Lean and Bands imply it.
	Compare bool `json:",omitzero"`
	// Lean starts the unknown parameters from 4D-Var's, after a wide search. It also moves
	// a potential's state toward an ensemble of 4D-Var, where its members differ and if it shows jumps.
	Lean bool `json:",omitzero"`
	// Bands gives the model a 90 % band. See [Model.Band].
	Bands bool `json:",omitzero"`
}

// Validate reports the first setting that is out of range, or that training with
// checkpoints would take more than 4 GB of memory. Without them, [Train] accepts
// larger networks, up to the same limit.
func (s Settings) Validate() error { return s.validate(bytesIfCheckpointed) }

func (s Settings) validate(bytesPerNumber float64) error {
	if err := s.validateRanges(); err != nil {
		return err
	}
	return s.validateFootprint(bytesPerNumber)
}

func (s Settings) validateRanges() error {
	if err := s.validateNetwork(); err != nil {
		return err
	}
	negative := func(v float64) bool { return v < 0 || !numeric.Finite(v) }
	switch {
	case s.Viscosities != nil && len(s.Viscosities) != s.Blocks+1:
		return fmt.Errorf("there are %d viscosities for %d blocks; give %d, one for each stage", len(s.Viscosities), s.Blocks, s.Blocks+1)
	case slices.ContainsFunc(s.Viscosities, negative):
		return fmt.Errorf("the viscosities are %v; give zero or positive numbers", s.Viscosities)
	case negative(s.ShockViscosity) || negative(s.Confinement):
		return fmt.Errorf("the shock viscosity is %g and the confinement %g; give zero or positive numbers", s.ShockViscosity, s.Confinement)
	case negative(s.EndShare) || s.EndShare > 1:
		return fmt.Errorf("the ends' share of the points is %g; give from 0 to 1", s.EndShare)
	case negative(s.Lambda):
		return fmt.Errorf("lambda is %g; give zero or a positive number", s.Lambda)
	case negative(s.Entropy) || negative(s.Background):
		return fmt.Errorf("the entropy and background weights are %g and %g; give zero or positive numbers", s.Entropy, s.Background)
	case negative(s.Penalty.Weight) || s.Penalty.Weight > 0 && negative(s.Penalty.Power-1):
		return fmt.Errorf("the penalty has weight %g and power %g; give a weight of at least 0 and a power of at least 1", s.Penalty.Weight, s.Penalty.Power)
	case !slices.Contains([]Optimizer{Adam, SOAP, LevenbergMarquardt, Auto}, s.Optimizer):
		return fmt.Errorf("unknown optimizer %q; use %s, %s, %s or %s", s.Optimizer, Adam, SOAP, LevenbergMarquardt, Auto)
	case negative(s.Rate) || s.Rate == 0:
		return fmt.Errorf("the learning rate is %g; give a number above zero", s.Rate)
	case negative(s.FinalRate) || s.FinalRate == 0:
		return fmt.Errorf("the final learning rate is %g; give a number above zero", s.FinalRate)
	case s.Steps < 1:
		return fmt.Errorf("steps is %d; give at least 1", s.Steps)
	case s.LBFGS < 0:
		return fmt.Errorf("the L-BFGS finish has %d iterations; give zero or more", s.LBFGS)
	case s.PhysicsPoints < 1 || s.PhysicsPoints > maxPoints:
		return fmt.Errorf("there are %d physics (collocation) points; give from 1 to %d", s.PhysicsPoints, maxPoints)
	case s.DataPoints < 1 || s.DataPoints > maxPoints:
		return fmt.Errorf("there are %d data points; give from 1 to %d", s.DataPoints, maxPoints)
	case negative(s.HoldBack) || s.HoldBack > 0.5:
		return fmt.Errorf("the share of readings held back is %g; give from 0 to 0.5", s.HoldBack)
	case s.Threads < 0:
		return fmt.Errorf("threads is %d; give a count, or zero for all processors", s.Threads)
	case s.usesGaussNewton():
		return s.GaussNewton.validate(s.weights())
	}
	return nil
}

func (s Settings) validateNetwork() error {
	if formulations[s.Form] == nil {
		return fmt.Errorf("unknown form %q; use %s or %s", s.Form, Strong, Potential)
	}
	if s.Blocks < 0 || s.Blocks > maxBlocks {
		return fmt.Errorf("blocks is %d; give from 0 to %d", s.Blocks, maxBlocks)
	}
	if s.Kinks < 0 || s.Kinks > maxKinks {
		return fmt.Errorf("kinks is %d; give from 0 to %d", s.Kinks, maxKinks)
	}
	if s.Howard && s.Kinks > 0 {
		return errors.New("there are no kinks in Howard's stages; set kinks to 0")
	}
	if !numeric.Finite(s.Start.Alpha, s.Start.Widen) {
		return errors.New("the first α and the widening must be finite")
	}
	weights, err := countWeights("base", s.BaseWidths)
	if err == nil && s.Blocks > 0 {
		var each int
		each, err = countWeights("block", s.BlockWidths)
		weights += s.Blocks * each
	}
	if err == nil && weights > maxParameters {
		return fmt.Errorf("the network has about %d weights, past the limit of %d; use fewer or narrower layers", weights, maxParameters)
	}
	return err
}

// countWeights returns the number of weights between the hidden layers.
func countWeights(name string, widths []int) (int, error) {
	if len(widths) < 1 || len(widths) > maxLayers {
		return 0, fmt.Errorf("the %s widths list %d layers; give from 1 to %d", name, len(widths), maxLayers)
	}
	weights, before := 0, 0
	for _, width := range widths {
		if width < 1 || width > maxWidth {
			return 0, fmt.Errorf("a %s layer has width %d; give from 1 to %d", name, width, maxWidth)
		}
		weights, before = weights+before*width, width
	}
	return weights, nil
}
