package law

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// Condition is a value given along one edge of the domain: over x for the
// initial state, and over t for an end.
type Condition interface {
	At(s float64) float64
}

// Constant is the same state everywhere.
type Constant float64

// At returns c.
func (c Constant) At(float64) float64 { return float64(c) }

// Validate reports a state that is not finite.
func (c Constant) Validate() error { return checkFinite("value", []float64{float64(c)}) }

// ConditionFunc is a Condition given by a function.
type ConditionFunc func(s float64) float64

// At returns f(s).
func (f ConditionFunc) At(s float64) float64 { return f(s) }

// Piecewise is constant between its rising Breaks. It has one value more than
// it has breaks, and at a break takes the value that follows.
type Piecewise struct{ Breaks, Values []float64 }

// At returns the value of the piece that holds s.
func (p Piecewise) At(s float64) float64 { return p.Values[countUpTo(p.Breaks, s)] }

// Validate reports lengths that do not match, breaks that do not rise, and
// numbers that are not finite.
func (p Piecewise) Validate() error {
	if len(p.Values) != len(p.Breaks)+1 {
		return fmt.Errorf("values has %d and breaks has %d; give one more value than breaks", len(p.Values),
			len(p.Breaks))
	}
	if err := checkRising("break", p.Breaks); err != nil {
		return err
	}
	return checkFinite("value", p.Values)
}

// Sampled is linear between Values given at rising Knots, and constant beyond
// the first and the last.
type Sampled struct{ Knots, Values []float64 }

// At returns the value interpolated at s.
func (c Sampled) At(s float64) float64 { return numeric.Polyline(c.Knots, c.Values, s) }

// Validate reports lengths that do not match, knots that do not rise, and
// numbers that are not finite.
func (c Sampled) Validate() error {
	if len(c.Knots) == 0 || len(c.Knots) != len(c.Values) {
		return errors.New("there must be at least one knot, and one value for each")
	}
	if err := checkRising("knot", c.Knots); err != nil {
		return err
	}
	return checkFinite("value", c.Values)
}

// Mean returns the mean of c between a and b. It is exact for Constant,
// Piecewise and Sampled. Any other condition gets a three-point Gauss rule, so
// keep the interval short.
func Mean(c Condition, a, b float64) float64 {
	a, b = min(a, b), max(a, b)
	// Sum departures from one value, so that a constant comes back exactly.
	base := c.At((a + b) / 2)
	if a == b {
		return base
	}
	departure := func(lo, hi float64) float64 {
		mid, offset := (lo+hi)/2, (hi-lo)/2*math.Sqrt(0.6)
		return (hi - lo) * (5*(c.At(mid-offset)-base) + 8*(c.At(mid)-base) + 5*(c.At(mid+offset)-base)) / 18
	}
	sum, lo := 0.0, a
	for _, corner := range corners(c, a, b) {
		sum += departure(lo, corner)
		lo = corner
	}
	if lo < b {
		sum += departure(lo, b)
	}
	return base + sum/(b-a)
}

// Breaks returns the rising places inside span at which c is known to switch from
// one piece to another: those of a Piecewise, or of a condition that has the method
//
//	BreaksIn(span Interval) []float64
func Breaks(c Condition, span Interval) []float64 {
	if c, ok := c.(interface{ BreaksIn(Interval) []float64 }); ok {
		return c.BreaksIn(span)
	}
	return nil
}

// Corners is Breaks, but gives the knots of a Sampled condition too.
func Corners(c Condition, span Interval) []float64 {
	if c, ok := c.(interface{ corners() []float64 }); ok {
		return Piecewise{Breaks: c.corners()}.BreaksIn(span)
	}
	return Breaks(c, span)
}

// Eval returns c at a hyper-dual number. Its derivatives are by differences, unless c is constant
// or straight between its corners, or has the method
//
//	Eval(s dual.Number) dual.Number
func Eval(c Condition, s dual.Number) dual.Number {
	if s == dual.Const(s.Real) {
		return dual.Const(c.At(s.Real))
	}
	var slope, bend float64
	switch c := c.(type) {
	case interface{ Eval(dual.Number) dual.Number }:
		return c.Eval(s)
	case Constant, Piecewise:
	case Sampled:
		// The last knot takes the slope before it, as the first does the one after.
		if last := len(c.Knots) - 1; last > 0 && c.Knots[0] <= s.Real && s.Real <= c.Knots[last] {
			i := min(countUpTo(c.Knots, s.Real), last)
			slope = (c.Values[i] - c.Values[i-1]) / (c.Knots[i] - c.Knots[i-1])
		}
	default:
		step := 1e-5 * (1e-3 + math.Abs(s.Real))
		before, after := c.At(s.Real-step), c.At(s.Real+step)
		slope, bend = (after-before)/(2*step), (after-2*c.At(s.Real)+before)/(step*step)
	}
	return dual.Chain(s, c.At(s.Real), slope, bend)
}

// BreaksIn returns the breaks that lie inside span.
func (p Piecewise) BreaksIn(span Interval) []float64 {
	return slices.DeleteFunc(slices.Clone(p.Breaks), func(at float64) bool { return at <= span.Min || at >= span.Max })
}

// corners returns the places in (a, b] where c is known to jump or bend.
func corners(c Condition, a, b float64) []float64 {
	var all []float64
	if c, ok := c.(interface{ corners() []float64 }); ok {
		all = c.corners()
	}
	return all[countUpTo(all, a):countUpTo(all, b)]
}

// These are methods so that pointers to the conditions have them too.
func (p Piecewise) corners() []float64 { return p.Breaks }
func (c Sampled) corners() []float64   { return c.Knots }

// countUpTo returns how many of the rising values are at most s.
func countUpTo(rising []float64, s float64) int {
	return sort.Search(len(rising), func(i int) bool { return rising[i] > s })
}

func checkFinite(noun string, values []float64) error {
	for i, v := range values {
		if !numeric.Finite(v) {
			return fmt.Errorf("%s %d is %g; give a finite number", noun, i+1, v)
		}
	}
	return nil
}

func checkRising(noun string, values []float64) error {
	for i := 1; i < len(values); i++ {
		if values[i] <= values[i-1] {
			return fmt.Errorf("%s %d (%g) is not above the one before (%g); list them in rising order", noun, i+1,
				values[i], values[i-1])
		}
	}
	return checkFinite(noun, values)
}
