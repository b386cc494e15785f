package sensor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/table"
)

// These limits keep the readings within a few GB.
const (
	maxCells = 200_000_000 // rows times the columns of quantities
	maxRows  = table.MaxRows
)

var errTooMany = fmt.Errorf("more than %d rows or %d values, which is the limit, "+
	"where each cell of a wide table is a row; "+
	"split the readings or name fewer lanes", maxRows, maxCells)

func (s *sheet) tooMany(rows int) bool { return rows > maxRows || rows > maxCells/s.width }

// A parser turns a table's rows into a sheet's.
type parser struct {
	*sheet
	in           *table.Reader
	times        *timeline
	locator      *locator   // or nil
	side         float64    // unless 0, the sign that positions are given
	directory    *directory // or nil
	sensor, lane labels
	conditions   []*condition // on this table's columns
	wide         []wideStation
	chart        *chart
	constants    []*constant
	watch        *twinWatch // or nil

	// again holds, by a row's first cell, how much later its time came a second time.
	again map[int32]float64
}

func newParser(r *table.Reader) *parser {
	return &parser{
		sheet: newSheet(), in: r, chart: newChart(), again: map[int32]float64{},
		sensor: labels{column: -1}, lane: labels{column: -1},
	}
}

func (p *parser) readRows(ctx context.Context) error {
	r, readRow := p.in, p.readRow
	expected := r.SizeHint()
	if p.wide != nil {
		readRow = p.readWideRow
		unplaced := func(s wideStation) bool { return math.IsNaN(s.x) }
		expected *= len(slices.DeleteFunc(slices.Clone(p.wide), unplaced))
	}
	if p.tooMany(expected) {
		return fmt.Errorf("%s: %w", r.Path(), errTooMany)
	}
	p.rows, p.cells = make([]row, 0, expected), make([]float64, 0, expected*p.width)
	for n := 0; r.Next(); n++ {
		if n%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if p.tooMany(len(p.rows)) {
			return fmt.Errorf("%s: %w", r.Path(), errTooMany)
		}
		if err := readRow(); err != nil {
			return err
		}
	}
	if err := cmp.Or(r.Err(), p.refuseClockChange()); err != nil {
		return err
	}
	p.placeRepeatedHour()
	p.sortLabels()
	for i, c := range p.columns[Speed] {
		if c.unit.isTravelTime() {
			p.columns[Speed][i].unit = p.set.Frame.speedUnit()
		}
	}
	return nil
}

func (p *parser) readRow() error {
	drop, err := dropped(p.conditions, p.in)
	if err != nil {
		return err
	}
	if drop && isElsewhere(p.conditions, p.in) {
		p.setAside(math.NaN(), Tally{Rows: 1, Dropped: 1})
		return nil
	}
	x, off, err := p.readPosition()
	if drop || off { // whatever else is wrong with the row
		p.setAside(x, Tally{Rows: 1, Dropped: 1})
		return nil
	}
	if err != nil {
		return err
	}
	t, err := p.times.read(p.in)
	if err != nil {
		return err
	}
	if math.IsNaN(t) || math.IsNaN(x) {
		p.setAside(x, Tally{Rows: 1, Blank: 1})
		return nil
	}
	for _, c := range p.constants {
		c.see(c.of(p.in))
	}
	p.addRow(t, x, p.sensor.text(p.in))
	p.watch.add(p.rows[len(p.rows)-1], p.in)
	for _, columns := range p.columns {
		for _, c := range columns {
			v, err := readValue(p.in, c)
			if err == nil && c.unit.isTravelTime() {
				v, err = p.segmentSpeed(c, x, v)
			}
			if err != nil {
				return err
			}
			p.cells = append(p.cells, v)
		}
	}
	return p.readEnd()
}

