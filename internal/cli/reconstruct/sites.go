package reconstruct

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/stackpinn/stackpinn/congestion"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/figure"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/law"
)

// clockText writes seconds after a midnight as a clock shows them.
func clockText(seconds float64) string { return time.Unix(int64(seconds), 0).UTC().Format("15:04") }

// againText is empty for a site that has one usual time.
func againText(s congestion.Site) string {
	if s.Again.Length() == 0 {
		return ""
	}
	return clockText(s.Again.Min) + " to " + clockText(s.Again.Max)
}

func (o *roadOutcome) sitesText() string {
	if len(o.sites) == 0 {
		return o.bottlenecksText()
	}
	worst := o.sites[0]
	s := fmt.Sprintf("The worst site %s. It was active on %d of %d days, usually from %s to %s",
		o.where(worst.Position, worst.Beyond), worst.DaysActive, worst.Days,
		clockText(worst.Start), clockText(worst.End))
	if again := againText(worst); again != "" {
		s += " and from " + again
	}
	if worst.DelayHoursPerWeekday > 0 {
		s += fmt.Sprintf(", and caused %s vehicle-hours of delay a weekday", threeDigits(worst.DelayHoursPerWeekday))
	}
	if len(o.sites) > len(worstOf(o.sites)) {
		s += fmt.Sprintf(". %s lists all %d", sitesCSV, len(o.sites))
	}
	return s + "."
}

func (o *roadOutcome) sitesTable(sites []congestion.Site) dataTable {
	frame := o.job.set.Frame
	t := dataTable{
		caption: "The places that held the head of a queue, the worst first, with their usual times. " +
			"A position is sure only as far as the two working stations that it lies between.",
		header: []string{
			"site", frame.Position.Label("position"), "days active", "of days", "start", "end",
			"delay a weekday [veh·h]", "delay [veh·h]", "active again", "remark",
		},
	}
	for i, s := range sites {
		remark := ""
		switch {
		case s.Beyond:
			remark = "its cause is further on"
		case !math.IsNaN(s.Upstream + s.Downstream):
			remark = fmt.Sprintf("between %s and %s", place(frame, s.Upstream), place(frame, s.Downstream))
		}
		t.add(count(i+1), text(place(frame, s.Position)), count(s.DaysActive), count(s.Days),
			text(clockText(s.Start)), text(clockText(s.End)),
			estimate(s.DelayHoursPerWeekday), estimate(s.DelayHours), text(againText(s)), text(remark))
	}
	return t
}

// typicalPictures returns a map for each kind of day that the record has.
func (o *roadOutcome) typicalPictures() []command.Picture {
	frame, scale := o.job.set.Frame, o.speedScale()
	var pictures []command.Picture
	for _, kind := range []congestion.DayKind{congestion.Weekday, congestion.Weekend, congestion.Undated} {
		speed := o.road.TypicalDay(kind)
		if speed == nil {
			continue
		}
		name := map[congestion.DayKind]string{
			congestion.Weekday: "weekday", congestion.Weekend: "weekend day", congestion.Undated: "day",
		}[kind]
		panel := figure.Panel{
			Title: "A typical " + name,
			Field: &field.Field{T: speed.T, X: inUnit(frame.Position, speed.X), U: inUnit(frame.Speed, speed.U)},
			Scale: &scale,
		}
		caption := fmt.Sprintf("The median speed on a %s, by time of day. Traffic moves up the page.", name)
		if kind != congestion.Weekend {
			panel.Spans = o.usualSites(speed.T[0], speed.T[len(speed.T)-1])
		}
		if panel.Spans != nil {
			caption += " Each line is a site that is active on a third of the days or more, at its usual time."
		}
		pictures = append(pictures, command.Picture{
			Name: "typical-" + strings.Fields(name)[0] + ".png", Caption: caption,
			Figure: figure.HeatMaps{
				Time:     figure.Axis{Label: "time of day", Clock: true},
				Position: o.positionAxis(), Panels: []figure.Panel{panel},
			},
		})
	}
	return pictures
}

// usualSites marks the worst of the frequent sites, between two times of day.
func (o *roadOutcome) usualSites(first, last float64) []figure.Span {
	var marks []figure.Span
	for i, s := range worstOf(o.sites) {
		for _, when := range []law.Interval{{Min: s.Start, Max: s.End}, s.Again} {
			if 3*s.DaysActive >= s.Days && when.Min < last && first < when.Max {
				marks = append(marks, figure.Span{
					Label: fmt.Sprint(i + 1), From: max(when.Min, first), To: min(when.Max, last),
					At: o.job.set.Frame.Position.FromNative(s.Position),
				})
			}
		}
	}
	return marks
}

type siteSummary struct {
	Position             float64      `json:"position"`
	Beyond               bool         `json:"beyond"`
	Upstream             output.Float `json:"upstream_station"`
	Downstream           output.Float `json:"downstream_station"`
	DaysActive           int          `json:"days_active"`
	Days                 int          `json:"days"`
	Start                float64      `json:"start"`
	End                  float64      `json:"end"`
	Again                []float64    `json:"again"` // a start and an end, or null
	DelayHours           output.Float `json:"delay_hours"`
	DelayHoursPerWeekday output.Float `json:"delay_hours_per_weekday"`
}

func (o *roadOutcome) siteSummaries() []siteSummary {
	summaries := []siteSummary{}
	for _, s := range o.sites {
		var again []float64
		if s.Again.Length() > 0 {
			again = []float64{s.Again.Min, s.Again.Max}
		}
		summaries = append(summaries, siteSummary{
			s.Position, s.Beyond, output.Float(s.Upstream), output.Float(s.Downstream), s.DaysActive, s.Days,
			s.Start, s.End, again, output.Float(s.DelayHours), output.Float(s.DelayHoursPerWeekday),
		})
	}
	return summaries
}
