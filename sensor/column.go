package sensor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// A column is a column of numbers with its unit.
type column struct {
	index int
	name  string
	unit  Unit
}

func (c column) read(r *table.Reader) (float64, error) { return r.FloatIn(c.index, c.unit.Name) }

// A mapper finds the columns that a Format names, and records them in a Set.
type mapper struct {
	*table.Reader
	set *Set
}

// cutUnit splits NAME:UNIT.
func cutUnit(item string) (name, unit string) {
	if i := strings.LastIndexByte(item, ':'); i >= 0 {
		return item[:i], strings.TrimSpace(item[i+1:])
	}
	return item, ""
}

// columns returns the columns that items name or, without items, the column
// that has the measure's own name.
func (m mapper) columns(of measure, items ...string) ([]column, error) {
	items = slices.DeleteFunc(slices.Clone(items), func(item string) bool { return item == "" })
	named := len(items) > 0
	if !named {
		if !m.Has(of.name) {
			_, err := m.Column(of.name)
			return nil, advice.Errorf("%w; choose one with %s", err, advice.Name(of.name))
		}
		items = []string{of.name}
	}
	var columns []column
	for _, item := range items {
		names, units := m.split(item)
		for i, name := range names {
			indices, err := m.Columns(name)
			if err != nil {
				return nil, err
			}
			for _, index := range indices {
				c := column{index: index, name: m.Header()[index]}
				if slices.ContainsFunc(columns, func(d column) bool { return d.index == index }) {
					return nil, advice.Errorf("%s: %s names the column %s twice; name it once",
						m.Path(), advice.Name(of.name), table.Quote(c.name))
				}
				if c.unit, err = m.unitOf(c.name, of, units[i], named); err != nil {
					return nil, err
				}
				columns = append(columns, c)
				if !strings.Contains(name, "*") {
					name = c.name
				}
			}
			m.set.Source.addColumn(of.name, name, columns[len(columns)-1].unit.Name)
		}
	}
	record := Column{Role: of.name, Unit: columns[0].unit.Name}
	for _, c := range columns {
		record.Names = append(record.Names, c.name)
	}
	m.set.Columns = append(m.set.Columns, record)
	return columns, nil
}

// split takes a list such as "a,b:mph" apart. The last unit serves the names
// that have none. A comma or colon in a real column's name does not split it.
func (m mapper) split(item string) (names, units []string) {
	if m.Has(item) {
		return []string{item}, []string{""}
	}
	whole, last := cutUnit(item)
	if m.Has(whole) {
		return []string{whole}, []string{last}
	}
	if strings.Contains(last, ",") {
		last = ""
	}
	for part := range strings.SplitSeq(item, ",") {
		name, unit := cutUnit(part)
		names, units = append(names, name), append(units, cmp.Or(unit, last))
	}
	return names, units
}

// unitOf settles a column's unit from the one given and the one in its name.
// Only a column that was found by its native name may do without both.
func (m mapper) unitOf(name string, of measure, given string, named bool) (Unit, error) {
	_, bracketed := table.SplitUnit(name)
	stated, known := of.unit(bracketed)
	setUnit := advice.Set(of.name, table.Quote(name+":UNIT"))
	switch {
	case given != "":
		unit, ok := of.unit(given)
		if !ok {
			return unit, advice.Errorf("unknown unit %s in %s; choose %s",
				table.Quote(given), advice.Name(of.name), of.choices)
		}
		if known && stated.Size != unit.Size {
			m.set.warnf(notice.UnitConflict, "the column %s was read in %s, as %s says, against its own name",
				table.Quote(name), given, advice.Name(of.name))
		}
		return unit, nil
	case known:
		return stated, nil
	case of.name == timeMeasure.name:
		// The brackets may hold anything, as in "Time (UTC)". A timeline refuses them over numbers.
		return Unit{"", 1}, nil
	case bracketed != "":
		return Unit{}, advice.Errorf("%s: unknown unit %s in the column %s; %v with %s", m.Path(),
			table.Quote(bracketed), table.Quote(name), setUnit, of.choices)
	case of.name == measures[Occupancy].name:
	case named:
		return Unit{}, advice.Errorf("%s: the column %s names no unit; %v with %s", m.Path(),
			table.Quote(name), setUnit, of.choices)
	default:
		m.set.warnf(notice.UnitAssumed, "the column %s names no unit and was read in %s; %v to settle it",
			table.Quote(name), of.native, setUnit)
	}
	return Unit{of.native, 1}, nil
}

// quantities returns the columns of each quantity, of which there may be none.
func (m mapper) quantities(f Format) (all [quantities][]column, err error) {
	for q := range quantities {
		items := f.columnsOf(q)
		if len(items) == 0 && !m.hasNative(q, f) {
			continue
		}
		if all[q], err = m.columns(measures[q], items...); err != nil {
			return all, err
		}
	}
	return all, nil
}

// hasNative reports whether to read a quantity that the format does not name.
// In a file that is not native, a "flow" without a unit is as likely a count.
func (m mapper) hasNative(q Quantity, f Format) bool {
	if !m.Has(q.String()) || !f.namesQuantities() {
		return m.Has(q.String())
	}
	known := false
	if index, err := m.Column(q.String()); err == nil {
		_, bracketed := table.SplitUnit(m.Header()[index])
		_, known = measures[q].unit(bracketed)
	}
	if !known {
		m.set.notef(notice.ColumnUnused, "the column %q was left out for want of a unit; %v to use it",
			q, advice.Set(q.String(), q.String()+":UNIT"))
	}
	return known
}

// label returns the index of a column of names, or -1 if name is empty.
func (m mapper) label(role, name string) (int, error) {
	if name == "" {
		return -1, nil
	}
	index, err := m.Column(name)
	if err != nil {
		return -1, advice.Errorf("%w; choose one with %s", err, advice.Name(role))
	}
	m.set.Columns = append(m.set.Columns, Column{Role: role, Names: []string{m.Header()[index]}})
	m.set.Source.addColumn(role, m.Header()[index], "")
	return index, nil
}
