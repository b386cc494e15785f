package congestion

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/law"
)

// Reliability sums up some departures' travel times, in s. Without any, it has no days and is NaN.
type Reliability struct {
	Days           int // on which they were
	Mean, Planning float64
	// The travel time index and the planning time index are the mean and the
	// planning time, which is the 95th percentile, over the trip's free time.
	TravelTimeIndex, PlanningTimeIndex float64
}

// A Period is a part of every day.
type Period struct {
	Start float64 // s after midnight
	Reliability
}

// MorningPeak and EveningPeak, in s after midnight, are the periods of weekdays over which
// the US Federal Highway Administration (FHWA) takes the indices in its Urban Congestion Report.
var (
	MorningPeak = law.Interval{Min: 6 * hour, Max: 9 * hour}
	EveningPeak = law.Interval{Min: 16 * hour, Max: 19 * hour}
)

// Reliability returns that of all departures.
func (t *Trip) Reliability() Reliability { return t.reliability(t.departures()) }

// OnWeekdays returns the reliability of the departures, Monday to Friday, in some periods of the day.
func (t *Trip) OnWeekdays(periods ...law.Interval) Reliability {
	return t.reliability(t.weekdayDepartures(periods))
}

// WeekdayMeans returns the mean time of those departures on each day, by the day's Start.
func (t *Trip) WeekdayMeans(periods ...law.Interval) map[float64]float64 {
	means, counts := map[float64]float64{}, map[float64]float64{}
	for _, d := range t.weekdayDepartures(periods) {
		counts[d.midnight]++
		means[d.midnight] += (d.seconds - means[d.midnight]) / counts[d.midnight]
	}
	return means
}

// ByTimeOfDay returns the reliability in each period of the given seconds that has departures, in order.
func (t *Trip) ByTimeOfDay(seconds float64) []Period {
	byStart := map[float64][]departure{}
	for _, d := range t.departures() {
		start := seconds * math.Floor(d.clock/seconds)
		byStart[start] = append(byStart[start], d)
	}
	var periods []Period
	for _, start := range slices.Sorted(maps.Keys(byStart)) {
		periods = append(periods, Period{start, t.reliability(byStart[start])})
	}
	return periods
}

// A departure is one whose travel time is known.
type departure struct {
	midnight, clock float64
	kind            DayKind
	seconds         float64
}

func (t *Trip) departures() []departure {
	var all []departure
	for i, seconds := range t.Times {
		if !math.IsNaN(seconds) {
			midnight, clock := t.road.wallClock(t.Departures[i])
			all = append(all, departure{float64(midnight.Unix()), clock, t.road.kindOf(midnight), seconds})
		}
	}
	return all
}

func (t *Trip) weekdayDepartures(periods []law.Interval) []departure {
	return slices.DeleteFunc(t.departures(), func(d departure) bool {
		within := func(p law.Interval) bool { return p.Min <= d.clock && d.clock < p.Max }
		return d.kind != Weekday || !slices.ContainsFunc(periods, within)
	})
}

func (t *Trip) reliability(departures []departure) Reliability {
	var times, days []float64
	for _, d := range departures {
		times, days = append(times, d.seconds), append(days, d.midnight)
	}
	mean, planning := stat.Mean(times, nil), quantile(0.95, times)
	return Reliability{len(slices.Compact(days)), mean, planning, mean / t.FreeTime, planning / t.FreeTime}
}
