package system

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// Quantity is something that follows from the components, such as a water level or a pressure.
// Readings and conditions may give it in place of a component.
type Quantity struct {
	Name  string
	Value Expression
}

// Deriving is implemented by a Law that has quantities besides its components.
type Deriving interface {
	Derived() []Quantity
}

// Quantities returns the components, then what the law derives, and then what the problem does.
func (p Problem) Quantities() []Quantity {
	var all []Quantity
	for k, name := range Names(p.Law) {
		component := func(w []dual.Number, _, _ dual.Number, _ []dual.Number) dual.Number { return w[k] }
		all = append(all, Quantity{name, ExpressionFunc(component)})
	}
	if l, ok := p.Law.(Deriving); ok {
		all = append(all, l.Derived()...)
	}
	return append(all, p.Derived...)
}

// A Meter reads the quantities of a resolved problem from its components. It takes each by its
// index in [Problem.Quantities], and is safe for concurrent use.
type Meter struct {
	quantities []Quantity
	params     []dual.Number
	typical    []float64
	components []Component
	domain     law.Domain
}

// Meter returns one at the problem's Values.
func (p Problem) Meter() *Meter {
	params := law.Values(p.Params())
	return &Meter{p.Quantities(), params, Typical(p.Law, params), p.Law.Components(), p.Domain}
}

// Names returns those of the quantities.
func (m *Meter) Names() []string {
	var names []string
	for _, q := range m.quantities {
		names = append(names, q.Name)
	}
	return names
}

// Index returns that of the named quantity.
func (m *Meter) Index(name string) (int, error) {
	if i := slices.IndexFunc(m.quantities, func(q Quantity) bool { return q.Name == name }); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("the law has no component %q; it has %s", name, strings.Join(m.Names(), ", "))
}

// Read returns a quantity where the components are w.
func (m *Meter) Read(quantity int, w []float64, at field.Point) float64 {
	if quantity < len(w) {
		return w[quantity]
	}
	value, _ := m.Slope(quantity, 0, w, at)
	return value
}

// ReadAll returns a quantity at many points, from a row for each component.
func (m *Meter) ReadAll(quantity int, w Rows, points []field.Point) []float64 {
	if quantity < len(w) {
		return w[quantity]
	}
	values, state := make([]float64, len(points)), make([]dual.Number, len(w))
	for i, at := range points {
		for k := range state {
			state[k] = dual.Const(w[k][i])
		}
		values[i] = m.quantities[quantity].Value.Eval(state, dual.Const(at.T), dual.Const(at.X), m.params).Real
	}
	return values
}

// Slope returns a quantity, and its derivative in a component.
func (m *Meter) Slope(quantity, component int, w []float64, at field.Point) (value, slope float64) {
	state := make([]dual.Number, len(w))
	for k, v := range w {
		state[k] = dual.Const(v)
	}
	state[component].E1 = 1
	result := m.quantities[quantity].Value.Eval(state, dual.Const(at.T), dual.Const(at.X), m.params)
	return result.Real, result.E1
}

// DependsOn returns the rising components on which a quantity depends.
func (m *Meter) DependsOn(quantity int) (components []int) {
	w, d := slices.Clone(m.typical), m.domain
	for k := range w {
		w[k] += 0.1 * math.Phi / float64(k+3) // no special value
	}
	at := field.Point{T: d.T.Min + d.T.Length()/math.Phi, X: d.X.Min + d.X.Length()/math.Phi}
	for k := range w {
		if _, slope := m.Slope(quantity, k, w, at); slope != 0 {
			components = append(components, k)
		}
	}
	return components
}

// Set changes one of the components w so that a quantity has the given value, by Newton's method. If there
// is no such value, the component is NaN.
func (m *Meter) Set(quantity, component int, value float64, w []float64, at field.Point) {
	const mostSteps, settled = 100, 1e-12
	if quantity == component {
		w[component] = value
		return
	}
	step := 0.0
	for range mostSteps {
		now, slope := m.Slope(quantity, component, w, at)
		next := (value - now) / slope
		switch {
		case math.Abs(value-now) <= settled*math.Abs(value), math.Abs(next) <= settled*math.Abs(w[component]):
			return
		case numeric.Finite(next):
			step = next
			w[component] += step
		case step == 0: // It starts where the quantity is level, or not defined.
			step = 1
			w[component] += step
		default:
			step /= 2
			w[component] -= step
		}
	}
	w[component] = math.NaN()
}

// clip returns a component's value, or zero if it is negative and must not be: a level below the bed is dry land.
func (m *Meter) clip(value float64, component int) float64 {
	if m.components[component].Positive && value < 0 {
		return 0
	}
	return value
}
