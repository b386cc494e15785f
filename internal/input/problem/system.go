package problem

import (
	"errors"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/input/formula"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/system"
)

// namedSystems lists the keys of each built-in system: those that it needs, and the optional ones.
var namedSystems = map[string][2][]string{
	"shallow-water": {{"gravity"}, {"manning", "bed"}},
	"euler":         {{"gamma"}, nil},
	"arz":           {{"free_speed", "jam_density"}, {"relaxation_time"}},
}

// isSystem reports whether [law] names a system or lists one's formulas. A lone formula
// may have a parameter named components.
func isSystem(doc *document) bool {
	value, _ := doc.root.find("law")
	values, _ := value.(map[string]any)
	s := &section{doc: doc, values: values}
	name, _ := s.find("name")
	text, _ := name.(string)
	return match(systemNames, text) >= 0 || s.isList("flux") || s.isList("components")
}

var systemNames = []string{"arz", "euler", "shallow-water"}

func (s *section) isList(key string) bool {
	value, _ := s.find(key)
	_, ok := value.([]any)
	return ok
}

func (f *File) readSystemLaw(doc *document) {
	s := doc.section("law")
	f.System = &pinn.SystemProblem{Problem: system.Problem{Domain: f.Problem.Domain}}
	if s.has("viscosity") {
		s.fail("viscosity", "a system has no viscosity of its own; remove this line")
	}
	if s.has("name") {
		f.readNamedSystem(s)
	} else {
		f.readOwnSystem(s)
	}
	if doc.err != nil {
		return
	}
	for _, param := range f.Params() {
		s.check(param.Name, param.Validate())
	}
	f.System.Fit = parameters(s, "fit", paramNames(f.Params()))
	f.Problem.Fit = f.System.Fit
}

func (f *File) readNamedSystem(s *section) {
	f.Law = s.choice("name", systemNames...)
	needed, optional := namedSystems[f.Law][0], namedSystems[f.Law][1]
	s.allow(slices.Concat([]string{"name"}, needed, optional, []string{"fit"})...)
	var params []law.Param
	for _, name := range slices.Concat(needed, optional) {
		switch {
		case name == "bed":
		case s.has(name):
			param := law.Param{Name: name, Value: s.number(name), Positive: slices.Contains(needed, name) || s.number(name) != 0}
			s.check(name, param.Validate())
			params = append(params, param)
		case slices.Contains(needed, name):
			s.fail("", "%s is missing; add its value, or a first guess if it is in fit", name)
		}
		if slices.Contains(optional, name) && name != "bed" && match(s.texts("fit"), name) >= 0 && s.number(name) == 0 {
			s.fail("fit", "%s needs a first guess above zero; add one", name)
		}
	}
	if s.doc.err != nil {
		return
	}
	var err error
	if f.System.Law, err = system.New(f.Law, params); err != nil {
		s.check(needed[0], err)
	}
	if water, ok := f.System.Law.(system.ShallowWater); ok && s.has("bed") {
		bed, err := formula.Compile(single(s, "bed", toFormula), "x")
		if s.check("bed", err); err == nil {
			water.Bed, f.Bed = formulaCondition{bed, "x", nil}, oneLine(bed.String())
			f.System.Law = water
			s.check("bed", f.System.Problem.Validate())
		}
	}
}

