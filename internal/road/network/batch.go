package network

import (
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// A term is one part of a window's loss: a sum of squared residuals over a pool of
// cases, each a group of points. Every step estimates the sum from a fresh batch. The
// pool is fixed, because the first guess costs more to evaluate than the network.
type term struct {
	residuals *stack.ResidualTerm
	pool      []field.Point
	batch     int
	drawn     []int // the cases of the batch
}

// newTerm takes a function that stores the given number of residuals of one case.
func newTerm(name string, pool []field.Point, group, count, batch int, reads mlp.Channels,
	residuals func(r []dual.Number, index int, jets []stack.Jet)) *term {
	t := &term{pool: pool, batch: batch}
	t.residuals = stack.NewResidualTerm(name, nil, reads, func(r []dual.Number, s *stack.Sample) {
		residuals(r, t.drawn[s.Index], s.Jets)
	})
	t.residuals.Group, t.residuals.Count = group, count
	// lossUnit brings the loss, a sum of some hundreds of squared standard scores, to about 1.
	const lossUnit = 1e-3
	t.residuals.Weight = lossUnit * float64(t.cases())
	// Stage 0 is the first guess, which has nothing to learn.
	t.residuals.PerStage = func(stage int) (float64, mlp.Channels) { return float64(min(stage, 1)), reads }
	return t
}

func (t *term) cases() int { return len(t.pool) / t.residuals.Group }

// take makes a batch of n cases, which next names in turn.
func (t *term) take(n int, next func(k int) int) {
	r := t.residuals
	t.drawn, r.Points = t.drawn[:0], r.Points[:0]
	for k := range n {
		i := next(k)
		t.drawn = append(t.drawn, i)
		r.Points = append(r.Points, t.pool[i*r.Group:][:r.Group]...)
	}
}

// A windowLoss is the sum of a window's terms.
type windowLoss struct {
	Network *stack.Stack
	Loss    *stack.Loss
	terms   []*term
}

func newWindowLoss(network *stack.Stack, terms ...*term) *windowLoss {
	var residuals []stack.Term
	for _, t := range terms {
		residuals = append(residuals, t.residuals)
	}
	loss := stack.NewLoss(network, 0, residuals...)
	loss.Threads = 1 // the windows share out the processors
	return &windowLoss{network, loss, terms}
}

// whole returns the loss over all cases.
func (l *windowLoss) whole(params []float64) float64 {
	for _, t := range l.terms {
		t.take(t.cases(), func(k int) int { return k })
	}
	return l.Loss.Func(params)
}

// Sampled is the [train.Objective] that draws a batch of each term.
func (l *windowLoss) Sampled(gradient, params []float64, _ int, rng *rand.Rand) float64 {
	for _, t := range l.terms {
		t.take(min(t.batch, t.cases()), func(int) int { return rng.IntN(t.cases()) })
	}
	return l.Loss.Eval(gradient, params)
}
