package reconstruct

import (
	"cmp"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/congestion"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/inspect"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
	"github.com/stackpinn/stackpinn/traffic"
)

// A roadOutcome is a trained model with all that is shown of it, in native units.
type roadOutcome struct {
	job     *roadJob
	model   *traffic.Model
	resumed int

	// The answers come from the road, whose grid is as fine in a long record as in a short one.
	road        *congestion.Road
	totals      congestion.Totals
	days        []congestion.Day
	sections    []congestion.Totals // of the model's sections
	sites       []congestion.Site
	bottlenecks []congestion.Bottleneck
	trip        *congestion.Trip
	queues      []float64 // at the road's times
	detectors   []traffic.Detector
	changes     []change // nil without --compare

	// The pictures over time show the view: all of a short record, and the worst day of a long one.
	view          law.Interval
	viewed, saved traffic.Fields

	truth   *comparison // nil without a truth
	leftOut *comparison // all folds together; nil without them
	folds   []*comparison
	notices notice.List // but for those of the readings
}

// A roadField is one quantity on the grid, with the unit that the user gave it in.
type roadField struct {
	name string
	unit sensor.Unit
	*field.Field
}

// fieldsOf returns the quantities of a grid, speed first.
func (o *roadOutcome) fieldsOf(grid traffic.Fields) []roadField {
	frame := o.job.set.Frame
	fields := []roadField{{"speed", frame.Speed, grid.Speed}}
	if grid.Flow == nil {
		return fields
	}
	return append(fields, roadField{"density", frame.Density, grid.Density}, roadField{"flow", frame.Flow, grid.Flow})
}

func newRoadOutcome(job *roadJob, model *traffic.Model, resumed int) (*roadOutcome, error) {
	o := &roadOutcome{job: job, model: model, resumed: resumed, notices: model.Notices()}
	if err := o.answer(); err != nil {
		return nil, err
	}
	o.chooseGrids()
	if !slices.ContainsFunc(o.trip.Times, func(t float64) bool { return !math.IsNaN(t) }) {
		o.notices.Notef(notice.NoTravelTime, "no travel time is given, because every trip would outlast the readings")
	}
	if job.truth != nil {
		o.truth = &comparison{Comparison: traffic.Compare(model, job.set, job.truth)}
		if outside := len(job.truth) - o.truth.Len(); outside > 0 {
			o.notices.Warnf(notice.UnscoredTruth, "%d of the truth's %d rows were not scored, as they lie in a long "+
				"gap between the readings or outside %s",
				outside, len(job.truth), inspect.NativeExtent(model.Domain()))
		}
	}
	return o, nil
}

func (o *roadOutcome) answer() (err error) {
	job := o.job
	o.detectors = o.model.Detectors(job.set)
	o.road = congestion.FromReadings(o.model, job.set)
	o.road.DelaySpeed = job.delaySpeed
	o.totals, o.days, o.queues = o.road.Totals(), o.road.Days(), o.road.QueueLengths()
	always := law.Interval{Min: math.Inf(-1), Max: math.Inf(1)}
	for _, s := range o.model.Sections() {
		part := law.Domain{T: always, X: law.Interval{Min: s.From, Max: s.To}}
		o.sections = append(o.sections, o.road.TotalsIn(part))
	}
	o.sites = o.road.Sites()
	o.bottlenecks = congestion.Ranked(o.sites)
	if o.trip, err = o.road.Trip(job.trip.Min, job.trip.Max); err != nil {
		return err
	}
	if !job.compareAt.IsZero() {
		o.changes = o.compareDays()
	}
	return nil
}

func (o *roadOutcome) severalDays() bool { return o.model.Domain().T.Length() > day && len(o.days) > 1 }

func (o *roadOutcome) worstDay() congestion.Day {
	return slices.MinFunc(o.days, func(a, b congestion.Day) int { return congestion.Severity(a.Totals, b.Totals) })
}

// chooseGrids sets what is drawn, and what field.csv holds.
func (o *roadOutcome) chooseGrids() {
	if !o.severalDays() {
		const probeStep = 5 // s
		o.view = o.model.Domain().T
		o.viewed = o.model.Grid(cmp.Or(o.job.set.Interval/2, probeStep))
		o.saved = o.viewed
		return
	}
	speed, worst := o.road.Speed, o.worstDay()
	blank := func(row int) bool { return math.IsNaN(speed.At(row, 0)) }
	o.viewed = rowsOf(o.road.Fields, func(i int) bool { return worst.Start <= speed.T[i] && speed.T[i] < worst.End })
	o.view = law.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
	for i, t := range o.viewed.Speed.T {
		if !math.IsNaN(o.viewed.Speed.At(i, 0)) {
			o.view.Min, o.view.Max = min(o.view.Min, t-o.road.Interval/2), t+o.road.Interval/2
		}
	}

	const mostPoints = 1_000_000 // so that the rows fit a spreadsheet
	blanks := 0
	for i := range speed.T {
		if blank(i) {
			blanks++
		}
	}
	rows := max(mostPoints/len(speed.X)-blanks, 1)
	every := (len(speed.T) + rows - 1) / rows
	o.saved = rowsOf(o.road.Fields, func(i int) bool { return i%every == 0 || blank(i) })
}

// rowsOf returns some of a grid's rows.
func rowsOf(grid traffic.Fields, keep func(row int) bool) traffic.Fields {
	pick := func(f *field.Field) *field.Field {
		if f == nil {
			return nil
		}
		part := &field.Field{X: f.X}
		for i, t := range f.T {
			if keep(i) {
				part.T, part.U = append(part.T, t), append(part.U, f.Row(i)...)
			}
		}
		return part
	}
	return traffic.Fields{
		Speed: pick(grid.Speed), Density: pick(grid.Density), Flow: pick(grid.Flow), High: pick(grid.High),
	}
}

// A roadParameter is one value of the fitted diagram; NaN if the readings do not determine it.
type roadParameter struct {
	key, name string
	value     float64
	unit      sensor.Unit
}

func (o *roadOutcome) parameters() []roadParameter {
	d, frame := o.model.Diagram(), o.job.set.Frame
	return []roadParameter{
		{"free_speed", "free speed", d.FreeSpeed, frame.Speed},
		{"wave_speed", "wave speed", d.WaveSpeed, frame.Speed},
		{"capacity", "capacity", d.Capacity(), frame.Flow},
		{"jam_density", "jam density", d.JamDensity, frame.Density},
	}
}
