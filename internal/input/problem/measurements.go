package problem

import (
	"math"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// measurements are a table's values of the quantities, inside the domain.
type measurements struct {
	section       *section
	path          string
	rows, skipped int
	readings      []system.Reading
}

// A series is a column of one quantity's values.
type series struct {
	*column
	noise *column
	x     float64 // NaN unless the column is one gauge's
}

// gaugeRole is that of a column of gauges' names.
const gaugeRole = "gauge"

// readGauges returns the positions that the key gauges gives, by name.
func (f *File) readGauges(s *section) (names []string, places map[string]float64) {
	value, written := s.find("gauges")
	values, ok := value.(map[string]any)
	if value != nil && (!ok || len(values) == 0) {
		s.fail("gauges", "this names no gauge; write it like gauges = { Bridge = 1200, Weir = 5300 }")
	}
	inner := &section{doc: s.doc, name: s.name + "." + written, values: values}
	places = map[string]float64{}
	for _, name := range inner.keys() {
		x := inner.number(name)
		names, places[table.Fold(name)] = append(names, name), x
		f.Gauges[snap(x, f.Problem.Domain.X)] = name
	}
	if s.has("x") && s.has("gauges") {
		s.fail("gauges", "this conflicts with x; keep only one of them")
	}
	return names, places
}

// readMeasurements reads a table of times, places and any of the named quantities, whose cells may be blank. The
// section may narrow the names. It may give the x of one gauge, or those of gauges that a column names or that
// have a column each.
func (f *File) readMeasurements(s *section, names []string) *measurements {
	if s.has("component") {
		names = list(s, "component", toChoice(names...))
	} else if s.has("columns") && len(names) > 1 {
		names = f.Components()
	}
	gauges, places := f.readGauges(s)
	t, x := &column{role: "t"}, &column{role: "x"}
	columns := []*column{t, x}
	switch {
	case s.has("x"):
		columns = columns[:1]
	case gauges != nil:
		*x = column{role: gaugeRole, aliases: []string{"station", "site", "sensor", "name"}, optional: true,
			places: places}
	}
	var all []series
	add := func(values column, x float64) {
		noise := &column{role: values.role, name: values.label() + "_sd", optional: true, unlisted: true}
		all, columns = append(all, series{&values, noise, x}), append(columns, &values, noise)
	}
	for _, name := range names {
		add(column{role: name, optional: gauges != nil || len(names) > 1 && !s.has("component")}, math.NaN())
	}
	for i := 0; i < len(gauges) && len(names) > 0; i++ {
		add(column{role: names[0], name: gauges[i], optional: true, unlisted: true}, places[table.Fold(gauges[i])])
	}
	found := f.readTable(s, gapsAllowed, columns...)
	if found == nil {
		return nil
	}
	all = slices.DeleteFunc(all, func(c series) bool { return c.header == "" })
	switch {
	case s.has("x"):
		x.values = slices.Repeat([]float64{s.number("x")}, found.rows)
	case x.header == "":
		checkGaugeColumns(s, found, all, gauges, names)
		x.values = make([]float64, found.rows)
	}
	if x.header != "" || s.has("x") {
		f.checkQuantityColumns(s, found, names, all)
	}
	if len(found.unused) > 0 {
		s.note(notice.UnusedInput, "file", "the columns %s of %s are not used", table.List(found.unused), found.path)
	}
	return f.gather(s, found, t, x, all)
}

// gather returns the values that are there, and inside the domain.
func (f *File) gather(s *section, found *sheet, t, x *column, all []series) *measurements {
	d := f.Problem.Domain
	m := &measurements{section: s, path: found.path, rows: found.rows}
	m.readings = make([]system.Reading, 0, found.rows*len(all))
	blank, outside := 0, 0
	for i := 0; i < found.rows && s.doc.err == nil; i++ {
		before, placed := len(m.readings), false
		for _, c := range all {
			r := system.Reading{T: snap(t.values[i], d.T), X: snap(x.values[i], d.X), Component: c.role,
				Value: c.values[i]}
			if !math.IsNaN(c.x) {
				r.X = snap(c.x, d.X)
			}
			if math.IsNaN(r.T + r.X + r.Value) {
				continue
			}
			if c.noise.header != "" && !math.IsNaN(c.noise.values[i]) {
				r.Noise = c.noise.values[i]
				if r.Noise <= 0 {
					s.fail("file", "%s: line %d: %s is %g; give a standard deviation above zero, or leave the cell blank",
						m.path, found.lines[i], table.Quote(c.noise.header), r.Noise)
				}
			}
			placed = true
			if d.Contains(r.T, r.X) {
				m.readings = append(m.readings, r)
			}
		}
		if !placed {
			blank++
		} else if len(m.readings) == before {
			outside++
		}
	}
	for _, c := range all {
		if !math.IsNaN(c.x) && !d.X.Contains(snap(c.x, d.X)) {
			s.note(notice.ReadingsOutsideDomain, "gauges", "%s is at x = %g, outside the domain, and is left out",
				table.Quote(c.name), c.x)
		}
	}
	m.skip(blank, notice.ReadingsWithoutValue, "for a missing value")
	m.skip(outside, notice.ReadingsOutsideDomain, "as outside the domain")
	switch {
	case s.doc.err != nil:
	case blank == m.rows:
		s.fail("file", "%s: none of the %d rows has a time, a position and a value; fill them in", m.path, m.rows)
	case len(m.readings) == 0:
		times, show := spanOf(t.values), f.Calendar().Show
		s.fail("file", "all %d readings of %s are outside the domain: they span t = [%s, %s] and x = %v; "+
			"widen [domain], or give both in the same units", outside, m.path, show(times.Min), show(times.Max),
			spanOf(x.values))
	}
	return m
}

// checkGaugeColumns refuses a table with a column for each gauge that lacks one, or does not say what they read.
func checkGaugeColumns(s *section, t *sheet, found []series, gauges, names []string) {
	for _, gauge := range gauges {
		if !slices.ContainsFunc(found, func(c series) bool { return c.name == gauge }) {
			s.fail("gauges", "%s has no column %s, and none named gauge to hold the names; its columns are %s",
				t.path, table.Quote(gauge), table.List(t.header))
		}
	}
	if len(names) > 1 || len(found) > len(gauges) {
		s.fail("gauges", `%s has a column for each gauge, so it can hold one quantity; add a line like component = "%s"`,
			t.path, names[0])
	}
}

// checkQuantityColumns refuses a table that has no quantity, or that may have a component under another name.
func (f *File) checkQuantityColumns(s *section, t *sheet, wanted []string, all []series) {
	var found []string
	for _, c := range all {
		found = append(found, c.role)
	}
	absent := slices.DeleteFunc(f.Components(), func(name string) bool {
		return slices.Contains(found, name) || !slices.Contains(wanted, name)
	})
	switch {
	case len(found) == 0:
		s.fail("file", "%s has no column for any component; name one of its columns %s",
			t.path, strings.Join(wanted, " or "))
	case len(found) < len(f.Components()) && len(absent) > 0 && len(t.spare) > 0:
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
