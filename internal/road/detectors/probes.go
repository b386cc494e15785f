package detectors

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

// screenAmongProbes sets the clock of any loops among probes by the probes', which is the satellites'.
// Loops share one clock, so no neighbour can show its error.
func screenAmongProbes(set *sensor.Set) Screened {
	repaired := *set
	repaired.Readings = slices.Clone(set.Readings)
	loops, interval := loopsAmong(repaired.Readings)
	if loops == nil {
		return Screened{Set: set}
	}
	probes := passingSpeeds(set.Readings, loops)
	ahead := clockAgainst(probes, loops, interval)
	s := Screened{Set: &repaired}
	var places []float64
	for _, loop := range loops {
		places = append(places, loop.x)
	}
	if lowerToProbes(probes, loops, interval, ahead) {
		s.Notices.Notef(notice.TimeMeanSpeeds, "the speeds read in jams at %s are distrusted: they exceed those of "+
			"the probes that passed, as loops' time-mean speeds do, and were lowered to them",
			series.PlaceNames(set.Frame, places...))
	}
	if ahead == 0 {
		return s
	}
	first, last := set.Readings[0].Time, set.Readings[len(set.Readings)-1].Time
	reason := fmt.Sprintf("clock is %s the probes', so %%s readings are moved by that", clockWords(ahead))
	for _, loop := range loops {
		for _, r := range loop.readings {
			r.Time -= ahead
			if r.Time < first || r.Time > last {
				r.Speed, r.Density, r.Flow = math.NaN(), math.NaN(), math.NaN()
			}
		}
		s.Verdicts = append(s.Verdicts, Verdict{
			X: loop.x, Fault: ClockShifted, Spans: [][2]float64{{first, last}},
			Reason: "its " + fmt.Sprintf(reason, "its"),
		})
	}
	sort.SliceStable(repaired.Readings, func(i, j int) bool {
		return repaired.Readings[i].Time < repaired.Readings[j].Time
	})
	s.Notices.Warnf(notice.DistrustedStation, "the stations at %s are distrusted: their %s",
		series.PlaceNames(set.Frame, places...), fmt.Sprintf(reason, "their"))
	return s
}

// lowerToProbes turns the loops' time-mean speeds in jams into space-mean ones, and reports whether
// that mattered. Probes report at steady times, so the mean of their readings is a space-mean speed.
func lowerToProbes(probes []series.Track, loops []*station, interval, ahead float64) (lowered bool) {
	const fewest = 8 // intervals in a jam that a probe passed in
	var speeds []float64
	for _, loop := range loops {
		speeds = append(speeds, loop.speeds.Values...)
	}
	free := max(series.Quantile(0.9, speeds), series.SlowestRoad)
	var own, theirs, intervals float64
	for n, loop := range loops {
		for i, t := range loop.speeds.Times {
			passing := probes[n].Between(t-ahead-interval/2, t-ahead+interval/2)
			if v := loop.speeds.Values[i]; v < series.JamShare*free && len(passing) > 0 {
				own += v * float64(len(passing))
				theirs += floats.Sum(passing)
				intervals++
			}
		}
	}
	ratio := max(theirs/own, 1/mostRatio)
	if intervals < fewest || !(ratio < 1-series.Agreement) {
		return false
	}
	for _, loop := range loops {
		for _, r := range loop.readings {
			r.Speed *= math.Pow(ratio, queuedShare(r.Speed, free))
		}
	}
	return true
}

// loopsAmong returns the places that report moving traffic on a steady beat, and their interval.
func loopsAmong(readings []sensor.Reading) (loops []*station, interval float64) {
	const fewest, shortest = 8, 20 // readings, and s between them; a probe that waits reports faster
	times := map[float64]int{}
	for _, r := range readings {
		times[r.Position]++
	}
	for _, s := range stationsOf(readings, func(x float64) bool { return times[x] >= fewest }) {
		if len(s.speeds.Times) < fewest {
			continue
		}
		var gaps []float64
		for i, t := range s.speeds.Times[1:] {
			gaps = append(gaps, t-s.speeds.Times[i])
		}
		gap, scatter := series.MedianAndDeviation(gaps)
		if gap >= shortest && scatter < gap/100 && series.Quantile(0.5, s.speeds.Values) > series.Crawl {
			loops, interval = append(loops, s), max(interval, gap)
		}
	}
	return loops, interval
}

// passingSpeeds returns, for each loop, the speeds of the probes near it.
func passingSpeeds(readings []sensor.Reading, loops []*station) []series.Track {
	const near = 100 // m
	tracks := make([]series.Track, len(loops))
	from := func(x float64) int { return sort.Search(len(loops), func(n int) bool { return loops[n].x >= x }) }
	for _, r := range readings {
		if n := from(r.Position); math.IsNaN(r.Speed) || n < len(loops) && loops[n].x == r.Position {
			continue
		}
		for n := from(r.Position - near); n < from(r.Position+near); n++ {
			tracks[n].Add(r.Time, r.Speed)
		}
	}
	return tracks
}

// clockAgainst returns the seconds by which the loops' clock is ahead of the probes', or 0.
func clockAgainst(probes []series.Track, loops []*station, interval float64) float64 {
	const farthest, step = 2 * 3600, 30 // s
	// A shift must pay for a fault by the variance that it takes off the logarithms of the speeds' ratios,
	// so a steady factor, as of time-mean speeds, does not count. It must keep most of the readings.
	const kept, fewest = 0.7, 30
	const together = 4 // readings that err alike, as one jam passes
	differences := func(ahead float64) (all []float64) {
		for n, loop := range loops {
			for i, t := range loop.speeds.Times {
				if v := probes[n].Mean(t-ahead-interval/2, t-ahead+interval/2); !math.IsNaN(v) {
					all = append(all, math.Log((loop.speeds.Values[i]+series.Crawl)/(v+series.Crawl)))
				}
			}
		}
		return all
	}
	unshifted := differences(0)
	if len(unshifted) < fewest {
		return 0
	}
	independent := float64(len(unshifted)) / together
	best, least := 0.0, math.Exp(-2*faultCost/independent)*stat.Variance(unshifted, nil)
	for ahead := float64(-farthest); ahead <= farthest; ahead += step {
		shifted := differences(ahead)
		variance := stat.Variance(shifted, nil)
		if float64(len(shifted)) >= kept*float64(len(unshifted)) && variance < least {
			best, least = ahead, variance
		}
	}
	if math.Abs(best) < interval/2 { // which the averaging alone may suggest
		return 0
	}
	return best
}
