package problem

import (
	"maps"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/input/formula"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/system"
)

// symbols are the names that a file defines for its formulas.
type symbols struct {
	calledFor  []string // the law's own derived quantities whose keys are given, as a bed calls for a level
	components []string
	derived    []string       // the law's, and then those of [derived]
	constants  []law.Param    // in the order of Problem.Params, once the law is read
	formulas   []pinn.Formula // those that stand for a parameter or a derived quantity
	// binders set the parts of a problem that depend on its parameters and its functions.
	binders []binder
}

// A binder reports a formula that does not compile, which it does the first time or never.
type binder func(p *system.Problem, in scope) error

// A scope gives the names their values, at some value of the unknowns.
type scope struct {
	library    formula.Library
	components []string
	params     []law.Param
}

func newScope(components []string, params []law.Param, formulas []pinn.Formula, functions []system.Function) scope {
	in := scope{formula.Library{}, components, params}
	for _, f := range formulas {
		in.library[f.Name] = formula.Definition{Of: f.Of, Text: f.Text}
	}
	for _, f := range functions {
		everywhere := law.Interval{Min: -1e300, Max: 1e300}
		d := formula.Definition{Of: f.Argument(), Function: func(s dual.Number) dual.Number {
			return law.Eval(f.Curve, s)
		}}
		if steps, ok := f.Curve.(law.Piecewise); ok {
			d.Breaks = steps.BreaksIn(everywhere)
		}
		in.library[f.Name] = d
	}
	return in
}

func (y *symbols) scope(p *system.Problem) scope {
	params := slices.Clone(y.constants)
	for i, param := range params {
		if value, ok := p.Values[param.Name]; ok {
			params[i].Value = value
		}
	}
	return newScope(y.components, params, y.formulas, p.Functions)
}

// bind sets a part of the problem now, and whenever a solver tries other values of the unknowns.
func (f *File) bind(s *section, key string, b binder) {
	if s.doc.err == nil {
		s.check(key, b(&f.Problem.Problem, f.symbols.scope(&f.Problem.Problem)))
		f.symbols.binders = append(f.symbols.binders, b)
	}
}

// define is the problem's Define.
func (y *symbols) define(p *system.Problem) {
	in := y.scope(p)
	for _, b := range y.binders {
		_ = b(p, in) // Each has compiled before.
	}
}

func (y *symbols) quantities() []string { return slices.Concat(y.components, y.derived) }

// expression compiles a formula in the components, t and x.
func (in scope) expression(text string) (expression, error) {
	compiled, err := in.library.CompileSystem(text, in.components, paramNames(in.params))
	return expression{compiled, slices.Concat(make([]dual.Number, len(in.components)), law.Values(in.params))}, err
}

// curve compiles a formula in one variable. Any fixed ones are as good as parameters.
func (in scope) curve(text, variable string, fixed ...law.Param) (formulaCondition, error) {
	params := slices.Concat(fixed, in.params)
	compiled, err := in.library.Compile(text, variable, paramNames(params)...)
	return formulaCondition{compiled, variable, law.Values(params)}, err
}

// expression is a formula as a [system.Expression].
type expression struct {
	*formula.Formula
	values []dual.Number // a zero for each component, and then the parameters
}

func (e expression) Eval(w []dual.Number, t, x dual.Number, params []dual.Number) dual.Number {
	return e.EvalSystem(w, t, x, params)
}

func (e expression) Rows(x []float64, params []dual.Number) system.RowFunc {
	return formulas{e.Formula}.rows(x, params)
}

func (e expression) Breaks(d law.Domain) system.Breaks {
	return system.Breaks{
		T: e.Formula.Breaks("t", d.T.Min, d.T.Max, e.values),
		X: e.Formula.Breaks("x", d.X.Min, d.X.Max, e.values),
	}
}

// mentioned returns the names in all the formulas of a section, and of those within it.
func mentioned(values map[string]any) (names []string) {
	labels := append([]string{"name", "fit", "positive", "odd", "components", "kind", "of"}, tableKeys...)
	var visit func(value any)
	visit = func(value any) {
		switch value := value.(type) {
		case string:
			names = append(names, formula.Words(value)...)
		case []any:
			for _, item := range value {
				visit(item)
			}
		case map[string]any:
			for key, item := range value {
				if match(labels, key) < 0 {
					visit(item)
				}
			}
		}
	}
	visit(values)
	return names
}

