package problem

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
)

// namedLaws makes each named flux from the keys of [law].
var namedLaws = map[string]func(s *section) law.Flux{
	"burgers": func(*section) law.Flux { return law.Burgers{} },
	"buckley-leverett": func(s *section) law.Flux {
		return law.BuckleyLeverett{MobilityRatio: s.number("mobility_ratio")}
	},
	"greenshields": func(s *section) law.Flux {
		return lwr.Greenshields{FreeSpeed: s.number("free_speed"), JamDensity: s.number("jam_density")}
	},
	"triangular": func(s *section) law.Flux {
		return lwr.Triangular{
			FreeSpeed: s.number("free_speed"), WaveSpeed: s.number("wave_speed"),
			JamDensity: s.number("jam_density"), Smoothing: s.number("smoothing"),
		}
	},
}

func (f *File) readLaw(doc *document) {
	s, p := doc.section("law"), &f.Problem
	names := slices.Sorted(maps.Keys(namedLaws))
	remedy := fmt.Sprintf(`no law is named; give name = "%s", or a formula like flux = "u^3/3"`, strings.Join(slices.Concat(names, systemNames), `" or "`))
	if !s.has("name") && !s.has("flux") { // Look for a misspelling of either.
		s.allow("name", "flux", "free_speed", "wave_speed", "jam_density", "smoothing", "mobility_ratio", "viscosity", "source", "fit", "positive")
	}
	switch s.oneOf(remedy, "name", "flux") {
	case "name":
		if f.Law = s.choice("name", slices.Concat(names, systemNames)...); doc.err == nil {
			f.readNamedLaw(s)
		}
	case "flux":
		f.Law = oneLine(s.text("flux"))
		f.readFormulaLaw(s)
	}
	if doc.err != nil {
		return
	}
	for _, param := range p.Params() {
		if !s.has(param.Name) {
			s.fail("", "%s is missing; add its value, or a first guess if it is in fit", param.Name)
		}
		s.check(param.Name, param.Validate())
	}
	if p.Viscosity = s.number("viscosity"); p.Viscosity < 0 {
		s.fail("viscosity", "%g is negative; give zero or a positive number", p.Viscosity)
	}
	p.Fit = parameters(s, "fit", append(paramNames(p.Params()), "viscosity"))
	if slices.Contains(p.Fit, "viscosity") && p.Viscosity == 0 {
		s.fail("fit", "the viscosity needs a first guess above zero; add a line like viscosity = 0.01")
	}
}

func (f *File) readNamedLaw(s *section) {
	flux := namedLaws[f.Law](s)
	f.Problem.Flux = flux
	own, keys := paramNames(flux.Params()), []string{"viscosity", "fit"}
	if triangular, ok := flux.(lwr.Triangular); ok {
		keys = append(keys, "smoothing")
		s.check("smoothing", triangular.Validate())
	}
	if !s.has("source") {
		s.allow(slices.Concat([]string{"name"}, own, keys, []string{"source"})...)
		return
	}
	keys = append(keys, "name", "positive")
	f.readSource(s, keys, own, otherKeys(s, slices.Concat(keys, own)))
}

// parameters returns those of names that key lists, in the order of names.
func parameters(s *section, key string, names []string) []string {
	if len(names) == 0 && len(s.texts(key)) > 0 {
		s.fail(key, "this law has no parameters; remove the line")
	}
	listed := list(s, key, toChoice(names...))
	var chosen []string
	for _, name := range names {
		if slices.Contains(listed, name) {
			chosen = append(chosen, name)
		}
	}
	return chosen
}

func paramNames(params []law.Param) []string {
	var names []string
	for _, param := range params {
		names = append(names, param.Name)
	}
	return names
}
