package traffic

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/detectors"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
	"github.com/stackpinn/stackpinn/sensor"
)

// A Detector is the health of one station.
type Detector struct {
	sensor.Station
	Status Status
	// Fault and Reason, a clause such as "it counts 31 % of its neighbours' vehicles, so …", say why it is
	// Distrusted. They are those of its longest fault, and are empty in a model of an earlier release.
	Fault  Fault
	Reason string
	// Available is the share of the road's intervals in which it gave a reading,
	// and LongestOutage the most seconds of them in a row in which it gave none.
	Available, LongestOutage float64
	// CountRatio is its count over the mean of its working neighbours', or NaN without counts.
	CountRatio float64
}

// A Fault is "stuck", "overcounting", "undercounting", "miscounting", "clock_shifted",
// "other_road" or "reads_slow". docs/reconstruction.md describes each.
type Fault = detectors.Fault

// Trusts reports whether a station's reading, as it stands in the set, shows the speed at its time
// and place. One with faulty counts still does, and so does a stuck one at other times.
func (m *Model) Trusts(r sensor.Reading) bool {
	road := &m.estimate.Road
	return !slices.ContainsFunc(road.Distrusted, func(v detectors.Verdict) bool {
		return v.X == r.Position-road.X[0] && v.SpoilsSpeed(r.Time-road.T[0])
	})
}

// A Status sums up a detector's health. The first that applies is given.
type Status string

const (
	Dead         Status = "dead"         // it gave no reading
	Distrusted   Status = "distrusted"   // it has a Fault, for some or all of the time
	Stuck        Status = "stuck"        // over 5 % of its rows were skipped as stuck
	Faulty       Status = "faulty"       // over 5 % of its rows had negative or impossible values
	Intermittent Status = "intermittent" // it missed over 10 % of the intervals
	Healthy      Status = "healthy"
)

// A timetable lays a set's readings out by station and interval.
type timetable struct {
	times    []float64           // of the intervals that the model covers
	readings [][]*sensor.Reading // by station and interval; nil if none
}

func (m *Model) timetableOf(set *sensor.Set) timetable {
	var t timetable
	// Each span between gaps keeps the beat of its own first reading.
	for _, span := range survey.Between(m.estimate.Road.Blanks, m.Domain().T.Length()) {
		for at := span.Min + set.Interval/2; at < span.Max; at += set.Interval {
			t.times = append(t.times, m.estimate.Road.T[0]+at)
		}
	}
	stations := map[float64]int{}
	for n, station := range set.Stations {
		stations[station.Position], t.readings = n, append(t.readings, make([]*sensor.Reading, len(t.times)))
	}
	i := 0
	for k := range set.Readings {
		r := &set.Readings[k]
		for i+1 < len(t.times) && t.times[i+1]-r.Time < r.Time-t.times[i] {
			i++
		}
		if n, ok := stations[r.Position]; ok && i < len(t.times) && math.Abs(r.Time-t.times[i]) <= set.Interval/2 {
			t.readings[n][i] = r
		}
	}
	return t
}

// Detectors returns the health of each station of the set that the model was made from. Probes have none.
func (m *Model) Detectors(set *sensor.Set) []Detector {
	if set.Probes {
		return nil
	}
	table, health := m.timetableOf(set), make([]Detector, len(set.Stations))
	flows := make([]series.Track, len(health))
	for n, station := range set.Stations {
		d, outage := &health[n], 0.0
		for _, r := range table.readings[n] {
			outage += set.Interval
			if r != nil {
				d.Available, outage = d.Available+1, 0
				if q := series.StateOf(*r).Flow; !math.IsNaN(q) {
					flows[n].Add(r.Time, q)
				}
			}
			d.LongestOutage = max(d.LongestOutage, outage)
		}
		d.Station, d.Available = station, d.Available/float64(len(table.times))
		d.Status = statusOf(d)
		if v := detectors.VerdictAt(m.estimate.Road.Distrusted, d.Position-m.estimate.Road.X[0]); v != nil {
			d.Status, d.Fault, d.Reason = Distrusted, v.Fault, v.Reason
		}
	}
	for n := range health {
		var theirs, sides float64
		for _, way := range []int{-1, 1} {
			for k := n + way; 0 <= k && k < len(health); k += way {
				ratio := series.FlowRatio(&flows[k], &flows[n], set.Interval)
				if !math.IsNaN(ratio) && health[k].Status != Distrusted {
					theirs, sides = theirs+ratio, sides+1
					break
				}
			}
		}
		health[n].CountRatio = sides / theirs
	}
	return health
}

func statusOf(d *Detector) Status {
	switch tally := d.Tally; {
	case tally.Kept == 0 && tally.Stuck == 0:
		return Dead
	case 20*tally.Stuck > tally.Rows:
		return Stuck
	case 20*(tally.Negative+tally.Impossible) > tally.Rows:
		return Faulty
	case d.Available < 0.9:
		return Intermittent
	}
	return Healthy
}
