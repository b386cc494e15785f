// Package inverse states a problem: a law with its conditions, readings and unknown
// parameters. A [Problem] is checked once, and is then a [Task] that every later step trusts.
package inverse

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// Problem is a law and what is known of its solution.
type Problem struct {
	system.Problem
	Readings []system.Reading
	Fit      []string
}

// FromScalar returns the problem of one equation. It reports a law that is not valid,
// in the terms in which it was given.
func FromScalar(p law.Problem, readings []law.Reading, fit []string) (Problem, error) {
	return Problem{system.FromScalar(p), system.FromScalarReadings(readings), fit}, p.Validate()
}

// Validate reports the first thing that keeps p from being solved.
func (p Problem) Validate() error {
	if err := p.Problem.Validate(); err != nil {
		return err
	}
	p.Problem, _ = p.Resolved() // It is valid.
	inside, err := p.validateReadings()
	if err != nil {
		return err
	}
	givesState := func(e system.Side) bool { return e.Kind == law.GivenState && len(e.State) > 0 }
	switch {
	case inside > 0:
	case len(p.Readings) > 0:
		return fmt.Errorf("all %d readings lie outside the domain t = %v, x = %v; check their units or widen it",
			len(p.Readings), p.Domain.T, p.Domain.X)
	case len(p.Initial) == 0 && !slices.ContainsFunc(p.Ends(), givesState):
		return errors.New("there are no readings and no conditions to train on; give readings or an initial state")
	case len(p.Fit) > 0:
		return fmt.Errorf("there are no readings to fit %s to; give readings or fit nothing", p.Fit[0])
	}
	return p.validateFit()
}

// validateReadings returns how many lie in the domain.
func (p Problem) validateReadings() (inside int, err error) {
	meter := p.Meter()
	for i, r := range p.Readings {
		if _, err := meter.Index(r.Component); err != nil {
			return 0, fmt.Errorf("reading %d: %w", i+1, err)
		}
		if !(r.Noise >= 0) || !numeric.Finite(r.Noise) {
			return 0, fmt.Errorf("reading %d has a noise of %g; give a standard deviation, or zero", i+1, r.Noise)
		}
		if !numeric.Finite(r.T, r.X, r.Value) {
			return 0, fmt.Errorf("reading %d is %s = %g at t = %g, x = %g; give finite numbers or leave it out",
				i+1, r.Component, r.Value, r.T, r.X)
		}
		if p.Domain.Contains(r.T, r.X) {
			inside++
		}
	}
	return inside, nil
}

func (p Problem) validateFit() error {
	var names []string
	for _, param := range p.Params() {
		names = append(names, param.Name)
	}
	for _, f := range p.Functions {
		names = append(names, f.Name)
	}
	if fitsViscosity(p.Problem, p.Fit) {
		if p.Viscosity == 0 {
			return errors.New("cannot fit a viscosity from zero; give a first guess above it")
		}
		names = append(names, system.Viscosity)
	}
	for i, name := range p.Fit {
		switch {
		case slices.Contains(p.Fit[:i], name):
			return fmt.Errorf("%q is to be fitted twice; name it once", name)
		case len(names) == 0:
			return fmt.Errorf("cannot fit %q: the law has no parameters", name)
		case !slices.Contains(names, name):
			return fmt.Errorf("cannot fit %q: the law has only %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}

func fitsViscosity(p system.Problem, fit []string) bool {
	_, function := p.Function(system.Viscosity)
	return slices.Contains(fit, system.Viscosity) && !function && math.IsNaN(p.Value(system.Viscosity))
}
