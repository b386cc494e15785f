package sensor

import (
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/table"
)

// A Source remembers how the file behind a [Set] was read, so that points, truth
// and counts that have its headers can be read the same way. It is meant to be
// stored as JSON and handed back in [Format], not to be filled in. It is zero
// for readings in the native format.
type Source struct {
	// Columns lists by role the headers, or patterns of them, each as HEADER:UNIT.
	Columns map[string][]string `json:"columns,omitempty"`
	// Stations holds the native positions of a station table, by sensor.
	Stations map[string]float64 `json:"stations,omitempty"`
	// Lanes holds the lanes that a station table gives its sensors.
	Lanes map[string]string `json:"lanes,omitempty"`
	// Line holds the latitudes and longitudes along which positions are measured.
	Line [][2]float64 `json:"line,omitempty"`
	// Wide is what the cells hold, if each station has a column.
	Wide string `json:"wide,omitempty"`

	Direction string `json:"direction,omitempty"`
	// Side is the sign of a falling road's native positions, or 0 if they have both.
	Side float64 `json:"side,omitempty"`

	Stamp    string  `json:"stamp,omitempty"`
	Interval float64 `json:"interval,omitempty"` // s; 0 for probes
	// DayStart is the native time before which a clock time belongs to the next
	// day. It is nil unless the readings' clock times pass midnight.
	DayStart  *float64 `json:"day_start,omitempty"`
	DateOrder string   `json:"date_order,omitempty"`
	// Offsets are those that the dates name, in seconds east of UTC. Local is true if they have no zone at all.
	Offsets []int `json:"offsets,omitempty"`
	Local   bool  `json:"local,omitempty"`
}

// IsZero reports whether s has nothing to remember.
func (s Source) IsZero() bool { return s.Columns == nil }

func (s *Source) addColumn(role, header, unit string) {
	if s.Columns == nil {
		s.Columns = make(map[string][]string)
	}
	// NumPy's savetxt puts a # before the first header.
	s.Columns[role] = append(s.Columns[role], strings.TrimPrefix(header, "#")+":"+unit)
}

// shift leads from a time stamp to the centre of its interval, in s.
func (s Source) shift() float64 { return stampShifts[s.Stamp] * s.Interval }

// completeSource adds to the set's source what only the finished readings show.
func (s *Set) completeSource(f Format) {
	source := &s.Source
	source.Interval, source.DateOrder = s.Interval, f.DateOrder
	if stampShifts[f.Stamp] != 0 {
		source.Stamp = f.Stamp
	}
	if f.Direction == "falling" {
		source.Direction = f.Direction
		switch {
		case !slices.ContainsFunc(s.Readings, func(r Reading) bool { return r.Position > 0 }):
			source.Side = -1
		case !slices.ContainsFunc(s.Readings, func(r Reading) bool { return r.Position < 0 }):
			source.Side = 1
		}
	}
	first, last := s.Readings[0].Time, s.Readings[len(s.Readings)-1].Time
	if s.Frame.Clock == TimeOfDay && max(last, last-source.shift()) >= day {
		// Midway through the break, so that a time goes to the day on which it is nearer the readings.
		source.DayStart = new(min(first, (first+last-day)/2))
	}
	if source.native() {
		*source = Source{}
	}
}

// native reports whether the file would have been read the same without a Format or any assumption.
func (s Source) native() bool {
	for role, items := range s.Columns {
		header, unit := cutUnit(items[0])
		name, stated := table.SplitUnit(header)
		if len(items) > 1 || role == "lane" || table.Fold(name) != role || stated != unit || unit == "" && role != "sensor" {
			return false
		}
	}
	return s.Stations == nil && s.Direction == "" && s.Stamp == "" && s.DayStart == nil &&
		s.DateOrder == "" && s.Offsets == nil && !s.Local
}
