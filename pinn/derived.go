package pinn

import (
	"fmt"
	"slices"
	"time"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/fourdvar"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// Function is one of the problem's, as a table that is straight between its knots.
type Function struct {
	Name   string    `json:"name"`
	Of     string    `json:"of"`
	Knots  []float64 `json:"knots"`
	Values []float64 `json:"values"`
	// Low and High are the edges of a 90 % band. They are nil unless the function was fitted.
	Low  []float64 `json:"low,omitempty"`
	High []float64 `json:"high,omitempty"`
}

func (f Function) validate() error {
	if err := (law.Sampled{Knots: f.Knots, Values: f.Values}).Validate(); err != nil {
		return fmt.Errorf("its function %s: %w", f.Name, err)
	}
	if len(f.Low) != len(f.High) || f.Low != nil && len(f.Low) != len(f.Knots) {
		return fmt.Errorf("its function %s has a band of another length", f.Name)
	}
	return nil
}

// Formula is a definition of a problem file. A model only keeps it, so that package problemfile can give
// a loaded model its derived quantities again.
type Formula struct {
	Name    string `json:"name"`
	Of      string `json:"of,omitempty"`
	Text    string `json:"text"`
	Derived bool   `json:"derived,omitempty"`
}

// Functions returns the problem's, the fitted ones as they were fitted. The caller must not change them.
func (m *Model) Functions() []Function { return m.functions }

// Formulas returns those of [Model.WithFormulas]. The caller must not change them.
func (m *Model) Formulas() []Formula { return m.formulas }

// WithFormulas returns the model with formulas to be stored.
func (m *Model) WithFormulas(formulas []Formula) *Model {
	with := *m
	with.formulas = formulas
	return &with
}

// WithDerived returns the model with derived quantities, whose expressions get no parameters. A model has its
// problem's until it is stored, since a file cannot hold Go code.
func (m *Model) WithDerived(quantities []system.Quantity) *Model {
	with := *m
	with.derived = quantities
	return &with
}

// Derived returns those quantities. The caller must not change them.
func (m *Model) Derived() []system.Quantity { return m.derived }

// Epoch returns the date at which t is zero, or the zero time if the problem has none.
func (m *Model) Epoch() time.Time { return m.epoch }

// Quantities returns the names of the components, and then of the derived quantities.
func (m *Model) Quantities() []string {
	names := slices.Clone(m.names)
	for _, q := range m.derived {
		names = append(names, q.Name)
	}
	return names
}

// derive stores a derived quantity.
func (m *Model) derive(dst []float64, points []field.Point, stage int, quantity system.Quantity) {
	components, w := make([][]float64, len(m.names)), make([]dual.Number, len(m.names))
	for first := 0; first < len(points); first += batch {
		some := points[first:min(first+batch, len(points))]
		for k := range components {
			components[k] = slices.Grow(components[k][:0], len(some))[:len(some)]
			m.predict(components[k], some, stage, k)
		}
		for i, at := range some {
			for k := range w {
				w[k] = dual.Const(components[k][i])
			}
			dst[first+i] = quantity.Value.Eval(w, dual.Const(at.T), dual.Const(at.X), nil).Real
		}
	}
}

// describe gives the model what a resolved problem has besides its solution. Fitted may be nil.
func (m *Model) describe(p system.Problem, fitted []fourdvar.Function) {
	m.epoch, m.functions, m.derived = p.Epoch, nil, nil
	p.Values = m.parameters
	params := law.Values(p.Params())
	for _, q := range p.Quantities()[len(m.names):] {
		bound := func(w []dual.Number, t, x dual.Number, _ []dual.Number) dual.Number {
			return q.Value.Eval(w, t, x, params)
		}
		m.derived = append(m.derived, system.Quantity{Name: q.Name, Value: system.ExpressionFunc(bound)})
	}
	for _, f := range p.Functions {
		if i := slices.IndexFunc(fitted, func(own fourdvar.Function) bool { return own.Name == f.Name }); i >= 0 {
			m.functions = append(m.functions, Function(fitted[i]))
		} else if knots := knotsOf(f, p.Domain); knots != nil {
			table := Function{Name: f.Name, Of: f.Argument(), Knots: knots}
			for _, at := range knots {
				table.Values = append(table.Values, f.Curve.At(at))
			}
			m.functions = append(m.functions, table)
		}
	}
}

// knotsOf returns those of a table for a known function, or nil if that is of a quantity and has no knots of its own.
func knotsOf(f system.Function, d law.Domain) (knots []float64) {
	const nodes = 1025
	span, bounded := map[string]law.Interval{"x": d.X, "t": d.T}[f.Argument()]
	breaks := law.Breaks(f.Curve, span)
	switch c := f.Curve.(type) {
	case law.Constant:
		return []float64{0}
	case law.Sampled:
		return c.Knots
	case law.Piecewise:
		knots, breaks = []float64{span.Min}, c.Breaks
	default:
		if !bounded {
			return nil
		}
		knots = field.Nodes(span.Min, span.Max, nodes)
	}
	for _, at := range breaks {
		knots = append(knots, at-1e-12*max(at, -at, span.Length(), 1), at)
	}
	slices.Sort(knots)
	return slices.Compact(knots)
}
