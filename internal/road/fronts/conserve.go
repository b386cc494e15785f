package fronts

import (
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
)

// conserve sets the fill of each of the front's steps, so that the estimate
// holds the vehicles that were counted into the gap, as far as the counts are trusted.
// It only adds: density is convex in speed, so a mean of unsure speeds holds too
// few vehicles, and so does a time-mean speed.
func (q *queueFit) conserve(m *estimate.Model, f *estimate.Front) {
	const (
		unsure, memory = 0.3, 400 // the prior's error, as a share of the vehicles in the queue, and the s that it lasts
		places         = 8
	)
	if q.counts == nil {
		return
	}
	x, piece := field.Centres(q.up.x, q.down.x, places), q.length()/places/1000
	var steps []int
	var points []field.Point
	for i, t := range q.clock.times {
		if q.priors[i].phase != phaseEmpty && q.priors[i].phase != phaseSilent || q.lengths[i].mean > headWidth {
			steps = append(steps, i)
			for _, x := range x {
				points = append(points, field.Point{T: m.Road.T[0] + t, X: m.Road.X[0] + x})
			}
		}
	}
	states := make([]series.State, len(points))
	m.FirstGuess().Predict(states, points)

	b, fillable := q.balance(), make([]float64, len(f.Steps))
	for i := range b.steps {
		s := &b.steps[i]
		s.surplus, s.stock, s.signal, s.rough = s.surplus+s.stock, 0, 0, 0
	}
	for n, i := range steps {
		queued := -q.free[i].Density * q.length() / 1000
		for j, s := range states[n*places:][:places] {
			queued, fillable[i] = queued+piece*s.Density, fillable[i]+piece*s.Density*estimate.AwayFrom(f.X, x[j])
		}
		approach := 0.0 // the vehicles that a tail's unknown shape may hold
		if q.priors[i].phase == phaseTail || q.priors[i].phase == phaseFull && q.up.share[i] < 1 {
			approach = q.contrast(i) * 2 * q.scales.tailWidth
		}
		s := &b.steps[i]
		s.surplus = s.surplus - queued
		s.signal = unsure*max(queued, 0) + approach
		s.persistent = math.Exp(-q.clock.step / memory)
		s.rough = roughStock / 2 * max(queued, 0)
	}
	means, _ := b.smooth(b.fit())
	for _, i := range steps {
		if fillable[i] > 0 {
			share := min(max(means[i]*b.steps[i].signal/fillable[i], 0), 1)
			// Where waves rule, the network has used these counts already.
			share *= series.Smoothstep(0, series.MostTwoState, q.weights[i])
			f.Steps[i].Fill = math.Round(100*share) / 100
		}
	}
}
