package problem

import (
	"errors"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/input/formula"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// An edge is a side of the domain on which a state can be given.
type edge struct {
	name   string
	state  *system.State // where it goes
	kind   *law.EndKind  // nil for the initial state
	along  string        // the variable that runs along the edge
	span   law.Interval
	across string // the other variable
	at     float64
}

// valueKeys give a condition in one of its four forms.
var valueKeys = append([]string{"value", "breaks", "values", "formula"}, tableKeys...)

func (f *File) readConditions(doc *document) {
	p := &f.Problem
	t, x := p.Domain.T, p.Domain.X
	for _, e := range []edge{
		{"initial", &p.Initial, nil, "x", x, "t", t.Min},
		{"left", &p.Left.State, &p.Left.Kind, "t", t, "x", x.Min},
		{"right", &p.Right.State, &p.Right.Kind, "t", t, "x", x.Max},
	} {
		if !doc.root.has(e.name) {
			continue
		}
		s := doc.section(e.name)
		if p.Domain.Periodic && e.kind != nil {
			s.fail("", "a periodic domain has no ends; remove this section, or set periodic = false")
		}
		f.readEdge(s, e)
		if doc.err != nil {
			return
		}
		// The earlier edges have passed, so any error belongs to this one.
		f.blame(s, p.Problem.Validate())
	}
	f.noteImpossibleConditions(doc)
}

// readEdge reads the keys of a value or, in a system, a section of them for each component.
func (f *File) readEdge(s *section, e edge) {
	names, keys, kind := f.Components(), valueKeys, law.GivenState
	if !f.Scalar {
		keys = names
	}
	allowed := keys
	if e.kind != nil {
		allowed = append([]string{"kind"}, keys...)
	}
	for _, key := range s.keys() {
		if !f.Scalar && match(allowed, key) < 0 {
			s.fail(key, "the law has no such component; give each of %s a section like [%s.%s]",
				strings.Join(names, ", "), e.name, names[0])
		}
	}
	s.allow(allowed...)
	if e.kind != nil {
		kind = readKind(s)
		*e.kind = kind
	}
	given := slices.IndexFunc(keys, s.has)
	switch {
	case kind == law.Open || kind == law.Wall:
		if given >= 0 {
			s.fail(keys[given], `an end of kind "%v" takes no value; remove this line, or change the kind`, kind)
		}
	case f.Scalar && kind == law.GivenState:
		*e.state = system.State{names[0]: f.readCondition(s, e, kind, names[0])}
	case f.Scalar:
		*e.state = system.State{names[0]: f.readCondition(s, e, kind, kind.String())}
	case given < 0:
		s.fail("", "no %v is given; add sections like [%s.%s], or remove this one", kind, e.name, names[0])
	default:
		*e.state = system.State{}
		for _, name := range names {
			if s.has(name) {
				inner := s.inner(name)
				inner.allow(valueKeys...)
				(*e.state)[name] = f.readCondition(inner, e, kind, name)
			}
		}
	}
}

// blame records a fault of the edge in s at the key that it is about.
func (f *File) blame(s *section, err error) {
	fault, ok := errors.AsType[*system.StateError](err)
	switch {
	case !ok:
		s.check("", err)
	case f.Scalar:
		s.check("formula", fault.Err) // The other forms are finite.
	case s.has(fault.Component):
		s.check(fault.Component, fault.Err)
	default:
		s.check("", fault.Err)
	}
}

// readCondition reads a value in any form. A table holds it under the given header.
func (f *File) readCondition(s *section, e edge, kind law.EndKind, header string) law.Condition {
	if s.has("breaks") && !s.has("values") {
		s.fail("breaks", "this goes with values; add them, or remove this line")
	}
	remedy := "no " + kind.String() + " is given; add value, breaks and values, formula or file, or remove the section"
	form := s.oneOf(remedy, "value", "values", "formula", "file")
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
		if t := f.readTable(s, gapsRefused, &column{role: e.along}, &column{role: header}); t != nil {
			return e.sampled(s, t)
		}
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
		s.note(notice.UnusedInput, "breaks", "the break at %g is outside %s = %v, so not all the values are used",
			c.Breaks[i], e.along, e.span)
	}
	return c
}

func (e edge) sampled(s *section, t *sheet) law.Condition {
	places, values := t.columns[0], t.columns[1]
	samples := make([][2]float64, t.rows)
	for i := range samples {
		samples[i] = [2]float64{places.values[i], values.values[i]}
	}
	slices.SortFunc(samples, func(a, b [2]float64) int { return slices.Compare(a[:], b[:]) })
	samples = slices.Compact(samples)

	var c law.Sampled
	widestGap := 0.0
	for i, sample := range samples {
		if i > 0 {
			before := samples[i-1]
			if sample[0] == before[0] {
				s.fail("file", "%s has both %s = %g and %[2]s = %[4]g at %s = %g; "+
					"keep one row for each %[5]s, and give a jump as two rows close together",
					t.path, values.role, before[1], sample[1], e.along, sample[0])
				return nil
			}
			widestGap = max(widestGap, sample[0]-before[0])
		}
		c.Knots, c.Values = append(c.Knots, sample[0]), append(c.Values, sample[1])
	}
	switch covered := spanOf(c.Knots); {
	case covered.Max < e.span.Min || covered.Min > e.span.Max:
		s.fail("file", "%s covers %s = %v, all outside the domain's %v; give both in the same units",
			t.path, e.along, covered, e.span)
	case covered.Min-widestGap > e.span.Min || covered.Max+widestGap < e.span.Max:
		s.note(notice.ConditionExtended, "file", "%s covers only %s = %v of %v; "+
			"its first and last values are held beyond that", t.path, e.along, covered, e.span)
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
