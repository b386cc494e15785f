package pinn

import (
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/optim"
)

// mostPoints is the limit on the points of each kind.
const mostPoints = 10_000_000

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
	for _, validate := range []func() error{s.shape().Validate, s.validateLoss, s.validateTraining} {
		if err := validate(); err != nil {
			return err
		}
	}
	if !s.usesGaussNewton() {
		return nil
	}
	if err := s.GaussNewton.validate(); err != nil {
		return err
	}
	_, err := optim.NewLevenbergMarquardt(s.shape().Build().Len())
	return err
}

func negative(v float64) bool { return v < 0 || !numeric.Finite(v) }

func (s Settings) validateLoss() error {
	for _, weight := range []struct {
		name  string
		value float64
	}{
		{"lambda", s.Lambda},
		{"the entropy weight", s.Entropy},
		{"the background weight", s.Background},
		{"the shock viscosity", s.ShockViscosity},
		{"the confinement", s.Confinement},
		{"the tolerance", s.Tolerance},
	} {
		if negative(weight.value) {
			return fmt.Errorf("%s is %g; give zero or a positive number", weight.name, weight.value)
		}
	}
	switch {
	case !numeric.Finite(s.Start.Alpha, s.Start.Widen):
		return fmt.Errorf("the first α is %g and the widening %g; they must be finite", s.Start.Alpha, s.Start.Widen)
	case s.Viscosities != nil && len(s.Viscosities) != s.Blocks+1:
		return fmt.Errorf("there are %d viscosities for %d blocks; give %d, one for each stage",
			len(s.Viscosities), s.Blocks, s.Blocks+1)
	case slices.ContainsFunc(s.Viscosities, negative):
		return fmt.Errorf("the viscosities are %v; give zero or positive numbers", s.Viscosities)
	case negative(s.EndShare) || s.EndShare > 1:
		return fmt.Errorf("the boundaries' share of the points is %g; give from 0 to 1", s.EndShare)
	case negative(s.Penalty.Weight) || s.Penalty.Weight > 0 && negative(s.Penalty.Power-1):
		return fmt.Errorf("the penalty has weight %g and power %g; give a weight of at least 0 and a power of at least 1",
			s.Penalty.Weight, s.Penalty.Power)
	case negative(s.HoldBack) || s.HoldBack > 0.5:
		return fmt.Errorf("the share of readings held back is %g; give from 0 to 0.5", s.HoldBack)
	}
	return nil
}

func (s Settings) validateTraining() error {
	switch {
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
	case s.PhysicsPoints < 1 || s.PhysicsPoints > mostPoints:
		return fmt.Errorf("there are %d physics (collocation) points; give from 1 to %d", s.PhysicsPoints, mostPoints)
	case s.DataPoints < 1 || s.DataPoints > mostPoints:
		return fmt.Errorf("there are %d data points; give from 1 to %d", s.DataPoints, mostPoints)
	case s.Threads < 0:
		return fmt.Errorf("threads is %d; give a count, or zero for all processors", s.Threads)
	}
	return nil
}

func (g GaussNewton) validate() error {
	counts := []int{g.FirstPoints, g.Points, g.ConditionPoints}
	switch {
	case g.Iterations < 1:
		return fmt.Errorf("there are %d Gauss–Newton iterations; give at least 1", g.Iterations)
	case slices.Min(counts) < 1 || slices.Max(counts) > mostPoints:
		return fmt.Errorf("the Gauss–Newton iterations have %d to %d collocation points and %d on the conditions; "+
			"give from 1 to %d", g.FirstPoints, g.Points, g.ConditionPoints, mostPoints)
	case g.RedrawEvery < 1:
		return fmt.Errorf("the points are redrawn every %d iterations; give at least 1", g.RedrawEvery)
	case !(g.Focus >= 0 && g.Focus <= 1):
		return fmt.Errorf("the focus is %g; give from 0 to 1", g.Focus)
	case negative(g.Goal):
		return fmt.Errorf("the goal is %g; give zero or a positive number", g.Goal)
	}
	return nil
}
