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

// nameComponents starts a law of formulas. Each key that has no other meaning is a parameter. Where one
// formula is the flux, that includes t and x, and source if the flux uses it.
func (f *File) nameComponents(s *statement) {
	f.Scalar = !s.isList("flux") && !s.isList("components")
	s.known = append([]string{"flux"}, commonKeys...)
	if !f.Scalar {
		s.known, f.symbols.components = append(s.known, "components", "source", "odd"), readComponentNames(s.section)
		return
	}
	f.symbols.components = []string{system.ScalarName}
	_, source := s.find("source")
	if !slices.Contains(formula.Words(single(s.section, "flux", toFormula)), source) {
		s.known = append(s.known, "source")
	}
}

// bindFormulaLaw makes a law from the formulas of its source and, unless that is given, of its flux.
func (f *File) bindFormulaLaw(s *statement, named law.Flux) {
	y := &f.symbols
	var fluxes, sources []string
	switch {
	case named != nil:
	case s.asFormula != nil:
		fluxes = []string{s.asFormula(s.number)}
	default:
		fluxes = f.formulaTexts(s, "flux")
		f.Lines = slices.Insert(f.Lines, 0, Line{"law", oneLine(strings.Join(fluxes, "; "))})
	}
	if slices.Contains(s.known, "source") && s.has("source") {
		sources = f.formulaTexts(s, "source")
		f.Lines = slices.Insert(f.Lines, 1, Line{"source", oneLine(strings.Join(sources, "; "))})
	}
	in := y.scope(&f.Problem.Problem)
	flux, err := f.compileEach(in, fluxes)
	s.check("flux", err)
	source, err := f.compileEach(in, sources)
	s.check("source", err)
	if s.doc.err != nil {
		return
	}
	if f.Scalar && named == nil {
		checkUsesState(s.section, flux[0])
	}

	// A scalar flux has parameters of its own, which come before those of the source.
	ofFlux := slices.DeleteFunc(paramNames(y.constants), func(name string) bool { return !flux.use(name) })
	if named != nil {
		ofFlux = paramNames(named.Params())
	}
	own := slices.DeleteFunc(paramNames(y.constants), func(name string) bool {
		return !slices.Contains(ofFlux, name) && !source.use(name)
	})
	y.putFirst(own)
	if f.Scalar {
		y.putFirst(ofFlux)
	}
	f.Problem.Parameters = y.constants[len(own):]
	components := f.describeComponents(s)
	f.bind(s.section, "", func(p *system.Problem, in scope) error {
		l := &formulaLaw{scalar: f.Scalar, components: components, params: in.params[:len(own)]}
		l.flux, _ = f.compileEach(in, fluxes)
		l.source, _ = f.compileEach(in, sources)
		p.Law = l
		if f.Scalar {
			scalar := law.Problem{Flux: named, Source: l.scalarSource(p.Domain, len(ofFlux))}
			if named == nil {
				scalar.Flux = l.scalarFlux(p.Domain, len(ofFlux))
			}
			p.Law = system.FromScalar(scalar).Law
		}
		return nil
	})
}

// formulaTexts returns the formula of each component.
func (f *File) formulaTexts(s *statement, key string) []string {
	if f.Scalar {
		return []string{single(s.section, key, toFormula)}
	}
	texts := list(s.section, key, toFormula)
	if m := len(f.symbols.components); len(texts) != m {
		s.fail(key, `there are %d formulas for the %s of %d components; give one for each, with "0" where there is none`,
			len(texts), key, m)
		return nil
	}
	return texts
}

func (f *File) compileEach(in scope, texts []string) (all formulas, err error) {
	for k, text := range texts {
		var compiled *formula.Formula
		if f.Scalar {
			compiled, err = in.library.CompileVarying(text, paramNames(in.params)...)
		} else if compiled, err = in.library.CompileSystem(text, in.components, paramNames(in.params)); err != nil {
			err = fmt.Errorf("that of %s: %w", in.components[k], err)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, compiled)
	}
	return all, nil
}

func (f *File) describeComponents(s *statement) (components []system.Component) {
	names := f.symbols.components
	odd, positive := chosen(s.section, "odd", names),
		chosen(s.section, "positive", slices.Concat(names, s.own, s.known))
	for _, name := range names {
		c := system.Component{Name: name, Positive: slices.Contains(positive, name), Odd: slices.Contains(odd, name)}
		components = append(components, c)
	}
	return components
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
