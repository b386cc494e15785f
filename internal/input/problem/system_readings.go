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

// readSystemReadings reads [readings], or each [[readings]] of several files.
func (f *File) readSystemReadings(doc *document) {
	p := f.System
	value, written := doc.root.find("readings")
	tables, several := value.([]any)
	if !several && value != nil {
		tables = []any{doc.section("readings").values}
	}
	for _, each := range tables {
		values, _ := each.(map[string]any)
		s := &section{doc: doc, name: written, values: values}
		s.allow(append([]string{"x", "component"}, tableKeys...)...)
		s.oneOf(`no table is named; add a line like file = "gauges.csv"`, "file")
		readings, skipped, path := f.readComponents(s)
		if _, err := p.ValidateReadings(readings); err != nil {
			s.fail("file", "%s: %v", path, err)
		}
		p.Readings, f.Skipped = append(p.Readings, readings...), f.Skipped+skipped
	}
	slices.SortFunc(p.Readings, func(a, b system.Reading) int {
		return cmp.Or(cmp.Compare(a.T, b.T), cmp.Compare(a.X, b.X), cmp.Compare(a.Component, b.Component), cmp.Compare(a.Value, b.Value))
	})
	switch {
	case len(p.Readings) > 0:
	case len(p.Initial) == 0:
		doc.root.fail("", "no readings and no initial state; add [readings], or a section like [initial.%s] for each component", f.Components()[0])
	case len(p.Fit) > 0:
		doc.section("law").fail("fit", "there are no readings to fit to; add a [readings] section, or remove this line")
	}
}

// readComponents reads a table with the columns t, x and any of the components, whose cells may be
// blank. The section may instead give the x of one gauge, and name the one component that it reads.
func (f *File) readComponents(s *section) (readings []system.Reading, skipped int, path string) {
	components, places := f.Components(), []string{"t", "x"}
	if s.has("component") {
		components = []string{s.choice("component", components...)}
	}
	if s.has("x") {
		places = places[:1]
	}
	source, place := namedTable(s, slices.Concat(places, components)...), [2]float64{0, s.number("x")}
	if s.doc.err != nil {
		return nil, 0, ""
	}
	r, err := table.Open(s.doc.ctx, source.path, source.options, source.columns...)
	if s.check("file", err); err != nil {
		return nil, 0, ""
	}
	defer r.Close()
	columns := make([]int, len(source.columns))
	for i, name := range source.columns {
		columns[i], err = r.Column(name)
		if absent := !r.Has(name); i < len(places) || !absent || s.has("columns") {
			s.check("file", err)
		}
	}
	if slices.Max(columns[len(places):]) < 0 {
		s.fail("file", "%s has no column for any component; name one of its columns %s", source.path, strings.Join(components, " or "))
	}
	counts, blank, outside := rows{section: s, path: source.path}, 0, 0
	values, d := make([]float64, len(columns)), f.Problem.Domain
	for s.doc.err == nil && r.Next() {
		for i, column := range columns {
			if values[i] = math.NaN(); column >= 0 {
				values[i], err = r.Float(column)
				s.check("file", err)
			}
		}
		copy(place[:], values[:len(places)])
		t, x, before := snap(place[0], d.T), snap(place[1], d.X), len(readings)
		for k, value := range values[len(places):] {
			if !math.IsNaN(value) {
				readings = append(readings, system.Reading{T: t, X: x, Component: components[k], Value: value})
			}
		}
		if counts.all++; len(readings) == before || math.IsNaN(t+x) {
			readings, blank = readings[:before], blank+1
		} else if !d.Contains(t, x) {
			readings, outside = readings[:before], outside+1
		}
	}
	s.check("file", r.Err())
	s.doc.notices = append(s.doc.notices, r.Notices()...)
	counts.skip(blank, notice.ReadingsWithoutValue, "for a missing value")
	counts.skip(outside, notice.ReadingsOutsideDomain, "as outside the domain")
	if len(readings) == 0 {
		s.fail("file", "none of the %d rows of %s has a value inside the domain; widen [domain], or give both in the same units", counts.all, source.path)
	}
	return readings, blank + outside, source.path
}

// readSystemTruth reads a table like that of the readings, or a section for any of the components.
func (f *File) readSystemTruth(doc *document) {
	if !doc.root.has("truth") {
		return
	}
	s := doc.section("truth")
	f.truths = map[string]*Truth{}
	if !s.has("file") {
		s.allow(append(f.Components(), "file")...)
		for _, name := range f.Components() {
			if s.has(name) {
				f.truths[name] = f.truthIn(s.inner(name), name)
			}
		}
		if len(f.truths) == 0 {
			s.fail("", `no answer is given; add file = "...", or a section like [truth.%s] with a formula in t and x`, f.Components()[0])
		}
		return
	}
	s.allow(tableKeys...)
	readings, _, _ := f.readComponents(s)
	for _, r := range readings {
		f.truths[r.Component] = cmp.Or(f.truths[r.Component], new(Truth))
		f.truths[r.Component].table = append(f.truths[r.Component].table, law.Reading{T: r.T, X: r.X, U: r.Value})
	}
	for _, truth := range f.truths {
		sortReadings(truth.table)
	}
}
