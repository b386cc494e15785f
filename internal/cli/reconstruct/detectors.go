package reconstruct

import (
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/sensor"
)

func (o *roadOutcome) detectorsTable() dataTable {
	frame := o.job.set.Frame
	t := dataTable{
		caption: "The detectors' health. The count ratio is a station's count over the mean of its neighbours', " +
			"so ramps move it too.",
		header: []string{
			frame.Position.Label("position"), "sensor", "status",
			"available [%]", "longest outage [min]", "count ratio", "fault",
		},
	}
	for _, d := range o.detectors {
		t.add(text(place(frame, d.Position)), text(d.Name), text(string(d.Status)),
			estimate(100*d.Available), estimate(d.LongestOutage/60), estimate(d.CountRatio), text(string(d.Fault)))
	}
	return t
}

// saveFilledReadings writes every station's readings, and names the estimates among them. Probes have no such file.
func (o *roadOutcome) saveFilledReadings() error {
	set, frame := o.job.set, o.job.set.Frame
	if set.Probes {
		return nil
	}
	units := [...]sensor.Unit{
		sensor.Speed: frame.Speed, sensor.Density: frame.Density, sensor.Flow: frame.Flow,
		sensor.Occupancy: {Name: "%", Size: 1},
	}
	header, quantities := []string{frame.TimeLabel(), frame.Position.Label("position"), "sensor"}, set.Quantities()
	for _, q := range quantities {
		header = append(header, units[q].Label(q.String()))
	}
	return o.job.folder.WriteCSV(filledCSV, append(header, "filled"), func(yield func([]string) bool) {
		for _, r := range o.model.Fill(set) {
			position := output.Number(frame.Position.FromNative(r.Position))
			row := []string{frame.FormatTime(r.Time), position, set.Stations[r.Station].Name}
			var filled []string
			for _, q := range quantities {
				if v := units[q].FromNative(r.Value(q)); slices.Contains(r.Filled, q) {
					row, filled = append(row, estimateCell(v)), append(filled, q.String())
				} else {
					row = append(row, output.Number(v))
				}
			}
			if !yield(append(row, strings.Join(filled, " "))) {
				return
			}
		}
	})
}
