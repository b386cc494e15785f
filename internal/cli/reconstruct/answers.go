package reconstruct

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/stackpinn/stackpinn/congestion"
	"github.com/stackpinn/stackpinn/sensor"
)

const quarterHour, hour, day = 900, 3600, 86400 // s

// worstOf returns as many as a page or a map can show.
func worstOf[T any](ranked []T) []T { return ranked[:min(len(ranked), 10)] }

// viewedBottlenecks returns the worst of those that the pictures show.
func (o *roadOutcome) viewedBottlenecks() []congestion.Bottleneck {
	return worstOf(slices.DeleteFunc(slices.Clone(o.bottlenecks), func(b congestion.Bottleneck) bool {
		return b.End <= o.view.Min || b.Start >= o.view.Max
	}))
}

// distanceUnit is that in which travel is counted, with its size in km.
func distanceUnit(frame sensor.Frame) sensor.Unit {
	if name := frame.Position.Name; name == "mi" || name == "ft" {
		return sensor.Unit{Name: "mi", Size: 1.609344}
	}
	return sensor.Unit{Name: "km", Size: 1}
}

// wallTime returns a native time with the fields that the file's clock shows.
func wallTime(frame sensor.Frame, t float64) time.Time {
	return time.Unix(int64(math.Floor(t+frame.Offset(t))), 0).UTC()
}

func (o *roadOutcome) speedText(v float64) string {
	unit := o.job.set.Frame.Speed
	return fmt.Sprintf("%.3g %s", unit.FromNative(v), unit.Name)
}

// where says of a bottleneck's position what the readings tell.
func (o *roadOutcome) where(position float64, beyond bool) string {
	frame := o.job.set.Frame
	if beyond {
		return fmt.Sprintf("lies beyond the last reading, at %s %s", place(frame, position), frame.Position.Name)
	}
	return fmt.Sprintf("is at %s %s", place(frame, position), frame.Position.Name)
}

func (o *roadOutcome) bottlenecksText() string {
	if len(o.bottlenecks) == 0 {
		return fmt.Sprintf("No bottleneck was found: the readings show no queue, slower than %s, whose head stood "+
			"for five minutes and two readings.", o.speedText(o.road.QueueSpeed))
	}
	worst := o.bottlenecks[0]
	s := "The worst bottleneck " + o.where(worst.Position, worst.Beyond)
	if !math.IsNaN(worst.DelayHours) {
		s += fmt.Sprintf(", and caused %s vehicle-hours of delay", threeDigits(worst.DelayHours))
	}
	if len(o.bottlenecks) > len(worstOf(o.bottlenecks)) {
		s += fmt.Sprintf(". %s lists all %d", bottlenecksCSV, len(o.bottlenecks))
	}
	return s + "."
}

func (o *roadOutcome) bottlenecksTable(bottlenecks []congestion.Bottleneck) dataTable {
	frame := o.job.set.Frame
	length, clock := lengthUnit(frame), strings.TrimPrefix(frame.TimeLabel(), "time")
	t := dataTable{
		caption: "Bottlenecks, the worst first. Those at one place share a site, and the worst site is 1.",
		header: []string{
			"rank", frame.Position.Label("position"), "start" + clock, "end" + clock, length.Label("longest queue"),
			frame.Flow.Label("discharge"), "delay [veh·h]", "kind", "site", "remark",
		},
	}
	for i, b := range bottlenecks {
		var remarks []string
		if b.Beyond {
			remarks = append(remarks, "its cause is past the end")
		}
		if b.Spills {
			remarks = append(remarks, "its queue passes the start")
		}
		t.add(count(i+1), text(place(frame, b.Position)), moment(frame, b.Start), moment(frame, b.End),
			estimate(length.FromNative(b.LongestQueue)), estimate(frame.Flow.FromNative(b.Discharge)),
			estimate(b.DelayHours), text(string(b.Kind)), count(b.Site+1), text(strings.Join(remarks, "; ")))
	}
	return t
}

func (o *roadOutcome) totalsText() string {
	unit, t := distanceUnit(o.job.set.Frame), o.totals
	queued := fmt.Sprintf("Queues filled %.1f %% of the road and time.", 100*t.QueueKmHours/t.KmHours)
	if math.IsNaN(t.VehicleKm) {
		return queued + " Vehicle-distance, vehicle-hours and delay need flows."
	}
	return fmt.Sprintf("Traffic drove %s vehicle-%s in %s vehicle-hours, of which %s were delay below %s. %s",
		threeDigits(unit.FromNative(t.VehicleKm)), unit.Name, threeDigits(t.VehicleHours), threeDigits(t.DelayHours),
		o.speedText(o.road.DelaySpeed), queued)
}

// totalsTable returns an empty one whose rows begin with the given columns, and a function that adds a row.
func (o *roadOutcome) totalsTable(caption string, first ...string) (*dataTable, func(congestion.Totals, ...cell)) {
	unit := distanceUnit(o.job.set.Frame)
	header := append(first, "distance [veh·"+unit.Name+"]", "time spent [veh·h]", "delay [veh·h]", "queued [%]")
	t := &dataTable{caption: caption, header: header}
	return t, func(sum congestion.Totals, first ...cell) {
		t.add(append(first, estimate(unit.FromNative(sum.VehicleKm)), estimate(sum.VehicleHours),
			estimate(sum.DelayHours), estimate(100*sum.QueueKmHours/sum.KmHours))...)
	}
}

// dayName returns a day's date or, without dates, its number.
func (o *roadOutcome) dayName(d congestion.Day) cell {
	if !o.road.Dated {
		return count(1 + int(math.Floor(d.Start/day)))
	}
	date := wallTime(o.job.set.Frame, d.Start)
	return cell{date.Format("Mon 2006-01-02"), date.Format(time.DateOnly)}
}

func (o *roadOutcome) daysTable() dataTable {
	km := o.model.Domain().X.Length() / 1000
	t, add := o.totalsTable("By day", "day", "covered [h]")
	for _, d := range o.days {
		add(d.Totals, o.dayName(d), estimate(d.KmHours/km))
	}
	return *t
}

func (o *roadOutcome) sectionTotalsTable() dataTable {
	frame := o.job.set.Frame
	t, add := o.totalsTable("By section", frame.Position.Label("from"), frame.Position.Label("to"))
	for n, s := range o.model.Sections() {
		add(o.sections[n], text(place(frame, s.From)), text(place(frame, s.To)))
	}
	return *t
}
