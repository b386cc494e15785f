package pinn

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/stored"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

var modelKind = stored.Kind{Name: "model", Newest: 2}

// Model is a trained solution, in the problem's own units. It is safe for concurrent
// use. A zero Model cannot be saved, and panics if it is evaluated.
type Model struct {
	content modelContent
	stack   *stack.Stack
	later   []*Model // the windows after the first, which is content

	law       system.Law // that gives a system's components
	component int        // the one that is predicted
}

// modelContent is what a model file holds. docs/model-format.md describes it.
type modelContent struct {
	frame
	network
	Slope       float64            `json:"slope"`
	Gain        *meanGain          `json:"gain,omitempty"`
	Clip        *law.Interval      `json:"clip"`
	Viscosities []float64          `json:"viscosities"`
	Parameters  map[string]float64 `json:"parameters"`
	Weights     []float64          `json:"weights"`
	Lean        *lean              `json:"lean,omitempty"`
	Band        *band              `json:"band,omitempty"`
	System      *systemScaling     `json:"system,omitempty"`

	// The rest is for a model that marches. Its first window has the Whole domain and
	// the Later windows, and one that is narrower than that has the states Beside it.
	Beside *[2]float64    `json:"beside,omitempty"`
	Whole  *law.Domain    `json:"whole,omitempty"`
	Later  []modelContent `json:"later,omitempty"`
}

// slopeAt returns the mean state of a ring at a scaled time.
func (c *modelContent) slopeAt(time float64) float64 {
	if c.Gain == nil {
		return c.Slope
	}
	return c.Slope + numeric.Polyline(c.Gain.Times, c.Gain.Values, time)
}

// version returns the lowest that can hold the content.
func (c *modelContent) version() int {
	if c.Gain != nil || len(c.Folds) > 0 || c.Whole != nil || c.Lean != nil || c.Band != nil || c.System != nil {
		return 2
	}
	return 1
}

var errEmptyModel = errors.New("pinn: the Model is empty; get one from Solve, Train or Load")

// trained returns the model's stack, or panics before any work is shared out.
func (m *Model) trained() *stack.Stack {
	if m.stack == nil {
		panic(errEmptyModel)
	}
	return m.stack
}

// Domain returns the times and positions at which the model is defined.
func (m *Model) Domain() law.Domain { return *cmp.Or(m.content.Whole, &m.content.Domain) }

// Windows returns the number of networks that share the domain, one after another in time.
func (m *Model) Windows() int { return 1 + len(m.later) }

// Stages returns the number of stages, which is one more than that of blocks.
func (m *Model) Stages() int { return m.trained().Stages() }

// Alphas returns |α| of each block, in the first window.
func (m *Model) Alphas() []float64 { return m.trained().Alphas(m.content.Weights) }

// Viscosities returns the viscosity of each stage, the equation's own included, in the first window.
func (m *Model) Viscosities() []float64 { return slices.Clone(m.content.Viscosities) }

// Parameters returns the law's parameters, the fitted ones at their fitted values,
// and the viscosity if it was fitted.
func (m *Model) Parameters() map[string]float64 { return maps.Clone(m.content.Parameters) }

// Predict stores the state at each point, or NaN for a point outside the domain.
// It works in constant memory, and panics if the lengths differ.
func (m *Model) Predict(dst []float64, points []field.Point) { m.predict(dst, points, m.Stages()-1) }

// Field returns one stage's estimate on a grid, with NaN outside the domain.
// It panics if there is no such stage.
func (m *Model) Field(stage int, t, x []float64) *field.Field {
	if stage < 0 || stage >= m.Stages() {
		panic("pinn: no such stage")
	}
	const batch = 1 << 14
	f := field.New(t, x)
	points := make([]field.Point, min(len(f.U), batch))
	for first := 0; first < len(f.U); first += batch {
		dst := f.U[first:min(first+batch, len(f.U))]
		for i := range dst {
			points[i] = field.Point{T: t[(first+i)/len(x)], X: x[(first+i)%len(x)]}
		}
		m.predict(dst, points[:len(dst)], stage)
	}
	return f
}

