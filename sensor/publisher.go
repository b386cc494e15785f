package sensor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table"
)

// A publisher is one whose exports need no columns named. docs/road-data.md cites each one's description.
type publisher struct {
	format Format // what the user leaves unsaid
	// table says what to give as Format.Stations, without which the export has no positions.
	table string
	// road lists the columns that must be the same throughout, in the readings or in their station table.
	road []string
}

var (
	pems = publisher{
		format: Format{
			Time: "Timestamp", Stamp: "start", Sensor: "Station", StationID: "ID", Position: "Abs_PM:mi",
			Speed: []string{"Avg Speed:mph"}, Flow: []string{"Total Flow:veh/interval"}, Occupancy: []string{"Avg Occupancy:fraction"},
			Drop: []string{"Lane Type!=ML", "% Observed=0"}, // ramps and the like, and values that are all imputed
		},
		table: "this is a PeMS station export; give the district's Station Metadata",
		road:  []string{"Freeway", "Direction"},
	}
	sumo = publisher{
		format: Format{
			Time: "begin:s", Stamp: "start", Sensor: "id", Lane: "id", Position: "pos:m",
			Speed: []string{"speed:m/s"}, Flow: []string{"flow:veh/h"}, Occupancy: []string{"occupancy:%"},
		},
		table: "this is the output of SUMO's induction loops; give a table of id and position [m], or the file that declares them,",
	}
	npmrds = publisher{
		format: Format{
			Time: "measurement_tstamp", Stamp: "start", Sensor: "tmc_code", StationID: "tmc",
			SegmentLength: "miles:mi", SegmentOrder: "road_order", Speed: []string{"speed:mph"},
		},
		table: "this is an NPMRDS export; give its TMC_Identification.csv",
		road:  []string{"road", "direction"},
	}
)

// publisherOf returns that of a table, or nil.
func publisherOf(r *table.Reader, f Format) *publisher {
	switch {
	case r.Layout() == table.PeMS:
		return &pems
	case r.Layout() == table.SUMO:
		return &sumo
	case f.Time == "" && !r.Has(timeMeasure.name) && r.Has(npmrds.format.Time) && r.Has(npmrds.format.Sensor):
		return &npmrds
	}
	return nil
}

// complete returns f with the publisher's choices for what it leaves open in the readings.
func (p *publisher) complete(f Format) Format {
	own := p.format
	f.Time, f.Stamp, f.Sensor, f.Lane = cmp.Or(f.Time, own.Time), cmp.Or(f.Stamp, own.Stamp), cmp.Or(f.Sensor, own.Sensor), cmp.Or(f.Lane, own.Lane)
	if !f.namesQuantities() {
		f.Speed, f.Flow, f.Occupancy = own.Speed, own.Flow, own.Occupancy
	}
	f.Drop = slices.Clone(f.Drop)
	for _, text := range own.Drop {
		column := table.Fold(conditionForm.FindStringSubmatch(text)[1])
		if !slices.ContainsFunc(f.Drop, func(given string) bool { return strings.HasPrefix(table.Fold(given), column) }) {
			f.Drop = append(f.Drop, text)
		}
	}
	return f
}

// completeTable is complete for the station table, which may as well be one of the user's own.
func (p *publisher) completeTable(f Format, r *table.Reader) Format {
	has := func(item string) bool {
		name, _ := cutUnit(item)
		return name != "" && r.Has(name)
	}
	own := p.format
	if f.StationID == "" && has(own.StationID) {
		f.StationID = own.StationID
	}
	if f.Position == "" && f.Latitude == "" && f.SegmentLength == "" && (has(own.Position) || has(own.SegmentLength)) {
		f.Position, f.SegmentLength, f.SegmentOrder = own.Position, own.SegmentLength, own.SegmentOrder
	}
	return f
}

// marksRoad reports whether a condition chooses among the roads and ramps of a PeMS district.
func (c *condition) marksRoad(r *table.Reader) bool {
	return r.Layout() == table.PeMS && slices.Contains([]string{"district", "freeway", "direction", "lanetype"}, table.Fold(c.name))
}

// roads collects the roads and directions that the rows of a publisher's tables are on.
type roads struct {
	names   []string
	columns []int
	seen    map[[2]string]bool
}

// bind finds the columns in a table. It is no error that they are absent.
func (r *roads) bind(in *table.Reader) {
	r.columns = nil
	for _, name := range r.names {
		if index, err := in.Column(name); err == nil {
			r.columns = append(r.columns, index)
		}
	}
}

func (r *roads) add(in *table.Reader) {
	if len(r.columns) == 2 {
		r.seen[[2]string{in.Text(r.columns[0]), strings.ToUpper(in.Text(r.columns[1]))}] = true
	}
}

// only returns the direction of the one road, if any was seen.
func (r *roads) only() (direction string, err error) {
	all := slices.SortedFunc(maps.Keys(r.seen), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	switch len(all) {
	case 0:
		return "", nil
	case 1:
		return all[0][1], nil
	}
	var names []string
	for _, road := range all {
		names = append(names, road[0]+" "+road[1])
	}
	return "", advice.Errorf("the rows are of several roads or directions, %s; to keep the first, {drop=%q}, and again {drop} %q",
		table.List(names), r.names[0]+"!="+all[0][0], r.names[1]+"!="+all[0][1])
}
