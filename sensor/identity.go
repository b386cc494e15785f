package sensor

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/geo"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// A station is a place on one carriageway that reports again and again, with one row
// for each lane and interval. This file brings rows to that form, or says why it cannot.

// identify settles which station or vehicle each of the sorted rows is of.
func (b *batch) identify(s *sheet) error {
	if b.directory != nil {
		for _, name := range s.set.Sensors {
			b.roads.see(b.directory.roads[b.directory.spelling(name)])
		}
	}
	if s.namesVehicles() {
		return s.followVehicles(b.format)
	}
	const compassPoints = 8 // more directions than these are the headings of probes
	if _, err := b.roads.only(); err != nil && len(b.roads.seen) <= compassPoints {
		return err
	}
	if s.set.Probes {
		if b.chart.used {
			s.set.warnf(notice.DirectionDoubtful, "vehicles that go the other way cannot be told from the rest; "+
				"name the column of vehicles with {sensor}")
		}
		return s.noSpeeds
	}
	if err := cmp.Or(s.noSpeeds, s.twins, s.refuseTotals()); err != nil {
		return err
	}
	// Segments may be short, and a publisher says what its stations are.
	if len(b.chart.lengths) == 0 && (b.publisher == nil || len(s.laneNames) > 1) {
		s.joinNeighbours()
	}
	s.dropStrays()
	s.alignLanes()
	return nil
}

// refuseTotals refuses a lane that is the sum of the others.
func (s *sheet) refuseTotals() error {
	for _, name := range s.laneNames {
		if len(s.laneNames) > 1 && slices.Contains([]string{"all", "total", "sum"}, table.Fold(name)) {
			return advice.Errorf("the lane %s would be added to the others; leave it out with {drop}",
				table.Quote(name))
		}
	}
	return nil
}

// joinNeighbours makes one station of positions at the same place, such as staggered
// loops. They must be far closer to each other than to the rest, unlike the cells of a grid.
func (s *sheet) joinNeighbours() {
	const isolation = 10 // times their own spread
	counts := make(map[float64]int)
	for _, r := range s.rows {
		counts[r.x]++
	}
	positions := slices.Sorted(maps.Keys(counts))
	joined := make(map[float64]float64)
	for first, next := 0, 0; first < len(positions); first = next {
		for next < len(positions) && positions[next]-positions[first] < geo.SamePlace {
			next++
		}
		group := positions[first:next]
		clear := isolation * (group[len(group)-1] - group[0])
		crowded := first > 0 && group[0]-positions[first-1] < clear ||
			next < len(positions) && positions[next]-group[len(group)-1] < clear
		if len(group) == 1 || len(group) == len(positions) || crowded {
			continue
		}
		for _, x := range group {
			joined[x] = slices.MaxFunc(group, func(a, b float64) int { return cmp.Compare(counts[a], counts[b]) })
		}
	}
	if len(joined) == 0 {
		return
	}
	s.move(func(x float64) float64 {
		if to, ok := joined[x]; ok {
			return to
		}
		return x
	})
	slices.SortFunc(s.rows, s.compare)
	s.set.notef(notice.JoinedPositions, "positions within %d m of each other were taken as one station, first at %s",
		geo.SamePlace, s.set.Frame.place(slices.Min(slices.Collect(maps.Values(joined)))))
}

// dropStrays leaves out the positions that hardly recur, as a mistyped one does not.
func (s *sheet) dropStrays() {
	const (
		fewRows  = 4  // at a stray position
		fewer    = 10 // times fewer than at the fullest station
		rareness = 20 // times more rows in all than stray ones; more strays are data of another kind
	)
	counts := s.rowsByPosition()
	most, rows := slices.Max(slices.Collect(maps.Values(counts))), 0
	maps.DeleteFunc(counts, func(_ float64, n int) bool { return n > fewRows || fewer*n > most })
	for _, n := range counts {
		rows += n
	}
	if rows == 0 || rareness*rows > len(s.rows) {
		return
	}
	before := len(s.rows)
	s.rows = slices.DeleteFunc(s.rows, func(r row) bool { return counts[r.x] > 0 })
	for x := range counts {
		s.set.Tally.add(s.aside[x])
		delete(s.aside, x)
	}
	if n := before - len(s.rows); n > 0 {
		s.set.Tally.add(Tally{Rows: n, Dropped: n})
		s.set.warnf(notice.OutlyingRows, "%d rows were dropped: their positions, such as %s, hardly recur, "+
			"while a station has up to %d rows; if they are mistyped, correct them",
			n, s.set.Frame.place(slices.Min(slices.Collect(maps.Keys(counts)))), most)
	}
}

