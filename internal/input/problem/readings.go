package problem

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// readReadings reads [readings], or each [[readings]] of several files.
func (f *File) readReadings(doc *document) {
	p := &f.Problem
	for _, s := range doc.sections("readings") {
		s.allow(append([]string{"x", "component"}, tableKeys...)...)
		s.oneOf(`no table is named; add a line like file = "sensors.csv"`, "file")
		m := f.readMeasurements(s, f.Components())
		if doc.err != nil {
			return
		}
		for k := range f.Components() {
			f.screen(m, k)
		}
		f.Skipped += m.skipped
		if p.Readings == nil {
			p.Readings = m.readings // which may be too long to copy
		} else {
			p.Readings = append(p.Readings, m.readings...)
		}
	}
	sortReadings(p.Readings)
	switch {
	case len(p.Readings) > 0:
	case len(p.Initial) == 0 && !f.Scalar:
		doc.root.fail("", "no readings and no initial state; "+
			"add [readings], or a section like [initial.%s] for each component", f.Components()[0])
	case len(p.Initial)+len(p.Left.State)+len(p.Right.State) == 0:
		doc.root.fail("", "no readings and no conditions; add a [readings] or an [initial] section")
	case len(p.Fit) > 0:
		doc.section("law").fail("fit", "there are no readings to fit to; add a [readings] section, or remove this line")
	}
}

// measurements are a table's values of the components, inside the domain.
type measurements struct {
	section       *section
	path          string
	rows, skipped int
	readings      []system.Reading
}

// readMeasurements reads a table with the columns t, x and any of the named components,
// whose cells may be blank. The section may give the x of one gauge, and narrow the names.
func (f *File) readMeasurements(s *section, names []string) *measurements {
	d := f.Problem.Domain
	if s.has("component") {
		names = list(s, "component", toChoice(names...))
	}
	t, x := &column{role: "t"}, &column{role: "x"}
	columns := []*column{t, x}
	if s.has("x") {
		columns = columns[:1]
	}
	places, gauge := len(columns), s.number("x")
	for _, name := range names {
		columns = append(columns, &column{role: name, optional: len(names) > 1 && !s.has("component")})
	}
	found := f.readTable(s, gapsAllowed, columns...)
	if found == nil {
		return nil
	}
	states := found.columns[places:]
	checkComponentColumns(s, found, names, roles(states))
	if s.has("x") {
		x.values = slices.Repeat([]float64{gauge}, found.rows)
	}

	m := &measurements{section: s, path: found.path, rows: found.rows}
	m.readings = make([]system.Reading, 0, found.rows*len(states))
	blank, outside := 0, 0
	for i := range found.rows {
		r := system.Reading{T: snap(t.values[i], d.T), X: snap(x.values[i], d.X)}
		before := len(m.readings)
		for _, c := range states {
			r.Component, r.Value = c.role, c.values[i]
			if !math.IsNaN(r.Value) {
				m.readings = append(m.readings, r)
			}
		}
		switch {
		case len(m.readings) == before || math.IsNaN(r.T+r.X):
			m.readings, blank = m.readings[:before], blank+1
		case !d.Contains(r.T, r.X):
			m.readings, outside = m.readings[:before], outside+1
		}
	}
	m.skip(blank, notice.ReadingsWithoutValue, "for a missing value")
	m.skip(outside, notice.ReadingsOutsideDomain, "as outside the domain")
	switch {
	case blank == m.rows:
		s.fail("file", "%s: none of the %d rows has a time, a position and a value; fill them in", m.path, m.rows)
	case len(m.readings) == 0:
		s.fail("file", "all %d readings of %s are outside the domain: they span t = %v and x = %v; "+
			"widen [domain], or give both in the same units", outside, m.path, spanOf(t.values), spanOf(x.values))
	}
	return m
}

// checkComponentColumns refuses a table that has no component, or that may have one under another name.
func checkComponentColumns(s *section, t *sheet, wanted, found []string) {
	absent := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return slices.Contains(found, name) })
	switch {
	case len(found) == 0:
		s.fail("file", "%s has no column for any component; name one of its columns %s",
			t.path, strings.Join(wanted, " or "))
	case len(absent) > 0 && len(t.spare) > 0:
		s.fail("file", "%s has no column %s, and has numbers under %s, which is no component; "+
			"if that holds one, rename it or list it in columns, and if not, add component = [%s]",
			t.path, strings.Join(absent, " or "), table.List(t.spare), table.List(found))
	}
}

func (m *measurements) skip(count int, kind notice.Kind, reason string) {
	if count > 0 {
		m.skipped += count
		m.section.note(kind, "file", "skipped %d of the %d rows of %s %s", count, m.rows, m.path, reason)
	}
}

// screen drops the readings of a component that cannot be measurements of it.
func (f *File) screen(m *measurements, component int) {
	name, of, states := f.Components()[component], "", "this law's states lie"
	if !f.Scalar {
		of, states = " of "+name, name+" lies"
	}
	all, most := 0, 0.0
	for _, r := range m.readings {
		if r.Component == name {
			all, most = all+1, max(most, r.Value)
		}
	}
	drop := func(kind notice.Kind, reason string, bad func(value float64) bool) int {
		before := len(m.readings)
		m.readings = slices.DeleteFunc(m.readings, func(r system.Reading) bool { return r.Component == name && bad(r.Value) })
		m.skip(before-len(m.readings), kind, reason)
		return before - len(m.readings)
	}
	given, possible := f.possibleStates(component)
	margin := given.Length() / 2 // Noise can take a reading somewhat past a bound.
	if math.IsInf(margin, 0) {
		margin = most / 10 // as system.Problem.ValidateReadings allows
	}
	blank := drop(notice.ReadingsWithoutValue, "for a -1, which stands for no value"+of,
		func(v float64) bool { return v == -1 && v < possible.Min })
	impossible := drop(notice.ImpossibleStates, "as impossible: "+states+" in "+possible.String(),
		func(v float64) bool { return v < possible.Min-margin || v > possible.Max+margin })
	if all > 0 && (len(m.readings) == 0 || all-blank-impossible < impossible) {
		m.section.fail("file", "%d of the %d readings of %s are far outside %v, where %s; "+
			"give the law and the readings in the same units", blank+impossible, all, m.path, possible, states)
	}
}

func sortReadings(readings []system.Reading) {
	slices.SortFunc(readings, func(a, b system.Reading) int {
		if a.T != b.T || a.X != b.X {
			return cmp.Or(cmp.Compare(a.T, b.T), cmp.Compare(a.X, b.X))
		}
		return cmp.Or(cmp.Compare(a.Component, b.Component), cmp.Compare(a.Value, b.Value))
	})
}

// snap moves onto the interval a value that rounding has left just outside it,
// as with 3.14160 for π.
func snap(v float64, i law.Interval) float64 {
	const rounding = 1e-5
	if slack := rounding * i.Length(); i.Min-slack <= v && v <= i.Max+slack {
		return min(max(v, i.Min), i.Max)
	}
	return v
}

// spanOf returns that of the values that are there, of which there must be one.
func spanOf(values []float64) law.Interval {
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	return law.Interval{Min: slices.Min(values), Max: slices.Max(values)}
}
