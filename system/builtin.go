package system

import (
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/law"
)

// Name returns shallow-water, euler or arz for a built-in law, and else nothing.
func Name(l Law) string {
	switch l.(type) {
	case ShallowWater, *ShallowWater:
		return "shallow-water"
	case Euler, *Euler:
		return "euler"
	case ARZ, *ARZ:
		return "arz"
	}
	return ""
}

// ParamNames returns those that the built-in law of that [Name] may have.
func ParamNames(name string) []string {
	return map[string][]string{
		"shallow-water": {"gravity", "manning"}, "euler": {"gamma"},
		"arz": {"free_speed", "jam_density", "relaxation_time"},
	}[name]
}

// New returns the built-in law of that [Name], with the values of the given
// parameters. Those left out are zero. Shallow water comes with a level bed.
func New(name string, params []law.Param) (Law, error) {
	left := slices.Clone(params)
	take := func(name string) (value float64) {
		if i := slices.IndexFunc(left, func(p law.Param) bool { return p.Name == name }); i >= 0 {
			value = left[i].Value
			left = slices.Delete(left, i, i+1)
		}
		return value
	}
	var l Law
	switch name {
	case "shallow-water":
		l = ShallowWater{Gravity: take("gravity"), Manning: take("manning")}
	case "euler":
		l = Euler{Gamma: take("gamma")}
	case "arz":
		l = ARZ{FreeSpeed: take("free_speed"), JamDensity: take("jam_density"), RelaxationTime: take("relaxation_time")}
	default:
		return nil, fmt.Errorf("there is no system named %q; give shallow-water, euler or arz", name)
	}
	if len(left) > 0 {
		return nil, fmt.Errorf("%s has no parameter %q, or has it twice", name, left[0].Name)
	}
	if err := validateLaw(l, l.Params()); err != nil {
		return nil, err
	}
	return l, nil
}

// withOptional appends a positive parameter, unless it is zero.
func withOptional(params []law.Param, name string, value float64) []law.Param {
	if value == 0 {
		return params
	}
	return append(params, law.Param{Name: name, Value: value, Positive: true})
}
