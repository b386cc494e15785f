package notice

// The notices on a file of road readings. docs/road-data.md gives their rules.
const (
	// UnitAssumed: a column names no unit, and was read in the native one.
	UnitAssumed Kind = "unit_assumed"
	// UnitConflict: the unit given for a column is not the one in its name.
	UnitConflict Kind = "unit_conflict"
	// UnitDoubtful: a column's values, or the road's length, point to another unit.
	UnitDoubtful Kind = "unit_doubtful"
	// ColumnUnused: a quantity was left out, for want of a unit or of any value but zero.
	ColumnUnused Kind = "column_unused"
	// ZoneAssumed: times were read or shown in UTC, since no zone is known.
	ZoneAssumed Kind = "zone_assumed"
	// FixedZone: the zone is an abbreviation with a fixed offset, and its region was on summer time.
	FixedZone Kind = "fixed_zone"
	// RepeatedHour: times came twice as the clocks went back, and were placed by their order or dropped.
	RepeatedHour Kind = "repeated_hour"
	// DayAssumed: clock times without a date were put on one day or two.
	DayAssumed Kind = "day_assumed"
	// StampAssumed: the times of points or truth were, or were not, moved to the centres of intervals.
	StampAssumed Kind = "stamp_assumed"
	// JoinedPositions: positions a few metres apart were taken as one station.
	JoinedPositions Kind = "joined_positions"
	// SpeedsFromMovement: probes have no column of speeds, which were taken from their tracks.
	SpeedsFromMovement Kind = "speeds_from_movement"
	// MixedIntervals: a station reports at another interval than the usual one, at least for a time.
	MixedIntervals Kind = "mixed_intervals"
	// UnlistedSensors: the station table has no position for some sensors.
	UnlistedSensors Kind = "unlisted_sensors"
	// UnmetCondition: no row meets a condition for dropping rows.
	UnmetCondition Kind = "unmet_condition"
	// RowsDropped: rows or values of the truth or of counts were left out.
	RowsDropped Kind = "rows_dropped"
	// DuplicatesAveraged: rows with one time, position and lane had different values.
	DuplicatesAveraged Kind = "duplicates_averaged"
	// StuckValues: values were skipped, as their detector seems stuck or dead.
	StuckValues Kind = "stuck_values"
	// OutlyingRows: a few rows lie far from all the others, in time or along the road.
	OutlyingRows Kind = "outlying_rows"
	// OffLine: rows or stations were dropped, as their coordinates are not on the road's line.
	OffLine Kind = "off_line"
	// CourseAssumed: the road was taken to run straight from station to station.
	CourseAssumed Kind = "course_assumed"
	// CourseDoubtful: the stations' coordinates do not lie along one road.
	CourseDoubtful Kind = "course_doubtful"
	// DirectionDoubtful: positions may run the other way.
	DirectionDoubtful Kind = "direction_doubtful"
)
