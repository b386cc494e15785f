package sensor

import (
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/table"
)

// Points streams the times and positions of a file in the native format, row
// by row, with NaN for a blank. It ends after an error. Of f it uses only Zone,
// Decimal, DateOrder and Sheet.
func Points(path string, f Format) iter.Seq2[field.Point, error] {
	return func(yield func(field.Point, error) bool) {
		err := scanNative(path, f, false, func(r Reading) bool { return yield(field.Point{T: r.Time, X: r.Position}, nil) })
		if err != nil {
			yield(field.Point{}, err)
		}
	}
}

// ReadTruth reads a file in the native format to score an estimate against. It
// keeps the rows in their order and does not screen them, except that blank,
// negative and infinite values are NaN, and a row with no time, position or
// value is left out. It uses as much of f as Points does.
func ReadTruth(ctx context.Context, path string, f Format) ([]Reading, error) {
	var truth []Reading
	err := scanNative(path, f, true, func(r Reading) bool {
		if !math.IsNaN(r.Time) && !math.IsNaN(r.Position) && !r.empty() {
			truth = append(truth, r)
		}
		return ctx.Err() == nil
	})
	switch {
	case err != nil:
		return nil, err
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case truth == nil:
		return nil, fmt.Errorf("%s: no row has a time, a position and a value; add some", path)
	}
	return truth, nil
}

// scanNative passes each row to yield, until that returns false.
func scanNative(path string, f Format, withValues bool, yield func(Reading) bool) error {
	f = Format{Zone: f.Zone, Decimal: f.Decimal, DateOrder: f.DateOrder, Sheet: f.Sheet}
	r, err := table.Open(path, f.tableOptions(), f.wanted()...)
	if err != nil {
		return err
	}
	defer r.Close()
	n, err := findNative(mapper{r, &Set{}}, f, withValues)
	if err != nil {
		return err
	}
	for r.Next() {
		reading, err := n.read(r)
		if err != nil || !yield(reading) {
			return err
		}
	}
	return r.Err()
}

// nativeColumns are the columns of a file in the native format.
type nativeColumns struct {
	times    *timeline
	position column
	values   [quantities][]column // one or none of each
}

func findNative(m mapper, f Format, withValues bool) (n nativeColumns, err error) {
	// The column flags do not apply to this file, so messages must not suggest them.
	notNative := func(problem string) error {
		return fmt.Errorf("%s: %s; the columns are %s, and should be named as in time [s],position [m],speed [km/h]",
			m.Path(), problem, table.List(m.Header()))
	}
	needed := []measure{timeMeasure, positionMeasure}
	for _, of := range measures {
		if withValues && m.Has(of.name) {
			needed = append(needed, of)
		}
	}
	if withValues && len(needed) == 2 {
		needed = append(needed, measures[Speed])
	}
	for _, of := range needed {
		if !m.Has(of.name) {
			return n, notNative("no column " + table.Quote(of.name))
		}
		index, err := m.Column(of.name)
		if err != nil {
			return n, err
		}
		_, bracketed := table.SplitUnit(m.Header()[index])
		if unit, known := of.unit(bracketed); bracketed != "" && (!known || unit.Size == perInterval) {
			return n, notNative(fmt.Sprintf("the unit %s does not serve for %s", table.Quote(bracketed), of.name))
		}
	}
	if n.times, err = m.timeline(f); err != nil {
		return n, err
	}
	if n.position, err = m.position(f); err == nil && withValues {
		n.values, err = m.quantities(f)
	}
	return n, err
}

func (n *nativeColumns) read(r *table.Reader) (Reading, error) {
	t, err := n.times.read(r)
	if err != nil {
		return Reading{}, err
	}
	x, err := readPosition(r, n.position)
	if err != nil {
		return Reading{}, err
	}
	var values [quantities]float64
	for q, columns := range n.values {
		values[q] = math.NaN()
		for _, c := range columns {
			v, err := readValue(r, c)
			if err != nil {
				return Reading{}, err
			}
			if v = c.unit.toNative(v); v >= 0 && !math.IsInf(v, 1) {
				values[q] = v
			}
		}
	}
	return Reading{Time: t, Position: x, Speed: values[Speed], Density: values[Density], Flow: values[Flow], Occupancy: values[Occupancy]}, nil
}
