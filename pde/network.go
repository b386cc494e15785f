package pde

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/stack"
)

// network is the solution on one window of time. Output k is Centres[k] + Units[k] times the stack's.
type network struct {
	Domain  Domain    `json:"domain"`
	Centres []float64 `json:"centres"`
	Units   []float64 `json:"units"`
	Hidden  []int     `json:"hidden"`
	Blocks  int       `json:"blocks,omitempty"`
	Tanh    bool      `json:"tanh,omitempty"`
	// Layer is the thinnest that the inputs resolve at the end of an axis, as a share of its length.
	// It is zero until one is needed, since it slows the fit of a smooth solution.
	Layer    float64 `json:"layer,omitempty"`
	Residual float64 `json:"residual"` // as in a [Solution]
	// Params holds the stack's, and then those of any unknowns.
	Params []float64 `json:"params"`
}

// build returns the stack, with jets of the given layout.
func (n *network) build(layout dual.Layout) *stack.Stack {
	activation, in, outputs := mlp.Sine, inputs{n.Domain, n.Layer, layout}, len(n.Units)
	if n.Tanh {
		activation = mlp.Tanh
	}
	perceptron := func(inputs int) *mlp.Network { return mlp.New(inputs, n.Hidden, outputs).With(activation, layout) }
	stages := []stack.Stage{stack.NetworkOf(perceptron(in.Features()))}
	for range n.Blocks {
		stages = append(stages, stack.ResidualOf(perceptron(in.Features()+outputs)))
	}
	return stack.New(in, outputs, stages...)
}

var valueOnly = dual.Layout{dual.U}

func (n *network) weights() int { return n.build(valueOnly).Len() }

// evaluation returns that of the last stage.
func (n *network) evaluation(layout dual.Layout, params []float64, threads int) training.Evaluation {
	return training.Evaluation{
		Stack: n.build(layout), Params: params, Stage: n.Blocks, Channels: mlp.Channels(len(layout)), Threads: threads,
	}
}

// predict returns a derivative of an output at each point. The layout must hold it.
func (n *network) predict(
	layout dual.Layout, output int, d dual.Derivative, points []field.Point, threads int,
) []float64 {
	plane := output*len(layout) + slices.Index(layout, d)
	values := n.evaluation(layout, n.Params, threads).Values(points, func(s *stack.Sample) float64 {
		return n.Units[output] * s.Planes[plane].Real
	})
	if d == dual.U {
		floats.AddConst(n.Centres[output], values)
	}
	return values
}

// start draws the first parameters. The outputs begin near their centres, where an equation is likely to be
// defined. The fine inputs begin unused.
func (n *network) start(unknowns int, seed uint64) {
	const widen, alpha, faint = 4, 0.1, 0.1
	s := n.build(valueOnly)
	n.Params = make([]float64, s.Len()+unknowns)
	s.Init(n.Params, stack.Start{Alpha: alpha, Widen: widen, Silent: true}, seed)
	hidden, outputs := s.Shapes()[:len(n.Hidden)], s.Shapes()[:len(n.Hidden)+1]
	floats.Scale(faint, n.Params[optim.Len(hidden):optim.Len(outputs)])

	n.silenceFineInputs(n.Params)
	for before := *n; before.Blocks > 0; {
		before.Blocks--
		n.silenceFineInputs(n.Params[before.weights():])
	}
}

// silenceFineInputs takes the parameters from a stage's first on.
func (n *network) silenceFineInputs(params []float64) {
	in, width := inputs{domain: n.Domain}, n.Hidden[0]
	for coordinate := range dual.Coordinates {
		all, coarse := in.count(coordinate)
		clear(params[coarse*width : all*width])
		params = params[all*width:]
	}
}

// widened returns the same function with more units in each layer. The new ones feed only each other.
func (n *network) widened(width int, seed uint64) *network {
	wider := *n
	wider.Hidden = slices.Repeat([]int{width}, len(n.Hidden))
	wider.start(len(n.Params)-n.weights(), seed)
	from, to, shapes := n.Params, wider.Params, wider.build(valueOnly).Shapes()
	for i, old := range n.build(valueOnly).Shapes() {
		shape := shapes[i]
		for row := range shape.Rows - 1 {
			clear(to[row*shape.Cols:][:old.Cols])
		}
		for row := range old.Rows - 1 {
			copy(to[row*shape.Cols:], from[row*old.Cols:][:old.Cols])
		}
		copy(to[(shape.Rows-1)*shape.Cols:], from[(old.Rows-1)*old.Cols:][:old.Cols]) // the biases
		from, to = from[old.Rows*old.Cols:], to[shape.Rows*shape.Cols:]
	}
	copy(to, from)
	return &wider
}
