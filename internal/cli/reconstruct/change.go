package reconstruct

import (
	"fmt"
	"math"
	"sort"
	"time"

	"github.com/stackpinn/stackpinn/congestion"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/sensor"
)

// readCompareDate returns the midnight, on the readings' clock, that --compare names.
func readCompareDate(text string, set *sensor.Set) (time.Time, error) {
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return date, fmt.Errorf("--compare needs a date such as 2025-04-14, not %q", text)
	}
	if set.Frame.Clock != sensor.Calendar {
		return date, fmt.Errorf("--compare %s needs readings with dates, and these have none", text)
	}
	// The spread between days needs two of a kind on each side.
	const weekday, weekend = 0, 1
	var before, after [2]int
	var first, last time.Time
	for _, r := range set.Readings {
		own := wallTime(set.Frame, r.Time).Truncate(24 * time.Hour)
		if own.Equal(last) {
			continue
		}
		if first.IsZero() {
			first = own
		}
		last = own
		kind := weekday
		if own.Weekday() == time.Saturday || own.Weekday() == time.Sunday {
			kind = weekend
		}
		if own.Before(date) {
			before[kind]++
		} else {
			after[kind]++
		}
	}
	if min(before[weekday], after[weekday]) < 2 && min(before[weekend], after[weekend]) < 2 {
		return date, fmt.Errorf("--compare %s needs two weekdays on each side of it, or two days of weekends; the "+
			"readings go from %s to %s, with %d weekdays before that date and %d from it on",
			text, first.Format(time.DateOnly), last.Format(time.DateOnly), before[weekday], after[weekday])
	}
	return date, nil
}

// A dailyMeasure is a number that each day has.
type dailyMeasure struct {
	key, name string
	unit      sensor.Unit
	of        func(congestion.Day) float64
}

// A change is that of one measure, on one kind of day.
type change struct {
	dailyMeasure
	kind congestion.DayKind
	congestion.Change
}

func (o *roadOutcome) dailyMeasures() []dailyMeasure {
	distance := distanceUnit(o.job.set.Frame)
	vehicleHours := sensor.Unit{Name: "veh·h", Size: 1}
	peakTimes := o.trip.WeekdayMeans(bothPeaks...)
	peakTime := func(d congestion.Day) float64 {
		if seconds, ok := peakTimes[d.Start]; ok {
			return seconds
		}
		return math.NaN()
	}
	measures := []dailyMeasure{
		{"delay_hours", "delay", vehicleHours, func(d congestion.Day) float64 { return d.DelayHours }},
		{"peak_travel_time", "peak travel time", sensor.Unit{Name: "s", Size: 1}, peakTime},
		{"queue_km_hours", "queued road", sensor.Unit{Name: distance.Name + "·h", Size: distance.Size},
			func(d congestion.Day) float64 { return d.QueueKmHours }},
		{"vehicle_km", "distance", sensor.Unit{Name: "veh·" + distance.Name, Size: distance.Size},
			func(d congestion.Day) float64 { return d.VehicleKm }},
		{"vehicle_hours", "time spent", vehicleHours, func(d congestion.Day) float64 { return d.VehicleHours }},
	}
	if !o.model.HasDensity() {
		return measures
	}
	const mostSites = 3 // enough to show whether a queue has only moved
	for i, s := range o.sites[:min(len(o.sites), mostSites)] {
		measures = append(measures, dailyMeasure{
			fmt.Sprintf("site_%d_delay_hours", i+1), fmt.Sprintf("delay of site %d", i+1), vehicleHours, s.DelayOn,
		})
	}
	return measures
}

// compareDays returns the change in each measure that has days on both sides. It is never nil.
func (o *roadOutcome) compareDays() []change {
	date := int(o.job.compareAt.Unix() / day)
	at := math.Inf(1)
	if n := sort.Search(len(o.days), func(n int) bool { return o.dayNumber(o.days[n]) >= date }); n < len(o.days) {
		at = o.days[n].Start
	}
	changes, measures := []change{}, o.dailyMeasures()
	for _, kind := range []congestion.DayKind{congestion.Weekday, congestion.Weekend} {
		for _, m := range measures {
			if c := congestion.Compare(o.days, kind, at, m.of); c.DaysBefore > 0 && c.DaysAfter > 0 {
				changes = append(changes, change{m, kind, c})
			}
		}
	}
	return changes
}

// verdict says whether the interval leaves out zero.
func (c change) verdict() string {
	switch {
	case c.Low > 0:
		return "rose"
	case c.High < 0:
		return "fell"
	case math.IsNaN(c.Low):
		return "too few days"
	}
	return "no clear change"
}

func (o *roadOutcome) changesText() string {
	date := o.job.compareAt.Format(time.DateOnly)
	if len(o.changes) == 0 {
		return fmt.Sprintf("Nothing can be compared: no kind of day was read whole "+
			"both before %s and from it on.", date)
	}
	c := o.changes[0]
	number := func(v float64) string { return threeDigits(c.unit.FromNative(v)) }
	s := fmt.Sprintf("From %s on, the mean %s on %ss was %s %s, against %s before.",
		date, c.name, c.kind, number(c.After), c.unit.Name, number(c.Before))
	switch {
	case math.IsNaN(c.Low):
		return s + " Too few days were read whole to tell whether that is chance."
	case c.Low <= 0 && 0 <= c.High:
		s += " The spread between days can explain that:"
	default:
		s += " That is more than the spread between days explains:"
	}
	return s + fmt.Sprintf(" the change lies between %s and %s, with 90 %% confidence.", number(c.Low), number(c.High))
}

func (o *roadOutcome) changesTable() dataTable {
	t := dataTable{
		caption: "Means of a day. Low and high bound the change with 90 % confidence. " +
			"Days with long gaps are left out.",
		header: []string{
			"measure", "on", "before", "after", "change", "low", "high", "days before", "days after", "verdict",
		},
	}
	for _, c := range o.changes {
		number := func(v float64) cell { return estimate(c.unit.FromNative(v)) }
		t.add(text(c.unit.Label(c.name)), text(string(c.kind)+"s"), number(c.Before), number(c.After),
			number(c.After-c.Before), number(c.Low), number(c.High),
			count(c.DaysBefore), count(c.DaysAfter), text(c.verdict()))
	}
	return t
}

type compareSummary struct {
	Date     string                   `json:"date"`
	Weekdays map[string]changeSummary `json:"weekdays"`
	Weekends map[string]changeSummary `json:"weekends"`
}

type changeSummary struct {
	Before     float64      `json:"before"`
	After      float64      `json:"after"`
	Change     float64      `json:"change"`
	Low        output.Float `json:"low"`
	High       output.Float `json:"high"`
	DaysBefore int          `json:"days_before"`
	DaysAfter  int          `json:"days_after"`
}

// compareSummary is nil without --compare.
func (o *roadOutcome) compareSummary() *compareSummary {
	if o.changes == nil {
		return nil
	}
	s := &compareSummary{o.job.compareAt.Format(time.DateOnly), map[string]changeSummary{}, map[string]changeSummary{}}
	for _, c := range o.changes {
		own := s.Weekdays
		if c.kind == congestion.Weekend {
			own = s.Weekends
		}
		own[c.key] = changeSummary{
			c.Before, c.After, c.After - c.Before, output.Float(c.Low), output.Float(c.High), c.DaysBefore, c.DaysAfter,
		}
	}
	return s
}
