package problem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/formula"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/system"
)

// readParameter reads a key of [law] as a constant, a formula or a section that gives a function.
func (f *File) readParameter(s *section, name string, positive bool) {
	y := &f.symbols
	value, _ := s.find(name)
	text, quoted := value.(string)
	_, arithmetic := formula.Constant(text)
	_, sectioned := value.(map[string]any)
	switch {
	case sectioned:
		f.readFunction(s.inner(name), name)
	case quoted && !arithmetic:
		y.formulas = append(y.formulas, pinn.Formula{Name: name, Text: text})
		f.Lines = append(f.Lines, Line{name, oneLine(text)})
	default:
		y.constants = append(y.constants, law.Param{Name: name, Value: s.number(name), Positive: positive})
	}
}

// readFunction reads one in any form of a condition.
func (f *File) readFunction(s *section, name string) {
	y, d := &f.symbols, f.Problem.Domain
	s.allow(append([]string{"of"}, valueKeys...)...)
	of := cmp.Or(s.choice("of", append([]string{"x", "t"}, y.quantities()...)...), "x")
	along := edge{along: of, span: map[string]law.Interval{"x": d.X, "t": d.T}[of]}
	function := system.Function{Name: name, Of: of}
	form := valueForm(s, "value")
	switch form {
	case "formula":
		text := s.text("formula")
		if !s.has("of") {
			of = ""
		}
		y.formulas = append(y.formulas, pinn.Formula{Name: name, Of: of, Text: text})
		f.Lines = append(f.Lines, Line{name, oneLine(text)})
		return
	case "value":
		function.Curve = law.Constant(s.number("value"))
		f.Lines = append(f.Lines, Line{name, fmt.Sprintf("%g at every %s", function.Curve, of)})
	case "values":
		function.Curve = f.piecewise(s, along)
		f.Lines = append(f.Lines, Line{name, "steps in " + of})
	case "file":
		if t := f.readTable(s, gapsRefused, &column{role: of}, &column{role: name}); t != nil {
			function.Curve = along.surveyed(s, t)
		}
		f.Lines = append(f.Lines, Line{name, "a table over " + of})
	}
	f.Problem.Functions = append(f.Problem.Functions, function)
}

// surveyed returns a function's table. A row out of order is more often a slip than not, and nothing is known beyond
// the last row, so both are errors.
func (e edge) surveyed(s *section, t *sheet) law.Condition {
	places := t.columns[0].values
	if t.rows < 2 {
		s.fail("file", "%s has one row, which is too short for a function of %s; add rows, or give a value", t.path,
			e.along)
		return nil
	}
	rising := places[t.rows-1] > places[0]
	for i := 1; i < t.rows; i++ {
		if places[i] != places[i-1] && places[i] > places[i-1] != rising {
			s.fail("file", "%s: line %d: %s = %g is out of order after %g; mend it, or sort the rows by %[3]s",
				t.path, t.lines[i], e.along, places[i], places[i-1])
			return nil
		}
	}
	covered := spanOf(places)
	slack := covered.Length() / float64(t.rows-1) / 2
	switch {
	case e.span == law.Interval{}: // It is of the state.
	case covered.Min-slack > e.span.Min || covered.Max+slack < e.span.Max:
		s.fail("file", "%s is too short: it covers %s = %v, and the domain is %v; add rows, narrow [domain], "+
			"or give both in the same units", t.path, e.along, covered, e.span)
	case covered.Min > e.span.Min || covered.Max < e.span.Max:
		s.note(notice.ConditionExtended, "file", "%s covers only %s = %v of %v; "+
			"its first and last values are held beyond that", t.path, e.along, covered, e.span)
	}
	e.span = covered
	return e.sampled(s, t)
}

// checkFormulas reports one of [law] that has an unknown name, or that goes in a circle.
func (f *File) checkFormulas(s *section) {
	in := f.symbols.scope(&f.Problem.Problem)
	for _, d := range f.symbols.formulas {
		if d.Derived || !s.has(d.Name) {
			continue
		}
		e, err := in.expression(d.Text)
		s.check(d.Name, err)
		if err != nil || d.Of == "" {
			continue
		}
		if _, err := in.curve(d.Text, d.Of); err != nil && !e.Uses(d.Of) {
			s.fail(d.Name, "this is a function of %s, and its formula is in another variable; change of, or leave it out", d.Of)
		}
	}
}

// makeUnknown turns the named function into a first guess. A formula must then be in one variable.
func (f *File) makeUnknown(s *section, name string, positive bool) {
	y, p := &f.symbols, &f.Problem.Problem
	if i := slices.IndexFunc(y.formulas, func(d pinn.Formula) bool { return d.Name == name }); i >= 0 {
		d, in := y.formulas[i], y.scope(p)
		variables := append([]string{"x", "t"}, y.quantities()...)
		if d.Of != "" {
			variables = []string{d.Of}
		}
		k := slices.IndexFunc(variables, func(of string) bool {
			_, err := in.curve(d.Text, of)
			return err == nil
		})
		if k < 0 {
			s.fail(name, "a function that is fitted has one argument; write its first guess in just one of %s",
				strings.Join(variables, ", "))
			return
		}
		guess, _ := in.curve(d.Text, variables[k])
		y.formulas = slices.Delete(y.formulas, i, i+1)
		p.Functions = append(p.Functions, system.Function{Name: name, Of: variables[k], Curve: guess})
	}
	for i := range p.Functions {
		if p.Functions[i].Name == name {
			p.Functions[i].Positive = positive
		}
	}
}
