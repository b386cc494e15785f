// Package regime divides a station's time into free flow, queue and empty road,
// by a hidden Markov chain, against the free speed of that station's own place.
package regime

import (
	"math"

	"github.com/stackpinn/stackpinn/internal/road/series"
)

// A State is that of the road at a station.
type State int

const (
	Free State = iota
	Queued
	Empty // as beyond a closure
)

// An Observation is what a station shows in one step.
type Observation struct {
	Speed float64 // km/h; NaN if none was read
	// Missing is the number of vehicles that were to be expected, if none came, and otherwise 0.
	Missing float64
	// Vacant says, if none came, that the loop was not covered. A standstill spreads upstream,
	// and an empty road downstream: Blocked and Drained say that it began as the one or the other.
	Vacant, Blocked, Drained bool
}

// Classify returns the most probable states of steps that last so many seconds.
func Classify(observations []Observation, step, freeSpeed float64) []State {
	const (
		shortest = 120  // s, about the least that is a regime and not a wave
		margin   = 0.15 // of the free speed, to each side of series.JamShare, in which a speed is no sure sign
		sure     = 10   // missing vehicles, that chance does not explain
	)
	// Costs are in steps of sure evidence. A road empties and fills by way of free flow.
	// Without any other sign, a road without vehicles is taken to be empty.
	change := max(shortest/step, 0.5) / 2
	changes := [][]float64{
		Free:   {Queued: change, Empty: 0.8 * change},
		Queued: {Free: change, Empty: 2 * change},
		Empty:  {Free: 0.8 * change, Queued: 2 * change, Empty: 0},
	}
	path := series.MostLikely(len(observations), changes, func(i int, costs []float64) {
		o := observations[i]
		if !math.IsNaN(o.Speed) {
			costs[Queued] = min(max((o.Speed/freeSpeed-series.JamShare)/margin, -1), 1)
			costs[Empty] = 0.5 // a stray vehicle may cross an empty road
			return
		}
		if o.Missing == 0 { // nothing was read
			costs[Empty] = 0.1
			return
		}
		// Light traffic leaves such steps by chance, and then they say nothing of a queue.
		costs[Free] = min(max(2*o.Missing/sure-1, 0), 1)
		costs[Empty] = 0.1 * (1 - costs[Free])
		switch {
		case o.Vacant:
			costs[Queued] = 1
		case o.Blocked:
			costs[Empty] = 2 * change
		case o.Drained:
			costs[Queued] = 2.5 * change
		}
	})
	states := make([]State, len(path))
	for i, state := range path {
		states[i] = State(state)
	}
	return states
}

// FreeSpeed returns a station's own: that of its fastest readings, as under a speed limit,
// or the road's where those are a queue that never clears. The flows may be nil.
func FreeSpeed(speeds, flows *series.Track, road float64) float64 {
	// A queue's flow is held at its bottleneck's capacity. So a speed is a limit if it is too
	// high for a queue, or if it holds while the flow varies by the given factor.
	const tooHigh, lowest, varied, span = 0.55, 0.3, 1.3, 900
	own := series.Quantile(0.9, speeds.Values)
	if own > tooHigh*road {
		return min(own, road)
	}
	least, most := math.Inf(1), 0.0
	for i := 0; flows != nil && own > lowest*road && i < len(speeds.Times); {
		from := speeds.Times[i]
		part := speeds.Between(from, from+span)
		i += len(part)
		if q := flows.Mean(from, from+span); len(part) > 2 && speeds.Mean(from, from+span) > 0.9*own && q > 0 {
			least, most = min(least, q), max(most, q)
		}
	}
	if most > varied*least {
		return own
	}
	return road
}
