package problem

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/formula"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// The limits on a law of formulas.
const (
	maxParams     = 64
	maxComponents = 8
)

// readFormulaLaw takes each key that has no other meaning for a parameter. Where
// one formula is the flux, that includes t and x, and source if the flux uses it.
func (f *File) readFormulaLaw(s *section) {
	f.Scalar = !s.isList("flux") && !s.isList("components")
	l := &formulaLaw{scalar: f.Scalar, names: []string{system.ScalarName}}
	keys := slices.Concat([]string{"flux"}, commonKeys, []string{"positive"})
	if !l.scalar {
		l.names = readComponentNames(s)
		keys = append(keys, "components", "source", "odd")
	}
	params := l.otherKeys(s, keys)
	l.flux = l.compile(s, "flux", params)
	if s.doc.err != nil {
		return
	}
	sourceKey, ofFlux := "source", 0
	if l.scalar {
		checkUsesState(s, l.flux[0])
		// A scalar flux has parameters of its own, which come before those of the source.
		rest := slices.DeleteFunc(slices.Clone(params), l.flux.use)
		params = slices.DeleteFunc(params, func(name string) bool { return !l.flux.use(name) })
		ofFlux, sourceKey = len(params), ""
		if i := match(rest, "source"); i >= 0 {
			sourceKey, keys = rest[i], append(keys, rest[i])
			rest = slices.Delete(rest, i, i+1)
		}
		params = append(params, rest...)
		l.flux = l.compile(s, "flux", params)
	}
	if sourceKey != "" && s.has(sourceKey) {
		l.source = l.compile(s, sourceKey, params)
	}
	l.declare(s, keys, nil, params)
	if s.doc.err != nil {
		return
	}
	f.Lines = append([]Line{{"law", l.flux.String()}}, l.sourceLines()...)
	f.Problem.Law = l
	if l.scalar {
		f.Problem.Law = scalarLaw(l.scalarFlux(f.Problem.Domain, ofFlux), l.scalarSource(f.Problem.Domain, ofFlux))
	}
}

// readNamedFluxWithSource takes each key but those given for a parameter of the source.
func (f *File) readNamedFluxWithSource(s *section, flux law.Flux, keys []string) {
	l := &formulaLaw{scalar: true, names: []string{system.ScalarName}}
	keys = append(keys, "positive", "source")
	own, added := flux.Params(), l.otherKeys(s, keys)
	l.source = l.compile(s, "source", append(paramNames(own), added...))
	l.declare(s, keys, own, added)
	if s.doc.err != nil {
		return
	}
	f.Lines = append(f.Lines, l.sourceLines()...)
	f.Problem.Law = scalarLaw(flux, l.scalarSource(f.Problem.Domain, len(own)))
}

func checkUsesState(s *section, flux *formula.Formula) {
	value, constant := formula.Constant(flux.String())
	if !flux.Uses(system.ScalarName) && !(constant && value == 0) {
		s.fail("flux", `the flux does not depend on the state; write it in u, as in u^3/3, or as "0" if nothing flows`)
	}
}

func readComponentNames(s *section) []string {
	names := s.texts("components")
	if len(names) == 0 || len(names) > maxComponents {
		s.fail("components",
			`a system needs the names of its 1 to %d components; add a line like components = ["a", "b"]`,
			maxComponents)
		return []string{"a"}
	}
	for i, name := range names {
		taken := slices.Concat([]string{"t", "x", "kind", "formula", "file", "columns", "decimal", "sheet"}, names[:i])
		if formula.CheckName(name, "") != nil || match(taken, name) >= 0 {
			s.fail("components",
				"%s cannot name a component; use letters, digits and _, start with a letter, and avoid %s",
				table.Quote(name), strings.Join(taken, ", "))
		}
	}
	return names
}

// otherKeys returns the sorted keys of s that are none of those known, and so name parameters.
func (l *formulaLaw) otherKeys(s *section, known []string) []string {
	names := slices.DeleteFunc(s.keys(), func(key string) bool { return match(known, key) >= 0 })
	if len(names) > maxParams {
		s.fail("", "%d parameters is past the limit of %d; use fewer", len(names), maxParams)
		return nil
	}
	slices.Sort(names)
	for _, name := range names {
		if !l.scalar && (name == "t" || name == "x" || slices.Contains(l.names, name)) {
			s.fail(name, "this is a variable of the system, and cannot be a parameter too; "+
				"its states go in sections like [initial.%s]", l.names[0])
		}
		s.check(name, formula.CheckName(name, l.names[0]))
	}
	return names
}

// compile returns the formula of each component. They must not be used after a fault.
func (l *formulaLaw) compile(s *section, key string, params []string) formulas {
	if l.scalar {
		compiled, err := formula.CompileVarying(single(s, key, toFormula), params...)
		s.check(key, err)
		return formulas{compiled}
	}
	texts := list(s, key, toFormula)
	if len(texts) != len(l.names) {
		s.fail(key,
			`there are %d formulas for the %s of %d components; give one for each, with "0" where there is none`,
			len(texts), key, len(l.names))
		return nil
	}
	all := make(formulas, len(texts))
	for k, text := range texts {
		var err error
		if all[k], err = formula.CompileSystem(text, l.names, params); err != nil {
			s.fail(key, "that of %s: %v", l.names[k], err)
		}
	}
	return all
}

// declare describes the components, and the parameters: those of a named flux, then
// the added ones, which the formulas must use.
func (l *formulaLaw) declare(s *section, keys []string, own []law.Param, added []string) {
	if s.doc.err != nil {
		return
	}
	for _, name := range added {
		if !l.flux.use(name) && !l.source.use(name) {
			s.fail(name, "unknown key, and not a name in the flux or the source; use it there, or choose from %s",
				strings.Join(keys, ", "))
		}
	}
	s.allow(slices.Concat(keys, added)...)
	signed := append(paramNames(own), added...)
	var odd []string
	if !l.scalar {
		signed = slices.Concat(l.names, signed)
		odd = chosen(s, "odd", l.names)
	}
	positive := chosen(s, "positive", signed)
	for _, name := range l.names {
		c := system.Component{Name: name, Positive: slices.Contains(positive, name), Odd: slices.Contains(odd, name)}
		l.components = append(l.components, c)
	}
	l.params = slices.Clone(own)
	for _, name := range added {
		l.params = append(l.params,
			law.Param{Name: name, Value: s.number(name), Positive: slices.Contains(positive, name)})
	}
}

func (l *formulaLaw) sourceLines() []Line {
	if l.source == nil {
		return nil
	}
	return []Line{{"source", l.source.String()}}
}

// toFormula accepts a formula in quotes, or a bare number.
func toFormula(value any) (string, error) {
	if _, ok := value.(string); !ok {
		if number, err := toNumber(value); err == nil {
			return fmt.Sprint(number), nil
		}
	}
	return toText(value)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
