package detectors

import (
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

// Screened holds readings that have been judged.
type Screened struct {
	// Set has what is faulty repaired, or NaN. That of stations is a copy.
	Set      *sensor.Set
	Verdicts []Verdict
	Notices  notice.List
}

// Screen judges the stations, repairs their readings, and turns occupancy into
// density. The road may be nil, and the vehicle length zero.
func Screen(set *sensor.Set, road *layout.Road, vehicleLength float64) Screened {
	if set.Probes {
		return screenAmongProbes(set)
	}
	if !(set.Interval > 0) {
		return Screened{Set: set}
	}
	repaired := *set
	repaired.Readings = slices.Clone(set.Readings)
	stations := stationsOf(repaired.Readings, func(float64) bool { return true })
	parts := judgeStandstills(stations, set.Interval)
	for _, s := range stations {
		s.remember()
	}
	for _, span := range days(set) {
		parts = append(parts, newDay(stations, span, set.Interval, road).judge()...)
	}
	s := withOccupancy(&repaired, road, vehicleLength)
	s.Verdicts = merged(append(parts, s.Verdicts...))
	var warnings notice.List
	for _, v := range s.Verdicts {
		v.warn(&warnings, set)
	}
	s.Notices = append(warnings, s.Notices...)
	return s
}

// A station holds the readings at one place, in order of time.
type station struct {
	x             float64
	readings      []*sensor.Reading // which repairs change
	read          []sensor.Reading  // as they were before any day's repair
	flows, speeds series.Track      // likewise
}

// stationsOf returns those at the places that keep accepts, in order.
func stationsOf(readings []sensor.Reading, keep func(x float64) bool) (stations []*station) {
	at := map[float64][]*sensor.Reading{}
	for i := range readings {
		if r := &readings[i]; keep(r.Position) {
			at[r.Position] = append(at[r.Position], r)
		}
	}
	for _, x := range slices.Sorted(maps.Keys(at)) {
		s := &station{x: x, readings: at[x]}
		s.remember()
		stations = append(stations, s)
	}
	return stations
}

// remember takes the present readings as those that were read.
func (s *station) remember() {
	s.read, s.flows, s.speeds = s.read[:0], series.Track{}, series.Track{}
	for _, r := range s.readings {
		s.read = append(s.read, *r)
		state := series.StateOf(*r)
		if !math.IsNaN(state.Flow) {
			s.flows.Add(r.Time, state.Flow)
		}
		if !math.IsNaN(state.Speed) {
			s.speeds.Add(r.Time, state.Speed)
		}
	}
}

// index returns that of the first reading at or after t.
func (s *station) index(t float64) int {
	return sort.Search(len(s.read), func(i int) bool { return s.read[i].Time >= t })
}

// near returns the reading whose interval holds t, or one without values.
func (s *station) near(t, interval float64) sensor.Reading {
	if i := s.index(t - interval/2); i < len(s.read) && s.read[i].Time <= t+interval/2 {
		return s.read[i]
	}
	unknown := math.NaN()
	return sensor.Reading{Speed: unknown, Density: unknown, Flow: unknown, Occupancy: unknown}
}

// discard blanks the readings that a verdict says are not used.
func (s *station) discard(v Verdict) {
	for _, span := range v.Spans {
		for _, r := range s.readings[s.index(span[0]):s.index(span[1])] {
			speed := series.StateOf(*r).Speed
			if v.Speeds {
				speed = math.NaN()
			}
			r.Speed, r.Density, r.Flow, r.Occupancy = speed, math.NaN(), math.NaN(), math.NaN()
		}
	}
}

// days cuts the readings' time at local midnights, and at long silences. A few
// hours on the other side of a midnight are too few to judge, and stay with their day.
func days(set *sensor.Set) (spans [][2]float64) {
	const shortest, silence = 3 * 3600, 6 * 3600 // s
	zone := set.Frame.Zone
	if zone == nil {
		zone = time.UTC
	}
	var midnight float64
	for _, r := range set.Readings {
		n := len(spans) - 1
		if n < 0 || r.Time-spans[n][1] > silence || r.Time >= midnight {
			local := time.Unix(int64(r.Time+shortest), 0).In(zone)
			midnight = float64(time.Date(local.Year(), local.Month(), local.Day()+1, 0, 0, 0, 0, zone).Unix())
			if set.Readings[len(set.Readings)-1].Time-midnight < shortest {
				midnight += shortest
			}
			spans = append(spans, [2]float64{r.Time - set.Interval/2})
			n++
		}
		spans[n][1] = r.Time + set.Interval/2
	}
	return spans
}

// faultyRuns returns the runs of steps, half open, in which a hidden chain finds a fault. The
// evidence of a step is from -1 to 1, and a fault needs that of so many steps to be believed.
func faultyRuns(n int, steps float64, evidence func(i int) float64) (runs [][2]int) {
	// A sound step on each side makes a fault cost the same at the edges as within.
	change := [][]float64{{0, steps / 2}, {steps / 2, 0}}
	path := series.MostLikely(n+2, change, func(i int, costs []float64) {
		if i == 0 || i == n+1 {
			costs[1] = math.Inf(1)
		} else if e := evidence(i - 1); !math.IsNaN(e) {
			costs[1] = -min(max(e, -1), 1)
		}
	})
	for i := range n {
		if path[i+1] == 1 && path[i] == 0 {
			runs = append(runs, [2]int{i})
		}
		if path[i+1] == 1 {
			runs[len(runs)-1][1] = i + 1
		}
	}
	return runs
}

// nearestTwo returns the stations on both sides of the n-th of three or more, or the next two at an end.
func nearestTwo(n, count int) [2]int {
	switch n {
	case 0:
		return [2]int{1, 2}
	case count - 1:
		return [2]int{n - 1, n - 2}
	}
	return [2]int{n - 1, n + 1}
}
