package system

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// Resolved returns the problem as a solver takes it. Define has been called, the functions stand in
// the law, and each condition is on a component. Under Steady there is an initial state from which
// to seek the steady one. Solvers call it themselves, and a second call changes nothing.
func (p Problem) Resolved() (Problem, error) {
	if define := p.Define; define != nil {
		p.Define = nil
		p.Initial, p.Left.State, p.Right.State = maps.Clone(p.Initial), maps.Clone(p.Left.State),
			maps.Clone(p.Right.State)
		define(&p)
	}
	if p.Law == nil {
		return p, errNoLaw
	}
	for _, ofX := range []bool{true, false} { // A quantity may depend on a function of x.
		for _, f := range p.Functions {
			if f.Argument() == "x" != ofX {
				continue
			}
			if err := p.place(f); err != nil {
				return p, err
			}
		}
	}
	if p.VaryingViscosity != nil && p.Viscosity == 0 {
		p.Viscosity = negligible
	}
	var err error
	if p.Initial, err = p.onComponents(p.Initial, nil); err != nil {
		return p, err
	}
	for i, side := range p.Ends() {
		end := [...]*End{&p.Left, &p.Right}[i]
		if end.State, err = p.onComponents(side.State, &side); err != nil {
			return p, err
		}
	}
	if p.Steady && len(p.Initial) == 0 {
		p.Initial = State{}
		for k, w := range p.nearEnds() {
			p.Initial[p.Law.Components()[k].Name] = law.Constant(w)
		}
	}
	return p, nil
}

// place puts a function where its name stands. One that stands nowhere may serve Define.
func (p *Problem) place(f Function) error {
	e, err := p.expression(f)
	if err != nil {
		return err
	}
	if f.Curve == nil {
		return fmt.Errorf("the function %s has no curve; give one, if only as a first guess", f.Name)
	}
	if l, ok := p.Law.(Adaptable); ok {
		if p.Law, err = l.WithFunction(f, e); err != nil {
			return err
		}
	}
	switch {
	case slices.ContainsFunc(p.Law.Params(), func(param law.Param) bool { return param.Name == f.Name }):
		p.Law, err = Vary(p.Law, f.Name, e)
	case f.Name == Viscosity:
		p.VaryingViscosity = e
	}
	return err
}

// nearEnds returns the mean of what the ends first give of each component, or else a typical value.
func (p Problem) nearEnds() []float64 {
	w := Typical(p.Law, law.Values(p.Params()))
	for k, name := range Names(p.Law) {
		sum, count := 0.0, 0.0
		for _, end := range p.Ends() {
			c := end.State[name]
			if _, responds := c.(Feedback); c != nil && !responds && end.Kind == law.GivenState {
				sum, count = sum+c.At(p.Domain.T.Min), count+1
			}
		}
		if count > 0 && (sum > 0 || !p.Law.Components()[k].Positive) {
			w[k] = sum / count
		}
	}
	return w
}

// Feedback is a condition at an end that depends on the state there, as a rating curve or a valve does.
// In a resolved problem its At is its value at a typical state.
type Feedback interface {
	law.Condition
	// Given returns its value for the components w at the end.
	Given(w []float64, t float64) float64
}

// FeedbackFunc is a Feedback given by a function.
type FeedbackFunc func(w []float64, t float64) float64

// At returns NaN.
func (FeedbackFunc) At(float64) float64 { return math.NaN() }

// Given calls f.
func (f FeedbackFunc) Given(w []float64, t float64) float64 { return f(w, t) }

// A demand is a condition on a quantity, which is met by setting one component.
type demand struct {
	law.Condition
	quantity, component int
	depends             []int
}

// demands are those along one edge.
type demands struct {
	meter *Meter
	list  []demand
	usual []float64 // the components from which a search starts
	point func(s float64) field.Point
}

