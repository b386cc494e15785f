package network

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/kriging"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/train"
)

// A Trainer trains the residual block of each window.
type Trainer struct {
	fit     *kriging.Fit
	changes [][]stockChange // nil if density is unknown
	steps   int
}

// NewTrainer also gives the road its architecture.
func NewTrainer(fit *kriging.Fit, steps int) *Trainer {
	fit.Road.Architecture = estimate.Architecture{Blocks: 1, Hidden: []int{24, 24}}
	t := &Trainer{fit: fit, steps: steps}
	if fit.Road.Rates != nil && fit.Survey.Interval < series.WavelessInterval {
		t.changes = stockChangesOf(fit.Survey)
	}
	return t
}

// ParamCount returns the number of a window's parameters.
func (t *Trainer) ParamCount() int { return t.fit.Road.Architecture.Stack(new(estimate.Inputs)).Len() }

// TrainWindow trains the block of window i, which has its first guess, from state.
func (t *Trainer) TrainWindow(ctx context.Context, i int, w *estimate.Window, state *train.State,
	save func(*train.State) error) error {
	w.Params = make([]float64, t.ParamCount()) // which give the first guess
	if !t.hasWaves(i) {
		return nil
	}
	loss := t.LossOf(i, w)
	untrained := loss.whole(w.Params)
	if !numeric.Finite(untrained) {
		w.Diverged = true
		return nil
	}
	seed := uint64(i)
	if state.Params == nil {
		state.Params = make([]float64, len(w.Params))
		loss.Network.Init(state.Params, stack.Start{Alpha: 0.05, Widen: 4}, seed)
	}
	err := train.Run(ctx, state, loss.Sampled, optim.NewSOAP(loss.Loss.Shapes()), train.Settings{
		Steps: t.steps, Rate: train.Linear(0.02, 1e-4, t.steps).WarmUp(20), Seed: seed, Checkpoint: save,
	})
	if errors.Is(err, train.ErrDiverged) {
		w.Diverged = true
		return nil
	} else if err != nil {
		return err
	}
	if loss.whole(state.Params) < untrained {
		w.Params = slices.Clone(state.Params)
	}
	return nil
}

// Improves reports whether a block that was trained under another first guess
// lowers the loss of window i, and so may be kept. Without waves, only an empty one may.
func (t *Trainer) Improves(i int, w *estimate.Window, params []float64) bool {
	if len(params) != t.ParamCount() {
		return false
	}
	if !t.hasWaves(i) {
		return !slices.ContainsFunc(params, func(v float64) bool { return v != 0 })
	}
	loss := t.LossOf(i, w)
	return loss.whole(params) < loss.whole(make([]float64, len(params)))
}

// hasWaves reports whether window i has anything for a block to learn. Its law
// is for waves. Long intervals show none, and it would only blur a road that two states describe.
func (t *Trainer) hasWaves(i int) bool {
	if t.fit.Survey.Interval >= series.WavelessInterval {
		return false
	}
	samples, weight := t.fit.Subdomains[i].Samples, 0.0
	for _, u := range samples {
		weight += u.TwoState
	}
	return t.fit.Road.States == nil || weight < series.MostTwoState*float64(len(samples))
}

// LossOf returns the loss of window i.
func (t *Trainer) LossOf(i int, w *estimate.Window) *windowLoss {
	s, in := t.fit.Survey, estimate.NewInputs(&t.fit.Road, w)
	return newWindowLoss(t.fit.Road.Architecture.Stack(in),
		readingsTerm(in, t.fit.Subdomains[i].Samples, s.Interval),
		lawTerm(in, rand.New(rand.NewPCG(uint64(i), 1)), s.Spacing),
		stockTerm(in, stockChangesIn(t.changes, w.Frame)),
	)
}
