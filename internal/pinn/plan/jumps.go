package plan

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// leastJump is the smallest that counts, in scaled units: 2 % of the range.
const leastJump = 0.04

// A Jump in the conditions is a scaled point from which waves fan out.
type Jump struct {
	field.Point
	Left, Right []float64 // the scaled states on its two sides
}

func (j Jump) size() float64 { return floats.Distance(j.Left, j.Right, math.Inf(1)) }

// Jumps returns those of the initial state, of the ends, and where the two meet. The largest come
// first. A front of the initial state counts if it is narrower than the given scaled width.
func (s *Survey) Jumps(width float64) (jumps []Jump) {
	const outside = 1e-6 // so that the waves of an end which point away never enter
	atEnd := func(t, inward float64, beyond, inside []float64) {
		j := Jump{field.Point{T: t, X: -inward * (1 + outside)}, beyond, inside}
		if inward < 0 {
			j.Left, j.Right = inside, beyond
		}
		if j.size() > leastJump {
			jumps = append(jumps, j)
		}
	}
	if len(s.Initial) > 0 {
		initial := s.InitialState()
		for _, front := range findFronts(initial, s.scaledScan(s.Initial, s.Domain.X), width) {
			at := field.Point{T: -1, X: (front.Min + front.Max) / 2}
			jumps = append(jumps, Jump{at, initial(front.Min), initial(front.Max)})
		}
		if s.Domain.Periodic {
			atEnd(-1, 1, initial(1), initial(-1))
			atEnd(-1, -1, initial(-1), initial(1))
		}
		for _, end := range s.Ends() {
			atEnd(-1, end.Inward, s.beyond(end)(-1), initial(-end.Inward))
		}
	}
	for _, end := range s.Ends() {
		beyond := s.beyond(end)
		for _, front := range findFronts(beyond, s.scaledScan(end.State, s.Domain.T), network.Hair) {
			atEnd(front.Min, end.Inward, beyond(front.Max), beyond(front.Min))
		}
	}
	slices.SortStableFunc(jumps, func(a, b Jump) int { return cmp.Compare(b.size(), a.size()) })
	return jumps
}

func (s *Survey) scaledScan(state system.State, span law.Interval) []float64 {
	return ScaledPlaces(scan(state.Ordered(s.Law), span, 2049), span)
}

// findFronts returns the stretches, between rising places, over which a state changes by more than
// leastJump within the given width. Bisection narrows each that is a true jump to a hair.
func findFronts(state func(float64) []float64, places []float64, width float64) (fronts []law.Interval) {
	apart := func(a, b float64) float64 { return floats.Distance(state(a), state(b), math.Inf(1)) }
	for i := 1; i < len(places); i++ {
		a, b := places[i-1], places[i]
		for b-a > width && apart(a, b) > leastJump {
			if middle := (a + b) / 2; apart(a, middle) > apart(middle, b) {
				b = middle
			} else {
				a = middle
			}
		}
		switch last := len(fronts) - 1; {
		case b-a > width || !(apart(a, b) > leastJump):
		case last >= 0 && fronts[last].Max == a:
			fronts[last].Max = b
		default:
			fronts = append(fronts, law.Interval{Min: a, Max: b})
		}
	}
	return fronts
}

// InitialCorners returns the scaled positions on each side of the initial state's jumps and known corners.
func (s *Survey) InitialCorners() []float64 {
	corners := ScaledPlaces(scan(s.Initial.Ordered(s.Law), s.Domain.X, 2), s.Domain.X)
	for _, front := range findFronts(s.InitialState(), s.scaledScan(s.Initial, s.Domain.X), network.Hair) {
		corners = append(corners, front.Min-network.Hair, front.Max+network.Hair)
	}
	return corners
}

// InitialState returns the scaled initial state as a function of the scaled position. It is not
// safe for concurrent use.
func (s *Survey) InitialState() func(x float64) []float64 {
	initial, e := s.Initial.Ordered(s.Law), s.Evaluator()
	return func(x float64) []float64 {
		w := make([]float64, len(initial))
		initial.At(w, network.FromSide(x, s.Domain.X))
		return s.scale(e, w, x)
	}
}

// scale turns components into the scaled state at a scaled position.
func (s *Survey) scale(e *system.Evaluator, w []float64, x float64) []float64 {
	e.Conserved(w, w)
	for k, u := range w {
		w[k] = s.Scaling.Scale(k, u, x)
	}
	return w
}

// beyond returns the scaled state outside an end, over scaled time. What the end leaves free is as
// at first. A given flux or gradient counts as the change of state that it would cause.
func (s *Survey) beyond(end system.Side) func(t float64) []float64 {
	e, given, d := s.Evaluator(), end.State.Ordered(s.Law), s.Domain
	first := make([]float64, len(given))
	e.Primitive(first, s.mean)
	if len(s.Initial) > 0 {
		s.Initial.Ordered(s.Law).At(first, end.X)
	}
	if end.Kind == law.Wall {
		system.Reflect(s.Law, first)
		if l, ok := s.Law.(system.Stopping); ok {
			l.OnWall(first, end.Inward)
		}
	}
	perValue := d.X.Length()
	if end.Kind == law.GivenFlux {
		// A road's capacity is a quarter of its top speed times its range.
		perValue = 4 / cmp.Or(TopSpeed(s.Speeds), 1/s.Scaling.SpeedFactor())
	}
	return func(t float64) []float64 {
		w, time := slices.Clone(first), network.FromSide(t, d.T)
		for k, c := range given {
			switch {
			case c == nil:
			case end.Kind == law.GivenState:
				w[k] = c.At(time)
			default:
				w[k] += perValue * (c.At(time) - c.At(d.T.Min))
			}
		}
		return s.scale(e, w, -end.Inward)
	}
}