// onComponents returns the conditions of an end, or else of the first time, with each on a component.
func (p Problem) onComponents(state State, end *Side) (State, error) {
	names, plain := Names(p.Law), true
	for name, c := range state {
		_, responds := c.(Feedback)
		_, done := c.(response)
		plain = plain && (c == nil || slices.Contains(names, name) && responds == done)
	}
	if plain {
		return state, nil
	}
	all, edge := &demands{meter: p.Meter(), usual: p.nearEnds()}, "initial"
	all.point = func(x float64) field.Point { return field.Point{T: p.Domain.T.Min, X: x} }
	if end != nil {
		edge, all.point = end.Name, func(t float64) field.Point { return field.Point{T: t, X: end.X} }
		for k, name := range names {
			if c := p.Initial[name]; c != nil {
				all.usual[k] = c.At(end.X)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(state)) {
		quantity, err := all.meter.Index(name)
		_, responds := state[name].(Feedback)
		switch {
		case err != nil:
		case end == nil && responds:
			err = fmt.Errorf("%s depends on the state, as only a boundary condition may; give its value", name)
		case end != nil && end.Kind != law.GivenState && quantity >= len(names):
			err = fmt.Errorf("a boundary of kind %q takes no derived quantity; give each component", end.Kind)
		}
		if err != nil {
			return nil, &StateError{edge, name, err}
		}
		all.list = append(all.list, demand{state[name], quantity, -1, all.meter.DependsOn(quantity)})
	}
	if d := all.assign(); d != nil {
		name := all.meter.Names()[d.quantity]
		return nil, &StateError{edge, name, fmt.Errorf("the other conditions fix %s already; leave one out", name)}
	}
	resolved := State{}
	for _, d := range all.list {
		resolved[names[d.component]] = all.condition(d, end != nil)
	}
	return resolved, nil
}

// assign gives each demand the last free component on which it depends, and returns one that gets none.
func (all *demands) assign() *demand {
	slices.SortStableFunc(all.list, func(a, b demand) int {
		return cmp.Or(len(a.depends)-len(b.depends), a.quantity-b.quantity)
	})
	for i := range all.list {
		d := &all.list[i]
		for _, k := range d.depends {
			if !slices.ContainsFunc(all.list[:i], func(other demand) bool { return other.component == k }) {
				d.component = k
			}
		}
		if d.component < 0 {
			return d
		}
	}
	return nil
}

// condition returns that on the demand's component.
func (all *demands) condition(d demand, onEnd bool) law.Condition {
	open := func(k int) bool {
		return !slices.ContainsFunc(all.list, func(other demand) bool {
			_, responds := other.Condition.(Feedback)
			return other.component == k && !responds
		})
	}
	switch {
	case onEnd && slices.ContainsFunc(d.depends, open):
		return response{solved{all, d}}
	case d.quantity == d.component:
		return d.Condition
	}
	return solved{all, d}
}

// solved is the component that meets a demand.
type solved struct {
	all *demands
	demand
}

func (c solved) At(s float64) float64 {
	const mostSweeps = 50
	w, at := slices.Clone(c.all.usual), c.all.point(s)
	for range mostSweeps {
		before := w[c.component]
		for _, d := range c.all.list {
			if _, responds := d.Condition.(Feedback); !responds {
				c.all.meter.Set(d.quantity, d.component, d.At(s), w, at)
			}
		}
		if len(c.depends) == 1 || !(math.Abs(w[c.component]-before) > 1e-13*math.Abs(before)) {
			break
		}
	}
	return c.all.meter.clip(w[c.component], c.component)
}

func (c solved) BreaksIn(span law.Interval) []float64 { return law.Breaks(c.Condition, span) }

// response is a resolved Feedback.
type response struct{ solved }

func (c response) At(t float64) float64 {
	if value := c.Given(c.all.usual, t); numeric.Finite(value) {
		return c.all.meter.clip(value, c.component)
	}
	return c.all.usual[c.component]
}

func (c response) Given(w []float64, t float64) float64 {
	var value float64
	if feedback, ok := c.Condition.(Feedback); ok {
		value = feedback.Given(w, t)
	} else {
		value = c.Condition.At(t)
	}
	if c.quantity == c.component {
		return value
	}
	w = slices.Clone(w)
	c.all.meter.Set(c.quantity, c.component, value, w, c.all.point(t))
	return w[c.component]
}

// Explicit reports whether the conditions of a resolved problem have their values before it is solved.
func (p Problem) Explicit() bool {
	for _, end := range p.Ends() {
		for _, c := range end.State {
			if _, responds := c.(Feedback); responds {
				return false
			}
		}
	}
	return !p.Steady
}

// Value returns that of the named parameter, or NaN if there is none.
func (p Problem) Value(name string) float64 {
	for _, param := range p.Params() {
		if param.Name == name {
			return param.Value
		}
	}
	return math.NaN()
}

// Function returns the named one of Functions, and whether there is one.
func (p Problem) Function(name string) (Function, bool) {
	i := slices.IndexFunc(p.Functions, func(f Function) bool { return f.Name == name })
	if i < 0 {
		return Function{}, false
	}
	return p.Functions[i], true
}