// readOwnSystem takes each key that has no other meaning for a parameter.
func (f *File) readOwnSystem(s *section) {
	keys := []string{"components", "flux", "source", "fit", "positive", "odd"}
	components := s.texts("components")
	if len(components) == 0 || len(components) > pinn.MostComponents {
		s.fail("components", `a system needs the names of its 1 to %d components; add a line like components = ["a", "b"]`, pinn.MostComponents)
	}
	for i, name := range components {
		taken := slices.Concat([]string{"t", "x", "kind", "formula"}, tableKeys, components[:i])
		if formula.CheckName(name, "") != nil || match(taken, name) >= 0 {
			s.fail("components", "%s cannot name a component; use letters, digits and _, start with a letter, and avoid %s", table.Quote(name), strings.Join(taken, ", "))
		}
	}
	params := slices.DeleteFunc(s.keys(), func(key string) bool { return match(keys, key) >= 0 })
	if slices.Sort(params); len(params) > maxParams {
		s.fail("", "%d parameters is past the limit of %d; use fewer", len(params), maxParams)
	}
	custom := new(system.Custom)
	positive, odd := parameters(s, "positive", slices.Concat(components, params)), parameters(s, "odd", components)
	for _, name := range components {
		custom.Variables = append(custom.Variables, system.Component{Name: name, Positive: slices.Contains(positive, name), Odd: slices.Contains(odd, name)})
	}
	for _, name := range params {
		if slices.Contains(slices.Concat(components, []string{"t", "x"}), name) {
			s.fail(name, "this is a variable of the system, and cannot be a parameter too; its states go in sections like [initial.%s]", components[0])
		}
		s.check(name, formula.CheckName(name, "t"))
		custom.Parameters = append(custom.Parameters, law.Param{Name: name, Value: s.number(name), Positive: slices.Contains(positive, name)})
	}
	var all []*formula.Formula
	compileAll := func(key string) (system.Func, string) {
		texts := list(s, key, toFormula)
		if len(texts) != len(components) {
			s.fail(key, `there are %d formulas for the %s of %d components; give one for each, with "0" where there is none`, len(texts), key, len(components))
		}
		var formulas []*formula.Formula
		for i := 0; i < len(texts) && s.doc.err == nil; i++ {
			compiled, err := formula.CompileSystem(texts[i], components, params)
			if err != nil {
				s.fail(key, "that of %s: %v", components[i], err)
			}
			formulas, all = append(formulas, compiled), append(all, compiled)
		}
		return func(out, u []dual.Number, t, x dual.Number, params []dual.Number) {
			for k, each := range formulas {
				out[k] = each.EvalSystem(u, t, x, params)
			}
		}, oneLine(strings.Join(texts, "; "))
	}
	if custom.F, f.Law = compileAll("flux"); s.has("source") {
		custom.S, f.Source = compileAll("source")
	}
	if s.doc.err != nil {
		return
	}
	for _, name := range params {
		if !slices.ContainsFunc(all, func(each *formula.Formula) bool { return each.Uses(name) }) {
			s.fail(name, "unknown key, and not a name in the flux or the source; use it there, or choose from %s", strings.Join(keys, ", "))
		}
	}
	d, values := f.Problem.Domain, slices.Concat(make([]dual.Number, len(components)), law.Values(custom.Parameters))
	for _, each := range all {
		custom.BreaksX = append(custom.BreaksX, each.Breaks("x", d.X.Min, d.X.Max, values)...)
	}
	slices.Sort(custom.BreaksX)
	custom.BreaksX = slices.Compact(custom.BreaksX)
	f.System.Law = custom
}

func (f *File) readSystemConditions(doc *document) {
	p := &f.System.Problem
	t, x := p.Domain.T, p.Domain.X
	names := system.Names(p.Law)
	for i, e := range []edge{
		{name: "initial", along: "x", span: x, across: "t", at: t.Min},
		{name: "left", along: "t", span: t, across: "x", at: x.Min},
		{name: "right", along: "t", span: t, across: "x", at: x.Max},
	} {
		if !doc.root.has(e.name) {
			continue
		}
		s, state := doc.section(e.name), system.State{}
		for _, key := range s.keys() {
			if match(names, key) < 0 && (i == 0 || fold(key) != "kind") {
				s.fail(key, "the law has no such component; give each of %s a section like [%s.%s]", strings.Join(names, ", "), e.name, names[0])
			}
		}
		s.allow(append([]string{"kind"}, names...)...)
		for _, e.column = range names {
			if s.has(e.column) {
				state[e.column] = e.read(s.inner(e.column))
			}
		}
		kind := readKind(s)
		if len(state) == 0 && kind == law.GivenState {
			s.fail("", "no state is given; add sections like [%s.%s], or remove this one", e.name, names[0])
		}
		if i == 0 {
			p.Initial = state
		} else {
			*[]*system.End{&p.Left, &p.Right}[i-1] = system.End{Kind: kind, State: state}
		}
		if doc.err != nil {
			return
		}
		// The earlier edges have passed, so any error belongs to this one.
		err := p.Validate()
		if fault, ok := errors.AsType[*system.StateError](err); ok && s.has(fault.Component) {
			s.check(fault.Component, fault.Err)
		} else if ok {
			s.check("", fault.Err)
		}
		s.check("", err)
	}
}

// inner returns the section of a component. A bare number stands for its value, and a text for its formula.
func (s *section) inner(name string) *section {
	value, written := s.find(name)
	values, ok := value.(map[string]any)
	if _, isText := value.(string); isText {
		values = map[string]any{"formula": value}
	} else if !ok {
		values = map[string]any{"value": value}
	}
	return &section{doc: s.doc, name: s.name + "." + written, values: values}
}

// Params returns the parameters of the law, be it one equation or a system.
func (f *File) Params() []law.Param {
	if f.System != nil {
		return f.System.Law.Params()
	}
	return f.Problem.Params()
}

// Components returns the names of a system's, or "u" alone.
func (f *File) Components() []string {
	if f.System == nil {
		return []string{"u"}
	}
	return system.Names(f.System.Law)
}

// Component returns the file with the readings and the truth of one of its Components in Problem and Truth.
func (f *File) Component(index int) *File {
	if f.System == nil {
		return f
	}
	view, name := *f, f.Components()[index]
	for _, r := range f.System.Readings {
		if r.Component == name {
			view.Problem.Readings = append(view.Problem.Readings, law.Reading{T: r.T, X: r.X, U: r.Value})
		}
	}
	view.Truth = f.truths[name]
	return &view
}
