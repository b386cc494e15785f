package reconstruct

import (
	"math"
	"strconv"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/output"
)

const (
	diagramCSV    = "diagram.csv"
	travelTimeCSV = "travel-time.csv"
	travelBandCSV = "travel-time-band.csv"
	queueCSV      = "queue.csv"

	sitesCSV        = "sites.csv"
	compareCSV      = "compare.csv"
	detectorDaysCSV = "detectors-by-day.csv"
	bottlenecksCSV  = "bottlenecks.csv"
	daysCSV         = "days.csv"
	sectionsCSV     = "sections.csv"
	reliabilityCSV  = "travel-time-of-day.csv"
	detectorsCSV    = "detectors.csv"
	filledCSV       = "readings-filled.csv"
)

var roadTableFiles = []string{
	command.FieldCSVFile, command.FieldNPZFile, diagramCSV, travelTimeCSV, travelBandCSV, queueCSV, sitesCSV,
	bottlenecksCSV, daysCSV, sectionsCSV, reliabilityCSV, compareCSV, detectorsCSV, detectorDaysCSV, filledCSV,
}

// saveTables writes the numbers behind each picture.
func (o *roadOutcome) saveTables() error {
	native := map[string]*field.Field{}
	for _, f := range o.fieldsOf(o.saved) {
		native[f.name] = f.Field
	}
	tables := map[string]dataTable{
		sitesCSV:       o.sitesTable(o.sites),
		bottlenecksCSV: o.bottlenecksTable(o.bottlenecks),
		daysCSV:        o.daysTable(),
		sectionsCSV:    o.sectionTotalsTable(),
		reliabilityCSV: o.reliabilityTable(quarterHour),
		detectorsCSV:   o.detectorsTable(),
	}
	if o.severalDays() && o.detectors != nil {
		tables[detectorDaysCSV] = o.detectorDaysTable()
	}
	if o.changes != nil {
		tables[compareCSV] = o.changesTable()
	} else if err := o.job.folder.Remove(compareCSV); err != nil { // an earlier call's, before --resume
		return err
	}
	for name, t := range tables {
		if err := t.save(o.job.folder, name); err != nil {
			return err
		}
	}
	for _, save := range []func() error{
		o.saveField, o.saveDiagram, o.saveFilledReadings,
		func() error { return o.job.folder.WriteNPZ(command.FieldNPZFile, native) },
		func() error { return o.saveSeries(travelTimeCSV, o.travelSeries()[0]) },
		func() error { return o.saveSeries(travelBandCSV, o.travelSeries()...) },
		func() error { return o.saveSeries(queueCSV, o.queueSeries()) },
	} {
		if err := save(); err != nil {
			return err
		}
	}
	return nil
}

// estimateCell writes six digits, which is more than any estimate is good for.
func estimateCell(v float64) string {
	if math.IsNaN(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', 6, 64)
}

func (o *roadOutcome) saveField() error {
	frame, grid, fields := o.job.set.Frame, o.saved.Speed, o.fieldsOf(o.saved)
	header := []string{frame.TimeLabel(), frame.Position.Label("position")}
	for _, f := range fields {
		header = append(header, f.unit.Label(f.name))
	}
	return o.job.folder.WriteCSV(command.FieldCSVFile, header, func(yield func([]string) bool) {
		row := make([]string, len(header))
		for i, t := range grid.T {
			row[0] = frame.FormatTime(t)
			for j, x := range grid.X {
				row[1] = output.Number(frame.Position.FromNative(x))
				for k, f := range fields {
					row[2+k] = estimateCell(f.unit.FromNative(f.At(i, j)))
				}
				if !yield(row) {
					return
				}
			}
		}
	})
}

// A roadSeries is a value at each of the road's times, in the user's units.
type roadSeries struct {
	label  string
	values []float64
}

// travelSeries returns the times, then the edges of their band if the model has one.
func (o *roadOutcome) travelSeries() []roadSeries {
	series := []roadSeries{{"travel time [s]", o.trip.Times}}
	if o.model.HasBand() {
		series = append(series, roadSeries{"travel time low [s]", o.trip.Low})
		series = append(series, roadSeries{"travel time high [s]", o.trip.High})
	}
	return series
}

func (o *roadOutcome) queueSeries() roadSeries {
	unit := lengthUnit(o.job.set.Frame)
	return roadSeries{unit.Label("queue length"), inUnit(unit, o.queues)}
}

func (o *roadOutcome) saveSeries(name string, series ...roadSeries) error {
	frame := o.job.set.Frame
	header := []string{frame.TimeLabel()}
	for _, s := range series {
		header = append(header, s.label)
	}
	return o.job.folder.WriteCSV(name, header, func(yield func([]string) bool) {
		for i, t := range o.road.Speed.T {
			row := []string{frame.FormatTime(t)}
			for _, s := range series {
				row = append(row, estimateCell(s.values[i]))
			}
			if !yield(row) {
				return
			}
		}
	})
}

func (o *roadOutcome) saveDiagram() error {
	frame := o.job.set.Frame
	header := []string{"series", frame.Density.Label("density"), frame.Flow.Label("flow"), frame.Speed.Label("speed")}
	return o.job.folder.WriteCSV(diagramCSV, header, func(yield func([]string) bool) {
		for _, s := range []diagramSeries{o.fittedDiagram(), o.readDiagram()} {
			for i := range s.speed {
				row := []string{s.name, estimateCell(s.density[i]), estimateCell(s.flow[i]), estimateCell(s.speed[i])}
				if !yield(row) {
					return
				}
			}
		}
	})
}
