package problem

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/formula"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/system"
)

// A builtIn is a law that [law] can name. It has either flux or system.
type builtIn struct {
	needed   []string // parameters
	optional []string // parameters that are absent while zero
	other    []string // keys that are no parameters
	blamed   string   // the key that the law's own validation is about, if any

	flux   func(*section) law.Flux
	system func(*section) system.Law
}

var builtIns = map[string]builtIn{
	"burgers": {flux: func(*section) law.Flux { return law.Burgers{} }},
	"buckley-leverett": {
		needed: []string{"mobility_ratio"},
		flux:   func(s *section) law.Flux { return law.BuckleyLeverett{MobilityRatio: s.number("mobility_ratio")} },
	},
	"greenshields": {
		needed: []string{"free_speed", "jam_density"},
		flux: func(s *section) law.Flux {
			return lwr.Greenshields{FreeSpeed: s.number("free_speed"), JamDensity: s.number("jam_density")}
		},
	},
	"triangular": {
		needed: []string{"free_speed", "wave_speed", "jam_density"},
		other:  []string{"smoothing"},
		blamed: "smoothing",
		flux: func(s *section) law.Flux {
			return lwr.Triangular{
				FreeSpeed:  s.number("free_speed"),
				WaveSpeed:  s.number("wave_speed"),
				JamDensity: s.number("jam_density"),
				Smoothing:  s.number("smoothing"),
			}
		},
	},
	"shallow-water": {
		needed:   []string{"gravity"},
		optional: []string{"manning"},
		other:    []string{"bed"},
		blamed:   "bed",
		system: func(s *section) system.Law {
			return system.ShallowWater{Gravity: s.number("gravity"), Manning: s.number("manning"), Bed: readBed(s)}
		},
	},
	"euler": {
		needed: []string{"gamma"},
		blamed: "gamma",
		system: func(s *section) system.Law { return system.Euler{Gamma: s.number("gamma")} },
	},
	"arz": {
		needed:   []string{"free_speed", "jam_density"},
		optional: []string{"relaxation_time"},
		system: func(s *section) system.Law {
			return system.ARZ{
				FreeSpeed:      s.number("free_speed"),
				JamDensity:     s.number("jam_density"),
				RelaxationTime: s.number("relaxation_time"),
			}
		},
	},
}

// commonKeys go with every law.
var commonKeys = []string{"viscosity", "fit"}

// A Line is a key of [law] that is no parameter, with its value as the user wrote it.
type Line struct{ Key, Text string }

func (f *File) readLaw(doc *document) {
	s, p := doc.section("law"), &f.Problem
	var named builtIn
	switch lawForm(s) {
	case "name":
		named = f.readNamedLaw(s)
	case "flux":
		f.readFormulaLaw(s)
	}
	if doc.err != nil {
		return
	}
	for _, name := range named.needed {
		if !s.has(name) {
			s.fail("", "%s is missing; add its value, or a first guess if it is in fit", name)
		}
	}
	for _, param := range p.Params() {
		s.check(param.Name, param.Validate())
	}
	p.Viscosity = s.number("viscosity")
	if p.Viscosity < 0 {
		s.fail("viscosity", "%g is negative; give zero or a positive number", p.Viscosity)
	}
	for _, name := range append(slices.Clone(named.optional), "viscosity") {
		if match(s.texts("fit"), name) >= 0 && s.number(name) == 0 {
			s.fail("fit", "%s needs a first guess above zero; add a line like %[1]s = 0.01", name)
		}
	}
	p.Fit = chosen(s, "fit", append(paramNames(p.Params()), "viscosity"))
	if doc.err == nil {
		s.check(named.blamed, p.Problem.Validate())
	}
}

// lawForm returns "name" or "flux", whichever states the law.
func lawForm(s *section) string {
	names := slices.Sorted(maps.Keys(builtIns))
	if !s.has("name") && !s.has("flux") { // Look for a misspelling of either.
		known := []string{"name", "flux", "source", "components", "positive", "odd", "viscosity", "fit"}
		for _, name := range names {
			for _, key := range builtIns[name].keys() {
				if !slices.Contains(known, key) {
					known = append(known, key)
				}
			}
		}
		s.allow(known...)
	}
	remedy := fmt.Sprintf(`no law is named; give name = "%s", or a formula like flux = "u^3/3"`,
		strings.Join(names, `" or "`))
	return s.oneOf(remedy, "name", "flux")
}

func (b builtIn) keys() []string { return slices.Concat(b.needed, b.optional, b.other) }

func (f *File) readNamedLaw(s *section) builtIn {
	name := s.choice("name", slices.Sorted(maps.Keys(builtIns))...)
	if s.doc.err != nil {
		return builtIn{}
	}
	named := builtIns[name]
	f.Lines = []Line{{"law", name}}
	for _, key := range named.other {
		if s.has(key) {
			f.Lines = append(f.Lines, Line{key, oneLine(single(s, key, toFormula))})
		}
	}
	keys := slices.Concat([]string{"name"}, named.keys(), commonKeys)
	f.Scalar = named.flux != nil
	switch {
	case !f.Scalar:
		s.allow(keys...)
		f.Problem.Law = named.system(s)
	case s.has("source"):
		f.readNamedFluxWithSource(s, named.flux(s), keys)
	default:
		s.allow(append(keys, "source")...)
		f.Problem.Law = scalarLaw(named.flux(s), nil)
	}
	return named
}

func scalarLaw(flux law.Flux, source *law.Function) system.Law {
	return system.FromScalar(law.Problem{Flux: flux, Source: source}).Law
}

// readBed returns nil for a level bed.
func readBed(s *section) law.Condition {
	if !s.has("bed") {
		return nil
	}
	bed, err := formula.Compile(single(s, "bed", toFormula), "x")
	s.check("bed", err)
	return formulaCondition{formula: bed, along: "x"}
}

// chosen returns those of names that key lists, in the order of names.
func chosen(s *section, key string, names []string) []string {
	if len(names) == 0 && len(s.texts(key)) > 0 {
		s.fail(key, "this law has no parameters; remove the line")
	}
	listed := list(s, key, toChoice(names...))
	var ordered []string
	for _, name := range names {
		if slices.Contains(listed, name) {
			ordered = append(ordered, name)
		}
	}
	return ordered
}

func paramNames(params []law.Param) []string {
	var names []string
	for _, param := range params {
		names = append(names, param.Name)
	}
	return names
}