// ownKeys returns the sorted keys of [law] that are none of those known. Each must be a name in some formula.
func (y *symbols) ownKeys(s *section, known []string) []string {
	var used []string
	for _, name := range []string{"law", "derived", "initial", "left", "right"} {
		used = append(used, mentioned(s.doc.section(name).values)...)
	}
	names := slices.DeleteFunc(s.keys(), func(key string) bool {
		i := match(known, key) // "Source" is a parameter if there is a "source" too.
		return i >= 0 && (key == known[i] || s.values[known[i]] == nil)
	})
	if len(names) > maxParams {
		s.fail("", "%d parameters is past the limit of %d; use fewer", len(names), maxParams)
		return nil
	}
	for _, name := range names {
		taken := y.quantities()
		if len(y.components) > 1 {
			taken = append(taken, "t", "x")
		}
		if slices.Contains(taken, name) && name != system.ScalarName {
			s.fail(name, "this is a variable of the system, and cannot be a parameter too; "+
				"its states go in sections like [initial.%s]", y.components[0])
		}
		if slices.Contains(used, name) || slices.Contains(taken, name) {
			s.check(name, formula.CheckName(name, y.components[0]))
		} else {
			s.fail(name, "unknown key, and not a name in the flux or the source, or in any other formula; "+
				"the keys here are %s", strings.Join(known, ", "))
		}
	}
	slices.Sort(names)
	return names
}

// readDerived takes the formulas of [derived]. They are compiled once the law is read.
func (y *symbols) readDerived(s *section) {
	reserved := slices.Concat([]string{"t", "x", "kind", "gauge"}, valueKeys)
	for _, name := range s.keys() {
		if formula.CheckName(name, "") != nil || match(append(y.quantities(), reserved...), name) >= 0 ||
			s.doc.section("law").values[name] != nil {
			s.fail(name, "%s cannot name a derived quantity; use letters, digits and _, and avoid the keys of [law] and %s",
				table.Quote(name), strings.Join(append(y.quantities(), reserved...), ", "))
		}
		y.derived = append(y.derived, name)
		y.formulas = append(y.formulas, pinn.Formula{Name: name, Text: single(s, name, toFormula), Derived: true})
	}
}

func (f *File) bindDerived(s *section) {
	for i, name := range s.keys() {
		text := single(s, name, toFormula)
		f.Lines = append(f.Lines, Line{name, oneLine(text)})
		f.bind(s, name, func(p *system.Problem, in scope) error {
			e, err := in.expression(text)
			if err == nil && !slices.ContainsFunc(in.components, e.Uses) {
				s.fail(name, "this does not depend on the state; write it in %s, or move it to [law]",
					strings.Join(in.components, " or "))
			}
			p.Derived = append(slices.Clone(p.Derived[:i]), system.Quantity{Name: name, Value: e})
			return err
		})
	}
}

// Formulas returns those from which [Derive] gives a stored model its derived quantities again.
func (f *File) Formulas() []pinn.Formula {
	if len(f.symbols.derived) == 0 {
		return nil
	}
	return f.symbols.formulas
}

// Derive returns a loaded model with the derived quantities that its formulas define.
func Derive(m *pinn.Model) (*pinn.Model, error) {
	var params []law.Param
	values := m.Parameters()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		params = append(params, law.Param{Name: name, Value: values[name]})
	}
	var functions []system.Function
	for _, f := range m.Functions() {
		functions = append(functions, system.Function{Name: f.Name, Of: f.Of,
			Curve: law.Sampled{Knots: f.Knots, Values: f.Values}})
	}
	in := newScope(m.Components(), params, m.Formulas(), functions)
	var quantities []system.Quantity
	for _, f := range m.Formulas() {
		if !f.Derived {
			continue
		}
		e, err := in.expression(f.Name)
		if err != nil {
			return nil, err
		}
		bound := func(w []dual.Number, t, x dual.Number, _ []dual.Number) dual.Number {
			return e.Eval(w, t, x, e.values[len(w):])
		}
		quantities = append(quantities, system.Quantity{Name: f.Name, Value: system.ExpressionFunc(bound)})
	}
	return m.WithDerived(quantities), nil
}
