package problem

import (
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/input/formula"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

// An edge is a side of the domain on which a condition can be given.
type edge struct {
	name      string
	condition *law.Condition // where it goes
	kind      *law.EndKind   // nil for the initial state, and for a component
	along     string         // the variable that runs along the edge
	span      law.Interval
	across    string // the other variable
	at        float64
	column    string // of a table, that holds the state
}

func (f *File) readConditions(doc *document) {
	p := &f.Problem
	t, x := p.Domain.T, p.Domain.X
	_, possible := f.possibleStates()
	for _, e := range []edge{
		{"initial", &p.Initial, nil, "x", x, "t", t.Min, "u"},
		{"left", &p.Left, &p.LeftKind, "t", t, "x", x.Min, "u"},
		{"right", &p.Right, &p.RightKind, "t", t, "x", x.Max, "u"},
	} {
		if !doc.root.has(e.name) {
			continue
		}
		s := doc.section(e.name)
		if p.Domain.Periodic && e.name != "initial" {
			s.fail("", "a periodic domain has no ends; remove this section, or set periodic = false")
		}
		if *e.condition = e.read(s); doc.err != nil {
			return
		}
		// The earlier edges have passed, so any error belongs to this one.
		_, _, err := p.Range()
		s.check("formula", err)
	}
	if lo, hi, _ := p.Range(); lo < possible.Min || hi > possible.Max {
		doc.root.note(notice.ImpossibleStates, "", "the conditions span [%g, %g], but this law's states lie in %v; check their units", lo, hi, possible)
	}
}

func (e edge) read(s *section) law.Condition {
	keys, kind := append([]string{"value", "breaks", "values", "formula"}, tableKeys...), law.GivenState
	if e.kind == nil {
		s.allow(keys...)
	} else {
		s.allow(append([]string{"kind"}, keys...)...)
		kind = readKind(s)
		*e.kind = kind
	}
	if kind == law.Open || kind == law.Wall {
		if i := slices.IndexFunc(keys, s.has); i >= 0 {
			s.fail(keys[i], `an end of kind "%v" takes no value; remove this line, or change the kind`, kind)
		}
		return nil
	}
	if s.has("breaks") && !s.has("values") {
		s.fail("breaks", "this goes with values; add them, or remove this line")
	}
	form := s.oneOf("no "+kind.String()+" is given; add value, breaks and values, formula or file, or remove the section", "value", "values", "formula", "file")
	allowTableKeys(s, form)
	switch form {
	case "value":
		return law.Constant(s.number("value"))
	case "values":
		return e.piecewise(s)
	case "formula":
		compiled, err := formula.Compile(s.text("formula"), e.along, e.across)
		s.check("formula", err)
		return formulaCondition{compiled, e.along, []dual.Number{dual.Const(e.at)}}
	case "file":
		return e.sampled(s, kind)
	}
	return nil
}

func readKind(s *section) law.EndKind {
	var names []string
	for kind := range law.GivenGradient + 1 {
		names = append(names, kind.String())
	}
	return law.EndKind(max(0, slices.Index(names, s.choice("kind", names...))))
}

func (e edge) piecewise(s *section) law.Condition {
	c := law.Piecewise{Breaks: s.numbers("breaks"), Values: s.numbers("values")}
	if len(c.Values) != len(c.Breaks)+1 {
		s.check("values", c.Validate())
	}
	s.check("breaks", c.Validate())
	if i := slices.IndexFunc(c.Breaks, func(at float64) bool { return !e.span.Contains(at) }); i >= 0 {
		s.note(notice.UnusedInput, "breaks", "the break at %g is outside %s = %v, so not all the values are used", c.Breaks[i], e.along, e.span)
	}
	return c
}

func (e edge) sampled(s *section, kind law.EndKind) law.Condition {
	column := e.column
	if kind != law.GivenState {
		column = kind.String()
	}
	t := namedTable(s, e.along, column)
	if s.doc.err != nil {
		return nil
	}
	samples, err := t.samples(s.doc.ctx)
	if s.check("file", err); err != nil {
		return nil
	}
	var c law.Sampled
	widestGap := 0.0
	for i, sample := range samples {
		if i > 0 {
			before := samples[i-1]
			if sample[0] == before[0] {
				s.fail("file", "%s has both %s = %g and %[2]s = %[4]g at %s = %g; keep one row for each %[5]s, and give a jump as two rows close together",
					t.path, column, before[1], sample[1], e.along, sample[0])
				return nil
			}
			widestGap = max(widestGap, sample[0]-before[0])
		}
		c.Knots, c.Values = append(c.Knots, sample[0]), append(c.Values, sample[1])
	}
	switch covered := (law.Interval{Min: c.Knots[0], Max: c.Knots[len(c.Knots)-1]}); {
	case covered.Max < e.span.Min || covered.Min > e.span.Max:
		s.fail("file", "%s covers %s = %v, all outside the domain's %v; give both in the same units", t.path, e.along, covered, e.span)
	case covered.Min-widestGap > e.span.Min || covered.Max+widestGap < e.span.Max:
		s.note(notice.ConditionExtended, "file", "%s covers only %s = %v of %v; its first and last values are held beyond that", t.path, e.along, covered, e.span)
	}
	return c
}

// formulaCondition is a formula along one edge, on which the other variable is fixed.
type formulaCondition struct {
	formula *formula.Formula
	along   string
	fixed   []dual.Number
}

func (c formulaCondition) At(s float64) float64 { return c.formula.Eval(dual.Const(s), c.fixed).Real }

func (c formulaCondition) BreaksIn(span law.Interval) []float64 {
	return c.formula.Breaks(c.along, span.Min, span.Max, c.fixed)
}
