package plan

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// Survey is a task with the extent of its solution.
type Survey struct {
	inverse.Task
	// States holds the range of each conserved variable, and Speeds that of the wave speeds.
	States []law.Interval
	Speeds law.Interval
	// Scaling takes each variable to about [-1, 1], and Ranges holds what that span is in
	// each component.
	Scaling network.Scaling
	Ranges  []float64
	// Floor is that of a [system.Singular] law.
	Floor float64

	typical []state   // that the data give, and the pilot reaches
	mean    []float64 // of those that the data give
	pilot   *pilot    // or nil
}

// state is a conserved state at a point.
type state struct {
	field.Point
	u []float64
}

// New surveys a task.
func New(ctx context.Context, t inverse.Task) (*Survey, error) { return newSurvey(ctx, t, nil) }

// Part surveys the task of one of s's windows.
func (s *Survey) Part(ctx context.Context, t inverse.Task) (*Survey, error) {
	return newSurvey(ctx, t, s)
}

// newSurvey takes the survey of the whole problem, if the task is a part of one.
func newSurvey(ctx context.Context, t inverse.Task, whole *Survey) (*Survey, error) {
	s := &Survey{Task: t, States: slices.Repeat([]law.Interval{empty}, len(t.Law.Components()))}
	s.takeData()
	for _, states := range s.States {
		if !numeric.Finite(states.Length()) {
			return nil, fmt.Errorf("the data run from %g to %g, too far to compute with; "+
				"leave out any that stand for a missing value", states.Min, states.Max)
		}
	}
	s.findSpeeds()
	if s.pilotTells() {
		s.pilot = s.runPilot(ctx, pilotCells)
	}
	if s.pilot != nil && !s.KeepsRange() {
		s.takePilot()
		s.findSpeeds()
	}
	s.findScaling(whole)
	return s, ctx.Err()
}

// pilotTells reports whether a run from the conditions says more than the readings do. A mere
// guess at the law says nothing, unless the data are constant.
func (s *Survey) pilotTells() bool {
	constant := !slices.ContainsFunc(s.States, func(states law.Interval) bool { return states.Length() > 0 })
	return (len(s.Initial) > 0 || len(s.Readings) == 0) && (len(s.Fit) == 0 || constant)
}

var empty = law.Interval{Min: math.Inf(1), Max: math.Inf(-1)}

func including(span law.Interval, v float64) law.Interval {
	return law.Interval{Min: min(span.Min, v), Max: max(span.Max, v)}
}

func (s *Survey) include(u []float64) {
	for k, variable := range u {
		s.States[k] = including(s.States[k], variable)
	}
}

// takeData takes the states along the conditions and at the readings. A component that is not
// given at a point stands at its mean.
func (s *Survey) takeData() {
	const typicalReadings = 1024
	given := s.alongConditions()
	for _, r := range numeric.Thin(s.Readings, typicalReadings) {
		w := slices.Repeat([]float64{math.NaN()}, len(s.States))
		w[r.Component] = r.Value
		given = append(given, state{r.Point, w})
	}
	e, usual := s.Evaluator(), s.usualComponents(given)
	conserve := func(w []float64) {
		for k := range w {
			if math.IsNaN(w[k]) {
				w[k] = usual[k]
			}
		}
		system.Clip(s.Law, w, e.Params)
		e.Conserved(w, w)
		s.include(w)
	}
	s.mean = make([]float64, len(usual))
	for _, at := range given {
		conserve(at.u)
		floats.AddScaled(s.mean, 1/float64(len(given)), at.u)
	}
	w := make([]float64, len(usual))
	for _, r := range s.Readings {
		copy(w, usual)
		w[r.Component] = r.Value
		conserve(w)
	}
	s.typical = given
}

// alongConditions returns the components that the initial state and the ends give, with
// NaN for the others.
func (s *Survey) alongConditions() (given []state) {
	along := func(conditions system.State, span law.Interval, point func(float64) field.Point) {
		if len(conditions) == 0 {
			return
		}
		ordered := conditions.Ordered(s.Law)
		for _, place := range scan(ordered, span, 1025) {
			w := make([]float64, len(ordered))
			ordered.At(w, place)
			given = append(given, state{point(place), w})
		}
	}
	d := s.Domain
	along(s.Initial, d.X, func(x float64) field.Point { return field.Point{T: d.T.Min, X: x} })
	for _, end := range s.Ends() {
		if end.Kind == law.GivenState {
			along(end.State, d.T, func(t float64) field.Point { return field.Point{T: t, X: end.X} })
		}
	}
	return given
}

