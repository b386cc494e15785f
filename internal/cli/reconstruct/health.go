package reconstruct

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/figure"
)

// usableByDay returns, by day and detector, the percentage of the day's intervals with a trusted reading.
func (o *roadOutcome) usableByDay() [][]float64 {
	detectorAt := map[float64]int{}
	for n, d := range o.detectors {
		detectorAt[d.Position] = n
	}
	readings, km := o.road.Readings, o.model.Domain().X.Length()/1000
	var days [][]float64
	for _, d := range o.days {
		usable := make([]float64, len(o.detectors))
		intervals := d.KmHours / km * hour / o.job.set.Interval
		from := sort.Search(len(readings), func(k int) bool { return readings[k].Time >= d.Start })
		to := sort.Search(len(readings), func(k int) bool { return readings[k].Time >= d.End })
		for _, r := range readings[from:to] {
			if n, ok := detectorAt[r.Position]; ok {
				usable[n] = min(usable[n]+100/intervals, 100)
			}
		}
		days = append(days, usable)
	}
	return days
}

func (o *roadOutcome) detectorDaysTable() dataTable {
	frame := o.job.set.Frame
	t := dataTable{header: []string{"day", frame.Position.Label("position"), "sensor", "usable [%]"}}
	for i, usable := range o.usableByDay() {
		for n, d := range o.detectors {
			t.add(o.dayName(o.days[i]), text(place(frame, d.Position)), text(d.Name), estimate(usable[n]))
		}
	}
	return t
}

// healthPicture has a cell for each detector and day. Days without an estimate are blank.
func (o *roadOutcome) healthPicture() command.Picture {
	var positions []float64
	for _, d := range o.detectors {
		positions = append(positions, o.job.set.Frame.Position.FromNative(d.Position))
	}
	health := &field.Field{X: positions}
	blank := slices.Repeat([]float64{math.NaN()}, len(positions))
	add := func(number int, row []float64) {
		if t := float64(number); health.T == nil || t > health.T[len(health.T)-1] {
			health.T, health.U = append(health.T, t), append(health.U, row...)
		}
	}
	for i, usable := range o.usableByDay() {
		number := o.dayNumber(o.days[i]) + 1
		if i > 0 && number > o.dayNumber(o.days[i-1])+2 {
			add(o.dayNumber(o.days[i-1])+2, blank)
			add(number-1, blank)
		}
		add(number, usable)
	}

	days := figure.Axis{Label: "day", Min: health.T[0] - 0.5, Max: health.T[len(health.T)-1] + 0.5}
	days.Format = func(number float64) string {
		switch {
		case number != math.Round(number):
			return ""
		case o.road.Dated:
			return time.Unix(int64(number-1)*day, 0).UTC().Format(time.DateOnly)
		}
		return count(int(number)).shown
	}
	scale := &figure.Scale{Label: "usable [%]", Palette: figure.Speed, Max: 100}
	panels := []figure.Panel{{Field: health, Scale: scale}}
	return command.Picture{
		Name:    healthPNG,
		Caption: "The share of each day's intervals in which each station gave a reading that is trusted.",
		Figure:  figure.HeatMaps{Time: days, Position: o.positionAxis(), Panels: panels},
	}
}
