package fronts

import (
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
)

// A queueFit places the queue in one gap, at every step.
type queueFit struct {
	*gap
	scales     frontScales
	bottleneck normal // where a head is expected, in m from the upstream station
	priors     []queuePrior
	// The states along the gap, as means over it.
	jam, free []series.State
	packing   float64    // see packingOf
	counts    *gapCounts // nil if a station does not count
	lengths   []normal   // the posterior
}

// Place gives the model its fronts, in each gap that two states describe at some time.
// If ctx ends, the model is left unfinished.
func (r *Regimes) Place(ctx context.Context, s *survey.Survey, m *estimate.Model) {
	gaps := r.gaps()
	scales := scalesOf(gaps, -1/m.Road.Speed.Waves.Pace)
	var fits []*queueFit
	for _, g := range gaps {
		if slices.Max(g.weights) > 0 && ctx.Err() == nil {
			q := &queueFit{
				gap: g, scales: scales, bottleneck: bottleneckIn(s, g), jam: meanStates(m, g, series.Jammed),
				free: meanStates(m, g, series.Flowing), packing: 1,
			}
			q.priors = g.priors(scales, q.bottleneck)
			if m.HasDensity() {
				q.counts = netCounts(s, g)
			}
			fits = append(fits, q)
		}
	}
	packing := packingOf(ctx, fits, s.Threads)
	fronts := make([]estimate.Front, len(fits))
	eachGap(ctx, fits, s.Threads, func(i int, q *queueFit) {
		q.packing = packing
		q.infer()
		fronts[i] = q.front()
		alone := *m // the estimate in a gap does not depend on the other gaps' fronts
		alone.Road.Fronts, alone.Threads = fronts[i:i+1], 1
		q.conserve(&alone, &fronts[i])
		compact(&fronts[i])
	})
	m.Road.Fronts = fronts
}

// eachGap shares the gaps among threads, until ctx ends.
func eachGap(ctx context.Context, fits []*queueFit, threads int, do func(i int, q *queueFit)) {
	var workers errgroup.Group
	workers.SetLimit(threads)
	for i, q := range fits {
		workers.Go(func() error {
			if ctx.Err() == nil {
				do(i, q)
			}
			return nil
		})
	}
	workers.Wait()
}

// packingOf returns how much denser queues are than the stations suggest, from
// the vehicles that it takes to fill whole gaps. Flow over a time-mean speed can
// give half the true density.
func packingOf(ctx context.Context, fits []*queueFit, threads int) float64 {
	const unknown, leastError = 0.5, 0.1 // standard deviations: without counts, and of one gap's
	shares, weights := make([]float64, len(fits)), make([]float64, len(fits))
	eachGap(ctx, fits, threads, func(i int, q *queueFit) {
		if q.counts == nil || !slices.ContainsFunc(q.episodes, episode.crosses) {
			return
		}
		b := q.balance()
		b.lasting = 1
		noise := b.fit()
		noise.density = 2 * unknown
		_, share := b.filter(noise, nil)
		shares[i], weights[i] = share.mean, 1/(share.deviation*share.deviation+leastError*leastError)
	})
	excess := floats.Dot(weights, shares) / (floats.Sum(weights) + 1/(unknown*unknown))
	// A time-mean speed is never too low, so a queue is never looser.
	return 1 + min(max(excess, 0), 2)
}

// bottleneckIn returns where in a gap a queue's head is likely to stand: at a
// lane drop, else just past an on-ramp, else anywhere.
func bottleneckIn(s *survey.Survey, g *gap) normal {
	within := func(x float64) bool { return series.InGap(x, g.up.x, g.down.x) }
	for i, lanes := range s.Layout.Lanes {
		if i > 0 && lanes.Count < s.Layout.Lanes[i-1].Count && within(lanes.From) {
			return normal{lanes.From - g.up.x, 50}
		}
	}
	anywhere := normal{g.length() / 2, g.length() / math.Sqrt(12)}
	for _, ramp := range slices.Backward(s.Layout.Ramps) {
		if within(ramp.At) && !ramp.Off {
			return normal{min(ramp.At+100, (ramp.At+g.down.x)/2) - g.up.x, min(150, anywhere.deviation)}
		}
	}
	return anywhere
}

