package reconstruct

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/congestion"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/figure"
	"github.com/stackpinn/stackpinn/sensor"
)

const (
	diagramPNG     = "diagram.png"
	travelTimePNG  = "travel-time.png"
	queuePNG       = "queue.png"
	bandPNG        = "speed-band.png"
	reliabilityPNG = "travel-time-of-day.png"
)

var roadPictureFiles = []string{"speed.png", "density.png", "flow.png", bandPNG, diagramPNG, travelTimePNG, reliabilityPNG, queuePNG}

func inUnit(unit sensor.Unit, native []float64) []float64 {
	values := make([]float64, len(native))
	for i, v := range native {
		values[i] = unit.FromNative(v)
	}
	return values
}

// timeAxis returns an axis on the file's clock, and the place of a native time on it.
func (o *roadOutcome) timeAxis(label string) (axis figure.Axis, place func(t float64) float64) {
	frame, span := o.job.set.Frame, o.model.Domain().T
	if frame.Clock == sensor.Elapsed {
		return figure.Axis{Label: frame.Time.Label(label), Min: frame.Time.FromNative(span.Min), Max: frame.Time.FromNative(span.Max)}, frame.Time.FromNative
	}
	offset := frame.Offset(span.Min)
	axis = figure.Axis{Label: label, Clock: true, Min: span.Min + offset, Max: span.Max + offset}
	if frame.Clock == sensor.Calendar {
		wall := func(v float64) time.Time { return time.Unix(int64(v), 0).UTC() }
		axis.Label += ", " + wall(axis.Min).Format(time.DateOnly)
		if frame.Zone != nil {
			axis.Label += time.Unix(int64(span.Min), 0).In(frame.Zone).Format(" [MST]")
		}
		if span.Length() > 24*60*60 {
			axis.Format = func(v float64) string { return wall(v).Format("Jan 2 15:04") }
		}
	}
	return axis, func(t float64) float64 { return t + offset }
}

func (o *roadOutcome) placedTimes(place func(float64) float64) []float64 {
	times := make([]float64, len(o.fields[0].T))
	for i, t := range o.fields[0].T {
		times[i] = place(t)
	}
	return times
}

// markedReadings returns few enough readings not to hide the map. Of stations
// it takes whole intervals, so that their outages still show.
func markedReadings(set *sensor.Set) []sensor.Reading {
	const about = 1000
	if set.Probes {
		return thinned(set.Readings)
	}
	var marked []sensor.Reading
	every := len(set.Readings)/about + 1
	for _, r := range set.Readings {
		if int(math.Round((r.Time-set.Readings[0].Time)/set.Interval))%every == 0 {
			marked = append(marked, r)
		}
	}
	return marked
}

// roadMap returns a heat map with the sensors marked, and traffic moving up the page.
func (o *roadOutcome) roadMap(f roadField, scale figure.Scale, bottlenecks []congestion.Bottleneck) figure.HeatMaps {
	road := o.job.set.Frame.Position
	timeAxis, place := o.timeAxis("time")
	scale.Label = f.unit.Label(f.name)
	panel := figure.Panel{Field: &field.Field{T: o.placedTimes(place), X: inUnit(road, f.X), U: inUnit(f.unit, f.U)}, Scale: &scale}
	for _, r := range markedReadings(o.job.set) {
		panel.Marks = append(panel.Marks, field.Point{T: place(r.Time), X: road.FromNative(r.Position)})
	}
	for i, b := range bottlenecks {
		panel.Spans = append(panel.Spans, figure.Span{Label: strconv.Itoa(i + 1), From: place(b.Start), To: place(b.End), At: road.FromNative(b.Position)})
	}
	return figure.HeatMaps{Time: timeAxis, Position: figure.Axis{Label: road.Label("position"), Falling: road.Size < 0}, Panels: []figure.Panel{panel}}
}

