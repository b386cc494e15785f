package inspect

import (
	"context"
	_ "time/tzdata" // for --zone on systems without a zone database

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

// ColumnFlags say how to read a file of road readings.
type ColumnFlags struct {
	columns sensor.Format
	table   table.Options
}

func (f *ColumnFlags) Add(cmd *cobra.Command) {
	flags, c := cmd.Flags(), &f.columns
	flags.SortFlags = false
	flags.StringVar(&c.Time, "time", "", "the `COLUMN` of times: seconds, Unix time, dates or clock times; "+
		"or DATE,TIME; COLUMN:hhmm for 0650, COLUMN:mmss for 12:30")
	flags.StringVar(&c.Position, "position", "",
		"positions, as `COLUMN:UNIT` in m, km, ft or mi; START,END:UNIT for segments")
	flags.StringVar(&c.Latitude, "latitude", "",
		"in place of --position, the `COLUMN` of latitudes; START,END for segments")
	flags.StringVar(&c.Longitude, "longitude", "", "the `COLUMN` of longitudes, likewise")
	flags.StringVar(&c.Line, "line", "", "measure them along the points in this `FILE`, in the order of travel; "+
		"probes need it")
	flags.StringArrayVar(&c.Speed, "speed", nil,
		"speeds, as `COLUMN:UNIT` in km/h, mph, m/s or ft/s; for lanes, A,B:UNIT or 'lane*:UNIT'")
	flags.StringArrayVar(&c.Flow, "flow", nil,
		"flows, as `COLUMN:UNIT` in veh/h, veh/30s, veh/5min or veh/interval; lanes are summed")
	flags.StringArrayVar(&c.Density, "density", nil,
		"densities, as `COLUMN:UNIT` in veh/km or veh/mi; lanes are summed")
	flags.StringArrayVar(&c.Occupancy, "occupancy", nil,
		"occupancies, as `COLUMN[:UNIT]` in % or fraction; lanes are averaged")
	flags.StringArrayVar(&c.Wide, "wide", nil,
		"each station has a column of `QUANTITY:UNIT`, placed by --position header:UNIT or --stations; "+
			"may be given for each file")
	flags.StringVar(&c.Direction, "direction", "",
		"the `WAY` that positions go as traffic moves: rising (the default) or falling")
	flags.StringVar(&c.Stamp, "stamp", "", "the `PLACE` of a time in its interval: start, centre (the default) or end")
	flags.StringArrayVar(&c.Drop, "drop", nil,
		"leave out rows that meet a `CONDITION` such as '% Observed=0'; also !=, <, <=, >, >=")
	flags.StringVar(&c.Sensor, "sensor", "", "the `COLUMN` that names the station or vehicle")
	flags.StringVar(&c.Lane, "lane", "", "the `COLUMN` that names the lane, where each has its own row; "+
		"it may be in --stations")
	flags.StringVar(&c.Stations, "stations", "", "take each sensor's --position from this `FILE`")
	flags.StringVar(&c.StationID, "station-id", "", "that file's `COLUMN` of sensor names (default as --sensor)")
	flags.StringVar(&c.SegmentLength, "segment-length", "",
		"in place of --position, that file's lengths of segments, as `COLUMN:UNIT`")
	flags.StringVar(&c.SegmentOrder, "segment-order", "",
		"that file's `COLUMN` that orders the segments (default: its rows do)")
	flags.StringVar(&c.Kind, "kind", "", "the `KIND` of readings, stations or probes, if the rows do not show it")
	flags.BoolVar(&c.KeepStuck, "keep-stuck", false, "keep the values of detectors that seem stuck")
	flags.StringVar(&c.DayStart, "day-start", "", "clock times before `HH:MM` belong to the next day")
	flags.StringVar(&c.Zone, "zone", "", "the road's time `ZONE`, such as America/Chicago")
	command.AddDateOrderFlag(cmd, &f.table)
	command.AddTableFlags(cmd, &f.table)
	command.CompleteWith(cmd, "direction", "rising", "falling")
	command.CompleteWith(cmd, "stamp", "start", "centre", "end")
	command.CompleteWith(cmd, "kind", "stations", "probes")
}

// Format returns what the flags say.
func (f *ColumnFlags) Format() sensor.Format {
	format := f.columns
	format.Decimal, format.DateOrder, format.Sheet = f.table.Decimal, f.table.DateOrder, f.table.Sheet
	return format
}

// Inputs returns the paths that the flags name, which may be empty.
func (f *ColumnFlags) Inputs() []string { return []string{f.columns.Stations, f.columns.Line} }

// Read reads the files of one road's readings. The caller shows the set's notices.
func (f *ColumnFlags) Read(cmd *cobra.Command, paths ...string) (*sensor.Set, error) {
	set, err := sensor.ReadAll(cmd.Context(), paths, f.Format())
	if err != nil {
		return nil, advice.Flags.Word(err)
	}
	set.Notices = Flagged(set.Notices)
	return set, nil
}

// ReadTruth reads a file of truth that goes with readings from source.
func (f *ColumnFlags) ReadTruth(
	cmd *cobra.Command,
	path string,
	source sensor.Source,
) ([]sensor.Reading, notice.List, error) {
	return readCompanion(cmd.Context(), path, f.Format(), source, sensor.ReadTruth)
}

// ReadCounts reads a file of ramp counts that goes with readings from source.
func (f *ColumnFlags) ReadCounts(
	cmd *cobra.Command,
	path string,
	source sensor.Source,
) (map[string]*sensor.Set, notice.List, error) {
	return readCompanion(cmd.Context(), path, f.Format(), source, sensor.ReadCounts)
}

func readCompanion[T any](ctx context.Context, path string, format sensor.Format, source sensor.Source,
	read func(context.Context, string, sensor.Format) (T, error)) (result T, notices notice.List, err error) {
	format.Source, format.Notices = source, &notices
	if result, err = read(ctx, path, format); err != nil {
		return result, nil, advice.Flags.Word(err)
	}
	return result, Flagged(notices), nil
}

// Flagged makes the notices of package sensor name flags.
func Flagged(notices notice.List) notice.List {
	for i, n := range notices {
		if n.Cause != nil {
			notices[i].Text, notices[i].Cause = advice.Flags.Word(n.Cause).Error(), nil
		}
	}
	return notices
}
