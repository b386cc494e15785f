package reconstruct

import (
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/congestion"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/report"
)

// dayNumber counts the days on the file's clock. With dates, day 0 is 1 January 1970.
func (o *roadOutcome) dayNumber(d congestion.Day) int {
	return int(math.Floor((d.Start + o.job.set.Frame.Offset(d.Start)) / day))
}

// calendar has a row for each week that has an estimate. Without flows it shows the queued road.
func (o *roadOutcome) calendar() report.Table {
	const week = 7
	t := report.Table{Caption: "Delay in vehicle-hours."}
	measure := func(d congestion.Day) float64 { return d.DelayHours }
	if !o.model.HasDensity() {
		unit := distanceUnit(o.job.set.Frame)
		t.Caption = fmt.Sprintf("Queued road in %s-hours.", unit.Name)
		measure = func(d congestion.Day) float64 { return unit.FromNative(d.QueueKmHours) }
	}
	t.Caption += fmt.Sprintf(" %s has each day's totals, and the hours that they cover.", daysCSV)

	t.Header = []string{"from day", "+0", "+1", "+2", "+3", "+4", "+5", "+6"}
	firstOfAWeek, name := 0, func(first int) string { return fmt.Sprint(first + 1) }
	if o.road.Dated {
		t.Header = []string{"week of", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}
		firstOfAWeek = 4 // 5 January 1970 was a Monday
		name = func(first int) string { return time.Unix(int64(first)*day, 0).UTC().Format(time.DateOnly) }
	}

	current, most := math.MinInt, 0.0
	for _, d := range o.days {
		number := o.dayNumber(d)
		weekday := ((number-firstOfAWeek)%week + week) % week
		if first := number - weekday; first != current {
			current = first
			t.Add(append([]string{name(first)}, slices.Repeat([]string{command.None}, week)...)...)
			t.Shades = append(t.Shades, make([]float64, 1+week))
		}
		row := len(t.Rows) - 1
		t.Rows[row][1+weekday], t.Shades[row][1+weekday] = threeDigits(measure(d)), measure(d)
		most = max(most, measure(d))
	}
	for _, row := range t.Shades {
		floats.Scale(1/max(most, 1), row)
	}
	return t
}
