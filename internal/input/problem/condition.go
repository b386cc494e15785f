package problem

import (
	"errors"
	"math"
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
	name string
	// in returns where its state goes, and its kind, which is nil for the initial state.
	in     func(*system.Problem) (*system.State, *law.EndKind)
	along  string // the variable that runs along the edge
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
		{"initial", func(p *system.Problem) (*system.State, *law.EndKind) {
			return &p.Initial, nil
		}, "x", x, "t", t.Min},
		{"left", func(p *system.Problem) (*system.State, *law.EndKind) {
			return &p.Left.State, &p.Left.Kind
		}, "t", t, "x", x.Min},
		{"right", func(p *system.Problem) (*system.State, *law.EndKind) {
			return &p.Right.State, &p.Right.Kind
		}, "t", t, "x", x.Max},
	} {
		if !doc.root.has(e.name) {
			continue
		}
		s := doc.section(e.name)
		if p.Domain.Periodic && e.along == "t" {
			s.fail("", "a periodic domain takes no boundary condition; remove this section, or set periodic = false")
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

// readEdge reads the keys of one equation's value, or a section of them for each of some quantities.
func (f *File) readEdge(s *section, e edge) {
	names, kind := f.symbols.quantities(), law.GivenState
	state, ofEnd := e.in(&f.Problem.Problem)
	keys := names
	if f.Scalar {
		keys = slices.Concat(valueKeys, names)
	}
	allowed := append([]string{"kind"}, keys...)
	for _, key := range s.keys() {
		if !f.Scalar && match(allowed, key) < 0 {
			s.fail(key, "the law has no such component; give each of %s a section like [%s.%s]",
				strings.Join(names, ", "), e.name, names[0])
		}
	}
	s.allow(allowed...)
	if ofEnd != nil {
		kind = readKind(s)
		*ofEnd = kind
	} else {
		f.Problem.Steady = s.choice("kind", "state", "steady") == "steady"
	}
	given := slices.IndexFunc(keys, s.has)
	if kind == law.Open || kind == law.Wall {
		if given >= 0 {
			s.fail(keys[given], `an end of kind "%v" takes no value; remove this line, or change the kind`, kind)
		}
		return
	}
	if given < 0 && ofEnd == nil && f.Problem.Steady {
		return
	}
	*state = system.State{}
	switch {
	case f.Scalar && (!slices.ContainsFunc(names, s.has) || slices.ContainsFunc(valueKeys, s.has)):
		header := kind.String()
		if kind == law.GivenState {
			header = names[0]
		}
		s.allow(append([]string{"kind"}, valueKeys...)...)
		f.readCondition(s, e, kind, names[0], header)
	case given < 0:
		s.fail("", "no %v is given; add sections like [%s.%s], or remove this one", kind, e.name, names[0])
	default:
		for _, name := range names {
			if s.has(name) {
				inner := s.inner(name)
				inner.allow(valueKeys...)
				f.readCondition(inner, e, kind, name, name)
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
	case s.has(fault.Component):
		s.check(fault.Component, fault.Err)
	case f.Scalar:
		s.check("formula", fault.Err) // The other forms are finite.
	default:
		s.check("", fault.Err)
	}
}

// valueForm returns the key of the form in which a section gives what it is about.
func valueForm(s *section, what string) string {
	if s.has("breaks") && !s.has("values") {
		s.fail("breaks", "this goes with values; add them, or remove this line")
	}
	remedy := "no " + what + " is given; add value, breaks and values, formula or file, or remove the section"
	form := s.oneOf(remedy, "value", "values", "formula", "file")
	allowTableKeys(s, form)
	return form
}

// readCondition reads that on the named quantity, in any form. A table holds it under the given header.
func (f *File) readCondition(s *section, e edge, kind law.EndKind, name, header string) {
	state, _ := e.in(&f.Problem.Problem)
	switch valueForm(s, kind.String()) {
	case "value":
		(*state)[name] = law.Constant(s.number("value"))
	case "values":
		(*state)[name] = f.piecewise(s, e)
	case "formula":
		text := s.text("formula")
		f.bind(s, "formula", func(p *system.Problem, in scope) (err error) {
			state, _ := e.in(p)
			(*state)[name], err = e.compile(text, in)
			return err
		})
	case "file":
		if t := f.readTable(s, gapsRefused, &column{role: e.along}, &column{role: header}); t != nil {
			(*state)[name] = e.sampled(s, t)
		}
	}
}

// compile returns a formula along the edge. That of an end may use the state there.
func (e edge) compile(text string, in scope) (law.Condition, error) {
	plain, err := in.curve(text, e.along, law.Param{Name: e.across, Value: e.at})
	if err == nil || e.along != "t" {
		return plain, err
	}
	compiled, err := in.expression(text)
	return formulaFeedback{compiled, len(in.components), e.at}, err
}

func readKind(s *section) law.EndKind {
	var names []string
	for kind := range law.GivenGradient + 1 {
		names = append(names, kind.String())
	}
	return law.EndKind(max(0, slices.Index(names, s.choice("kind", names...))))
}

func (f *File) piecewise(s *section, e edge) law.Condition {
	convert := toNumber
	if e.along == "t" {
		convert = f.Calendar().toTime
	}
	c := law.Piecewise{Breaks: list(s, "breaks", convert), Values: s.numbers("values")}
	if len(c.Values) != len(c.Breaks)+1 {
		s.check("values", c.Validate())
	}
	s.check("breaks", c.Validate())
	outside := func(at float64) bool { return e.span != law.Interval{} && !e.span.Contains(at) }
	if i := slices.IndexFunc(c.Breaks, outside); i >= 0 {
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

// formulaCondition is a formula in one variable.
type formulaCondition struct {
	formula *formula.Formula
	along   string
	fixed   []dual.Number
}

func (c formulaCondition) At(s float64) float64 { return c.formula.Eval(dual.Const(s), c.fixed).Real }

func (c formulaCondition) BreaksIn(span law.Interval) []float64 {
	return c.formula.Breaks(c.along, span.Min, span.Max, c.fixed)
}

func (c formulaCondition) Eval(s dual.Number) dual.Number { return c.formula.Eval(s, c.fixed) }

// formulaFeedback is an end's formula that uses the state there.
type formulaFeedback struct {
	expression
	components int
	x          float64
}

func (formulaFeedback) At(float64) float64 { return math.NaN() }

func (c formulaFeedback) Given(w []float64, t float64) float64 {
	var memory [16]dual.Number
	values := append(memory[:0], c.values...)
	for k := range c.components {
		values[k] = dual.Const(w[k])
	}
	return c.EvalAt(dual.Number{}, dual.Const(t), dual.Const(c.x), values).Real
}

func (c formulaFeedback) BreaksIn(span law.Interval) []float64 {
	return c.Formula.Breaks("t", span.Min, span.Max, c.values)
}
