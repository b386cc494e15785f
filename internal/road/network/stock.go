package network

import (
	"math"
	"sort"

	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
)

// A stockChange is the law of conservation for the road between two neighbouring
// stations: over a span of time, it gains the vehicles that the first counts and
// the second does not. It is a term of the stack's loss.
type stockChange struct {
	t, x     [2]float64
	gain     float64 // vehicles, with ramps and steady miscounts taken out
	variance float64 // of the gain
}

const (
	changeSpan = 60 // s, or the next whole number of intervals
	// rampSpans is the number of spans on each side from which a change's steady
	// surplus and its variance are judged.
	rampSpans     = 20
	miscountShare = 0.02 // the least error of a count
)

// stockChangesOf returns the survey's changes by pair of stations, each in order of time.
func stockChangesOf(s *survey.Survey) [][]stockChange {
	if s.Probes {
		return nil
	}
	counted := series.Having(s.Samples, series.Density)
	flows, densities := series.TracksOf(counted, series.Flow, 0), series.TracksOf(counted, series.Density, 0)
	var all [][]stockChange
	for i := 1; i < len(flows); i++ {
		all = append(all, stockChangesBetween(flows[i-1:i+1], densities[i-1:i+1], s.Interval))
	}
	return all
}

// stockChangesBetween returns the changes of two stations, given their tracks.
func stockChangesBetween(flows, densities []series.Track, interval float64) []stockChange {
	intervals := int(math.Ceil(changeSpan / interval))
	span, stride := float64(intervals)*interval, max(intervals/4, 1)
	in, out := flows[0], flows[1]
	// roughStock is the number of vehicles between the stations, by the trapezoidal rule.
	roughStock := func(t float64) float64 {
		return (densities[0].At(t) + densities[1].At(t)) / 2 * (out.X - in.X) / 1000
	}

	var changes []stockChange
	var surplus []float64
	for j := 0; j < len(in.Times); j += stride {
		from := in.Times[j] - interval/2
		entered, left := in.Count(from, span, intervals), out.Count(from, span, intervals)
		if gain := entered - left; !math.IsNaN(gain) {
			miscount := miscountShare * entered
			changes = append(changes,
				stockChange{[2]float64{from, from + span}, [2]float64{in.X, out.X}, gain, 1 + miscount*miscount})
			surplus = append(surplus, gain-(roughStock(from+span)-roughStock(from)))
		}
	}
	overlap := intervals / stride // how many changes share each reading
	for j := range changes {
		ramps, deviation := series.MedianAndDeviation(surplus[max(j-rampSpans*overlap, 0):min(j+rampSpans*overlap+1,
			len(surplus))])
		changes[j].gain -= ramps
		changes[j].variance = (changes[j].variance + deviation*deviation) * float64(overlap)
	}
	return changes
}

// stockChangesIn returns those that lie wholly in a frame.
func stockChangesIn(all [][]stockChange, f estimate.Frame) []stockChange {
	var inside []stockChange
	for _, pair := range all {
		if len(pair) == 0 || pair[0].x[0] < f.X[0] || pair[0].x[1] > f.X[1] {
			continue
		}
		// Waves move upstream, so a change's phase is least at its first corner.
		first := sort.Search(len(pair), func(i int) bool { return pair[i].t[0]-f.Pace*pair[i].x[0] >= f.Phase[0] })
		for _, b := range pair[first:] {
			if b.t[1]-f.Pace*b.x[1] > f.Phase[1] {
				break
			}
			inside = append(inside, b)
		}
	}
	return inside
}
