package problem

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

func (f *File) readReadings(doc *document) {
	p := &f.Problem
	if !doc.root.has("readings") {
		switch {
		case p.Initial == nil && p.Left == nil && p.Right == nil:
			doc.root.fail("", "no readings and no conditions; add a [readings] or an [initial] section")
		case len(p.Fit) > 0:
			doc.section("law").fail("fit", "there are no readings to fit to; add a [readings] section, or remove this line")
		}
		return
	}
	s := doc.section("readings")
	s.allow(tableKeys...)
	s.oneOf(`no table is named; add a line like file = "sensors.csv"`, "file")
	rows := f.readRows(s, "u")
	if doc.err != nil {
		return
	}
	p.Readings = rows.readings
	inside := len(p.Readings)

	drop := func(kind notice.Kind, reason string, bad func(u float64) bool) (count int) {
		count = len(p.Readings)
		p.Readings = slices.DeleteFunc(p.Readings, func(r law.Reading) bool { return bad(r.U) })
		count -= len(p.Readings)
		rows.skip(count, kind, reason)
		return count
	}
	given, possible := f.possibleStates()
	margin := given.Length() / 2 // Noise can take a reading somewhat past a bound.
	drop(notice.ReadingsWithoutValue, "for a -1, which stands for no value", func(u float64) bool { return u == -1 && u < possible.Min })
	impossible := drop(notice.ImpossibleStates, "as impossible: this law's states lie in "+possible.String(),
		func(u float64) bool { return u < possible.Min-margin || u > possible.Max+margin })
	if len(p.Readings) < max(1, impossible) {
		s.fail("file", "%d of the %d readings of %s are far outside %v, where this law's states lie; give the law and the readings in the same units",
			inside-len(p.Readings), inside, rows.path, possible)
	}
	f.Skipped = rows.all - len(p.Readings)
	sortReadings(p.Readings)
}

// rows is a table with the columns t, x and a state.
type rows struct {
	section  *section
	path     string
	all      int           // skipped rows included
	readings []law.Reading // the complete rows in the domain
}

func (f *File) readRows(s *section, state string) rows {
	t := namedTable(s, "t", "x", state)
	if s.doc.err != nil {
		return rows{}
	}
	columns, missing, err := table.ReadFloats(s.doc.ctx, t.path, t.options, t.columns...)
	if s.check("file", err); err != nil {
		return rows{}
	}
	complete := len(columns[0])
	r := rows{s, t.path, complete + missing, readingsIn(f.Problem.Domain, columns)}
	r.skip(missing, notice.ReadingsWithoutValue, "for a missing value")
	r.skip(complete-len(r.readings), notice.ReadingsOutsideDomain, "as outside the domain")
	if len(r.readings) == 0 {
		s.fail("file", "all %d readings of %s are outside the domain: they span t = %v and x = %v; widen [domain], or give both in the same units",
			complete, t.path, spanOf(columns[0]), spanOf(columns[1]))
	}
	return r
}

func (r rows) skip(count int, kind notice.Kind, reason string) {
	if count > 0 {
		r.section.note(kind, "file", "skipped %d of the %d rows of %s %s", count, r.all, r.path, reason)
	}
}

func sortReadings(readings []law.Reading) {
	slices.SortFunc(readings, func(a, b law.Reading) int {
		return cmp.Or(cmp.Compare(a.T, b.T), cmp.Compare(a.X, b.X), cmp.Compare(a.U, b.U))
	})
}

// readingsIn returns the rows of the columns t, x and u that lie in the domain.
func readingsIn(domain law.Domain, columns [][]float64) []law.Reading {
	readings := make([]law.Reading, 0, len(columns[0]))
	for i, u := range columns[2] {
		r := law.Reading{T: snap(columns[0][i], domain.T), X: snap(columns[1][i], domain.X), U: u}
		if domain.Contains(r.T, r.X) {
			readings = append(readings, r)
		}
	}
	return readings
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

func spanOf(values []float64) law.Interval {
	return law.Interval{Min: floats.Min(values), Max: floats.Max(values)}
}
