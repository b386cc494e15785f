package fronts

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/series"
)

// A phase says which of a gap's two stations are queued.
type phase int

const (
	phaseEmpty  phase = iota // neither; a queue may still hide between them
	phaseTail                // the downstream one: a queue's tail lies between them
	phaseHead                // the upstream one: a queue's head does
	phaseFull                // both
	phaseSilent              // one gave no readings
)

// An episode is a run of steps in one phase.
type episode struct {
	phase      phase
	from, to   int     // steps, half open
	start, end float64 // s
	// before and after are the neighbouring phases, or phaseSilent at an edge of the readings.
	before, after phase
}

func (e episode) duration() float64 { return e.end - e.start }

// crosses reports whether the front enters at one station and leaves at the other.
func (e episode) crosses() bool {
	return e.before == phaseEmpty && e.after == phaseFull || e.before == phaseFull && e.after == phaseEmpty
}

// A gap is the road between two neighbouring stations.
type gap struct {
	clock    clock
	up, down *station
	weights  []float64
	episodes []episode
}

func (g *gap) length() float64 { return g.down.x - g.up.x }

func (r *Regimes) gaps() []*gap {
	gaps := make([]*gap, len(r.weights))
	for i := range gaps {
		g := &gap{clock: r.clock, up: r.stations[i], down: r.stations[i+1], weights: r.weights[i]}
		g.findEpisodes()
		gaps[i] = g
	}
	return gaps
}

func (g *gap) phaseAt(i int) (p phase) {
	if math.IsNaN(g.up.speeds[i] + g.down.speeds[i]) {
		return phaseSilent
	}
	if g.down.queued[i] {
		p |= phaseTail
	}
	if g.up.queued[i] {
		p |= phaseHead
	}
	return p
}

func (g *gap) findEpisodes() {
	c := g.clock
	for i, t := range c.times {
		p := g.phaseAt(i)
		if n := len(g.episodes) - 1; !c.follows(i) {
			g.episodes = append(g.episodes, episode{phase: p, from: i, start: t - c.step/2, before: phaseSilent})
		} else if last := &g.episodes[n]; last.phase != p {
			last.after = p
			g.episodes = append(g.episodes, episode{phase: p, from: i, start: last.end, before: last.phase})
		}
		e := &g.episodes[len(g.episodes)-1]
		e.to, e.end, e.after = i+1, t+c.step/2, phaseSilent
	}
}

// frontScales are what the readings show of a road's fronts.
type frontScales struct {
	tailSpeed float64 // the usual one, in m/s
	waveSpeed float64 // m/s
	tailWidth float64 // the scale of a tail's logistic profile, in m
}

// headWidth, in m, is the scale of the profile at a queue's head: vehicles need
// some 200 m to gather speed.
const headWidth = 55

// scalesOf takes the speed and width of the tails that cross whole gaps.
func scalesOf(gaps []*gap, waveSpeed float64) frontScales {
	speeds, widths := []float64{1}, []float64{60} // usual values, which count as one tail
	for _, g := range gaps {
		for _, e := range g.episodes {
			if e.phase != phaseTail || !e.crosses() || g.weights[(e.from+e.to)/2] < 0.5 {
				continue
			}
			speed := min(g.length()/e.duration(), waveSpeed)
			speeds = append(speeds, speed)
			for _, p := range slices.Concat(g.up.passages, g.down.passages) {
				// A passage within a step or two says little of the width.
				if (p.step == e.from || p.step == e.to) && speed*g.clock.step < 150 {
					widths = append(widths, speed*p.duration)
				}
			}
		}
	}
	// A passage leaves out the ends of its curve, which hold a sixth of the integral.
	return frontScales{series.Quantile(0.5, speeds), waveSpeed, min(max(1.2*series.Quantile(0.5, widths), 20), 200)}
}

// A normal is a normal distribution.
type normal struct{ mean, deviation float64 }

// A queuePrior is what is known of a gap's queue at one step, before any counts.
type queuePrior struct {
	phase  phase
	length normal  // m
	memory float64 // s over which a deviation from the mean lasts
}

