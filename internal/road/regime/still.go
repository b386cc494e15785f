package regime

import (
	"maps"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/sensor"
)

// GiveSpeeds completes the readings in which no vehicle passed a station that usually counts
// many. A queue stands still there, or else the road is empty and could be driven at its free speed.
func GiveSpeeds(readings []sensor.Reading, interval, roadSpeed float64) {
	at := map[float64]*station{}
	lost := lostTimes(readings)
	for i := range readings {
		r := &readings[i]
		if lost[r.Time] {
			continue
		}
		if at[r.Position] == nil {
			at[r.Position] = new(station)
		}
		at[r.Position].add(r)
	}
	stations := []*station{{}} // with one that reads nothing beyond each end
	for _, x := range slices.Sorted(maps.Keys(at)) {
		stations = append(stations, at[x])
	}
	stations = append(stations, &station{})
	for n, s := range stations {
		if s.speeds.Values != nil && slices.Contains(s.flows.Values, 0) {
			s.giveSpeeds(stations[n-1], stations[n+1], interval, FreeSpeed(&s.speeds, &s.flows, roadSpeed))
		}
	}
}

// lostTimes returns those from which all stations count nothing at once, until one counts again.
// A queue and an empty road spread from station to station, so that is a break in the feed.
func lostTimes(readings []sensor.Reading) map[float64]bool {
	lost := map[float64]bool{}
	sudden := false // whether every station counted, until none did
	for from, to := 0, 0; from < len(readings); from = to {
		var counting, idle bool
		for ; to < len(readings) && readings[to].Time == readings[from].Time; to++ {
			counting = counting || readings[to].Flow > 0
			idle = idle || readings[to].Flow == 0
		}
		if counting {
			sudden = !idle
		} else if sudden && idle && to-from > 1 {
			lost[readings[from].Time] = true
		}
	}
	return lost
}

type station struct {
	readings      []*sensor.Reading
	speeds, flows series.Track
}

func (s *station) add(r *sensor.Reading) {
	s.readings = append(s.readings, r)
	state := series.StateOf(*r)
	if !math.IsNaN(state.Speed) {
		s.speeds.Add(r.Time, state.Speed)
	}
	if !math.IsNaN(state.Flow) {
		s.flows.Add(r.Time, state.Flow)
	}
}

// onset says how the silence that begins with reading i spread along the road. A stray flow does not end it.
func (s *station) onset(i int, before, next *station, interval, stray float64) (blocked, drained bool) {
	flow := func(of *station, i int) float64 {
		t := s.readings[i].Time
		return of.flows.Mean(t-interval/2, t+interval/2)
	}
	last := i
	for last+1 < len(s.readings) && s.readings[last+1].Flow < stray {
		last++
	}
	outlasted := flow(next, i) > stray && flow(next, last) < stray
	return flow(next, i-1) == 0, outlasted || flow(before, i-1) < stray
}

func (s *station) giveSpeeds(before, next *station, interval, freeSpeed float64) {
	const recent = 900 // s, whose flow would have gone on
	lately := 2.5 * interval
	observations := make([]Observation, len(s.readings))
	expected, ended := 0.0, math.Inf(-1) // vehicles in an interval, and when none last came
	for i, r := range s.readings {
		o := &observations[i]
		o.Speed = series.StateOf(*r).Speed
		if r.Flow != 0 || !math.IsNaN(o.Speed) {
			continue
		}
		if i > 0 && s.readings[i-1].Flow > 0 {
			last := s.readings[i-1].Time
			usual := s.flows.Mean(last-recent, r.Time) * interval / 3600
			// Traffic ends here, unless the last vehicle was a stray one.
			if s.flows.Mean(last-lately, r.Time)*interval/3600 > expected/4 || last-ended > recent {
				expected = usual
				o.Blocked, o.Drained = s.onset(i, before, next, interval, usual/10*3600/interval)
			}
		}
		ended = r.Time
		// Chance leaves a vehicle's due even where the flow is nil.
		o.Missing, o.Vacant = max(expected, 1), r.Occupancy < 1 || r.Density == 0
	}
	usual := min(series.Quantile(0.7, s.speeds.Values), freeSpeed)
	if usual < series.JamLimit*freeSpeed {
		usual = freeSpeed
	}
	states := Classify(observations, interval, freeSpeed)
	jamDensity := s.jamDensity(states, interval, freeSpeed)
	for i, state := range states {
		switch r := s.readings[i]; {
		case observations[i].Missing == 0:
		case state == Empty:
			r.Speed, r.Density = usual, 0
		case state == Queued && !observations[i].Vacant:
			r.Speed, r.Density = 0, jamDensity
		}
	}
}

// jamDensity returns that of a standing queue, or NaN. It is at least that of the station's moving
// queues. It discharges at the road's capacity, which also gives it by the triangular diagram.
func (s *station) jamDensity(states []State, interval, freeSpeed float64) float64 {
	const discharge = 300 // s
	density := s.flows.Peak(max(discharge, interval)) * (1/freeSpeed - series.TypicalPace/series.Kmh)
	var queued []float64
	for i, state := range states {
		if k := series.StateOf(*s.readings[i]).Density; state == Queued && !math.IsNaN(k) {
			queued = append(queued, k)
		}
	}
	if queued != nil {
		density = max(density, series.Quantile(0.5, queued))
	}
	if density == 0 {
		return math.NaN()
	}
	return density
}
