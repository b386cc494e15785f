package reconstruct

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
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
	healthPNG      = "detectors-by-day.png"
)

var roadPictureFiles = []string{
	"speed.png", "density.png", "flow.png", "typical-weekday.png", "typical-weekend.png", "typical-day.png",
	bandPNG, diagramPNG, travelTimePNG, reliabilityPNG, queuePNG, healthPNG,
}

func inUnit(unit sensor.Unit, native []float64) []float64 {
	values := make([]float64, len(native))
	for i, v := range native {
		values[i] = unit.FromNative(v)
	}
	return values
}

// timeAxis returns an axis over the view on the file's clock, and the place of a native time on it.
func (o *roadOutcome) timeAxis(label string) (axis figure.Axis, place func(t float64) float64) {
	frame, view := o.job.set.Frame, o.view
	if frame.Clock == sensor.Elapsed {
		place = frame.Time.FromNative
		return figure.Axis{Label: frame.Time.Label(label), Min: place(view.Min), Max: place(view.Max)}, place
	}
	offset := frame.Offset(view.Min)
	axis = figure.Axis{Label: label, Clock: true, Min: view.Min + offset, Max: view.Max + offset}
	if frame.Clock == sensor.Calendar {
		first := view.Min + o.road.Interval/2
		axis.Label += ", " + wallTime(frame, first).Format(time.DateOnly)
		if frame.Zone != nil {
			axis.Label += time.Unix(int64(view.Min), 0).In(frame.Zone).Format(" [MST]")
		}
	}
	return axis, func(t float64) float64 { return t + offset }
}

func (o *roadOutcome) positionAxis() figure.Axis {
	unit := o.job.set.Frame.Position
	return figure.Axis{Label: unit.Label("position"), Falling: unit.Size < 0}
}

func placed(times []float64, place func(float64) float64) []float64 {
	places := make([]float64, len(times))
	for i, t := range times {
		places[i] = place(t)
	}
	return places
}

// markedReadings returns few enough of the view's readings not to hide the map. Of
// stations it takes whole intervals, so that their outages still show.
func (o *roadOutcome) markedReadings() []sensor.Reading {
	const about = 1000
	set := o.job.set
	from := sort.Search(len(set.Readings), func(k int) bool { return set.Readings[k].Time >= o.view.Min })
	to := sort.Search(len(set.Readings), func(k int) bool { return set.Readings[k].Time > o.view.Max })
	readings := set.Readings[from:to]
	if set.Probes {
		return thinned(readings)
	}
	var marked []sensor.Reading
	every := len(readings)/about + 1
	for _, r := range readings {
		if int(math.Round((r.Time-readings[0].Time)/set.Interval))%every == 0 {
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
	panel := figure.Panel{
		Field: &field.Field{T: placed(f.T, place), X: inUnit(road, f.X), U: inUnit(f.unit, f.U)},
		Scale: &scale,
	}
	for _, r := range o.markedReadings() {
		panel.Marks = append(panel.Marks, field.Point{T: place(r.Time), X: road.FromNative(r.Position)})
	}
	for i, b := range bottlenecks {
		from, to := max(b.Start, o.view.Min), min(b.End, o.view.Max)
		panel.Spans = append(panel.Spans, figure.Span{
			Label: strconv.Itoa(i + 1), From: place(from), To: place(to), At: road.FromNative(b.Position),
		})
	}
	return figure.HeatMaps{Time: timeAxis, Position: o.positionAxis(), Panels: []figure.Panel{panel}}
}

// speedScale has the queue speed in its middle.
func (o *roadOutcome) speedScale() figure.Scale {
	unit := o.job.set.Frame.Speed
	return figure.Scale{Label: unit.Label("speed"), Palette: figure.Speed, Max: unit.FromNative(2 * o.road.QueueSpeed)}
}

func (o *roadOutcome) speedPicture() command.Picture {
	caption := "The estimated speed. Traffic moves up the page, and the dots show the sensors."
	bottlenecks := o.viewedBottlenecks()
	if len(bottlenecks) > 0 {
		caption += " Each line is a bottleneck while it was active, with its rank."
	}
	speed := o.roadMap(o.fieldsOf(o.viewed)[0], o.speedScale(), bottlenecks)
	return command.Picture{Name: "speed.png", Caption: caption, Figure: speed}
}

// mapPictures returns the band of speed, if the model has one, and the other quantities.
func (o *roadOutcome) mapPictures() []command.Picture {
	var pictures []command.Picture
	if speed := o.viewed.Speed; o.viewed.High != nil {
		reach := roadField{"half-width", o.job.set.Frame.Speed, field.New(speed.T, speed.X)}
		floats.SubTo(reach.U, o.viewed.High.U, speed.U)
		pictures = append(pictures, command.Picture{
			Name: bandPNG, Figure: o.roadMap(reach, figure.Scale{}, nil),
			Caption: "How sure the speed is. At about nine points in ten, the true speed lies within this much " +
				"of the estimate.",
		})
	}
	for _, f := range o.fieldsOf(o.viewed)[1:] {
		pictures = append(pictures, command.Picture{
			Name: f.name + ".png", Figure: o.roadMap(f, figure.Scale{}, nil),
			Caption: fmt.Sprintf("The estimated %s.", f.name),
		})
	}
	return pictures
}

// inView returns those of some values, one for each of the road's times, that lie in the view.
func (o *roadOutcome) inView(values []float64) []float64 {
	times := o.road.Speed.T
	return values[sort.SearchFloat64s(times, o.view.Min):sort.SearchFloat64s(times, o.view.Max)]
}

func (o *roadOutcome) seriesChart(timeLabel string, s roadSeries) figure.Chart {
	axis, place := o.timeAxis(timeLabel)
	line := figure.Series{X: placed(o.inView(o.road.Speed.T), place), Y: o.inView(s.values)}
	return figure.Chart{X: axis, Y: figure.Axis{Label: s.label}, Series: []figure.Series{line}}
}

func (o *roadOutcome) travelPicture() command.Picture {
	chart := o.seriesChart("departure time", o.travelSeries()[0])
	caption := "The time to drive through the estimated speeds"
	if o.trip.Low != nil {
		band := figure.Series{X: chart.Series[0].X, Y: o.inView(o.trip.Low), Upper: o.inView(o.trip.High)}
		band.Style = figure.Band
		chart.Series = slices.Insert(chart.Series, 0, band)
		caption += ", with its 90 % band"
	}
	caption += ". Trips that would end after the readings do are left out."
	return command.Picture{Name: travelTimePNG, Figure: chart, Caption: caption}
}

func (o *roadOutcome) queuePicture() command.Picture {
	chart := o.seriesChart("time", o.queueSeries())
	longest := floats.Max(append([]float64{0}, chart.Series[0].Y...))
	chart.Y.Max = cmp.Or(1.05*longest, 1) // so that the axis starts at 0
	return command.Picture{
		Name: queuePNG, Figure: chart,
		Caption: fmt.Sprintf("The total length of road on which traffic is queued: slower than %s, or less "+
			"where the free speed is low.", o.speedText(o.road.QueueSpeed)),
	}
}