func (o *roadOutcome) speedPicture() command.Picture {
	speed, caption := o.fields[0], "The estimated speed. Traffic moves up the page, and the dots show the sensors."
	if len(o.bottlenecks) > 0 {
		caption += " Each line is a bottleneck while it was active, with its rank."
	}
	scale := figure.Scale{Palette: figure.Speed, Max: speed.unit.FromNative(2 * o.model.QueueSpeed())}
	return command.Picture{Name: "speed.png", Caption: caption, Figure: o.roadMap(speed, scale, o.worstBottlenecks())}
}

// mapPictures returns the band of speed, and the other quantities.
func (o *roadOutcome) mapPictures() []command.Picture {
	var pictures []command.Picture
	if o.model.HasBand() {
		reach := roadField{"half-width", o.fields[0].unit, field.New(o.road.Speed.T, o.road.Speed.X)}
		floats.SubTo(reach.U, o.road.High.U, o.road.Speed.U)
		pictures = append(pictures, command.Picture{Name: bandPNG, Figure: o.roadMap(reach, figure.Scale{}, nil),
			Caption: "How sure the speed is. At about nine points in ten, the true speed lies within this much of the estimate."})
	}
	for _, f := range o.fields[1:] {
		pictures = append(pictures, command.Picture{Name: f.name + ".png", Caption: fmt.Sprintf("The estimated %s.", f.name), Figure: o.roadMap(f, figure.Scale{}, nil)})
	}
	return pictures
}

func (o *roadOutcome) seriesChart(timeLabel string, s roadSeries) figure.Chart {
	axis, place := o.timeAxis(timeLabel)
	return figure.Chart{X: axis, Y: figure.Axis{Label: s.label}, Series: []figure.Series{{X: o.placedTimes(place), Y: s.values}}}
}

func (o *roadOutcome) travelPictures() []command.Picture {
	chart := o.seriesChart("departure time", o.travelSeries()[0])
	caption := "The time to drive through the estimated speeds"
	if o.model.HasBand() {
		band := figure.Series{X: chart.Series[0].X, Y: o.trip.Low, Upper: o.trip.High, Style: figure.Band}
		chart.Series = slices.Insert(chart.Series, 0, band)
		caption += ", with its 90 % band"
	}
	pictures := []command.Picture{{Name: travelTimePNG, Figure: chart,
		Caption: caption + ". Trips that would end after the readings do are left out."}}
	if o.trip.Reliability().Days < 2 {
		return pictures
	}
	mean, planning := figure.Series{Name: "mean"}, figure.Series{Name: "95th percentile"}
	for _, p := range o.trip.ByTimeOfDay(quarterHour) {
		if n := len(mean.X); n > 0 && p.Start-mean.X[n-1] > quarterHour { // so that the lines break
			mean.X, mean.Y, planning.Y = append(mean.X, p.Start), append(mean.Y, math.NaN()), append(planning.Y, math.NaN())
		}
		mean.X, mean.Y, planning.Y = append(mean.X, p.Start+quarterHour/2), append(mean.Y, p.Mean), append(planning.Y, p.Planning)
	}
	planning.X = mean.X
	return append(pictures, command.Picture{Name: reliabilityPNG, Caption: "Travel time by time of day, over all the days.",
		Figure: figure.Chart{X: figure.Axis{Label: "departure time", Clock: true}, Y: chart.Y, Series: []figure.Series{mean, planning}}})
}

func (o *roadOutcome) queuePicture() command.Picture {
	unit, queues := o.job.set.Frame.Speed, o.queueSeries()
	chart := o.seriesChart("time", queues)
	chart.Y.Max = cmp.Or(1.05*floats.Max(append([]float64{0}, queues.values...)), 1) // so that the axis starts at 0
	return command.Picture{Name: queuePNG, Figure: chart,
		Caption: fmt.Sprintf("The total length of road on which traffic is slower than %.3g %s.", unit.FromNative(o.model.QueueSpeed()), unit.Name)}
}
