package reconstruct

import (
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/congestion"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/traffic"
)

// A roadSummary is summary.json, in native units.
type roadSummary struct {
	output.Summary
	Measures    measuresSummary     `json:"measures"`
	DelaySpeed  float64             `json:"delay_speed"`
	Sites       []siteSummary       `json:"sites"`
	Bottlenecks []bottleneckSummary `json:"bottlenecks"`
	Days        []daySummary        `json:"days"`
	Trip        tripSummary         `json:"trip"`
	Compare     *compareSummary     `json:"compare"`
	Detectors   []detectorSummary   `json:"detectors"`
	Readings    int                 `json:"readings"`
	Quantities  []string            `json:"quantities"`
	Sections    []sectionSummary    `json:"sections"`
	Windows     int                 `json:"windows"`
	Steps       int                 `json:"steps"`
	Truth       *roadScores         `json:"truth"`
	Validation  *roadScores         `json:"validation"`
}

type sectionSummary struct {
	From      float64      `json:"from"`
	To        float64      `json:"to"`
	Lanes     int          `json:"lanes,omitempty"`
	FreeSpeed output.Float `json:"free_speed"`
	PeakFlow  output.Float `json:"peak_flow"`
	Capacity  output.Float `json:"capacity"`
	measuresSummary
}

type measuresSummary struct {
	VehicleKm    output.Float `json:"vehicle_km"`
	VehicleHours output.Float `json:"vehicle_hours"`
	DelayHours   output.Float `json:"delay_hours"`
	QueueKmHours float64      `json:"queue_km_hours"`
}

func measuresOf(t congestion.Totals) measuresSummary {
	return measuresSummary{
		output.Float(t.VehicleKm), output.Float(t.VehicleHours), output.Float(t.DelayHours), t.QueueKmHours,
	}
}

type daySummary struct {
	Start float64 `json:"start"`
	measuresSummary
}

type bottleneckSummary struct {
	Position     float64         `json:"position"`
	Start        float64         `json:"start"`
	End          float64         `json:"end"`
	DelayHours   output.Float    `json:"delay_hours"`
	LongestQueue float64         `json:"longest_queue"`
	Discharge    output.Float    `json:"discharge"`
	Kind         congestion.Kind `json:"kind"`
	Site         int             `json:"site"`
	Beyond       bool            `json:"beyond"`
	Spills       bool            `json:"spills"`
}

type detectorSummary struct {
	Position  float64        `json:"position"`
	Sensor    string         `json:"sensor,omitempty"`
	Status    traffic.Status `json:"status"`
	Available float64        `json:"available"`
	Fault     traffic.Fault  `json:"fault,omitempty"`
	Reason    string         `json:"reason,omitempty"`
}

// addAnswers leaves no list nil, which JSON would write as null.
func (s *roadSummary) addAnswers(o *roadOutcome) {
	s.Measures, s.DelaySpeed = measuresOf(o.totals), o.road.DelaySpeed
	s.Bottlenecks, s.Days, s.Detectors = []bottleneckSummary{}, []daySummary{}, []detectorSummary{}
	for _, b := range o.bottlenecks {
		s.Bottlenecks = append(s.Bottlenecks, bottleneckSummary{
			b.Position, b.Start, b.End, output.Float(b.DelayHours), b.LongestQueue, output.Float(b.Discharge),
			b.Kind, b.Site + 1, b.Beyond, b.Spills,
		})
	}
	for _, day := range o.days {
		s.Days = append(s.Days, daySummary{day.Start, measuresOf(day.Totals)})
	}
	for _, d := range o.detectors {
		s.Detectors = append(s.Detectors, detectorSummary{d.Position, d.Name, d.Status, d.Available, d.Fault, d.Reason})
	}
	s.Sites, s.Trip, s.Compare = o.siteSummaries(), o.tripSummary(), o.compareSummary()
}

func (o *roadOutcome) summary(cmd *cobra.Command) roadSummary {
	job := o.job
	notices := slices.Concat(job.notices, o.notices)
	if n := job.outdated.Load(); n > 0 {
		notices.Notef(notice.RecomputedWindows, "%d windows came from another version of the method, and "+
			"went on from their weights where those still served", n)
	}
	s := roadSummary{
		Summary:  command.NewSummary(cmd, nil, o.resumed, notices),
		Readings: len(job.set.Readings), Windows: job.windows, Steps: job.settings.Steps,
		Truth: o.truth.scores(), Validation: o.leftOut.scores(o.folds...),
	}
	s.addAnswers(o)
	for _, p := range o.parameters() {
		if !math.IsNaN(p.value) {
			s.Parameters[p.key] = p.value
		}
	}
	s.Sections = []sectionSummary{}
	for n, c := range o.model.Sections() {
		s.Sections = append(s.Sections, sectionSummary{
			c.From, c.To, c.Lanes, output.Float(c.FreeSpeed), output.Float(c.PeakFlow), output.Float(c.Capacity),
			measuresOf(o.sections[n]),
		})
	}
	for _, f := range o.fieldsOf(o.saved) {
		s.Quantities = append(s.Quantities, f.name)
	}
	return s
}
