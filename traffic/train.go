package traffic

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/train"
)

// Hooks let a caller follow training and continue it later, with the same bits
// as an unbroken run. Any may be nil. Windows count from 0.
type Hooks struct {
	// Save keeps a window's checkpoint, in place of any earlier one. It is called
	// when the window is finished or interrupted, and at least every tenth of the
	// whole run. Load returns the last one, or nil if there is none. Both are
	// called from several goroutines at once.
	Save func(window int, checkpoint []byte) error
	Load func(window int) ([]byte, error)

	// Outdated is told of a window that is computed again, because its checkpoint
	// was made under other covariances, as by another release. It is called as Load is.
	Outdated func(window int)

	// Finished is told of each finished window, and how many of its steps came
	// from a checkpoint. Calls do not overlap.
	Finished func(window, resumedSteps int)
}

// Train trains all windows and returns the model. If ctx ends first, it returns
// its error.
func (p *Plan) Train(ctx context.Context, hooks Hooks) (*Model, error) {
	windows, err := p.train(ctx, func(int) bool { return true }, hooks)
	if err != nil {
		return nil, err
	}
	m := &Model{road: p.road, windows: windows, settings: p.settings}
	m.road.Notices = slices.Clone(p.survey.notices)
	if n := len(slices.DeleteFunc(slices.Clone(windows), func(w window) bool { return !w.Diverged })); n > 0 {
		m.road.Notices.Notef(notice.UntrainedWindows, "training diverged in %d of %d windows, which keep their first guess", n, len(windows))
	}
	p.placeFronts(ctx, m)
	if m.road.Band, err = p.fitBand(ctx, m); err != nil {
		return nil, err
	}
	if !p.survey.probes && ctx.Err() == nil {
		p.survey.agreeWithStations(m)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return m, nil
}

// TrainShare trains only the windows that owns accepts, for hooks.Save to keep.
// Once every window is saved, by any machines, [Plan.Train] only loads them.
func (p *Plan) TrainShare(ctx context.Context, owns func(window int) bool, hooks Hooks) error {
	_, err := p.train(ctx, owns, hooks)
	return err
}

func (p *Plan) train(ctx context.Context, owns func(int) bool, hooks Hooks) ([]window, error) {
	windows := make([]window, len(p.subdomains))
	var reporting sync.Mutex
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(p.survey.threads)
	for i := range windows {
		if !owns(i) {
			continue
		}
		workers.Go(func() error {
			resumed, err := p.finishWindow(ctx, i, &windows[i], hooks)
			if err == nil && hooks.Finished != nil {
				reporting.Lock()
				defer reporting.Unlock()
				hooks.Finished(i, resumed)
			}
			return err
		})
	}
	return windows, workers.Wait()
}

// trainWindow makes window i's first guess and trains its stack from state.
func (p *Plan) trainWindow(ctx context.Context, i int, w *window, state *train.State, save func(*train.State) error) error {
	if err := p.guessWindow(i, w); err != nil {
		return err
	}
	w.Params = make([]float64, p.road.Architecture.stack(new(inputs)).Len()) // which give the first guess
	if !p.hasWaves(i) {
		return nil
	}
	seed := uint64(i)
	network, loss, terms := p.lossOf(i, w)
	wholeLoss := func(params []float64) float64 {
		for _, t := range terms {
			t.drawAll()
		}
		return loss.Func(params)
	}
	untrained := wholeLoss(w.Params)
	if w.Diverged = !numeric.Finite(untrained); w.Diverged {
		return nil
	}
	if state.Params == nil {
		state.Params = make([]float64, loss.Len())
		network.Init(state.Params, stack.Start{Alpha: 0.05, Widen: 4}, seed)
	}
	objective := func(gradient, params []float64, _ int, rng *rand.Rand) float64 {
		for _, t := range terms {
			t.draw(rng)
		}
		return loss.Eval(gradient, params)
	}
	steps := p.settings.Steps
	err := train.Run(ctx, state, objective, optim.NewSOAP(loss.Shapes()), train.Settings{
		Steps: steps, Rate: train.Linear(0.02, 1e-4, steps).WarmUp(20), Seed: seed, Checkpoint: save,
	})
	if w.Diverged = errors.Is(err, train.ErrDiverged); w.Diverged {
		return nil
	} else if err != nil {
		return err
	}
	// A block that has learnt from few readings overshoots, so it is shrunk toward
	// the first guess. It is dropped unless it then fits all its terms better.
	const shrinkage = 0.75
	trained := slices.Clone(state.Params)
	trained[len(trained)-1] *= shrinkage // α
	if wholeLoss(trained) < untrained {
		w.Params = trained
	}
	return nil
}

// hasWaves reports whether window i has anything for a block to learn. Its law
// is for waves, and would only blur a road that two states and a front describe.
func (p *Plan) hasWaves(i int) bool {
	const mostTwoState = 0.65
	samples, weight := p.subdomains[i].samples, 0.0
	for _, u := range samples {
		weight += u.twoState
	}
	return p.regimes == nil || weight < mostTwoState*float64(len(samples))
}

// guessWindow sets all of window i but its parameters.
func (p *Plan) guessWindow(i int, w *window) (err error) {
	subdomain := p.subdomains[i]
	*w = window{Along: subdomain.along, Across: subdomain.across, Frame: frameOf(subdomain.samples, p.road.Speed.Waves.Pace, p.survey.interval/2)}
	var posterior gp.Posterior
	condition := func(c *gp.Covariance, samples []sample, q quantity) gp.Mean {
		err = cmp.Or(err, posterior.Condition(c, observations(samples, q)))
		return posterior.Mean
	}
	w.Speed = condition(&p.road.Speed, subdomain.samples, speed)
	if jam := p.road.Jam; jam != nil {
		w.Jam = condition(&jam.Speed, jam.own(subdomain.samples), speed)
	}
	for in := range p.regimeCount() {
		own := samplesIn(in, subdomain.samples)
		if in != smooth {
			w.States = append(w.States, condition(&p.road.States[in-jammed], own, speed))
		}
		if rates := p.road.Rates; rates != nil {
			w.Rates = append(w.Rates, condition(&rates.Covariances[in], own, rateIn(in)))
		}
	}
	return err
}

// lossOf returns the stack of window i and its loss, whose terms need a draw.
func (p *Plan) lossOf(i int, w *window) (*stack.Stack, *stack.Loss, []*term) {
	l := lossBuilder{newInputs(&p.road, w)}
	terms := []*term{
		l.readingsTerm(p.subdomains[i].samples, p.survey.interval),
		l.lawTerm(rand.New(rand.NewPCG(uint64(i), 1)), p.survey.spacing),
		l.stockTerm(stockChangesIn(p.changes, w.Frame)),
	}
	network := p.road.Architecture.stack(l.inputs)
	loss := stack.NewLoss(network, 0, terms[0], terms[1], terms[2])
	loss.Threads = 1 // the windows share out the processors
	return network, loss, terms
}
