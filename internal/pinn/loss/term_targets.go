package loss

import (
	"math"
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// A target is a known value, of the component or the variable with the given index, at a scaled point.
type target = inverse.Reading

// A quantity is what a target gives.
type quantity struct {
	reads mlp.Channels
	// miss returns the model's error at a sample's only point, as a scaled state.
	miss func(s *stack.Sample, t target) dual.Number
}

// component is one in the problem's units.
func (o *Objective) component() quantity {
	return quantity{o.form.Channels(), func(s *stack.Sample, t target) dual.Number {
		w := o.componentsIn(s, o.workIn(s))[t.Component]
		return dual.Scale(o.tuning.span/o.survey.Ranges[t.Component], dual.Shift(-t.Value, w))
	}}
}

// variable is a conserved one, scaled.
func (o *Objective) variable() quantity {
	return quantity{o.form.Channels(), func(s *stack.Sample, t target) dual.Number {
		return dual.Shift(-t.Value, o.variableIn(s, 0, t.Component))
	}}
}

// targetSet is the misfit at one kind of target, such as the readings or an end.
type targetSet struct {
	*stack.ResidualTerm
	quantity
	// at returns the target a given fraction of the way through the set, if there is one.
	at       func(fraction float64) (target, bool)
	share    float64 // of the points drawn; zero for a set that is not in use
	weight   float64
	readings int // how many, if it holds readings
	// onEnd asks for the law on its points too, or a thin layer would undo the condition.
	onEnd bool

	drawn []target
}

// targets are the misfits at readings and conditions.
type targets struct {
	*Objective
	sets                       []*targetSet
	tracked, loose, background *targetSet
	initial, ends              []*targetSet
	shares                     float64 // their sum
}

func newTargets(o *Objective) *targets {
	t := &targets{Objective: o}
	t.tracked, t.loose = t.add("readings", o.component()), t.add("readings", o.component())
	if len(o.survey.Initial) > 0 {
		t.addInitial()
	}
	t.background = t.add("background", o.component())
	return t
}

// add returns a new set, with no targets yet.
func (t *targets) add(name string, q quantity) *targetSet {
	set := &targetSet{quantity: q}
	set.ResidualTerm = t.unknowns.newTerm(name, q.reads, func(r []dual.Number, s *stack.Sample) {
		r[0] = q.miss(s, set.drawn[s.Index])
	})
	set.Threshold = t.tuning.threshold
	t.sets = append(t.sets, set)
	return set
}

func (t *targets) addInitial() {
	initial := t.survey.InitialState()
	for k := range t.Units {
		set := t.add("initial", t.variable())
		set.share, set.at = 1, func(fraction float64) (target, bool) {
			x := training.Along(fraction)
			return target{Point: field.Point{T: -1, X: x}, Component: k, Value: initial(x)[k] * t.tuning.span / 2}, true
		}
		t.initial = append(t.initial, set)
	}
}

// addEnd returns a new set along an end.
func (t *targets) addEnd(name string, q quantity, weight float64, at func(time float64) (target, bool)) *targetSet {
	set := t.add(name, q)
	set.share, set.weight, set.onEnd = 0.5, weight, !t.tuning.shared
	set.at = func(fraction float64) (target, bool) { return at(training.Along(fraction)) }
	t.ends = append(t.ends, set)
	return set
}

// take gives the sets the readings that lie on tracks and the others, and weighs them all.
func (t *targets) take(tracked, loose []inverse.Reading) {
	fixed := t.tuning.fixed
	if t.single != nil && (!t.single.enclosed || len(t.fitted) > 0) {
		fixed = t.tuning.loose
	}
	t.takeReadings(t.tracked, tracked, fixed)
	t.takeReadings(t.loose, loose, t.tuning.loose)
	for _, set := range t.initial {
		set.weight = fixed
	}
	t.takeBackground()

	t.shares = 0
	for _, set := range t.sets {
		t.shares += set.share
		if set.Weight = set.weight; !t.tuning.shared && set.share > 0 {
			set.Weight /= set.share
		}
	}
}

func (t *targets) takeReadings(set *targetSet, readings []inverse.Reading, weight float64) {
	n := len(readings)
	set.readings, set.share, set.weight = n, float64(n)/float64(max(len(t.readings), 1)), weight
	set.at = func(fraction float64) (target, bool) {
		r := readings[min(int(fraction*float64(n)), n-1)]
		r.Point = t.Point(r.Point)
		return r, true
	}
}

// takeBackground draws the network toward a prior estimate: a classical solution, or for one
// equation the interpolation between its sensors.
func (t *targets) takeBackground() {
	const (
		sweeps    = 4099 // over time, as the fraction goes once over x
		classical = 0.2  // the weight of a classical solution
	)
	set := t.background
	var estimate func(at field.Point, sweep int) (target, bool)
	switch c := t.settings.Classical; {
	case c != nil && c.Solution != nil:
		set.weight = classical
		estimate = func(at field.Point, sweep int) (target, bool) {
			k := sweep % len(c.Solution)
			time, x := t.Place(at)
			return target{Point: at, Component: k, Value: c.Solution[k].Interpolate(field.Point{T: time, X: x})}, true
		}
	case t.single != nil && t.form == network.Potential && t.settings.Background > 0 && t.single.interpolates():
		set.Threshold = 0
		estimate = func(at field.Point, _ int) (target, bool) { return t.single.interpolated(at) }
	default:
		set.share = 0
		return
	}
	set.share, set.at = 1, func(fraction float64) (target, bool) {
		sweep, within := math.Modf(fraction * sweeps)
		return estimate(field.Point{T: training.Along(within), X: training.Along(fraction)}, int(sweep))
	}
}

func (set *targetSet) add(fraction, weight float64) {
	if t, ok := set.at(fraction); ok {
		set.Points, set.Weights = append(set.Points, t.Point), append(set.Weights, weight)
		set.drawn = append(set.drawn, t)
	}
}

// draw replaces the targets. Either way of drawing gives the loss the same mean.
func (t *targets) draw(b training.Batch, collocation *training.Points, rng *rand.Rand) {
	for _, set := range t.sets {
		set.Points, set.Weights, set.drawn = set.Points[:0], set.Weights[:0], set.drawn[:0]
	}
	whole := 1.0
	if t.tuning.shared {
		whole = t.shares
	}
	switch {
	case t.shares == 0:
	case b.Exhaustive:
		t.drawApart(b, whole, rng)
	case t.single != nil && t.single.enclosed && len(t.tracks.all) > 0:
		t.drawTogether((b.Data+1)/2, whole, rng) // The tracks do most of the work.
	default:
		t.drawTogether(b.Data, whole, rng)
	}
	for _, set := range t.ends {
		if set.onEnd {
			addOnEnd(set.Points, lawOnEnd, b, collocation)
		}
	}
}

// drawTogether takes one target from each of count equal parts of the sets laid end to end.
func (t *targets) drawTogether(count int, whole float64, rng *rand.Rand) {
	sets, passed := t.sets, 0.0
	for i := range count {
		place := t.shares * training.Stratum(i, count, rng)
		for len(sets) > 1 && place >= passed+sets[0].share {
			passed += sets[0].share
			sets = sets[1:]
		}
		if sets[0].share > 0 {
			sets[0].add((place-passed)/sets[0].share, t.shares/whole/float64(count))
		}
	}
}

// drawApart gives each set its share of the points, and takes each reading once if they are few enough.
func (t *targets) drawApart(b training.Batch, whole float64, rng *rand.Rand) {
	for _, set := range t.sets {
		n := int(math.Ceil(float64(b.Data) * set.share / whole))
		if set.readings > 0 {
			n = min(set.readings, int(math.Ceil(float64(b.Readings)*set.share)))
		}
		for i := range n {
			set.add(training.Stratum(i, n, rng), set.share/whole/float64(n))
		}
	}
}

// The weight of the law along an end, beside the interior's 1. An end that reflects needs more, or a thin
// layer there would meet its condition and leave the interior free of it.
const lawOnEnd, lawOnReflectingEnd = 0.05, 0.3

// addOnEnd asks for the law at points on an end.
func addOnEnd(points []field.Point, weight float64, b training.Batch, collocation *training.Points) {
	for i := 0; i < len(points) && b.Collocation > 0; i++ {
		collocation.Add(points[i], weight/float64(len(points)))
	}
}
