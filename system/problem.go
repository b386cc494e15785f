package system

import (
	"math"
	"slices"
	"time"

	"github.com/stackpinn/stackpinn/law"
)

// Problem is a system with its domain and conditions.
type Problem struct {
	Law Law
	// Values replace those of the parameters of the same names. It may be nil.
	Values map[string]float64
	// Viscosity ν, in length²/time, adds ν ∂²U/∂x² to the equation of each conserved variable.
	Viscosity float64
	// VaryingViscosity, unless nil, takes its place, in the term ∂(ν ∂U/∂x)/∂x.
	VaryingViscosity Expression

	// Parameters are constants besides the law's, for Define and for expressions to use.
	Parameters []law.Param
	// Functions stand in place of the law's parameters of the same names, or of the [Viscosity]. An
	// [Adaptable] law has more places for them, and Define may use any.
	Functions []Function
	// Derived are quantities besides the law's.
	Derived []Quantity
	// Define, unless nil, sets whatever else depends on the parameters and the functions, such as a
	// condition. It gets a copy of the problem, at the values that a solver is trying.
	Define func(p *Problem)

	Domain law.Domain
	// Epoch, unless zero, is the date at which t is zero. The unit of time is then the second.
	Epoch time.Time

	// Initial is the state at the first time, over x. It has every component, or
	// none if it is unknown.
	Initial State
	// Steady starts from the state that stays as it is while the ends keep their first values.
	// Initial is then optional, and only where the search for that starts.
	Steady bool
	// Left and Right are the two ends. Of a zero End nothing is known.
	Left, Right End
}

// Params returns the law's parameters and then the problem's own, at the problem's Values.
func (p Problem) Params() []law.Param {
	params := slices.Concat(p.Law.Params(), p.Parameters)
	for i, param := range params {
		if value, ok := p.Values[param.Name]; ok {
			params[i].Value = value
		}
	}
	return params
}

// Date returns that of a time, if there is an Epoch.
func (p Problem) Date(t float64) time.Time {
	return p.Epoch.Add(time.Duration(math.Round(1000*t)) * time.Millisecond)
}

// Evaluator returns an evaluator of the law, at the problem's Values.
func (p Problem) Evaluator() *Evaluator {
	e := NewEvaluator(p.Law)
	e.Params = law.Values(p.Params())
	return e
}

// State gives components or derived quantities, by name, along one edge of the domain.
type State map[string]law.Condition

// Ordered returns the conditions in the order of l's components, with nil for
// those that are not given.
func (s State) Ordered(l Law) Conditions {
	var ordered Conditions
	for _, c := range l.Components() {
		ordered = append(ordered, s[c.Name])
	}
	return ordered
}

// Conditions holds a condition, or nil, for each component in order.
type Conditions []law.Condition

// At sets w to the components at s, with NaN for those that are not given.
func (c Conditions) At(w []float64, s float64) {
	for i, condition := range c {
		if w[i] = math.NaN(); condition != nil {
			w[i] = condition.At(s)
		}
	}
}

// End is what is known at one end of the domain.
//
// A state with every component is the state outside the end, of which only what
// waves carry in has an effect. A state with some of them gives their values at the
// end itself, as far as entering waves can set them: one for each wave, such as
// the discharge of a subcritical inflow. Under the kinds GivenFlux and GivenGradient, the
// state holds the flux or the gradient of every conserved variable, by its component's name.
// A condition may be a [Feedback].
type End struct {
	Kind  law.EndKind
	State State // over t; none for Open and Wall
}

// Known reports whether anything is given of the end.
func (e End) Known() bool { return e.Kind != law.GivenState || len(e.State) > 0 }

// Side is an end with its place.
type Side struct {
	End
	Name   string  // "left" or "right"
	X      float64 // its position
	Inward float64 // the sign of a speed that points into the domain
}

// Ends returns the left and the right end, or none for a periodic domain.
func (p Problem) Ends() []Side {
	if p.Domain.Periodic {
		return nil
	}
	return []Side{{p.Left, "left", p.Domain.X.Min, 1}, {p.Right, "right", p.Domain.X.Max, -1}}
}

// Breaks returns the rising positions inside the domain at which the law is known
// to jump or bend.
func (p Problem) Breaks() []float64 { return p.Structure().All().X }

// Reading is a measurement of one component or derived quantity at time T and position X.
type Reading struct {
	T, X      float64
	Component string
	Value     float64
	// Noise is the standard deviation of its error, or zero if that is to be estimated.
	Noise float64
}
