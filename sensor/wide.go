package sensor

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// A wideStation is a column of a table that has one for each station.
type wideStation struct {
	column
	x float64 // NaN if it is dropped
}

// parseWide splits an item of Format.Wide.
func parseWide(item string) (Quantity, Unit, error) {
	name, given := cutUnit(item)
	for q := range quantities {
		if table.Fold(name) != q.String() {
			continue
		}
		if given == "" && q == Occupancy {
			given = measures[q].native
		}
		unit, ok := measures[q].unit(given)
		if !ok {
			return q, unit, advice.Errorf("{wide} %s needs a unit; write %s:UNIT with %s",
				table.Quote(item), q, measures[q].choices)
		}
		return q, unit, nil
	}
	return 0, Unit{}, advice.Errorf("{wide} %s does not say what the cells hold; "+
		"write speed, flow, density or occupancy with its unit, as in speed:mph", table.Quote(item))
}

// wideTime returns the column of times in a wide table: the one named, or else the first.
func wideTime(r *table.Reader, f Format) string {
	if f.Time != "" || r.Has(timeMeasure.name) {
		return f.Time
	}
	return r.Header()[0]
}

// notNumber matches a header that has no digit where a position's would start.
var notNumber = regexp.MustCompile(`^[^-+−.,\d]|^$`)

// findWide finds the stations' columns, which are all but those of the time and of conditions.
// They are placed by the parser's directory or else by their headers, which f.Position gives a unit.
func (p *parser) findWide(item string, f Format) error {
	q, unit, err := parseWide(item)
	if err != nil {
		return err
	}
	name, given := cutUnit(f.Position)
	length, ok := positionMeasure.unit(given)
	if p.directory == nil {
		if table.Fold(name) != "header" || !ok {
			return advice.Errorf("a column for each station needs their positions; "+
				"if the headers are those, {position=header:UNIT} with %s, "+
				"or else give a table of them with {stations}",
				positionMeasure.choices)
		}
		length.Size *= f.sign()
		p.set.Frame.Position = length
		p.set.Source.addColumn(positionMeasure.name, "header", length.Name)
		p.set.Columns = append(
			p.set.Columns,
			Column{Role: positionMeasure.name, Names: []string{"the headers"}, Unit: length.Name},
		)
	}
	var names, unused []string
	for index, header := range p.in.Header() {
		station := wideStation{column: column{index, header, unit}}
		switch {
		case header == "", slices.Contains(p.times.columns, index),
			slices.ContainsFunc(p.conditions, func(c *condition) bool { return c.column == index }):
			continue
		case p.directory != nil:
			station.x = p.directory.position(sensorName(header))
		case notNumber.MatchString(header):
			unused = append(unused, header)
			continue
		default:
			x, err := p.in.HeaderFloat(index, length.Name)
			if err != nil {
				return err
			}
			station.x = length.toNative(x)
		}
		if math.Abs(station.x) > farthest {
			return advice.Errorf("%s: the header %s is too far for a position in %s; "+
				"if it names a station, give a table of them with {stations}",
				p.in.Path(), table.Quote(header), length.Name)
		}
		p.wide, names = append(p.wide, station), append(names, header)
	}
	if len(p.wide) == 0 {
		return advice.Errorf("%s: no header is a position, among %s; "+
			"if they name stations, give a table of them with {stations}", p.in.Path(), table.List(p.in.Header()))
	}
	if len(unused) > 0 {
		p.set.warnf(notice.ColumnUnused, "the columns %s were left out, as their headers are not positions",
			table.List(unused))
	}
	var columns [quantities][]column
	columns[q] = []column{{-1, strings.Join([]string{names[0], names[len(names)-1]}, " to "), unit}}
	p.setColumns(columns)
	p.set.Columns = append(p.set.Columns, Column{Role: q.String(), Names: []string{columns[q][0].name}, Unit: unit.Name})
	p.set.Source.Wide = item
	p.set.Source.addColumn("sensor", "sensor", "")
	return nil
}

// readWideRow makes a row of each station's cell.
func (p *parser) readWideRow() error {
	drop, err := dropped(p.conditions, p.in)
	t := math.NaN()
	if err == nil && !drop {
		t, err = p.times.read(p.in)
	}
	if err != nil {
		return err
	}
	for _, station := range p.wide {
		switch {
		case drop || math.IsNaN(station.x):
			p.setAside(station.x, Tally{Rows: 1, Dropped: 1})
		case math.IsNaN(t):
			p.setAside(station.x, Tally{Rows: 1, Blank: 1})
		default:
			v, err := readValue(p.in, station.column)
			if err == nil && station.unit.isTravelTime() {
				v, err = p.segmentSpeed(station.column, station.x, v)
			}
			if err != nil {
				return err
			}
			var name string
			if p.directory != nil {
				name = sensorName(station.name)
			}
			p.addRow(t, station.x, name)
			p.cells = append(p.cells, v)
		}
	}
	return nil
}
