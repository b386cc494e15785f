package pinn

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/train"
)

// Hooks let a caller watch, save and continue a run. Each may be nil.
type Hooks struct {
	// Progress is called about 200 times in a run.
	Progress func(train.Progress)
	// Checkpoint is called at least every tenth of the run, at its end, and when
	// the context is cancelled. Its error ends the run.
	Checkpoint func([]byte) error
	// Resume is a checkpoint to continue from, with the same bits as an unbroken run.
	Resume []byte
}

// Train trains a model of p.
//
// If training diverges, Train returns the last good model beside an error that
// wraps [train.ErrDiverged]. With any other error the result is nil.
func Train(ctx context.Context, p Problem, s Settings, hooks Hooks) (*Result, error) {
	o, err := newObjective(p, s)
	if err != nil {
		return nil, err
	}
	run := train.Settings{Steps: s.Steps, Rate: s.schedule(), Seed: s.Seed, Progress: hooks.Progress}
	if trial := s.trialSteps(); trial > 0 {
		run.Done = func(state *train.State) bool { return state.Step == trial && o.converged(state.Params) }
	}
	state := &train.State{Params: o.start()}
	if hooks.Checkpoint != nil || hooks.Resume != nil {
		saver := newCheckpointer(o)
		if hooks.Resume != nil {
			if err := saver.restore(state, hooks.Resume); err != nil {
				return nil, err
			}
		}
		if hooks.Checkpoint != nil {
			run.Checkpoint = func(state *train.State) error { return saver.save(state, hooks.Checkpoint) }
		}
	}

	var optimizer optim.Optimizer
	if s.Optimizer == SOAP {
		soap := optim.NewSOAP(o.loss.Shapes())
		soap.Beta1, soap.Beta2 = knob("b1", 0.95), knob("b2", 0.99)
		optimizer = soap
	} else {
		optimizer = optim.NewAdam(o.loss.Len())
	}
	result := &Result{ResumedFrom: state.Step}
	err = train.Run(ctx, state, o.step, optimizer, run)
	if err == nil && s.LBFGS > 0 {
		result.Finish, err = o.finish(ctx, state.Params)
	}
	if err != nil && !errors.Is(err, train.ErrDiverged) {
		return nil, err
	}
	result.Steps, result.History = state.Step, state.History
	result.Model = o.model(state.Params)
	result.Verdict = o.judge(state.Params)
	return result, err
}

// trialSteps returns the length of the short first run, or zero if there is none.
func (s Settings) trialSteps() int {
	if !s.StopEarly || s.Steps < 1000 {
		return 0
	}
	return s.Steps / 6
}

// schedule lets the rate fall over the short first run, if any, and again over the rest.
func (s Settings) schedule() train.Schedule {
	fall := func(steps int) train.Schedule {
		rate := train.Exponential(s.Rate, s.FinalRate, steps)
		if s.Optimizer == SOAP {
			if knob("lin", 0) > 0 {
				p := knob("lin", 0)
				rate = func(step int) float64 {
					return s.FinalRate + (s.Rate-s.FinalRate)*math.Pow(max(0, 1-float64(step)/float64(steps)), p)
				}
			}
			rate = rate.WarmUp(min(100, steps/10))
		}
		return rate
	}
	trial := s.trialSteps()
	first, second := fall(trial), fall(s.Steps-trial)
	return func(step int) float64 {
		if step < trial {
			return first(step)
		}
		return second(step - trial)
	}
}

// finish runs L-BFGS on one fixed set of points, large enough not to be overfitted.
func (o *objective) finish(ctx context.Context, params []float64) (*optim.Finish, error) {
	const physicsPoints = 16384
	o.settle(params)
	o.draw(max(physicsPoints/max(o.settings.PhysicsPoints, o.settings.DataPoints), 1), rand.New(rand.NewPCG(o.settings.Seed, 0)))
	finish, err := optim.LBFGS(ctx, params, o.eval, o.settings.LBFGS)
	return &finish, err
}
