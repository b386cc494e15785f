package network

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

// Network is a trained stack on one domain. Once built, it is safe for concurrent use.
type Network struct {
	Shape
	Scaling
	Weights []float64
	// Viscosities holds that of each stage, the equation's own included.
	Viscosities []float64
	Parameters  map[string]float64

	// Law, with its Floor, turns the conserved variables into Components. Those that are
	// positive are clipped at zero, and every one to Clip unless that is nil.
	Law        system.Law
	Floor      float64
	Components []system.Component
	Clip       *law.Interval

	// A periodic potential leaves out the mean state. That is Slope, plus any Gain.
	Slope float64
	Gain  *Gain

	stack *stack.Stack
}

// Gain is what a source has added to the mean state of a periodic domain, over scaled time.
type Gain struct {
	Times  []float64 `json:"times"`
	Values []float64 `json:"values"`
}

// Build makes the stack, if the parts of the network are consistent.
func (n *Network) Build() error {
	if err := n.validate(); err != nil {
		return err
	}
	n.stack = n.Shape.Build()
	if len(n.Weights) != n.stack.Len() || len(n.Viscosities) != n.stack.Stages() {
		return fmt.Errorf("it has %d weights and %d viscosities, where its network needs %d and %d",
			len(n.Weights), len(n.Viscosities), n.stack.Len(), n.stack.Stages())
	}
	return nil
}

func (n *Network) validate() error {
	if err := n.Domain.Validate(); err != nil {
		return err
	}
	if err := n.Shape.Validate(); err != nil {
		return err
	}
	m := len(n.Components)
	switch {
	case m < 1 || m > max(n.Outputs, 1), len(n.Law.Components()) != m,
		len(n.Centres) != m, len(n.Units) != m, n.Steady != nil && len(n.Steady) != m:
		return errors.New("the parts of its system do not fit together")
	case !(slices.Min(n.Units) > 0):
		return fmt.Errorf("its unit is %g, not above zero", slices.Min(n.Units))
	case n.Clip != nil && n.Clip.Min > n.Clip.Max:
		return fmt.Errorf("its clip %v is reversed", *n.Clip)
	}
	for _, steady := range n.Steady {
		if err := steady.Validate(); err != nil {
			return fmt.Errorf("its steady state: %w", err)
		}
	}
	if n.Gain != nil {
		if err := (law.Sampled{Knots: n.Gain.Times, Values: n.Gain.Values}).Validate(); err != nil {
			return fmt.Errorf("its gain: %w", err)
		}
	}
	return nil
}

// Alphas returns |α| of each block.
func (n *Network) Alphas() []float64 { return n.stack.Alphas(n.Weights) }

// Predict stores a stage's estimate of a component at each point, in constant memory.
//
// With several outputs, two kinks within one shock can enclose a spike too thin for the loss
// to feel. A median of three places removes that, and leaves every monotone front as it is.
func (n *Network) Predict(dst []float64, points []field.Point, stage, component int) {
	const batch = 1 << 13
	n.evaluate(dst, points, stage, component)
	for first := 0; first < len(points) && n.Outputs > 0 && n.Kinks > 0; first += batch {
		last := min(first+batch, len(points))
		n.takeMedians(dst[first:last], points[first:last], stage, component)
	}
}

func (n *Network) takeMedians(dst []float64, points []field.Point, stage, component int) {
	const reach = 0.001 // of the domain
	x := n.Domain.X
	beside := make([]field.Point, 0, 2*len(points))
	for _, p := range points {
		beside = append(beside,
			field.Point{T: p.T, X: Clamp(p.X-reach*x.Length(), x)},
			field.Point{T: p.T, X: Clamp(p.X+reach*x.Length(), x)})
	}
	states := make([]float64, len(beside))
	n.evaluate(states, beside, stage, component)
	for i := range dst {
		left, right := states[2*i], states[2*i+1]
		dst[i] = min(max(dst[i], min(left, right)), max(left, right))
	}
}

func (n *Network) evaluate(dst []float64, points []field.Point, stage, component int) {
	m := len(n.Components)
	params := law.Values(system.Problem{Law: n.Law, Values: n.Parameters}.Params())
	e := training.Evaluation{Stack: n.stack, Params: n.Weights, Stage: stage, Channels: n.Form.Channels(), Scale: n.Point}
	e.Each(points, func(s *stack.Sample) {
		scratch, at := s.Scratch(2*m), s.Points[0]
		u, w := scratch[:m], scratch[m:]
		for k := range u {
			u[k] = dual.Const(n.Origin(k, at.X) + n.Units[k]*(n.Form.State(&s.Jets[k]).Real+n.meanState(at.T)))
		}
		n.Law.Primitive(w, u, params)
		dst[s.Index] = n.Limit(w[component].Real, component)
	})
}

func (n *Network) meanState(time float64) float64 {
	if n.Gain == nil {
		return n.Slope
	}
	return n.Slope + numeric.Polyline(n.Gain.Times, n.Gain.Values, time)
}

// Limit returns the value nearest to w that the network may give for a component.
func (n *Network) Limit(w float64, component int) float64 {
	if n.Components[component].Positive {
		w = max(w, 0)
	}
	if n.Clip != nil {
		w = Clamp(w, *n.Clip)
	}
	return w
}
