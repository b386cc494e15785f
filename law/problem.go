package law

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// Problem is a conservation law with its domain and conditions.
type Problem struct {
	Flux      Flux
	Viscosity float64 // ν, in length²/time; zero for the inviscid law
	Domain    Domain

	// Initial is the state at the first time, over x, or nil if it is unknown.
	Initial Condition

	// Left and Right are what is given at the two ends, over t: the states outside
	// them, unless LeftKind and RightKind say otherwise. Of an end with neither a
	// value nor a kind, nothing is known.
	Left, Right         Condition
	LeftKind, RightKind EndKind

	// Source is s(u, t, x), or nil for none.
	Source *Function
}

// Params returns the parameters of the flux, then those that the source adds.
func (p Problem) Params() []Param {
	if p.Source == nil {
		return p.Flux.Params()
	}
	return slices.Concat(p.Flux.Params(), p.Source.Parameters)
}

// KeepsRange reports whether the maximum principle holds, by which the solution
// stays within the range of its initial state and of the states at its ends.
func (p Problem) KeepsRange() bool {
	return p.Source == nil && !p.FluxVaries() && p.LeftKind <= Open && p.RightKind <= Open
}

// Reading is a measurement U of the state at time T and position X.
type Reading struct{ T, X, U float64 }

// Validate reports the first thing that makes the problem meaningless. It calls
// the Validate methods of the flux and the conditions, where they have one, and
// evaluates none of them.
func (p Problem) Validate() error {
	if p.Flux == nil {
		return errors.New("the problem has no flux; set Flux")
	}
	params := p.Params()
	for _, param := range params {
		if err := param.Validate(); err != nil {
			return err
		}
	}
	if p.Source != nil {
		if err := p.Source.Validate(); err != nil {
			return fmt.Errorf("source: %w", err)
		}
		for i := len(p.Flux.Params()); i < len(params); i++ {
			if slices.ContainsFunc(params[:i], func(other Param) bool { return other.Name == params[i].Name }) {
				return fmt.Errorf("the source declares %s again; it receives the flux's parameters before its own",
					params[i].Name)
			}
		}
	}
	if err := validate(p.Flux); err != nil {
		return err
	}
	if !numeric.Finite(p.Viscosity) || p.Viscosity < 0 {
		return fmt.Errorf("viscosity is %g; give zero or a positive number", p.Viscosity)
	}
	if err := p.Domain.Validate(); err != nil {
		return err
	}
	if p.Domain.Periodic && (p.Left != nil || p.Right != nil || p.LeftKind != GivenState || p.RightKind != GivenState) {
		return errors.New("a periodic domain takes no boundary condition; remove the left and right states")
	}
	for _, e := range p.edges() {
		switch needsNone := e.kind == Open || e.kind == Wall; {
		case e.kind < GivenState || e.kind > GivenGradient:
			return fmt.Errorf("the %s boundary has the unknown kind %d; use one of the constants", e.name, e.kind)
		case needsNone && e.Condition != nil:
			return fmt.Errorf("the %s boundary is of kind %q, which takes no value; remove one of them", e.name, e.kind)
		case !needsNone && e.kind != GivenState && e.Condition == nil:
			return fmt.Errorf("the %s boundary is of kind %q, which needs a value; give one", e.name, e.kind)
		}
		if err := validate(e.Condition); err != nil {
			return fmt.Errorf("%s %v: %w", e.name, e.kind, err)
		}
	}
	return nil
}

func validate(v any) error {
	if v, ok := v.(interface{ Validate() error }); ok {
		return v.Validate()
	}
	return nil
}

// Validate reports a value that is not finite or has the wrong sign.
func (p Param) Validate() error {
	switch {
	case !numeric.Finite(p.Value):
		return fmt.Errorf("%s is %g; give a finite number", p.Name, p.Value)
	case p.Positive && p.Value <= 0:
		return fmt.Errorf("%s is %g; give a number above zero", p.Name, p.Value)
	}
	return nil
}

// Range returns the least and greatest state that the conditions of a valid
// problem take, or +Inf and -Inf if it has none. A condition given by a function
// is scanned at 1,025 points. A value that is not finite is an error, in a given
// flux or gradient too. See [Problem.KeepsRange] for whether the solution stays within.
func (p Problem) Range() (lo, hi float64, err error) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, e := range p.edges() {
		if e.Condition == nil {
			continue
		}
		for _, s := range append(scanStates(e.span.Min, e.span.Max), corners(e.Condition, e.span.Min, e.span.Max)...) {
			u := e.At(s)
			if !numeric.Finite(u) {
				return 0, 0, fmt.Errorf("%s %v is %g at %s = %g; it must be finite on all of %v", e.name, e.kind, u,
					e.variable, s, e.span)
			}
			if e.kind == GivenState {
				lo, hi = min(lo, u), max(hi, u)
			}
		}
	}
	return lo, hi, nil
}

// edge is a condition with the side of the domain that it lies along.
type edge struct {
	Condition
	kind           EndKind
	name, variable string
	span           Interval
}

func (p Problem) edges() []edge {
	return []edge{
		{p.Initial, GivenState, "initial", "x", p.Domain.X},
		{p.Left, p.LeftKind, "left", "t", p.Domain.T},
		{p.Right, p.RightKind, "right", "t", p.Domain.T},
	}
}
