package problem

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/formula"
	"github.com/stackpinn/stackpinn/law"
)

// maxParams is the limit on the parameters of a law's formulas.
const maxParams = 64

// formulaFlux is a flux in u alone that the user wrote.
type formulaFlux struct {
	*formula.Formula
	params []law.Param
}

func (f formulaFlux) Params() []law.Param { return slices.Clone(f.params) }

// readFormulaLaw takes each key that has no other meaning for a parameter. That
// includes t, x and source, where the flux has a parameter of that name.
func (f *File) readFormulaLaw(s *section) {
	keys := []string{"flux", "viscosity", "fit", "positive"}
	names := otherKeys(s, keys)
	flux := compile(s, "flux", s.text("flux"), names)
	if flux == nil {
		return
	}
	if zero, ok := formula.Constant(flux.String()); !flux.Uses("u") && !(ok && zero == 0) {
		s.fail("flux", `the flux does not depend on the state; write it in u, as in u^3/3, or as "0" if nothing flows`)
	}
	unused := slices.DeleteFunc(slices.Clone(names), flux.Uses)
	own := slices.DeleteFunc(names, func(name string) bool { return !flux.Uses(name) })
	f.flux = compile(s, "flux", flux.String(), own)
	params := f.readSource(s, keys, own, unused)
	if s.doc.err != nil {
		return
	}
	if params = params[:len(own):len(own)]; len(own) == 0 {
		params = nil // as fingerprints have it
	}
	if f.Problem.Flux = (formulaFlux{f.flux, params}); f.flux.Varies() {
		f.Problem.Flux = &law.Function{At: f.flux.EvalAt, Parameters: params}
	}
}

// readSource reads the source, if one of the unused keys is that. The others must
// be its parameters. It returns the flux's parameters, followed by those.
func (f *File) readSource(s *section, keys, ofFlux, unused []string) (params []law.Param) {
	names := slices.Concat(ofFlux, unused)
	if i := match(unused, "source"); i >= 0 {
		key := unused[i]
		names = slices.Delete(names, len(ofFlux)+i, len(ofFlux)+i+1)
		keys = append(keys, key)
		f.source = compile(s, key, single(s, key, toFormula), names)
	}
	for _, name := range names[len(ofFlux):] {
		if f.source == nil || !f.source.Uses(name) {
			s.fail(name, "unknown key, and not a name in the flux or the source; use it there, or choose from %s", strings.Join(keys, ", "))
		}
	}
	s.allow(slices.Concat(keys, names)...)
	positive := parameters(s, "positive", names)
	for _, name := range names {
		params = append(params, law.Param{Name: name, Value: s.number(name), Positive: slices.Contains(positive, name)})
	}
	if f.source != nil {
		f.Source = oneLine(f.source.String())
		f.Problem.Source = &law.Function{At: f.source.EvalAt, Parameters: params[len(ofFlux):]}
	}
	return params
}

// otherKeys returns the sorted keys of s that are none of those known, and so name parameters.
func otherKeys(s *section, known []string) []string {
	names := slices.DeleteFunc(s.keys(), func(key string) bool { return match(known, key) >= 0 })
	if len(names) > maxParams {
		s.fail("", "%d parameters is past the limit of %d; use fewer", len(names), maxParams)
		return nil
	}
	slices.Sort(names)
	for _, name := range names {
		s.check(name, formula.CheckName(name, "u"))
	}
	return names
}

// compile returns nil for a faulty formula.
func compile(s *section, key, text string, params []string) *formula.Formula {
	compiled, err := formula.CompileVarying(text, params...)
	s.check(key, err)
	return compiled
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

// findBreaks tells the flux and the source where they jump or bend in the domain.
func (f *File) findBreaks(*document) {
	p := f.Problem
	params := law.Values(p.Params())
	find := func(function *law.Function, written *formula.Formula) {
		function.BreaksT = written.Breaks("t", p.Domain.T.Min, p.Domain.T.Max, params)
		function.BreaksX = written.Breaks("x", p.Domain.X.Min, p.Domain.X.Max, params)
	}
	if p.FluxVaries() {
		find(p.FluxFunction(), f.flux)
	}
	if p.Source != nil {
		find(p.Source, f.source)
	}
}
