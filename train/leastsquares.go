package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/optim"
)

// Resampling changes a least-squares problem as a run goes on. The zero value
// keeps it fixed.
type Resampling struct {
	// Draw is called before the steps that are multiples of Every, to replace the
	// points or to move a coefficient along its schedule. Its rng depends only on
	// the seed and the step.
	//
	// A resumed run first repeats the last call. It so continues with the same
	// bits, provided that what Draw does depends on its arguments alone.
	Draw  func(params []float64, step int, rng *rand.Rand)
	Every int
}

// RunLeastSquares advances state by iterations of Levenberg–Marquardt until it has
// taken s.Steps, s.Done ends it, or no step helps any more. With resampling, a
// problem on which no step helps waits for the next draw instead.
//
// It treats the settings as [Run] does, but needs no Rate. No step raises the
// loss, so it cannot diverge. With an error, state is that of the last whole step.
func RunLeastSquares(
	ctx context.Context, state *State, problem optim.LeastSquares, lm *optim.LevenbergMarquardt, r Resampling,
	s Settings,
) (optim.Status, error) {
	switch {
	case state == nil || problem == nil || lm == nil:
		return optim.Running, errors.New("a run needs a state, a problem and an optimizer")
	case r.Draw != nil && r.Every < 1:
		return optim.Running, errors.New("resampling needs a positive Every")
	case state.Step == 0:
		state.Optimizer = slices.Concat([]float64{lm.Damping}, state.Params)
	case state.Step < 0 || len(state.Optimizer) != 1+len(state.Params):
		return optim.Running, errOtherRun
	}
	// The optimizer's part of the state is the damping, and the parameters at the last draw.
	lm.Damping = state.Optimizer[0]
	drawn, rng := state.Optimizer[1:], newStepRand(s.Seed)
	if r.Draw != nil && state.Step > 0 {
		step := (state.Step - 1) / r.Every * r.Every
		r.Draw(drawn, step, rng.at(step))
	}

	status, loss := optim.Running, 0.0
	for state.Step < s.Steps {
		if s.Done != nil && s.Done(state) {
			return optim.Stopped, state.save(s)
		}
		if r.Draw != nil && state.Step%r.Every == 0 {
			drawn, status = slices.Clone(state.Params), optim.Running
			r.Draw(drawn, state.Step, rng.at(state.Step))
		}
		err := ctx.Err()
		if err == nil && status == optim.Running {
			loss, status, err = lm.Step(ctx, problem, state.Params)
		}
		switch {
		case err != nil && errors.Is(err, ctx.Err()):
			return optim.Running, cmp.Or(state.save(s), err)
		case err != nil:
			return optim.Running, fmt.Errorf("at step %d: %w", state.Step, err)
		case status != optim.Running && r.Draw == nil:
			state.report(s)
			return status, state.save(s)
		}
		state.Optimizer[0] = lm.Damping
		copy(state.Optimizer[1:], drawn)
		if err := state.advance(loss, s); err != nil {
			return optim.Running, err
		}
	}
	return optim.IterationLimit, state.save(s)
}
