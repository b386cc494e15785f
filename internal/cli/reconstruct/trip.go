package reconstruct

import (
	"fmt"
	"math"
	"time"

	"github.com/stackpinn/stackpinn/congestion"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/figure"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/law"
)

var bothPeaks = []law.Interval{congestion.MorningPeak, congestion.EveningPeak}

// peaks are FHWA's periods of a weekday.
var peaks = []struct {
	key, name string
	periods   []law.Interval
}{
	{"morning", "06:00 to 09:00", bothPeaks[:1]},
	{"evening", "16:00 to 19:00", bothPeaks[1:]},
	{"both", "both peaks", bothPeaks},
}

func (o *roadOutcome) tripText() string {
	frame, r := o.job.set.Frame, o.trip.Reliability()
	s := fmt.Sprintf("The trip from %s to %s %s",
		place(frame, o.trip.From), place(frame, o.trip.To), frame.Position.Name)
	if r.Days == 0 {
		return s + " outlasts the readings."
	}
	duration := func(seconds float64) time.Duration { return time.Duration(math.Round(seconds)) * time.Second }
	s += fmt.Sprintf(" took %v on average, and at most %v for 19 departures in 20.",
		duration(r.Mean), duration(r.Planning))
	if math.IsNaN(o.trip.FreeTime) {
		return s
	}
	s += fmt.Sprintf(" At the free speed it takes %v.", duration(o.trip.FreeTime))
	if peak := o.trip.OnWeekdays(bothPeaks...); peak.Days > 0 {
		s += fmt.Sprintf(" In the weekday peaks its travel time index is %.2f, and its planning time index %.2f.",
			peak.TravelTimeIndex, peak.PlanningTimeIndex)
	}
	return s
}

func newReliabilityTable(caption string) dataTable {
	return dataTable{
		caption: caption + " The indices are the mean and the 95th percentile over the time at the free speed.",
		header: []string{
			"departure", "days", "mean [s]", "95th percentile [s]", "travel time index", "planning time index",
		},
	}
}

func (t *dataTable) addReliability(name string, r congestion.Reliability) {
	t.add(text(name), count(r.Days), estimate(r.Mean), estimate(r.Planning),
		estimate(r.TravelTimeIndex), estimate(r.PlanningTimeIndex))
}

// reliabilityTable has a row for each period of the given seconds.
func (o *roadOutcome) reliabilityTable(period float64) dataTable {
	t := newReliabilityTable("By time of day.")
	for _, p := range o.trip.ByTimeOfDay(period) {
		t.addReliability(clockText(p.Start), p.Reliability)
	}
	return t
}

// peaksTable has a row for each peak that has departures, and one for both if both have.
func (o *roadOutcome) peaksTable() dataTable {
	t := newReliabilityTable("In FHWA's peak periods, Monday to Friday.")
	for _, p := range peaks {
		if r := o.trip.OnWeekdays(p.periods...); r.Days > 0 && len(t.rows) >= 2*(len(p.periods)-1) {
			t.addReliability(p.name, r)
		}
	}
	return t
}

func (o *roadOutcome) reliabilityPicture() command.Picture {
	period := max(quarterHour, o.road.Interval)
	var clock, means, plannings []float64
	add := func(t, mean, planning float64) {
		clock, means, plannings = append(clock, t), append(means, mean), append(plannings, planning)
	}
	for _, p := range o.trip.ByTimeOfDay(period) {
		if n := len(clock); n > 0 && p.Start-clock[n-1] > period { // so that the lines break
			add(p.Start, math.NaN(), math.NaN())
		}
		add(p.Start+period/2, p.Mean, p.Planning)
	}
	chart := figure.Chart{
		X:      figure.Axis{Label: "departure time", Clock: true},
		Y:      figure.Axis{Label: "travel time [s]"},
		Series: []figure.Series{{Name: "mean", X: clock, Y: means}, {Name: "95th percentile", X: clock, Y: plannings}},
	}
	caption := "Travel time by time of day, over all the days."
	return command.Picture{Name: reliabilityPNG, Caption: caption, Figure: chart}
}

type tripSummary struct {
	From     float64      `json:"from"`
	To       float64      `json:"to"`
	FreeTime output.Float `json:"free_time"`
	// Its times are over all departures, and its indices over those that IndicesOf names.
	reliabilitySummary
	IndicesOf string                        `json:"indices_of"`
	Peaks     map[string]reliabilitySummary `json:"peaks"`
}

type reliabilitySummary struct {
	Days              int          `json:"days"`
	MeanTime          output.Float `json:"mean_time"`
	PlanningTime      output.Float `json:"planning_time"`
	TravelTimeIndex   output.Float `json:"travel_time_index"`
	PlanningTimeIndex output.Float `json:"planning_time_index"`
}

func reliabilityOf(r congestion.Reliability) reliabilitySummary {
	return reliabilitySummary{
		r.Days, output.Float(r.Mean), output.Float(r.Planning),
		output.Float(r.TravelTimeIndex), output.Float(r.PlanningTimeIndex),
	}
}

func (o *roadOutcome) tripSummary() tripSummary {
	s := tripSummary{
		From: o.trip.From, To: o.trip.To, FreeTime: output.Float(o.trip.FreeTime),
		reliabilitySummary: reliabilityOf(o.trip.Reliability()),
		IndicesOf:          "all departures",
		Peaks:              map[string]reliabilitySummary{},
	}
	for _, p := range peaks {
		s.Peaks[p.key] = reliabilityOf(o.trip.OnWeekdays(p.periods...))
	}
	if both := s.Peaks["both"]; both.Days > 0 {
		s.IndicesOf = "weekday peaks"
		s.TravelTimeIndex, s.PlanningTimeIndex = both.TravelTimeIndex, both.PlanningTimeIndex
	}
	return s
}
