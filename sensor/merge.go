package sensor

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// merge returns one sheet of the rows of several files. It has the units and headers of the first to have each
// quantity.
func merge(sheets []*sheet, paths []string) (*sheet, error) {
	if len(sheets) == 1 {
		return sheets[0], nil
	}
	all := newSheet()
	var columns [quantities][]column
	var sensors, lanes []string
	var rows int
	for i, s := range sheets {
		if i == 0 {
			all.set, all.clock, all.end, all.spaceMean = s.set, s.clock, s.end, s.spaceMean
		} else if err := all.set.absorb(s.set, len(s.rows) > 0, rows > 0); err != nil {
			return nil, fmt.Errorf("%s and %s %w", paths[0], paths[i], err)
		}
		all.end = max(all.end, s.end)
		all.noSpeeds, all.twins = cmp.Or(all.noSpeeds, s.noSpeeds), cmp.Or(all.twins, s.twins)
		for q := range quantities {
			all.partial = all.partial || (s.columns[q] == nil) != (sheets[0].columns[q] == nil)
			columns[q] = append(columns[q], s.columns[q][min(len(columns[q]), len(s.columns[q])):]...)
		}
		sensors, lanes, rows = append(sensors, s.set.Sensors...), append(lanes, s.laneNames...), rows+len(s.rows)
	}
	if all.setColumns(columns); all.tooMany(rows) {
		return nil, fmt.Errorf("the files have %w", errTooMany)
	}
	if len(sensors) > 0 &&
		slices.ContainsFunc(sheets, func(s *sheet) bool { return len(s.rows) > 0 && len(s.set.Sensors) == 0 }) {
		sensors = append(sensors, "")
	}
	slices.Sort(sensors)
	slices.Sort(lanes)
	sensors, all.laneNames = slices.Compact(sensors), slices.Compact(lanes)
	all.rows, all.cells = make([]row, 0, rows), make([]float64, 0, rows*all.width)
	for i, s := range sheets {
		if err := all.append(s, ranksIn(sensors, s.set.Sensors), ranksIn(all.laneNames, s.laneNames)); err != nil {
			return nil, fmt.Errorf("%s: %w", paths[i], err)
		}
	}
	all.set.Sensors = sensors
	return all, nil
}

// ranksIn returns the place of each name among all, or of "" if there are none.
func ranksIn(all, names []string) []int32 {
	ranks := make([]int32, max(len(names), 1))
	for i, name := range names {
		rank, _ := slices.BinarySearch(all, name)
		ranks[i] = int32(rank)
	}
	return ranks
}

// append adds the rows of another sheet, whose sensors and lanes have the given numbers here.
func (s *sheet) append(other *sheet, sensors, lanes []int32) error {
	blank := slices.Repeat([]float64{math.NaN()}, s.width)
	for _, r := range other.rows {
		added := row{t: r.t, x: r.x, first: int32(len(s.cells)), sensor: sensors[r.sensor], lane: lanes[r.lane]}
		s.rows, s.cells = append(s.rows, added), append(s.cells, blank...)
		for q := range quantities {
			for lane, v := range other.valuesOf(r, q) {
				switch from, to := other.columns[q][lane].unit, s.columns[q][lane].unit; {
				case from.Size == to.Size:
				case from.Size == perInterval || to.Size == perInterval:
					return fmt.Errorf("its flows are in %s, and another file's in %s; "+
						"state the interval, as in veh/30s", from.Name, to.Name)
				default:
					v *= from.Size / to.Size
				}
				s.valuesOf(added, q)[lane] = v
			}
		}
	}
	for x, tally := range other.aside {
		s.setAside(x, tally)
	}
	return nil
}

// absorb adds what is known of another file. A file without rows has no clock.
func (s *Set) absorb(other *Set, otherTimed, timed bool) error {
	clock := func(s *Set) string {
		if s.Frame.Clock == Calendar && s.Source.Local {
			return "dates without a zone"
		}
		return [...]string{
			Elapsed: "elapsed times", TimeOfDay: "clock times without a date", Calendar: "dates with a zone",
		}[s.Frame.Clock]
	}
	switch {
	case otherTimed && !timed:
		s.Frame.Time, s.Frame.Clock, s.Frame.Zone = other.Frame.Time, other.Frame.Clock, other.Frame.Zone
		s.Source.Local, s.Columns[0] = other.Source.Local, other.Columns[0]
	case otherTimed && clock(s) != clock(other):
		return fmt.Errorf("have %s and %s; write the times of all files one way", clock(s), clock(other))
	}
	s.Source.Offsets = slices.Compact(slices.Sorted(slices.Values(append(s.Source.Offsets, other.Source.Offsets...))))
	s.Tally.add(other.Tally)
	for _, c := range other.Columns {
		if !slices.ContainsFunc(s.Columns, func(d Column) bool { return d.Role == c.Role }) {
			s.Columns = append(s.Columns, c)
			if items := other.Source.Columns[c.Role]; items != nil {
				s.Source.Columns[c.Role] = items
			}
		}
	}
	s.add(other.Notices...)
	return nil
}

// joinPartial makes one row of those that share a time, place and lane and have no quantity in common. The rows
// must be sorted.
func (s *sheet) joinPartial() {
	kept := s.rows[:0]
	for rows := range runs(s.rows, func(a, b row) bool { return a.t == b.t && a.x == b.x && a.lane == b.lane }) {
		start := len(kept)
		for _, r := range rows {
			i := slices.IndexFunc(kept[start:], func(k row) bool { return disjoint(s.cellsOf(k), s.cellsOf(r)) })
			if i < 0 {
				kept = append(kept, r)
				continue
			}
			for cell, v := range s.cellsOf(r) {
				if !math.IsNaN(v) {
					s.cellsOf(kept[start+i])[cell] = v
				}
			}
		}
	}
	s.rows = kept
	slices.SortFunc(s.rows, s.compare)
}

func disjoint(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(u, v float64) bool { return math.IsNaN(u) || math.IsNaN(v) })
}
