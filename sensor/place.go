package sensor

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/geo"
	"github.com/stackpinn/stackpinn/internal/input/table"
)

const farthest = 1e8 // m; more than twice around the Earth

// A locator reads where a table's rows are: from a column of positions, or from
// one each of latitudes and longitudes. Two of each are the ends of a segment.
type locator struct {
	positions             []column
	latitudes, longitudes []int
	chart                 *chart
}

// locator finds the columns that place a row. Positions that fall get a negative unit.
func (m mapper) locator(f Format, c *chart) (l *locator, err error) {
	l = &locator{chart: c}
	if f.Position == "" && f.Latitude == "" && !m.Has(positionMeasure.name) && m.Has("latitude") && m.Has("longitude") {
		f.Latitude, f.Longitude = "latitude", "longitude"
	}
	if f.Latitude != "" {
		return l, m.coordinates(l, f)
	}
	if f.Line != "" {
		return nil, advice.Errorf("{line} places latitudes and longitudes; " +
			"name their columns with {latitude} and {longitude}")
	}
	if l.positions, err = m.columns(positionMeasure, f.Position); err != nil {
		return nil, err
	}
	if len(l.positions) > 2 {
		return nil, advice.Errorf("%s: {position} names %d columns; name one, or a segment's ends as START,END",
			m.Path(), len(l.positions))
	}
	for i := range l.positions {
		l.positions[i].unit.Size *= f.sign()
	}
	m.set.Frame.Position = l.positions[0].unit
	return l, nil
}

func (m mapper) coordinates(l *locator, f Format) (err error) {
	if l.latitudes, err = m.degrees("latitude", f.Latitude); err != nil {
		return err
	}
	if l.longitudes, err = m.degrees("longitude", f.Longitude); err != nil {
		return err
	}
	if n := len(l.latitudes); n > 2 || n != len(l.longitudes) {
		return advice.Errorf("%s: {latitude} and {longitude} must name one column each, "+
			"or a segment's ends as START,END", m.Path())
	}
	l.chart.used, l.chart.sign = true, f.sign()
	m.set.Frame.Position = Unit{positionMeasure.native, f.sign()}
	return nil
}

// degrees returns the indices of a list of columns.
func (m mapper) degrees(role, list string) (indices []int, err error) {
	names, _ := m.split(list)
	record := Column{Role: role, Unit: "degrees"}
	for _, name := range names {
		index, err := m.Column(name)
		if err != nil {
			return nil, advice.Errorf("%w; choose one with %s", err, advice.Name(role))
		}
		indices, record.Names = append(indices, index), append(record.Names, m.Header()[index])
		m.set.Source.addColumn(role, m.Header()[index], "")
	}
	m.set.Columns = append(m.set.Columns, record)
	return indices, nil
}

// uses reports whether a column is one of the locator's. A nil locator has none.
func (l *locator) uses(index int) bool {
	return l != nil && (slices.Contains(l.latitudes, index) || slices.Contains(l.longitudes, index) ||
		slices.ContainsFunc(l.positions, func(c column) bool { return c.index == index }))
}

// read returns the current row's native position, which for a segment is its middle.
// It is NaN if the row has none, and also if the row is off the road.
func (l *locator) read(r *table.Reader) (x float64, off bool, err error) {
	var ends [2]float64
	for i, c := range l.positions {
		if ends[i], err = readPosition(r, c); err != nil {
			return math.NaN(), false, err
		}
	}
	switch len(l.positions) {
	case 1:
		return ends[0], false, nil
	case 2:
		return l.chart.segment(ends[0], ends[1]), false, nil
	}
	var points [2]geo.Point
	for i := range l.latitudes {
		var known bool
		if points[i], known, err = readPoint(r, l.latitudes[i], l.longitudes[i]); !known {
			return math.NaN(), false, err
		}
	}
	x = l.chart.locate(points[0], points[len(l.latitudes)-1])
	return x, math.IsNaN(x), nil
}

// readPosition returns a native position, or NaN if there is none.
func readPosition(r *table.Reader, c column) (float64, error) {
	x, err := c.read(r)
	if err == nil && math.Abs(x*c.unit.Size) > farthest {
		err = r.Errorf(c.index, "%s is too far for a position in %s; correct it or the unit",
			table.Quote(r.Text(c.index)), c.unit.Name)
	}
	if err != nil {
		return math.NaN(), err
	}
	return c.unit.toNative(x), nil
}

// readPoint takes 0, 0 for unknown, as receivers write it without a fix.
func readPoint(r *table.Reader, latitude, longitude int) (p geo.Point, known bool, err error) {
	for i, index := range []int{latitude, longitude} {
		if p[i], err = r.FloatIn(index, "°"); err != nil {
			return p, false, err
		}
		if math.Abs(p[i]) > []float64{90, 360}[i] {
			return p, false, r.Errorf(index, "%s is not a %s; give decimal degrees, "+
				"and check that the two columns are not swapped",
				table.Quote(r.Text(index)), []string{"latitude", "longitude"}[i])
		}
	}
	return p, !math.IsNaN(p[0]+p[1]) && p != geo.Point{}, nil
}