func (m *Model) predict(dst []float64, points []field.Point, stage int) {
	if len(dst) != len(points) {
		panic("pinn: destination does not match the points")
	}
	switch {
	case m.content.System != nil:
		m.predictComponent(dst, points, stage)
	case m.content.Whole != nil:
		m.predictInWindows(dst, points, stage)
	default:
		m.predictOwn(dst, points, stage)
	}
}

// predictOwn evaluates the network of content alone.
func (m *Model) predictOwn(dst []float64, points []field.Point, stage int) {
	c, form := &m.content, formulations[m.content.Form]
	evaluation{
		stack: m.stack, params: c.Weights, stage: stage, channels: form.traits().channels,
		scale: func(p field.Point) field.Point { return c.point(p.T, p.X) },
		value: func(out dual.Jet, at field.Point) float64 { return c.unscale(stateOf(form, out, c.slopeAt(at.T))) },
	}.into(dst, points)
	for i, p := range points {
		if !c.Domain.Contains(p.T, p.X) {
			dst[i] = math.NaN()
		} else if c.Clip != nil {
			dst[i] = clamp(dst[i], *c.Clip)
		}
		if c.Lean != nil && stage == c.Blocks && !math.IsNaN(dst[i]) {
			if dst[i] += c.Lean.Weight.at(c.Domain, p) * (c.unscale(c.Lean.Mean.at(c.Domain, p)) - dst[i]); c.Clip != nil {
				dst[i] = clamp(dst[i], *c.Clip)
			}
		}
	}
}

// Save writes the model in the format of docs/model-format.md.
func (m *Model) Save(w io.Writer) error {
	if m.stack == nil {
		return errEmptyModel
	}
	return modelKind.Write(w, m.content.version(), m.content)
}

// Load reads a model that Save wrote. One that is cut off, altered or of a
// newer format is an error.
func Load(r io.Reader) (*Model, error) {
	m := new(Model)
	if err := modelKind.Read(r, &m.content); err != nil {
		return nil, err
	}
	if err := m.build(); err != nil {
		return nil, fmt.Errorf("the model is malformed: %w", err)
	}
	return m, nil
}

// build makes the stack of a loaded model, if its content is consistent.
func (m *Model) build() error {
	const mostFeatures = 64
	c := &m.content
	shape := Settings{Form: c.Form, Blocks: c.Blocks, Howard: c.Howard, Kinks: c.Kinks, BaseWidths: c.BaseWidths, BlockWidths: c.BlockWidths}
	if err := cmp.Or(c.Domain.Validate(), shape.validateNetwork(), c.validateTables(), m.buildSystem()); err != nil {
		return err
	}
	if len(c.Features) < 1 || len(c.Features) > mostFeatures {
		return fmt.Errorf("it has %d features, not from 1 to %d", len(c.Features), mostFeatures)
	}
	if len(c.Folds) > mostJunctions {
		return fmt.Errorf("it has %d folds, past the limit of %d", len(c.Folds), mostJunctions)
	}
	if c.Gain != nil {
		if err := (law.Sampled{Knots: c.Gain.Times, Values: c.Gain.Values}).Validate(); err != nil {
			return fmt.Errorf("its gain: %w", err)
		}
	}
	if c.Unit <= 0 {
		return fmt.Errorf("its unit is %g, not above zero", c.Unit)
	}
	if c.Clip != nil && c.Clip.Min > c.Clip.Max {
		return fmt.Errorf("its clip %v is reversed", *c.Clip)
	}
	m.stack = c.network.build()
	if len(c.Weights) != m.stack.Len() || len(c.Viscosities) != m.Stages() {
		return fmt.Errorf("it has %d weights and %d viscosities, where its network needs %d and %d", len(c.Weights), len(c.Viscosities), m.stack.Len(), m.Stages())
	}
	return m.buildLater()
}