// segmentSpeed returns the speed of a travel time over the segment at x, in the frame's speedUnit.
func (p *parser) segmentSpeed(c column, x, travelTime float64) (float64, error) {
	length, known := p.chart.lengths[x]
	if !known {
		return 0, p.in.Errorf(c.index, "a travel time needs the length of its segment, "+
			"which is not known here; give speeds")
	}
	return tidy(speeds["m/s"] * length / (-c.unit.Size * travelTime) / p.set.Frame.speedUnit().Size), nil
}

// readEnd follows the ends of SUMO's intervals, of which the last stops with the simulation.
func (p *parser) readEnd() error {
	if p.in.Layout() != table.SUMO {
		return nil
	}
	const column = 1 // after begin
	end, err := p.in.Float(column)
	if math.IsNaN(p.end) || end > p.end {
		p.end = end
	}
	return err
}

// addRow starts a row, whose cells the caller appends.
func (p *parser) addRow(t, x float64, sensor string) {
	if p.times.again > 0 {
		p.again[int32(len(p.cells))] = p.times.again
	}
	r := row{t: t, x: x, first: int32(len(p.cells)), sensor: p.sensor.number(sensor)}
	if p.lane.column >= 0 {
		r.lane = p.lane.number(p.lane.text(p.in))
	} else if p.directory != nil && p.directory.lanes != nil {
		r.lane = p.lane.number(p.directory.lanes[p.directory.spelling(sensor)])
	}
	p.rows = append(p.rows, r)
}

// readPosition returns the current row's, which is 0 in a table that needs none.
// A row is off the road if its sensor is not in the directory, or its coordinates are not on the line.
func (p *parser) readPosition() (x float64, off bool, err error) {
	switch {
	case p.directory != nil:
		x = p.directory.position(p.sensor.text(p.in))
		return x, math.IsNaN(x), nil
	case p.locator == nil:
		return 0, false, nil
	}
	if x, off, err = p.locator.read(p.in); off {
		p.locator.chart.off++
	} else if x*p.side < 0 {
		x = -x
	}
	return x, off, err
}

// readValue returns a cell in its own unit. An infinity, as a division by no
// vehicles leaves, is a reading to screen out and not a broken row.
func readValue(r *table.Reader, c column) (float64, error) {
	if c.index < 0 {
		return math.NaN(), nil // a stand-in
	}
	v, err := c.read(r)
	if err != nil &&
		slices.Contains([]string{"inf", "infinity"}, strings.ToLower(strings.TrimLeft(r.Text(c.index), "+-"))) {
		return math.Inf(1), nil
	}
	return v, err
}

// labels numbers the names in a column.
type labels struct {
	column  int // or -1
	numbers map[string]int32
}

// text returns the current row's name, or "" without a column.
func (l *labels) text(r *table.Reader) string {
	if l.column < 0 {
		return ""
	}
	return sensorName(r.Text(l.column))
}

func (l *labels) number(name string) int32 {
	number, ok := l.numbers[name]
	if !ok {
		if l.numbers == nil {
			l.numbers = make(map[string]int32)
		}
		number = int32(len(l.numbers))
		l.numbers[strings.Clone(name)] = number
	}
	return number
}

// sorted returns the names in order, and the rank among them of each number.
func (l *labels) sorted() (names []string, ranks []int32) {
	names = slices.Sorted(maps.Keys(l.numbers))
	ranks = make([]int32, max(len(names), 1))
	for rank, name := range names {
		ranks[l.numbers[name]] = int32(rank)
	}
	return names, ranks
}

// sortLabels renumbers sensors and lanes by name, to forget the order of the rows.
func (p *parser) sortLabels() {
	names, sensors := p.sensor.sorted()
	laneNames, lanes := p.lane.sorted()
	p.laneNames = laneNames
	if !slices.Equal(names, []string{""}) {
		p.set.Sensors = names
	}
	for i, r := range p.rows {
		p.rows[i].sensor, p.rows[i].lane = sensors[r.sensor], lanes[r.lane]
	}
}
