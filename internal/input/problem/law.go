package problem

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/formula"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/system"
)

// A builtIn is a law that [law] can name. It has either flux or system.
type builtIn struct {
	needed   []string // parameters
	optional []string // parameters that are absent while zero
	other    []string // keys that are no parameters of the law
	blamed   string   // the key that the law's own validation is about, if any

	// Each of these takes the values of the keys.
	flux   func(value func(string) float64) law.Flux
	system func(value func(string) float64) system.Law
	// asFormula gives the flux, for parameters that vary.
	asFormula func(value func(string) float64) string
	// derived holds the formulas of the law's own quantities, and the values of the keys in them that are absent.
	derived []pinn.Formula
}

var builtIns = map[string]builtIn{
	"burgers": {flux: func(func(string) float64) law.Flux { return law.Burgers{} }},
	"buckley-leverett": {
		needed: []string{"mobility_ratio"},
		flux: func(v func(string) float64) law.Flux {
			return law.BuckleyLeverett{MobilityRatio: v("mobility_ratio")}
		},
		asFormula: func(func(string) float64) string { return "u^2/(u^2 + mobility_ratio*(1 - u)^2)" },
	},
	"greenshields": {
		needed: []string{"free_speed", "jam_density"},
		flux: func(v func(string) float64) law.Flux {
			return lwr.Greenshields{FreeSpeed: v("free_speed"), JamDensity: v("jam_density")}
		},
		asFormula: func(func(string) float64) string { return "free_speed*u*(1 - u/jam_density)" },
	},
	"triangular": {
		needed: []string{"free_speed", "wave_speed", "jam_density"},
		other:  []string{"smoothing"},
		blamed: "smoothing",
		flux: func(v func(string) float64) law.Flux {
			return lwr.Triangular{
				FreeSpeed: v("free_speed"), WaveSpeed: v("wave_speed"), JamDensity: v("jam_density"),
				Smoothing: v("smoothing"),
			}
		},
		asFormula: func(v func(string) float64) string {
			const free, jammed = "(free_speed*u)", "(wave_speed*(jam_density - u))"
			if v("smoothing") == 0 {
				return "min(" + free + ", " + jammed + ")"
			}
			return fmt.Sprintf("2*%[1]s*%[2]s/(%[1]s + %[2]s + sqrt((%[1]s - %[2]s)^2 + 4*%[3]g^2*%[1]s*%[2]s))",
				free, jammed, v("smoothing"))
		},
	},
	"shallow-water": {
		needed:   []string{"gravity"},
		optional: []string{"manning"},
		other:    []string{"bed", "width", "inflow"},
		system: func(v func(string) float64) system.Law {
			return system.ShallowWater{Gravity: v("gravity"), Manning: v("manning")}
		},
		derived: []pinn.Formula{
			{Name: "bed", Text: "0"}, {Name: "width", Text: "1"},
			{Name: "level", Text: "h + bed", Derived: true},
			{Name: "velocity", Text: "h > 0 ? q/h : 0", Derived: true},
			{Name: "discharge", Text: "q*width", Derived: true},
		},
	},
	"euler": {
		needed: []string{"gamma"},
		blamed: "gamma",
		system: func(v func(string) float64) system.Law { return system.Euler{Gamma: v("gamma")} },
	},
	"arz": {
		needed:   []string{"free_speed", "jam_density"},
		optional: []string{"relaxation_time"},
		system: func(v func(string) float64) system.Law {
			return system.ARZ{FreeSpeed: v("free_speed"), JamDensity: v("jam_density"),
				RelaxationTime: v("relaxation_time")}
		},
	},
}

// commonKeys go with every law.
var commonKeys = []string{system.Viscosity, "fit", "positive"}

// A Line is a key of [law] or [derived] that is no constant, with its value as the user wrote it.
type Line struct{ Key, Text string }

// A statement is [law] as it is being read.
type statement struct {
	*section
	builtIn          // zero for a law of formulas
	known   []string // the keys that the user does not name
	own     []string // the parameters that the user does
}

