package reconstruct

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/figure"
	"github.com/stackpinn/stackpinn/sensor"
	"github.com/stackpinn/stackpinn/traffic"
)

// A diagramSeries holds points of the fundamental diagram, in the user's units.
type diagramSeries struct {
	name                 string
	density, flow, speed []float64
}

func (s *diagramSeries) add(frame sensor.Frame, state traffic.State) {
	s.density = append(s.density, frame.Density.FromNative(state.Density))
	s.flow = append(s.flow, frame.Flow.FromNative(state.Flow))
	s.speed = append(s.speed, frame.Speed.FromNative(state.Speed))
}

// readDiagram returns the readings that have a speed, thinned evenly if they are very many.
func (o *roadOutcome) readDiagram() diagramSeries {
	s := diagramSeries{name: "readings"}
	for _, r := range thinned(o.job.set.Readings) {
		if state := traffic.StateOf(r); !math.IsNaN(state.Speed) {
			s.add(o.job.set.Frame, state)
		}
	}
	return s
}

// thinned returns at most 100,000 readings. Their places follow the golden
// ratio, since a fixed stride could pick the same stations every time.
func thinned(readings []sensor.Reading) []sensor.Reading {
	const most = 100_000
	if len(readings) <= most {
		return readings
	}
	few := make([]sensor.Reading, most)
	for i := range few {
		_, place := math.Modf(float64(i) * math.Phi)
		few[i] = readings[int(place*float64(len(readings)))]
	}
	return few
}

// fittedDiagram is empty unless the readings determine the whole diagram.
func (o *roadOutcome) fittedDiagram() diagramSeries {
	s := diagramSeries{name: "fitted"}
	if d := o.model.Diagram(); !math.IsNaN(d.JamDensity) && !math.IsNaN(d.FreeSpeed) {
		for _, k := range field.Nodes(0, d.JamDensity, 201) {
			s.add(o.job.set.Frame, traffic.State{Speed: d.Speed(k), Density: k, Flow: d.Flow(k)})
		}
	}
	return s
}

func (o *roadOutcome) diagramPicture() command.Picture {
	frame, read, fitted := o.job.set.Frame, o.readDiagram(), o.fittedDiagram()
	if !o.model.HasDensity() {
		return o.speedsPicture(read)
	}
	// Flow over a crawling speed can give a density far beyond any jam's.
	densityAxis := figure.Axis{Label: frame.Density.Label("density")}
	if n := len(fitted.density); n > 0 {
		densityAxis.Max = 1.25 * fitted.density[n-1]
	}
	panel := func(label string, readValues, fittedValues []float64) figure.Chart {
		series := []figure.Series{{Name: read.name, X: read.density, Y: readValues, Style: figure.Dots}}
		if len(fittedValues) > 0 {
			line := figure.Series{Name: fitted.name, X: fitted.density, Y: fittedValues, Style: figure.Reference}
			series = append(series, line)
		}
		return figure.Chart{X: densityAxis, Y: figure.Axis{Label: label}, Series: series}
	}
	return command.Picture{
		Name: diagramPNG,
		Caption: "The readings, and the smooth triangular diagram if they determine it. " +
			"The estimate is not forced onto it.",
		Figure: figure.Charts{Panels: []figure.Chart{
			panel(frame.Flow.Label("flow"), read.flow, fitted.flow),
			panel(frame.Speed.Label("speed"), read.speed, fitted.speed),
		}},
	}
}

// speedsPicture stands in for the diagram on a road without densities.
func (o *roadOutcome) speedsPicture(read diagramSeries) command.Picture {
	unit, speeds := o.job.set.Frame.Speed, slices.Sorted(slices.Values(read.speed))
	chart := figure.Chart{
		X:      figure.Axis{Label: "share of the readings that are slower [%]"},
		Y:      figure.Axis{Label: unit.Label("speed")},
		Series: []figure.Series{{Name: read.name, X: field.Centres(0, 100, len(speeds)), Y: speeds}},
	}
	if free := unit.FromNative(o.model.Diagram().FreeSpeed); !math.IsNaN(free) {
		chart.Series = append(chart.Series, figure.Series{
			Name: "free speed", X: []float64{0, 100}, Y: []float64{free, free}, Style: figure.Reference,
		})
	}
	return command.Picture{
		Name: diagramPNG, Figure: chart,
		Caption: "Without densities the diagram cannot be drawn. This shows the speeds that were read, " +
			"and the free speed if they determine it.",
	}
}
