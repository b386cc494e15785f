package repro

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/internal/testbed/roads"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/stack"
)

// Protocol says where the data lie and how a network is trained on them. There
// are two because the paper's text and its authors' code disagree.
type Protocol string

const (
	// Interior has the data and the penalty of the authors' code: a grid of
	// 100 × 99 values inside the domain, and the mean of α⁴.
	Interior Protocol = "interior"
	// Boundary follows the text: the first time and both ends, and Σα².
	Boundary Protocol = "boundary"
)

// Method is the kind of network that a run trains.
type Method string

const (
	// StackedResidual is the paper's method. With no blocks it is the vanilla
	// PINN of Table I.
	StackedResidual Method = "stacked-residual"
	// Howard is the stacked PINN of Howard et al., with the same viscosities.
	Howard Method = "howard"
	// DeepVanilla is the vanilla PINN of Figure 4: nine layers of 40, no blocks.
	DeepVanilla Method = "deep-vanilla"
	// NoPhysics is StackedResidual with λ = 0, which only fits the data.
	NoPhysics Method = "no-physics"
)

// Run is one network trained on one scenario.
type Run struct {
	Protocol Protocol
	Method   Method
	Blocks   int
	Scenario *Scenario
	Seed     uint64
	Steps    int
}

// Validate reports the first thing that keeps r from being trained.
func (r Run) Validate() error {
	switch {
	case r.Protocol != Interior && r.Protocol != Boundary:
		return fmt.Errorf("unknown protocol %q; use %s or %s", r.Protocol, Interior, Boundary)
	case !slices.Contains([]Method{StackedResidual, Howard, DeepVanilla, NoPhysics}, r.Method):
		return fmt.Errorf("unknown method %q; use %s, %s, %s or %s",
			r.Method, StackedResidual, Howard, DeepVanilla, NoPhysics)
	case r.Method == DeepVanilla && r.Blocks != 0:
		return fmt.Errorf("%s has no blocks; give 0, not %d", DeepVanilla, r.Blocks)
	case r.Scenario == nil || r.Scenario.Truth == nil:
		return errors.New("the run has no scenario; take one from NewScenario or Roads")
	}
	return r.asWritten().Validate()
}

// Problem returns all that the network is told: the law, and the protocol's
// samples of the truth.
func (r Run) Problem() pinn.Problem {
	sample := roads.Boundary
	if r.Protocol == Interior {
		sample = roads.Interior
	}
	return pinn.Problem{Problem: roads.WithoutConditions(r.Scenario.Problem), Readings: sample(r.Scenario.Truth)}
}

// Settings returns the network and the training of a valid run. They are the
// same for every scenario, in scaled units. Stored runs are recognised by them,
// so they never change: another recipe is another protocol.
func (r Run) Settings() pinn.Settings {
	s := r.asWritten()
	if r.Protocol == Interior {
		s.Penalty = stack.Penalty{Weight: 1 / float64(max(r.Blocks, 1)), Power: 4}
		s.Lambda = 0.001
		// Left alone, pinn would scale by the readings, and the grid may miss the fastest waves.
		s.Viscosities = r.Scenario.viscosities(r.Blocks)
		s.PhysicsPoints, s.DataPoints = 128, 768
		s.Rate, s.FinalRate = 3e-3, 1e-4
		// All that is left for a late block lies along shocks. Without steep units
		// it has nothing to add, and its α falls to zero before it grows any.
		s.Start = stack.Start{Alpha: 0.1, Widen: 24, Silent: true}
	}
	switch r.Method {
	case Howard:
		s.Howard = true
	case DeepVanilla:
		s.BaseWidths = slices.Repeat([]int{40}, 9)
	case NoPhysics:
		s.Lambda = 0
	}
	return s
}

// asWritten returns the settings of the paper's text.
func (r Run) asWritten() pinn.Settings {
	s := pinn.Paper(pinn.Problem{})
	s.Blocks, s.Seed, s.Steps = r.Blocks, r.Seed, r.Steps
	return s
}

// Train trains the network on that many threads, or on all processors if zero.
// The hooks, the result and the errors are those of [pinn.Train].
func (r Run) Train(ctx context.Context, threads int, hooks pinn.Hooks) (*pinn.Result, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	s := r.Settings()
	s.Threads = threads
	return pinn.Train(ctx, r.Problem(), s, hooks)
}
