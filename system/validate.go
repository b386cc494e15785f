package system

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// scanPoints is how finely a condition is scanned, besides at its known corners.
const scanPoints = 1025

// StateError is a fault in what is given along one edge of the domain.
type StateError struct {
	Edge      string // "initial", "left" or "right"
	Component string // empty if the fault is not one component's
	Err       error
}

// Error returns the edge and the fault.
func (e *StateError) Error() string { return e.Edge + " state: " + e.Err.Error() }

// Unwrap returns the fault.
func (e *StateError) Unwrap() error { return e.Err }

// Validate reports the first thing that makes the problem meaningless. An unknown
// or missing component, a state that the law forbids, and a whole state at which it
// is not hyperbolic are each a [*StateError].
func (p Problem) Validate() error {
	for _, f := range p.Functions {
		if err := validate(f.Curve); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	p, err := p.Resolved()
	if err != nil {
		return err
	}
	if err := validateLaw(p.Law, p.Params()); err != nil {
		return err
	}
	if err := p.validateNames(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(p.Values)) {
		if !slices.ContainsFunc(p.Params(), func(param law.Param) bool { return param.Name == name }) {
			return fmt.Errorf("the law has no parameter %q; leave it out of Values", name)
		}
	}
	if !numeric.Finite(p.Viscosity) || p.Viscosity < 0 {
		return fmt.Errorf("viscosity is %g; give zero or a positive number", p.Viscosity)
	}
	if err := p.Domain.Validate(); err != nil {
		return err
	}
	if p.Domain.Periodic && (p.Left.Known() || p.Right.Known()) {
		return errors.New("a periodic domain takes no boundary condition; remove the left and right states")
	}
	if p.Domain.Periodic && p.Steady {
		return errors.New("a periodic domain has no boundaries to hold a steady state; give the initial state")
	}
	if err := p.validateCurves(); err != nil {
		return err
	}
	initial := edge{
		state: p.Initial, name: "initial", variable: "x", span: p.Domain.X, whole: true,
		point: func(x float64) field.Point { return field.Point{T: p.Domain.T.Min, X: x} },
	}
	if err := initial.validate(p); err != nil {
		return err
	}
	for _, side := range p.Ends() {
		if err := side.validate(p.Law); err != nil {
			return err
		}
		end := edge{
			state: side.State, kind: side.Kind, name: side.Name, variable: "t", span: p.Domain.T,
			whole: side.Kind != law.GivenState,
			point: func(t float64) field.Point { return field.Point{T: t, X: side.X} },
		}
		if err := end.validate(p); err != nil {
			return err
		}
	}
	return nil
}

var errNoLaw = errors.New("the problem has no law; set Law")

func (p Problem) validateNames() error {
	names := p.Meter().Names()
	for _, f := range p.Functions {
		names = append(names, f.Name)
	}
	for _, param := range p.Parameters {
		names = append(names, param.Name)
	}
	for i, name := range names {
		if name == "" || slices.Contains(names[:i], name) {
			return fmt.Errorf("%q names two things, or none; give each quantity, function and parameter its own name",
				name)
		}
	}
	return nil
}

// validateCurves reports a function of t or x, a bed or a width that is not finite or has the wrong sign.
func (p Problem) validateCurves() error {
	curves := slices.Clone(p.Functions)
	if water, ok := p.Law.(Bedded); ok {
		curves = append(curves, Function{Name: "the bed", Curve: law.ConditionFunc(water.Elevation)})
		if width := water.Breadth(); width != nil {
			curves = append(curves, Function{Name: "the width", Curve: width, Positive: true})
		}
	}
	for _, f := range curves {
		span, ok := map[string]law.Interval{"x": p.Domain.X, "t": p.Domain.T}[f.Argument()]
		if !ok {
			continue
		}
		places := slices.Concat(field.Nodes(span.Min, span.Max, scanPoints), law.Corners(f.Curve, span))
		if f.Argument() == "x" {
			places = append(places, p.Breaks()...)
		}
		for _, at := range places {
			switch v := f.Curve.At(at); {
			case !numeric.Finite(v):
				return fmt.Errorf("%s is %g at %s = %g; it must be finite on all of %v", f.Name, v, f.Argument(), at,
					span)
			case f.Positive && v <= 0:
				return fmt.Errorf("%s is %g at %s = %g; it must be above zero on all of %v", f.Name, v, f.Argument(),
					at, span)
			}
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

func validateLaw(l Law, params []law.Param) error {
	names := Names(l)
	if len(names) == 0 {
		return errors.New("the system has no components; name at least one")
	}
	for i, name := range names {
		if name == "" || slices.Contains(names[:i], name) {
			return fmt.Errorf("component %d is named %q; give each a name of its own", i+1, name)
		}
	}
	for _, param := range params {
		if err := param.Validate(); err != nil {
			return err
		}
	}
	if l, ok := l.(interface{ validateParams([]law.Param) error }); ok {
		return l.validateParams(params)
	}
	return validate(l)
}

func (s Side) validate(l Law) error {
	takesNone := s.Kind == law.Open || s.Kind == law.Wall
	fixed := func(w float64) bool { return !math.IsNaN(w) }
	switch {
	case s.Kind < law.GivenState || s.Kind > law.GivenGradient:
		return fmt.Errorf("the %s boundary has the unknown kind %d; use one of the constants", s.Name, s.Kind)
	case takesNone && len(s.State) > 0:
		return fmt.Errorf("the %s boundary is of kind %q, which takes no value; remove one of them", s.Name, s.Kind)
	case !takesNone && s.Kind != law.GivenState && len(s.State) == 0:
		return fmt.Errorf("the %s boundary is of kind %q, which needs a value; give one", s.Name, s.Kind)
	case s.Kind == law.Wall && len(l.Components()) > 1 && !slices.ContainsFunc(OnWall(l, s.Inward), fixed):
		return fmt.Errorf("the %s boundary is a wall, but no component is known to change sign in one; "+
			"give the component that is zero there instead", s.Name)
	}
	return nil
}

// edge is a state with the side of the domain that it lies along.
type edge struct {
	state          State
	kind           law.EndKind
	whole          bool // whether it needs every component, if it has any
	name, variable string
	span           law.Interval
	point          func(s float64) field.Point
}

func (e edge) validate(p Problem) error {
	l := p.Law
	if len(e.state) == 0 {
		return nil
	}
	places := field.Nodes(e.span.Min, e.span.Max, scanPoints)
	for _, name := range slices.Sorted(maps.Keys(e.state)) {
		if _, err := Index(l, name); err != nil {
			return &StateError{e.name, name, err}
		}
		if e.state[name] == nil {
			return &StateError{e.name, name, fmt.Errorf("%s has no value; give one, or leave it out", name)}
		}
		if err := validate(e.state[name]); err != nil {
			return &StateError{e.name, name, fmt.Errorf("%s: %w", name, err)}
		}
		places = append(places, law.Corners(e.state[name], e.span)...)
	}
	names, conditions := Names(l), e.state.Ordered(l)
	missing := slices.Index(conditions, nil)
	if e.whole && missing >= 0 {
		return &StateError{e.name, names[missing],
			fmt.Errorf("%s is missing; give each of %s", names[missing], strings.Join(names, ", "))}
	}
	evaluator, w, u := p.Evaluator(), make([]float64, len(names)), make([]float64, len(names))
	for _, s := range places {
		conditions.At(w, s)
		if i, reason := e.forbids(evaluator, conditions, w); reason != "" {
			return &StateError{e.name, names[i],
				fmt.Errorf("%s is %g at %s = %g; %s", names[i], w[i], e.variable, s, reason)}
		}
		// One equation is always hyperbolic, and its law may be singular on an edge, as a source u/x is.
		if missing >= 0 || e.kind != law.GivenState || len(w) == 1 {
			continue
		}
		evaluator.Conserved(u, w)
		if err := evaluator.check(u, e.point(s)); err != nil {
			return &StateError{e.name, "", fmt.Errorf("at %s = %g, where %s, %w", e.variable, s, Describe(l, w), err)}
		}
	}
	return nil
}

// forbids returns a given component of w that the law forbids, and why.
func (e edge) forbids(evaluator *Evaluator, given Conditions, w []float64) (component int, reason string) {
	isState := e.kind == law.GivenState
	for i, c := range evaluator.law.Components() {
		switch {
		case given[i] != nil && !numeric.Finite(w[i]):
			return i, "it must be finite"
		case isState && c.Positive && w[i] < 0:
			return i, "it must not be negative"
		}
	}
	if l, ok := evaluator.law.(Restricted); ok && isState {
		return l.Forbids(w, evaluator.Params)
	}
	return 0, ""
}

// check reports a law that is not finite or not hyperbolic at u.
func (e *Evaluator) check(u []float64, at field.Point) error {
	out := make([]float64, len(u))
	if e.Flux(out, u, at.T, at.X); !numeric.Finite(out...) {
		return errors.New("the flux is not finite")
	}
	if e.Source(out, u, at.T, at.X); !numeric.Finite(out...) {
		return errors.New("the source is not finite")
	}
	return e.Speeds(out, u, at.T, at.X)
}

// Describe returns the components w as text, such as "h = 1, q = 0".
func Describe(l Law, w []float64) string {
	parts := Names(l)
	for i, name := range parts {
		parts[i] = fmt.Sprintf("%s = %.6g", name, w[i])
	}
	return strings.Join(parts, ", ")
}
