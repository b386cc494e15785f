package fourdvar

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// A kind of unknown says where its coefficients go.
type kind int

const (
	constant kind = iota
	function      // a cubic spline, which is added to the first guess
	initial       // a polyline of one component over x
	left          // the same over t
	right
)

// An unknown is a set of coefficients with a prior. Those of a positive constant or function are of its logarithm.
type unknown struct {
	kind      kind
	name      string
	component int // of a state
	positive  bool
	guess     system.Function // of a function
	span      law.Interval    // of its argument
	start     law.Condition   // for an initial state that is a departure from the steady one, where that is sought from
	floating  bool            // whether a constant added to it has no effect

	values  []float64
	columns []int   // of those, in the normal equations
	unit    float64 // a large change of them

	lastProbe, leastProbe float64 // see chooseProbes and slopesIn
	prior
}

func (u *unknown) isState() bool { return u.kind >= initial }

func (u *unknown) clone() *unknown {
	clone := *u
	clone.values = slices.Clone(u.values)
	return &clone
}

// number returns the value of a constant.
func (u *unknown) number() float64 {
	if u.positive {
		return math.Exp(u.values[0])
	}
	return u.values[0]
}

func (u *unknown) setNumber(value float64) {
	u.values = []float64{value}
	if u.positive {
		u.values[0] = math.Log(value)
	}
}

// spacing returns that of the knots, as a share of the span.
func (u *unknown) spacing() float64 {
	if u.kind == function {
		return 1 / float64(len(u.values)-splineOrder+1)
	}
	return 1 / float64(len(u.values)-1)
}

// resampled returns coefficients of the unknown's for so many intervals of another span.
func (u *unknown) resampled(values []float64, span law.Interval, intervals int) (resampled []float64) {
	if u.kind != function {
		line := godunov.Free{Span: u.span, Values: values}
		for _, at := range field.Nodes(span.Min, span.Max, intervals+1) {
			resampled = append(resampled, line.At(at))
		}
		return resampled
	}
	s, step := spline{u.span, values}, span.Length()/float64(intervals)
	for i := -1; i <= intervals+1; i++ {
		value, _, bend := s.at(span.Min + float64(i)*step)
		resampled = append(resampled, value-bend*step*step/6) // which is exact for a cubic
	}
	return resampled
}

// reshape moves the unknown to other knots.
func (u *unknown) reshape(span law.Interval, intervals int) {
	u.values, u.centre = u.resampled(u.values, span, intervals), u.resampled(u.centre, span, intervals)
	u.span = span
	if u.variation == 0 {
		u.keepSolvable()
		u.smooth()
	}
}

// putInto gives a problem the unknown's values. The problem must have its own Values, Functions and states.
func (u *unknown) putInto(p *system.Problem) {
	switch u.kind {
	case constant:
		if u.name == system.Viscosity && math.IsNaN(p.Value(u.name)) {
			p.Viscosity = u.number()
		} else {
			p.Values[u.name] = u.number()
		}
	case function:
		i := slices.IndexFunc(p.Functions, func(f system.Function) bool { return f.Name == u.name })
		p.Functions[i].Curve = u.curve()
	default:
		state := [...]*system.State{&p.Initial, &p.Left.State, &p.Right.State}[u.kind-initial]
		if *state == nil {
			*state = system.State{}
		}
		inputs := u.columns
		// The first value sets the initial state too, which no tangent follows.
		if p.Steady && u.kind != initial && inputs != nil {
			inputs = append([]int{-1}, inputs[1:]...)
		}
		(*state)[u.name] = &godunov.Free{Span: u.span, Values: u.values, Inputs: inputs, Start: u.start}
	}
}

func (u *unknown) curve() curve { return curve{u.guess.Curve, spline{u.span, u.values}, u.positive} }

const splineOrder = 4

// A spline is cubic between evenly spaced knots, and straight beyond its span. Its coefficients are those of
// B-splines, of which the first is centred one knot before the span.
type spline struct {
	span         law.Interval
	coefficients []float64
}

// at returns the value and two derivatives.
func (s spline) at(argument float64) (value, slope, bend float64) {
	intervals := len(s.coefficients) - splineOrder + 1
	density := float64(intervals) / s.span.Length()
	place := (argument - s.span.Min) * density
	if math.IsNaN(place) {
		return place, place, place
	}
	inside := min(max(place, 0), float64(intervals))
	i := min(int(inside), intervals-1)
	c, z := s.coefficients[i:i+splineOrder], inside-float64(i)
	first, second, third := (c[2]-c[0])/2, c[0]-2*c[1]+c[2], c[3]-3*c[2]+3*c[1]-c[0]
	value = c[1] + second/6 + z*(first+z*(second/2+z*third/6))
	slope = first + z*(second+z*third/2)
	if place == inside {
		bend = (second + z*third) * density * density
	}
	return value + slope*(place-inside), slope * density, bend
}

// A curve is a first guess plus a spline, or times its exponential.
type curve struct {
	guess    law.Condition
	change   spline
	positive bool
}

func (c curve) At(s float64) float64 {
	change, _, _ := c.change.at(s)
	if c.positive {
		return c.guess.At(s) * math.Exp(change)
	}
	return c.guess.At(s) + change
}

func (c curve) Eval(s dual.Number) dual.Number {
	value, slope, bend := c.change.at(s.Real)
	change := dual.Chain(s, value, slope, bend)
	if c.positive {
		return dual.Mul(law.Eval(c.guess, s), dual.Exp(change))
	}
	return dual.Add(law.Eval(c.guess, s), change)
}

func (c curve) BreaksIn(span law.Interval) []float64 { return law.Corners(c.guess, span) }

// spanOf returns that of the finite values.
func spanOf(values []float64) law.Interval {
	span := law.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
	for _, v := range values {
		if numeric.Finite(v) {
			span = law.Interval{Min: min(span.Min, v), Max: max(span.Max, v)}
		}
	}
	return span
}
