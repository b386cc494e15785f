package sensor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/table"
)

// A publisher is one whose exports need no columns named. docs/road-data.md cites each one's description.
type publisher struct {
	format Format // what the user leaves unsaid
	// speeds are the columns that an export may have, the best first.
	speeds []string
	// table says what to give as Format.Stations, without which the export has no positions.
	table string
	// road lists the columns that must be the same throughout, in the readings or in their station table.
	road []string
}

var (
	pems = publisher{
		format: Format{
			Time: "Timestamp", Stamp: "start", Sensor: "Station", StationID: "ID", Position: "Abs_PM:mi",
			Flow: []string{"Total Flow:veh/interval"}, Occupancy: []string{"Avg Occupancy:fraction"},
			Drop: []string{"Lane Type!=ML", "% Observed=0"}, // ramps and the like, and values that are all imputed
		},
		speeds: []string{"Avg Speed:mph"},
		table:  "this is a PeMS station export; give the district's Station Metadata",
		road:   []string{"Freeway", "Direction"},
	}
	sumo = publisher{
		format: Format{
			Time: "begin:s", Stamp: "start", Sensor: "id", Lane: "id", Position: "pos:m",
			Flow: []string{"flow:veh/h"}, Occupancy: []string{"occupancy:%"},
		},
		speeds: []string{sumoSpaceMean + ":m/s", "speed:m/s"},
		table: "this is the output of SUMO's induction loops; " +
			"give a table of id and position [m], or the file that declares them,",
	}
	npmrds = publisher{
		format: Format{
			Time: "measurement_tstamp", Stamp: "start", Sensor: "tmc_code", StationID: "tmc",
			SegmentLength: "miles:mi", SegmentOrder: "road_order",
		},
		speeds: []string{"speed:mph", "travel_time_seconds:s/segment", "travel_time_minutes:min/segment"},
		table:  "this is an NPMRDS export; give its TMC_Identification.csv",
		road:   []string{"road", "direction"},
	}
)

// sumoSpaceMean is the column of SUMO's space-mean speeds. Its "speed" is the time-mean one, which is too high in
// a jam.
const sumoSpaceMean = "harmonicMeanSpeed"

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
func (p *publisher) complete(f Format, r *table.Reader) Format {
	own := p.format
	f.Time, f.Stamp = cmp.Or(f.Time, own.Time), cmp.Or(f.Stamp, own.Stamp)
	f.Sensor, f.Lane = cmp.Or(f.Sensor, own.Sensor), cmp.Or(f.Lane, own.Lane)
	if len(f.Speed) == 0 {
		best := max(0, slices.IndexFunc(p.speeds, func(item string) bool { return hasColumn(r, item) }))
		f.Speed = p.speeds[best : best+1]
	}
	if len(f.Flow) == 0 {
		f.Flow = own.Flow
	}
	if len(f.Occupancy) == 0 {
		f.Occupancy = own.Occupancy
	}
	f.Drop = slices.Clone(f.Drop)
	for _, text := range own.Drop {
		column := table.Fold(conditionForm.FindStringSubmatch(text)[1])
		replaces := func(given string) bool { return strings.HasPrefix(table.Fold(given), column) }
		if !slices.ContainsFunc(f.Drop, replaces) {
			f.Drop = append(f.Drop, text)
		}
	}
	return f
}

// completeTable is complete for the station table, which may as well be one of the user's own.
func (p *publisher) completeTable(f Format, r *table.Reader) Format {
	own := p.format
	if f.StationID == "" && hasColumn(r, own.StationID) {
		f.StationID = own.StationID
	}
	placed := f.Position != "" || f.Latitude != "" || f.SegmentLength != ""
	if !placed && (hasColumn(r, own.Position) || hasColumn(r, own.SegmentLength)) {
		f.Position, f.SegmentLength, f.SegmentOrder = own.Position, own.SegmentLength, own.SegmentOrder
	}
	return f
}

// hasColumn reports whether a table has the column of an item NAME:UNIT.
func hasColumn(r *table.Reader, item string) bool {
	name, _ := cutUnit(item)
	return name != "" && r.Has(name)
}

// directionColumns are the usual names of a column of carriageways.
var directionColumns = []string{"direction", "dir", "carriageway"}

// marksRoad reports whether a condition chooses among carriageways, or among the roads and ramps of a PeMS district.
func (c *condition) marksRoad(r *table.Reader) bool {
	name := table.Fold(c.name)
	return slices.Contains(directionColumns, name) ||
		r.Layout() == table.PeMS && slices.Contains([]string{"district", "freeway", "lanetype"}, name)
}
