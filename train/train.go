// Package train runs an optimizer on a sampled objective, with a schedule,
// progress reports, checkpoints and a watch for divergence. [Run] takes gradient
// steps, and [RunLeastSquares] Gauss–Newton ones.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/optim"
)

// ErrDiverged is wrapped by the error of a run whose loss blew up.
var ErrDiverged = errors.New("training diverged")

var errOtherRun = errors.New("the saved state belongs to another optimizer or network; start afresh")

const (
	// A run has diverged once its loss is this many times its first, or that
	// many times 1 if the first was smaller. Objectives are taken to be scaled.
	blowUp = 1e6

	reports     = 200
	checkpoints = 10
)

// Objective returns the loss of one step and stores its gradient. It draws its
// points from rng, which depends only on the seed and the step.
type Objective func(gradient, params []float64, step int, rng *rand.Rand) float64

// Progress tells how far a run has come.
type Progress struct {
	Step  int     `json:"step"`  // steps done
	Steps int     `json:"steps"` // the most that will be done
	Loss  float64 `json:"loss"`  // mean since the report before
}

// Settings describe a run. The functions may be nil, except Rate for [Run].
type Settings struct {
	Steps int
	Rate  Schedule
	Seed  uint64

	// Progress is called about 200 times in a run.
	Progress func(Progress)
	// Checkpoint is called at least every tenth of the run, at its end, and when
	// the context is cancelled, unless the state has overflowed. It must not keep the state.
	Checkpoint func(*State) error
	// Done is called before each step, and may end the run early.
	Done func(*State) bool
}

// State is all that a run needs to continue with the same bits, apart from its
// objective and settings. A new run starts from a State that has only Params.
type State struct {
	Step      int        `json:"step"`
	Params    []float64  `json:"params"`
	Optimizer []float64  `json:"optimizer"`
	History   []Progress `json:"history"`

	// Good holds the last parameters whose loss was no worse than FirstLoss.
	Good      []float64 `json:"good,omitempty"`
	FirstLoss float64   `json:"first_loss"`
	LossSum   float64   `json:"loss_sum"` // since the last report
}

// Run advances state until it has taken s.Steps steps.
//
// If the run diverges, the error wraps [ErrDiverged], and state.Params are the
// last ones whose loss was no worse than at the start. A loss that is not finite
// even at the start is another error.
func Run(ctx context.Context, state *State, objective Objective, optimizer optim.Optimizer, s Settings) error {
	switch {
	case state == nil || objective == nil || optimizer == nil:
		return errors.New("a run needs a state, an objective and an optimizer")
	case s.Rate == nil && state.Step < s.Steps:
		return errors.New("the settings have no Rate; give a schedule, such as train.Exponential")
	}
	if state.Step == 0 || state.Good == nil {
		state.Good = slices.Clone(state.Params)
	}
	if state.Step != 0 {
		if state.Step < 0 || len(state.Optimizer) != len(optimizer.State()) || len(state.Good) != len(state.Params) {
			return errOtherRun
		}
		copy(optimizer.State(), state.Optimizer)
	}
	state.Optimizer = optimizer.State()
	gradient := make([]float64, len(state.Params))
	rng := newStepRand(s.Seed)
	evaluate := func() (float64, error) {
		loss := objective(gradient, state.Params, state.Step, rng.at(state.Step))
		if state.Step == 0 {
			if !numeric.Finite(loss) {
				return 0, fmt.Errorf("the loss is %g before any training; check the problem's units, and look for a "+
					"huge or tiny number in it", loss)
			}
			state.FirstLoss = loss
		}
		if math.IsInf(loss, 0) || !(loss <= blowUp*max(state.FirstLoss, 1)) {
			copy(state.Params, state.Good)
			return 0, fmt.Errorf("%w at step %d, where the loss was %.3g; lower the learning rate",
				ErrDiverged, state.Step, loss)
		}
		if loss <= state.FirstLoss {
			copy(state.Good, state.Params)
		}
		return loss, nil
	}
	for state.Step < s.Steps && (s.Done == nil || !s.Done(state)) {
		if err := ctx.Err(); err != nil {
			return cmp.Or(state.save(s), err)
		}
		loss, err := evaluate()
		if err != nil {
			return err
		}
		optimizer.Step(state.Params, gradient, s.Rate(state.Step))
		if err := state.advance(loss, s); err != nil {
			return err
		}
	}
	// The last step's result has not been tried yet.
	if _, err := evaluate(); err != nil {
		return err
	}
	return state.save(s)
}

// stepRand gives each step its own random stream, so that a checkpoint needs no
// generator's state.
type stepRand struct {
	seed   uint64
	source *rand.PCG
	rng    *rand.Rand
}

func newStepRand(seed uint64) stepRand {
	source := new(rand.PCG)
	return stepRand{seed, source, rand.New(source)}
}

func (r stepRand) at(step int) *rand.Rand {
	r.source.Seed(r.seed, uint64(step+1)*0x9e3779b97f4a7c15)
	return r.rng
}

func (state *State) save(s Settings) error {
	if s.Checkpoint == nil || !numeric.Finite(state.Params...) || !numeric.Finite(state.Optimizer...) {
		return nil
	}
	return s.Checkpoint(state)
}

// advance counts a step, and reports and saves when either is due.
func (state *State) advance(loss float64, s Settings) error {
	state.Step++
	state.LossSum += loss
	if state.Step%max(s.Steps/reports, 1) == 0 || state.Step == s.Steps {
		state.report(s)
	}
	if state.Step%max(s.Steps/checkpoints, 1) == 0 && state.Step < s.Steps {
		return state.save(s)
	}
	return nil
}

// report gives the mean loss of the steps since the last report, if there are any.
func (state *State) report(s Settings) {
	since := 0
	if n := len(state.History); n > 0 {
		since = state.History[n-1].Step
	}
	if since == state.Step {
		return
	}
	p := Progress{Step: state.Step, Steps: s.Steps, Loss: state.LossSum / float64(state.Step-since)}
	state.History, state.LossSum = append(state.History, p), 0
	if s.Progress != nil {
		s.Progress(p)
	}
}