func (f *File) readLaw(doc *document) {
	s, y := &statement{section: doc.section("law")}, &f.symbols
	switch lawForm(s.section) {
	case "name":
		f.nameLaw(s)
	case "flux":
		f.nameComponents(s)
	}
	if doc.err != nil {
		return
	}
	for _, d := range s.derived {
		if d.Derived {
			y.derived = append(y.derived, d.Name)
		}
		if d.Derived && slices.ContainsFunc(formula.Words(d.Text), s.has) {
			y.calledFor = append(y.calledFor, d.Name)
		}
		if d.Derived || !s.has(d.Name) {
			y.formulas = append(y.formulas, d)
		}
	}
	y.readDerived(doc.section("derived"))
	s.own = y.ownKeys(s.section, s.known)
	s.allow(slices.Concat(s.known, s.own)...)
	steps := []func(*statement){f.readParameters, f.bindLaw, f.bindViscosity, f.checkLaw}
	for i := 0; i < len(steps) && doc.err == nil; i++ {
		steps[i](s)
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

func (f *File) nameLaw(s *statement) {
	name := s.choice("name", slices.Sorted(maps.Keys(builtIns))...)
	s.builtIn, f.Lines = builtIns[name], []Line{{"law", name}}
	s.known = slices.Concat([]string{"name"}, s.builtIn.keys(), commonKeys)
	f.Scalar = s.system == nil
	if f.Scalar {
		s.known, f.symbols.components = append(s.known, "source"), []string{system.ScalarName}
	} else {
		f.symbols.components = system.Names(s.system(func(string) float64 { return 0 }))
	}
}

// readParameters reads each as a constant or a function, and which of them are unknown.
func (f *File) readParameters(s *statement) {
	y := &f.symbols
	for _, name := range s.needed {
		if !s.has(name) {
			s.fail("", "%s is missing; add its value, or a first guess if it is in fit", name)
		}
	}
	fitted := func(name string) bool { return match(s.texts("fit"), name) >= 0 }
	var names []string
	for _, name := range slices.Concat(s.builtIn.keys(), s.own, []string{system.Viscosity}) {
		absent := !s.has(name) || slices.Contains(append(s.optional, system.Viscosity), name) && s.isNumber(name) &&
			s.number(name) == 0
		switch {
		case absent && fitted(name):
			s.fail("fit", "%s needs a first guess above zero; add a line like %[1]s = 0.01", name)
		case absent:
		case name == "smoothing":
			f.Lines = append(f.Lines, Line{name, fmt.Sprint(s.number(name))})
		default:
			names = append(names, name)
		}
	}
	signed := names
	if s.known[0] == "flux" && !f.Scalar {
		signed = slices.Concat(y.components, names)
	}
	positive := slices.Concat(chosen(s.section, "positive", signed), s.needed, s.optional,
		[]string{"width", system.Viscosity})
	if s.system == nil && !slices.Contains(s.texts("positive"), "width") {
		positive = slices.DeleteFunc(positive, func(name string) bool { return name == "width" })
	}
	for _, name := range names {
		switch {
		case name == system.Viscosity && s.isNumber(name):
			f.Problem.Viscosity = s.number(name)
		case name == "bed" && s.system != nil && s.isNumber(name) && !fitted(name):
			y.formulas = append(y.formulas, pinn.Formula{Name: name, Text: fmt.Sprint(s.number(name))})
			f.Lines = append(f.Lines, Line{name, fmt.Sprint(s.number(name))})
		default:
			f.readParameter(s.section, name, slices.Contains(positive, name))
		}
	}
	if f.Problem.Viscosity < 0 {
		s.fail(system.Viscosity, "%g is negative; give zero or a positive number", f.Problem.Viscosity)
	}
	for _, param := range y.constants {
		s.check(param.Name, param.Validate())
	}
	if s.doc.err == nil {
		f.checkFormulas(s.section)
	}
	f.Problem.Fit = chosen(s.section, "fit", names)
	for i := 0; i < len(f.Problem.Fit) && s.doc.err == nil; i++ {
		f.makeUnknown(s.section, f.Problem.Fit[i], slices.Contains(positive, f.Problem.Fit[i]))
	}
}

func (s *section) isNumber(key string) bool {
	value, _ := s.find(key)
	text, quoted := value.(string)
	_, arithmetic := formula.Constant(text)
	_, sectioned := value.(map[string]any)
	return arithmetic || !quoted && !sectioned
}

// bindLaw puts the constants in their order, which is the law's own first, and makes the law.
func (f *File) bindLaw(s *statement) {
	y := &f.symbols
	varies := func(name string) bool { return s.has(name) && !s.isNumber(name) }
	if s.system == nil && (s.flux == nil || slices.ContainsFunc(s.needed, varies)) {
		f.bindFormulaLaw(s, nil)
		return
	}
	value := func(name string) float64 {
		const standIn = 2 // for a parameter that varies
		if varies(name) {
			return standIn
		}
		return s.number(name)
	}
	if s.flux != nil {
		f.bindFormulaLaw(s, s.flux(value))
		return
	}
	plain := s.system(value)
	own := slices.DeleteFunc(paramNames(plain.Params()), varies)
	y.putFirst(own)
	f.Problem.Parameters = y.constants[len(own):]
	f.bind(s.section, "", func(p *system.Problem, _ scope) error {
		p.Law = plain
		return nil
	})
	for _, name := range s.builtIn.keys() {
		if varies(name) || s.has(name) && slices.Contains(s.other, name) {
			f.bind(s.section, name, func(p *system.Problem, in scope) (err error) {
				p.Law, err = withFormula(p.Law, name, in)
				return err
			})
		}
	}
}

// withFormula returns a built-in system in which the named key stands for what the scope defines.
func withFormula(l system.Law, name string, in scope) (system.Law, error) {
	e, err := in.expression(name)
	water, isWater := l.(system.ShallowWater)
	switch {
	case err != nil:
		return l, err
	case !isWater || name == "gravity":
		return system.Vary(l, name, e)
	case name == "manning":
		water.Manning, water.Roughness = 0, e
	case name == "inflow":
		water.Inflow = e
	default:
		overX, err := in.curve(name, "x")
		if err != nil {
			return l, fmt.Errorf("the %s can depend on x alone; take t and the state out of it", name)
		}
		var curve law.Condition = overX
		if name == "width" && !overX.formula.Uses("x") {
			curve = law.Constant(overX.At(0))
		}
		return water.WithFunction(system.Function{Name: name, Curve: curve}, nil)
	}
	return water, nil
}

// putFirst moves the named constants to the front, in that order.
func (y *symbols) putFirst(names []string) {
	rank := func(p law.Param) int { return (slices.Index(names, p.Name) + len(names) + 1) % (len(names) + 1) }
	slices.SortStableFunc(y.constants, func(a, b law.Param) int { return cmp.Compare(rank(a), rank(b)) })
}

func (f *File) bindViscosity(s *statement) {
	if s.isNumber(system.Viscosity) {
		return
	}
	f.bind(s.section, system.Viscosity, func(p *system.Problem, in scope) (err error) {
		p.VaryingViscosity, err = in.expression(system.Viscosity)
		return err
	})
}

// checkLaw also gives the problem its derived quantities.
func (f *File) checkLaw(s *statement) {
	f.bindDerived(s.doc.section("derived"))
	if s.doc.err != nil {
		return
	}
	err := f.Problem.Problem.Validate()
	blamed := s.blamed
	for _, key := range s.section.keys() { // A fault of a function starts with its name.
		if err != nil && strings.HasPrefix(strings.TrimPrefix(err.Error(), "the "), fold(key)+" is ") {
			blamed = key
		}
	}
	s.check(blamed, err)
}

// chosen returns those of names that key lists, in the order of names.
func chosen(s *section, key string, names []string) []string {
	if len(names) == 0 && len(s.texts(key)) > 0 {
		s.fail(key, "this law has no parameters; remove the line")
	}
	listed := list(s, key, toChoice(names...))
	if len(listed) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(listed, name) })
}

func paramNames(params []law.Param) []string {
	var names []string
	for _, param := range params {
		names = append(names, param.Name)
	}
	return names
}