// meanStates returns one regime's state at each step, averaged over a gap.
func meanStates(m *estimate.Model, g *gap, r series.Regime) []series.State {
	places := field.Centres(g.up.x, g.down.x, 3)
	grid := field.New(g.clock.times, places)
	states, means := make([]series.State, len(grid.U)), make([]series.State, len(grid.T))
	points := grid.Points()
	for i, p := range points {
		if step := i / len(places); r == series.Jammed {
			points[i] = m.Road.QueueSource(p,
				estimate.ToQueue([2]float64{g.up.x, g.down.x}, p.X, g.up.share[step], g.down.share[step]))
		}
	}
	m.InChunks(len(points), func(from, to int) { m.RegimeStates(states[from:to], points[from:to], r, 0) })
	for i, s := range states {
		step, place := i/len(places), i%len(places)
		if r == series.Jammed {
			s.Density *= m.Road.LanesAt(places[place]) / m.Road.LanesAt(points[i].X)
		}
		if phase := g.phaseAt(step); r == series.Flowing || phase == phaseFull || phase == phaseTail {
			means[step].Add(1/float64(len(places)), s)
		} else if place == 0 { // the queue lies upstream of a bottleneck, beyond which the road may be narrower
			means[step] = s
		}
	}
	return means
}

// contrast returns the vehicles that a metre of queue holds beyond those of free flow.
func (q *queueFit) contrast(i int) float64 {
	return max(q.packing*q.jam[i].Density-q.free[i].Density, 0) / 1000
}

// lag returns how far into the queue the density is half way, from where the
// speed is, for a front of the given width. Density goes as 1/(speed + wave
// speed), which shifts a logistic profile by this much.
func (q *queueFit) lag(i int, width float64) float64 {
	w := series.Kmh * q.scales.waveSpeed
	return width * max(math.Log((q.free[i].Speed+w)/(q.jam[i].Speed+w)), 0)
}

// denseLength returns how much of a queue of the given length has the jam's density.
func (q *queueFit) denseLength(i int, length float64) float64 {
	switch q.priors[i].phase {
	case phaseFull:
		return max(length-q.lag(i, q.scales.tailWidth)*(1-q.denseShare(i, q.up.share[i])), 0)
	case phaseTail:
		return max(length-q.lag(i, q.scales.tailWidth), 0)
	case phaseHead:
		return max(length-q.lag(i, headWidth)-q.lag(i, q.scales.tailWidth)*(1-q.denseShare(i, q.up.share[i])), 0)
	}
	return max(length-q.lag(i, headWidth+q.scales.tailWidth), length/4)
}

// denseShare returns how far the density is toward the jam's, where the speed is that share of the way.
func (q *queueFit) denseShare(i int, share float64) float64 {
	return share / (share + (1-share)*math.Exp(q.lag(i, 1)))
}

// balance returns that of the gap's counts, under the priors.
func (q *queueFit) balance() balance {
	const lasting = 900 // s, for which an error in the queue's density does
	c, net := q.clock, q.counts.net
	b := balance{steps: make([]balanceStep, len(net)), seconds: c.step, lasting: math.Exp(-c.step / lasting)}
	total := 0.0
	for i, prior := range q.priors {
		s := &b.steps[i]
		*s = balanceStep{surplus: math.NaN(), slack: vague, signal: q.contrast(i) * prior.length.deviation}
		if math.IsNaN(net[i]) || prior.phase == phaseSilent {
			continue
		}
		s.rough = roughSignal * s.signal
		s.stock = q.contrast(i) * q.denseLength(i, prior.length.mean)
		s.surplus, total = total+net[i]/2-s.stock-q.free[i].Density*q.length()/1000, total+net[i]
		s.counted, s.queued = q.counts.passed[i], prior.length.mean/q.length()
		if c.follows(i) {
			s.changed = prior.phase != q.priors[i-1].phase
			s.slack, s.persistent = q.counts.slack[i], math.Exp(-c.step/prior.memory)
		}
	}
	b.imbalance = b.meanImbalance()
	return b
}

// infer sets the posterior lengths.
func (q *queueFit) infer() {
	for _, prior := range q.priors {
		q.lengths = append(q.lengths, prior.length)
	}
	if q.counts == nil {
		return
	}
	b := q.balance()
	means, deviations := b.smooth(b.fit())
	for i, prior := range q.priors {
		spread := prior.length.deviation
		q.lengths[i] = normal{prior.length.mean + spread*means[i], spread * deviations[i]}
	}
}
