package sensor

import (
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// A Format says how to read a file. The zero Format reads the native format,
// whose header is
//
//	time [s],position [m],speed [km/h],density [veh/km],flow [veh/h],occupancy [%],sensor,lane
//
// with the last five optional. A message names the field that would settle
// its doubt, as in "set Format.Kind to probes".
//
// A column is given as NAME or NAME:UNIT. The unit may be left off if the
// header has it in brackets.
type Format struct {
	// Time is a column, or DATE,TIME. Position is a column, or the ends of a
	// segment as START,END. It is one of Stations, if that is set.
	Time, Position string
	// Latitude and Longitude stand in for Position, in degrees. Line is the path of a
	// table of points along the road, in the order of travel. Probes need it, and
	// stations without it are joined by straight lines.
	Latitude, Longitude, Line string
	// SegmentLength and SegmentOrder also stand in for Position. They are columns of Stations,
	// whose segments are laid end to end from 0. The order is that of its rows, unless given.
	SegmentLength, SegmentOrder string
	// Each of these lists one column, or one for each lane. An item may itself
	// be a list, "a,b:mph", or a pattern, "lane*_speed:mph".
	Speed, Density, Flow, Occupancy []string

	// Wide says what the cells hold, such as "speed:mph", in a table with a column for each
	// station. It has one item for all files, or one for each. The headers are the names in
	// Stations or, if Position is "header:UNIT", the positions.
	Wide []string

	Sensor string // the column that names the station or vehicle
	Lane   string // the column that names the lane, where each has its own row; it may be one of Stations

	Stations  string // the path of a table that gives each sensor's position
	StationID string // its column of names, if that is not called as Sensor is

	// Drop leaves out the rows that meet any of its conditions, such as
	// "% Observed=0". The comparisons are =, !=, <, <=, > and >=.
	Drop []string

	Direction string // "rising" (the default) or "falling": how positions change along the road
	Stamp     string // "centre" (the default), "start" or "end" of the interval
	Kind      string // "stations" or "probes"; found from the rows if empty
	KeepStuck bool   // keep the values of a detector that seems stuck

	Zone     string // such as "America/Chicago": for dates that name none, and for display
	DayStart string // such as "18:00": clock times before it belong to the next day

	Decimal   string // "point" or "comma", where the file leaves it in doubt
	DateOrder string // "dmy", "mdy" or "ymd", likewise
	Sheet     string // of a workbook

	// Source is that of the readings which a file of points, truth or counts goes with.
	// Notices, unless nil, receives the warnings and notes on such a file. Read uses neither.
	Source  Source
	Notices *notice.List
}

func (f Format) tableOptions() table.Options {
	return table.Options{Decimal: f.Decimal, DateOrder: f.DateOrder, Sheet: f.Sheet}
}

func (f Format) columnsOf(q Quantity) []string {
	return [quantities][]string{f.Speed, f.Density, f.Flow, f.Occupancy}[q]
}

func (f Format) namesQuantities() bool {
	return len(f.Speed)+len(f.Density)+len(f.Flow)+len(f.Occupancy) > 0
}

// stampShifts lead from a time stamp to the centre of its interval, in intervals.
var stampShifts = map[string]float64{"": 0, "centre": 0, "center": 0, "start": 0.5, "end": -0.5}

func (f Format) validate() error {
	if !slices.Contains([]string{"", "rising", "falling"}, f.Direction) {
		return advice.Errorf("unknown {direction} %s; choose rising or falling", table.Quote(f.Direction))
	}
	if _, ok := stampShifts[f.Stamp]; !ok {
		return advice.Errorf("unknown {stamp} %s; choose start, centre or end", table.Quote(f.Stamp))
	}
	if !slices.Contains([]string{"", "stations", "probes"}, f.Kind) {
		return advice.Errorf("unknown {kind} %s; choose stations or probes", table.Quote(f.Kind))
	}
	if start, ok := table.ParseClock(f.DayStart); f.DayStart != "" && (!ok || start >= day) {
		return advice.Errorf("{day-start} %s is not a time of day; write it as 18:00", table.Quote(f.DayStart))
	}
	switch {
	case f.StationID != "" && f.Stations == "":
		return advice.Errorf("{station-id} names a column of a station table; give the table with {stations}")
	case f.SegmentLength != "" && f.Stations == "":
		return advice.Errorf("{segment-length} names a column of a table of segments; give the table with {stations}")
	case f.SegmentOrder != "" && f.SegmentLength == "":
		return advice.Errorf("{segment-order} needs the segments' lengths; name their column with {segment-length}")
	case (f.Latitude == "") != (f.Longitude == ""):
		return advice.Errorf("{latitude} and {longitude} go together; name both columns")
	case f.Position != "" && f.Latitude+f.SegmentLength != "", f.Latitude != "" && f.SegmentLength != "":
		return advice.Errorf("{position}, {latitude} and {segment-length} each place the readings; give one")
	case len(f.Wide) > 0 && (f.namesQuantities() || f.Stations == "" && f.Sensor+f.Lane+f.Latitude != ""):
		return advice.Errorf("with {wide} each column is a station, so none holds a quantity, sensor, " +
			"lane or coordinate of its own; name only the time and the positions")
	}
	return nil
}

// sign is that of a native position, where the file's are positive.
func (f Format) sign() float64 {
	if f.Direction == "falling" {
		return -1
	}
	return 1
}

func (f Format) otherDirection() string {
	if f.Direction == "falling" {
		return "rising"
	}
	return "falling"
}

// wanted returns the names by which to know the header row.
func (f Format) wanted() []string {
	names := []string{"time", "position", "sensor", f.Sensor, f.StationID, f.Lane, f.SegmentOrder}
	items := []string{f.Time, f.Position, f.Latitude, f.Longitude, f.SegmentLength}
	for q := range quantities {
		names, items = append(names, q.String()), append(items, f.columnsOf(q)...)
	}
	for _, item := range items {
		for _, part := range append(strings.Split(item, ","), item) {
			name, _ := cutUnit(part)
			names = append(names, name, part)
		}
	}
	for i, name := range names {
		names[i] = table.Fold(name)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