// alignLanes gives the lanes of a station one time in each interval, though they were polled in turn.
func (s *sheet) alignLanes() {
	const within = 0.75 // of an interval, so that a late stamp does not reach into the next
	if len(s.laneNames) < 2 {
		return
	}
	leaders, moved := make(map[float64]row), false
	for i, r := range s.rows {
		leader, seen := leaders[r.x]
		if !seen || r.lane == leader.lane || r.t-leader.t >= within*s.set.Interval {
			leaders[r.x] = r
		} else if r.t != leader.t {
			s.rows[i].t, moved = leader.t, true
		}
	}
	if moved {
		slices.SortFunc(s.rows, s.compare)
	}
}

// A twinWatch compares the first rows of a file with later ones of their time, position and
// lane, to find the unread column that tells them apart.
type twinWatch struct {
	first  []watchedRow
	values map[int]map[string]bool // by column, while it differs in every pair and has few values
}

type watchedRow struct {
	row
	cells  []string
	paired bool
}

func newTwinWatch(in *table.Reader, read []Column) *twinWatch {
	w := &twinWatch{values: make(map[int]map[string]bool)}
	for i, name := range in.Header() {
		if name != "" && !slices.ContainsFunc(read, func(c Column) bool { return slices.Contains(c.Names, name) }) {
			w.values[i] = make(map[string]bool)
		}
	}
	return w
}

// add takes the table's current row. A nil watch does nothing.
func (w *twinWatch) add(r row, in *table.Reader) {
	const (
		watched    = 64
		polling    = 2 // s within which the detectors of a station are stamped
		mostValues = 8 // lanes, or directions
	)
	if w == nil || len(w.values) == 0 {
		return
	}
	for i := range w.first {
		twin := &w.first[i]
		if twin.x != r.x || twin.lane != r.lane || math.Abs(twin.t-r.t) > polling {
			continue
		}
		twin.paired = true
		for column, values := range w.values {
			text := in.Text(column)
			values[text], values[twin.cells[column]] = true, true
			if text == twin.cells[column] || len(values) > mostValues {
				delete(w.values, column)
			}
		}
		return
	}
	if len(w.first) < watched {
		cells := make([]string, len(in.Header()))
		for column := range w.values {
			cells[column] = in.Text(column)
		}
		w.first = append(w.first, watchedRow{row: r, cells: cells})
	}
}

// verdict returns an error that names the column, if most of the watched rows have a twin.
func (w *twinWatch) verdict(header []string) error {
	const fewestPairs = 4
	if w == nil || len(w.values) == 0 {
		return nil
	}
	pairs := len(slices.DeleteFunc(slices.Clone(w.first), func(r watchedRow) bool { return !r.paired }))
	if pairs < fewestPairs || 2*pairs < len(w.first) {
		return nil
	}
	column := slices.MinFunc(slices.Sorted(maps.Keys(w.values)), func(a, b int) int {
		return cmp.Compare(len(w.values[a]), len(w.values[b]))
	})
	name, values := header[column], slices.Sorted(maps.Keys(w.values[column]))
	return advice.Errorf("rows share a time and a position, and the column %s tells them apart by %s; "+
		"if these are lanes, {lane=%[1]s}; if dates, {time=DATE,TIME}; to keep only the first, {drop=%[3]s}",
		table.Quote(name), table.List(values), table.Quote(name+"!="+values[0]))
}

// vehicleColumn returns the header that names the vehicles, if one has a usual name, or "".
func (b *batch) vehicleColumn() string {
	for _, usual := range []string{"vehicleid", "vehid", "vehicle", "tripid", "probeid", "id"} {
		if i := slices.IndexFunc(b.header, func(name string) bool { return letters(name) == usual }); i >= 0 {
			return b.header[i]
		}
	}
	return ""
}

// letters folds a column's name, and takes out what joins its words.
func letters(name string) string {
	return strings.Join(strings.FieldsFunc(table.Fold(name), func(c rune) bool { return c == '_' || c == '-' }), "")
}
