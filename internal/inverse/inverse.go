// Package inverse checks a conservation law with readings and unknown parameters,
// for the solvers that take one.
package inverse

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// Problem has the fields of each solver's own, which therefore converts to it.
type Problem struct {
	law.Problem
	Readings []law.Reading
	Fit      []string
}

// Validate reports the first thing that keeps p from being solved.
func (p Problem) Validate() error {
	if err := p.Problem.Validate(); err != nil {
		return err
	}
	inside := 0
	for i, r := range p.Readings {
		if !numeric.Finite(r.T, r.X, r.U) {
			return fmt.Errorf("reading %d is u = %g at t = %g, x = %g; give finite numbers or leave it out", i+1, r.U, r.T, r.X)
		}
		if p.Domain.Contains(r.T, r.X) {
			inside++
		}
	}
	switch {
	case inside == 0 && len(p.Readings) > 0:
		return fmt.Errorf("all %d readings lie outside the domain t = %v, x = %v; check their units or widen it", len(p.Readings), p.Domain.T, p.Domain.X)
	case inside == 0 && p.Initial == nil && !slices.ContainsFunc(p.Ends(), givesState):
		return errors.New("there are no readings and no conditions to train on; give readings or an initial state")
	case inside == 0 && len(p.Fit) > 0:
		return fmt.Errorf("there are no readings to fit %s to; give readings or fit nothing", p.Fit[0])
	}
	return p.validateFit()
}

func givesState(e law.End) bool { return e.Kind == law.GivenState && e.Value != nil }

func (p Problem) validateFit() error {
	params, owner := p.Params(), "flux"
	if p.Source != nil {
		owner = "law"
	}
	if p.FitsViscosity() {
		if p.Viscosity == 0 {
			return errors.New("cannot fit a viscosity from zero; give a first guess above it")
		}
		params = append(slices.Clone(params), law.Param{Name: Viscosity})
	}
	return CheckFit(p.Fit, params, owner)
}

// CheckFit reports a name in fit that is there twice, or is none of the owner's parameters.
func CheckFit(fit []string, params []law.Param, owner string) error {
	var names []string
	for _, param := range params {
		names = append(names, param.Name)
	}
	for i, name := range fit {
		switch {
		case slices.Contains(fit[:i], name):
			return fmt.Errorf("%q is to be fitted twice; name it once", name)
		case len(names) == 0:
			return fmt.Errorf("cannot fit %q: the %s has no parameters", name, owner)
		case !slices.Contains(names, name):
			return fmt.Errorf("cannot fit %q: the %s has only %s", name, owner, strings.Join(names, ", "))
		}
	}
	return nil
}

// Viscosity is the name by which Fit means the viscosity, unless the law has a parameter of that name.
const Viscosity = "viscosity"

// FitsViscosity reports whether the viscosity is unknown.
func (p Problem) FitsViscosity() bool {
	return slices.Contains(p.Fit, Viscosity) &&
		!slices.ContainsFunc(p.Params(), func(param law.Param) bool { return param.Name == Viscosity })
}
