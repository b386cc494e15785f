package sensor

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// A sheet holds a file's rows on their way to becoming a Set.
type sheet struct {
	set     *Set
	columns [quantities][]column
	offsets [quantities]int // of each quantity's first cell in a row
	width   int             // cells in a row

	laneNames []string // in the column of lanes, if each has its own row
	partial   bool     // the rows come from files with different quantities

	// These are known only of readings from files.
	fromFile  bool
	clock     clockDoubt
	end       float64 // of the last interval, if the rows say; otherwise NaN
	spaceMean bool    // the speeds are space-mean ones
	noSpeeds  error   // unless nil, why the column of speeds is only a stand-in
	twins     error   // unless nil, names a column that tells apart rows of one time and place
	clash     error   // unless nil, a station has two values for much of the time

	rows  []row
	cells []float64

	aside   map[float64]Tally // by position, of the rows that were never added
	tallies []Tally           // by station; probes share one
	lanes   [][quantities]int // by station, how many lanes report each quantity
}

// A row keeps its cells elsewhere, so that millions sort quickly.
type row struct {
	t, x                  float64
	first                 int32 // index of its first cell
	station, lane, sensor int32
}

func newSheet() *sheet {
	return &sheet{set: &Set{Frame: NativeFrame()}, aside: make(map[float64]Tally), end: math.NaN()}
}

func (s *sheet) setColumns(columns [quantities][]column) {
	s.columns = columns
	for q := range quantities {
		s.offsets[q] = s.width
		s.width += len(columns[q])
	}
}

func (s *sheet) cellsOf(r row) []float64 { return s.cells[r.first:][:s.width] }

// valuesOf returns a row's cells of one quantity, one for each lane.
func (s *sheet) valuesOf(r row, q Quantity) []float64 {
	return s.cellsOf(r)[s.offsets[q]:][:len(s.columns[q])]
}

// quantityOf returns what a row's cell holds.
func (s *sheet) quantityOf(cell int) (q Quantity, lane int) {
	for cell >= s.offsets[q]+len(s.columns[q]) {
		q++
	}
	return q, cell - s.offsets[q]
}

// setAside counts a row that gives no reading. Its position may be NaN.
func (s *sheet) setAside(x float64, t Tally) {
	if _, known := s.aside[x]; math.IsNaN(x) || !known && len(s.aside) > maxStations {
		s.set.Tally.add(t)
		return
	}
	t.add(s.aside[x])
	s.aside[x] = t
}

// move gives everything a new position. One that becomes NaN must have no rows.
func (s *sheet) move(to func(x float64) float64) {
	known := make(map[float64]float64)
	moved := func(x float64) float64 {
		if _, ok := known[x]; !ok {
			known[x] = to(x)
		}
		return known[x]
	}
	for i, r := range s.rows {
		s.rows[i].x = moved(r.x)
	}
	aside := s.aside
	s.aside = make(map[float64]Tally)
	for x, tally := range aside {
		s.setAside(moved(x), tally)
	}
	for name, x := range s.set.Source.Stations {
		if s.set.Source.Stations[name] = moved(x); math.IsNaN(moved(x)) {
			delete(s.set.Source.Stations, name)
		}
	}
}

// compare orders rows by all that they hold, so that the file's order is forgotten.
func (s *sheet) compare(a, b row) int {
	switch {
	case a.t < b.t:
		return -1
	case a.t > b.t:
		return 1
	case a.x != b.x:
		return cmp.Compare(a.x, b.x)
	}
	return cmp.Or(cmp.Compare(a.lane, b.lane), cmp.Compare(a.sensor, b.sensor), slices.Compare(s.cellsOf(a), s.cellsOf(b)))
}

// runs yields the stretches of rows that are the same as their first.
func runs(rows []row, same func(a, b row) bool) iter.Seq[[]row] {
	return func(yield func([]row) bool) {
		for len(rows) > 0 {
			n := 1
			for n < len(rows) && same(rows[0], rows[n]) {
				n++
			}
			if !yield(rows[:n]) {
				return
			}
			rows = rows[n:]
		}
	}
}

// A mean is a weighted mean of the values that are not NaN.
type mean struct {
	sum, weight float64
	count       int
	last        float64
}

func (m *mean) add(v, weight float64) {
	if !math.IsNaN(v) {
		m.sum, m.weight, m.count, m.last = m.sum+weight*v, m.weight+weight, m.count+1, v
	}
}

// value is NaN for no values, and leaves a single one exactly as it was.
func (m *mean) value() float64 {
	if m.count == 1 {
		return m.last
	}
	return tidy(m.sum / m.weight)
}