// priors returns one for each step. A standing head is expected at the given
// distance from the upstream station.
func (g *gap) priors(scales frontScales, bottleneck normal) []queuePrior {
	priors := make([]queuePrior, len(g.clock.times))
	for n, e := range g.episodes {
		for i := e.from; i < e.to; i++ {
			t := min(max(g.clock.times[i], e.start), e.end)
			p := queuePrior{phase: e.phase, memory: max(e.duration()/2, g.clock.step)}
			switch e.phase {
			case phaseFull:
				p.length.mean = g.length()
			case phaseTail:
				p.length, p.memory = g.movingFront(e, t, scales.tailSpeed), min(p.memory, 1800)
			case phaseHead:
				p.length, p.memory = g.head(e, t, scales, bottleneck)
			case phaseEmpty:
				p.length, p.memory = g.hiddenQueue(n, t, scales, bottleneck), 600
			}
			priors[i] = p
		}
	}
	return priors
}

// movingFront returns the queue's length when its front crosses the gap at a
// steady pace, or goes some way in at the given speed and comes back.
func (g *gap) movingFront(e episode, t, speed float64) normal {
	length, done := g.length(), (t-e.start)/e.duration()
	if e.crosses() {
		if e.before == phaseFull {
			done = 1 - done
		}
		return normal{done * length, 0.3 * length * math.Sqrt(done*(1-done))}
	}
	side, since := phaseSilent, math.Inf(1)
	if e.before == phaseEmpty || e.before == phaseFull {
		side, since = e.before, t-e.start
	}
	if (e.after == phaseEmpty || e.after == phaseFull) && e.end-t < since {
		side, since = e.after, e.end-t
	}
	depth := length / 2 * math.Tanh(0.8*speed*since/(length/2))
	if side == phaseFull {
		return normal{length - depth, 0.6 * depth}
	}
	return normal{depth, 0.6 * depth}
}

// stands reports whether an episode's head stays too long to be a wave that crosses the gap.
func (g *gap) stands(e episode, scales frontScales) bool {
	return e.phase == phaseHead && (e.duration() > 2*g.length()/scales.waveSpeed || e.before != phaseFull)
}

// head returns the length of a queue whose head lies in the gap. A head stands
// at the bottleneck, and moves to it or from it as a wave.
func (g *gap) head(e episode, t float64, scales frontScales, bottleneck normal) (length normal, memory float64) {
	if !g.stands(e, scales) {
		return g.movingFront(e, t, scales.waveSpeed), e.duration()
	}
	approach := func(to, seconds float64) {
		reached := min(scales.waveSpeed*seconds/(math.Abs(bottleneck.mean-to)+1), 1)
		length = normal{to + reached*(length.mean-to), reached * length.deviation}
	}
	length = bottleneck
	if e.before == phaseFull {
		approach(g.length(), t-e.start)
	}
	if e.after == phaseFull {
		approach(g.length(), e.end-t)
	}
	return length, 4 * 3600
}

// hiddenQueue returns the length of a queue that has yet to grow from the
// bottleneck to the upstream station, or has drawn back from it, in episode n.
// No other unseen queue is allowed for: real counts drift in ways that look like one.
func (g *gap) hiddenQueue(n int, t float64, scales frontScales, bottleneck normal) normal {
	e, since := g.episodes[n], math.Inf(1)
	if e.after == phaseHead && g.stands(g.episodes[n+1], scales) {
		since = e.end - t
	}
	if e.before == phaseHead && g.stands(g.episodes[n-1], scales) {
		since = min(since, t-e.start)
	}
	gone := scales.tailSpeed * since / bottleneck.mean
	return normal{
		bottleneck.mean * math.Exp(-1.5*gone), math.Hypot(bottleneck.deviation*math.Exp(-gone),
			0.5*bottleneck.mean*(1-math.Exp(-3*gone))*math.Exp(-gone*0.5)),
	}
}

// Discharge returns the usual flow at station i while a queue's head stood just
// upstream of it, or 0 if none did for ten minutes.
func (r *Regimes) Discharge(i int, counts *series.Track) float64 {
	if r == nil {
		return 0
	}
	c, g := r.clock, gap{up: r.stations[i-1], down: r.stations[i]}
	var flows []float64
	for step, q := range c.resample(counts, 0) {
		if g.phaseAt(step) == phaseHead && !math.IsNaN(q) {
			flows = append(flows, q)
		}
	}
	if len(flows) < c.steps(600) {
		return 0
	}
	return series.Quantile(0.5, flows)
}