// usualComponents returns the mean of each where it is given, and else a value that the law allows.
func (s *Survey) usualComponents(given []state) []float64 {
	usual := system.Typical(s.Law, law.Values(s.Params()))
	for k, c := range s.Law.Components() {
		var known []float64
		for _, at := range given {
			if !math.IsNaN(at.u[k]) {
				known = append(known, at.u[k])
			}
		}
		if len(known) > 0 && (!c.Positive || stat.Mean(known, nil) > 0) {
			usual[k] = stat.Mean(known, nil)
		}
	}
	return usual
}

// takePilot adds the states that the pilot reaches. The outer cells are left out, since
// mass that no state can carry off piles up there.
func (s *Survey) takePilot() {
	const typicalStates = 2048
	first := s.pilot.variables[0]
	u := make([]float64, len(s.States))
	for i := range first.T {
		for j := 1; j < len(first.X)-1; j++ {
			s.include(s.pilot.at(u, i, j))
		}
	}
	for _, at := range training.Lattice(typicalStates) {
		i := int((at.T + 1) / 2 * float64(len(first.T)))
		j := 1 + int((at.X+1)/2*float64(len(first.X)-2))
		u := s.pilot.at(make([]float64, len(s.States)), i, j)
		s.typical = append(s.typical, state{field.Point{T: first.T[i], X: first.X[j]}, u})
	}
}

// findSpeeds also sets the floor, below which a state's speeds mean nothing.
func (s *Survey) findSpeeds() {
	if _, singular := s.Law.(system.Singular); singular {
		first := s.States[0]
		s.Floor = min(max(first.Min/4, 0.01*first.Max), 0.05*first.Max)
	}
	s.Speeds = empty
	e, speeds := s.floored().Evaluator(), make([]float64, len(s.States))
	for _, at := range s.statesMet() {
		// A reading may lie, with the others' means, where the law is not hyperbolic.
		err := e.Speeds(speeds, at.u, at.T, at.X)
		if err == nil && numeric.Finite(speeds...) && (s.Floor == 0 || at.u[0] >= s.Floor) {
			s.Speeds = including(including(s.Speeds, speeds[0]), speeds[len(speeds)-1])
		}
	}
	if s.Speeds == empty {
		s.Speeds = law.Interval{}
	}
}

// statesMet returns states that stand for the solution. One equation passes through its whole
// range in a fan, wherever that lies.
func (s *Survey) statesMet() []state {
	if !s.Single() {
		return s.typical
	}
	var states []state
	whole := network.Scaling{Domain: s.Domain}
	for _, at := range Places(s.Problem) {
		t, x := whole.Place(at)
		for _, u := range field.Nodes(s.States[0].Min, s.States[0].Max, 65) {
			states = append(states, state{field.Point{T: t, X: x}, []float64{u}})
		}
	}
	return states
}

func (s *Survey) floored() system.Problem {
	p := s.Problem
	p.Law = system.WithFloor(p.Law, s.Floor)
	return p
}

// TopSpeed returns the largest size of the given wave speeds.
func TopSpeed(speeds law.Interval) float64 { return max(-speeds.Min, speeds.Max) }

// Crossings returns how many times the fastest wave can cross the domain.
func (s *Survey) Crossings() float64 {
	return TopSpeed(s.Speeds) * s.Domain.T.Length() / s.Domain.X.Length()
}

// Places returns scaled points that stand for the domain: one if the law is the same
// everywhere, and else a lattice and a point on each side of each break in x.
func Places(p system.Problem) []field.Point {
	if p.Structure().Uniform && p.Law.Source() == nil {
		return []field.Point{{}}
	}
	places := training.Lattice(64)
	for i, x := range BesideEach(p.Breaks(), p.Domain.X) {
		places = append(places, field.Point{T: places[i].T, X: network.ToSide(x, p.Domain.X)})
	}
	return places
}

// BesideEach returns a place just before each of the given ones, and one just after.
func BesideEach(places []float64, span law.Interval) (beside []float64) {
	for _, at := range places {
		beside = append(beside, at-network.Hair*span.Length(), at+network.Hair*span.Length())
	}
	return beside
}

// scan returns rising places at which to look at some conditions: evenly spaced ones, and
// those that they are known to turn at.
func scan(conditions system.Conditions, span law.Interval, count int) []float64 {
	places := field.Nodes(span.Min, span.Max, count)
	for _, c := range conditions {
		places = append(places, BesideEach(law.Breaks(c, span), span)...)
		if sampled, ok := c.(law.Sampled); ok {
			places = append(places, law.Piecewise{Breaks: sampled.Knots}.BreaksIn(span)...)
		}
	}
	slices.Sort(places)
	return places
}
