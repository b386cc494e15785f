package inspect

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/sensor"
)

// ReadingsTables say what was understood of a file, and what was skipped at each station.
func ReadingsTables(set *sensor.Set) []report.Table {
	tables := []report.Table{OverviewTable(set), columnsTable(set)}
	if !set.Probes {
		tables = append(tables, stationsTable(set))
	}
	return tables
}

func OverviewTable(set *sensor.Set) report.Table {
	frame, readings := set.Frame, set.Readings
	from, to := readings[0].Position, readings[0].Position
	for _, r := range readings {
		from, to = min(from, r.Position), max(to, r.Position)
	}
	source := "probe vehicles"
	if !set.Probes {
		working := 0
		for _, station := range set.Stations {
			working += min(station.Tally.Kept, 1)
		}
		source = fmt.Sprintf("%d stations, every %g s", working, set.Interval)
	}
	times := frame.FormatTime(readings[0].Time) + " to " + frame.FormatTime(readings[len(readings)-1].Time)
	if frame.Clock == sensor.Elapsed {
		times += " " + frame.Time.Name
	}
	t := report.Table{Caption: "The readings"}
	t.Add("readings", fmt.Sprintf("kept %d from %d rows", set.Tally.Kept, set.Tally.Rows))
	t.Add("from", source)
	t.Add("time", times)
	t.Add("road", fmt.Sprintf("%s to %s %s in the direction of travel (%s km)",
		milepost(frame, from), milepost(frame, to), frame.Position.Name, command.Rounded((to-from)/1000)))
	if skipped := set.Tally.String(); skipped != "" {
		t.Add("skipped", skipped)
	}
	return t
}

func milepost(frame sensor.Frame, x float64) string {
	return strconv.FormatFloat(frame.Position.FromNative(x), 'f', -1, 64)
}

func columnsTable(set *sensor.Set) report.Table {
	units := map[string]sensor.Unit{
		"speed": set.Frame.Speed, "density": set.Frame.Density, "flow": set.Frame.Flow,
		"occupancy": {Name: "%", Size: 1},
	}
	ranges := make(map[string]string)
	for _, q := range set.Quantities() {
		unit := units[q.String()]
		least, most := valueRange(set.Readings, q)
		ranges[q.String()] = fmt.Sprintf("%.5g to %.5g %s", unit.FromNative(least), unit.FromNative(most), unit.Name)
	}
	t := report.Table{Caption: "The columns read", Header: []string{"read as", "column", "unit", "range"}}
	for _, c := range set.Columns {
		t.Add(c.Role, strings.Join(strings.Fields(strings.Join(c.Names, ", ")), " "), c.Unit, ranges[c.Role])
	}
	return t
}

func valueRange(readings []sensor.Reading, q sensor.Quantity) (least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	for _, r := range readings {
		if v := r.Value(q); !math.IsNaN(v) {
			least, most = min(least, v), max(most, v)
		}
	}
	return least, most
}

func stationsTable(set *sensor.Set) report.Table {
	t := report.Table{
		Caption: "Stations in the direction of travel. From blank onward, the counts are of single values.",
		Header: []string{set.Frame.Position.Label("position"), "sensor",
			"rows", "kept", "dropped", "repeated", "blank", "negative", "impossible", "stuck", "no vehicles"},
	}
	for _, station := range set.Stations {
		row, c := []string{
			milepost(set.Frame, station.Position),
			strings.Join(strings.Fields(station.Name), " "),
		}, station.Tally
		for _, n := range []int{
			c.Rows, c.Kept, c.Dropped, c.Repeated, c.Blank, c.Negative, c.Impossible, c.Stuck, c.NoVehicles,
		} {
			row = append(row, strconv.Itoa(n))
		}
		t.Add(row...)
	}
	if len(set.Sensors) == 0 {
		t.Header = slices.Delete(t.Header, 1, 2)
		for i, row := range t.Rows {
			t.Rows[i] = slices.Delete(row, 1, 2)
		}
	}
	return t
}

// NativeExtent describes a domain in the native units.
func NativeExtent(d law.Domain) string {
	return fmt.Sprintf("%.12g to %.12g s and %.9g to %.9g m", d.T.Min, d.T.Max, d.X.Min, d.X.Max)
}
