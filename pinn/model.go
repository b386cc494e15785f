package pinn

import (
	"errors"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// Method names what made a model.
type Method string

// The methods.
const (
	Network       Method = "network"
	FiniteVolumes Method = "finite-volumes"
	FourDVar      Method = "4d-var"
)

// Model is a solution, in the problem's own units. It is safe for concurrent use. A zero
// Model cannot be saved, and panics if it is evaluated.
type Model struct {
	method     Method
	domain     law.Domain
	names      []string // of the components
	parameters map[string]float64

	// A model has networks, one after another in time, or else a grid.
	windows []modelWindow
	grid    *grid

	lean  *lean  // or nil
	bands *bands // or nil
	band  *band  // in place of bands, as version 2 has it

	epoch     time.Time
	functions []Function
	formulas  []Formula
	derived   []system.Quantity

	component int // the one that is predicted
}

type modelWindow struct {
	*network.Network
	// beside is nil unless the window is narrower than the domain. It holds the components to
	// its left, and then those to its right.
	beside []float64
}

var errEmptyModel = errors.New("pinn: the Model is empty; get one from Solve, Train or Load")

// Method returns what made the model.
func (m *Model) Method() Method { return m.method }

// Domain returns the times and positions at which the model is defined.
func (m *Model) Domain() law.Domain { return m.domain }

// Windows returns the number of networks that share the domain, one after another in time.
func (m *Model) Windows() int { return len(m.windows) }

// Stages returns the number of stages, which is one more than that of blocks. A classical model has one.
func (m *Model) Stages() int { return len(m.Viscosities()) }

// Alphas returns |α| of each block, in the first window.
func (m *Model) Alphas() []float64 {
	if m.Stages() == 1 {
		return nil
	}
	return m.windows[0].Alphas()
}

// Viscosities returns the viscosity of each stage, the equation's own included, in the first window.
func (m *Model) Viscosities() []float64 {
	switch {
	case m.grid != nil:
		return []float64{m.grid.Viscosity}
	case len(m.windows) == 0:
		panic(errEmptyModel)
	}
	return slices.Clone(m.windows[0].Viscosities)
}

// Parameters returns the law's parameters, the fitted ones at their fitted values,
// and the viscosity if it was fitted.
func (m *Model) Parameters() map[string]float64 { return maps.Clone(m.parameters) }

// Components returns the names of a system's components, or "u" alone for one equation.
func (m *Model) Components() []string { return slices.Clone(m.names) }

// Component returns the model with the given one of [Model.Quantities] as the state that
// it predicts. Without this call that is the first. It panics if there is no such component.
func (m *Model) Component(index int) *Model {
	if index < 0 || index >= len(m.names)+len(m.derived) {
		panic("pinn: no such component")
	}
	chosen := *m
	chosen.component = index
	return &chosen
}

// batch is the most points that are evaluated together.
const batch = 1 << 14

// Predict stores the state at each point, or NaN for a point outside the domain.
// It works in constant memory, and panics if the lengths differ.
func (m *Model) Predict(dst []float64, points []field.Point) { m.estimate(dst, points, m.component) }

// estimate is Predict for any component.
func (m *Model) estimate(dst []float64, points []field.Point, component int) {
	if len(dst) != len(points) {
		panic("pinn: destination does not match the points")
	}
	m.predict(dst, points, m.Stages()-1, component)
}

// Field returns one stage's estimate on a grid, with NaN outside the domain.
// It panics if there is no such stage.
func (m *Model) Field(stage int, t, x []float64) *field.Field {
	if stage < 0 || stage >= m.Stages() {
		panic("pinn: no such stage")
	}
	f := field.New(t, x)
	points := make([]field.Point, min(len(f.U), batch))
	for first := 0; first < len(f.U); first += batch {
		dst := f.U[first:min(first+batch, len(f.U))]
		for i := range dst {
			points[i] = field.Point{T: t[(first+i)/len(x)], X: x[(first+i)%len(x)]}
		}
		m.predict(dst, points[:len(dst)], stage, m.component)
	}
	return f
}

// covers reports whether the model reaches the last time, as it may not after training diverged.
func (m *Model) covers() bool {
	return m.grid != nil || m.windows[len(m.windows)-1].Domain.T.Max == m.domain.T.Max
}

func (m *Model) predict(dst []float64, points []field.Point, stage, component int) {
	switch {
	case component >= len(m.names):
		m.derive(dst, points, stage, m.derived[component-len(m.names)])
	case m.grid != nil:
		for i, at := range points {
			dst[i] = m.grid.fields[component].Interpolate(at)
		}
	case m.windows[0].Domain == m.domain:
		first := m.windows[0].Network
		first.Predict(dst, points, stage, component)
		if m.lean != nil && stage == first.Blocks {
			m.lean.apply(dst, points, first)
		}
	default:
		for first := 0; first < len(points); first += batch {
			last := min(first+batch, len(points))
			m.predictInWindows(dst[first:last], points[first:last], stage, component)
		}
	}
	for i, at := range points {
		if !m.domain.Contains(at.T, at.X) {
			dst[i] = math.NaN()
		}
	}
}

// predictInWindows gives each point to the first window that lasts until its time.
func (m *Model) predictInWindows(dst []float64, points []field.Point, stage, component int) {
	indices := make([][]int, len(m.windows))
	for i, at := range points {
		n := sort.Search(len(m.windows), func(n int) bool { return m.windows[n].Domain.T.Max >= at.T })
		if n == len(m.windows) {
			dst[i] = math.NaN()
			continue
		}
		switch w := m.windows[n]; {
		case w.beside != nil && at.X < w.Domain.X.Min:
			dst[i] = w.beside[component]
		case w.beside != nil && at.X > w.Domain.X.Max:
			dst[i] = w.beside[len(m.names)+component]
		default:
			indices[n] = append(indices[n], i)
		}
	}
	for n, own := range indices {
		if len(own) == 0 {
			continue
		}
		states, at := make([]float64, len(own)), make([]field.Point, len(own))
		for k, i := range own {
			at[k] = points[i]
		}
		m.windows[n].Predict(states, at, stage, component)
		for k, i := range own {
			dst[i] = states[k]
		}
	}
}
