package mlp

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/optim"
)

// Activation is the function of a network's hidden units.
type Activation int

// The activations.
const (
	Tanh Activation = iota
	Sine
)

// Network is the shape of a perceptron with a linear output layer.
//
// Its parameter vector lists the layers in order. A layer from m to n units is
// a row-major (m+1)×n matrix: a row of weights for each input, then the biases.
type Network struct {
	widths     []int
	activation Activation
	layout     dual.Layout // nil for the standard one
}

// New returns the network of tanh units with the given inputs, hidden widths and outputs.
// It panics unless there is a hidden layer and every size is positive.
func New(inputs int, hidden []int, outputs int) *Network {
	widths := slices.Concat([]int{inputs}, hidden, []int{outputs})
	if len(hidden) == 0 || slices.Min(widths) < 1 {
		panic("mlp: a network needs a hidden layer and positive sizes")
	}
	return &Network{widths: widths}
}

// With returns a network of the same sizes, with another activation and layout of its jets.
// The layout must be from [dual.NewLayout].
func (n *Network) With(activation Activation, layout dual.Layout) *Network {
	if complete, err := dual.NewLayout(layout...); err != nil || !slices.Equal(complete, layout) {
		panic("mlp: the layout is not from dual.NewLayout")
	}
	return &Network{n.widths, activation, slices.Clone(layout)}
}

// Layout returns the derivatives that its jets hold. The caller must not change it.
func (n *Network) Layout() dual.Layout {
	if n.layout == nil {
		return standard
	}
	return n.layout
}

// Planes returns those of its tiles.
func (n *Network) Planes() Planes { return Planes(len(n.Layout())) }

// Inputs returns the number of inputs.
func (n *Network) Inputs() int { return n.widths[0] }

// Outputs returns the number of outputs.
func (n *Network) Outputs() int { return n.widths[len(n.widths)-1] }

// Shapes returns the matrices that make up the parameter vector.
func (n *Network) Shapes() []optim.Shape {
	shapes := make([]optim.Shape, len(n.widths)-1)
	for l := range shapes {
		shapes[l] = optim.Shape{Rows: n.widths[l] + 1, Cols: n.widths[l+1]}
	}
	return shapes
}

// Len returns the number of parameters.
func (n *Network) Len() int { return optim.Len(n.Shapes()) }

// Init draws Glorot-normal weights and zero biases into params.
//
// A positive widen then multiplies the first layer's weights by that factor, and
// sets each of its biases so that the unit crosses zero at a random point of
// [-1, 1]ⁿ. That spreads steep units over the domain, where sharp fronts need them.
func (n *Network) Init(params []float64, widen float64, rng *rand.Rand) {
	if len(params) != n.Len() {
		panic("mlp: wrong number of parameters")
	}
	rest := params
	for _, s := range n.Shapes() {
		weights := (s.Rows - 1) * s.Cols
		deviation := math.Sqrt(2 / float64(s.Rows-1+s.Cols))
		for i := range weights {
			rest[i] = deviation * rng.NormFloat64()
		}
		clear(rest[weights : weights+s.Cols])
		rest = rest[weights+s.Cols:]
	}
	if widen <= 0 {
		return
	}
	units := n.widths[1]
	biases := params[n.Inputs()*units:]
	for i := range n.Inputs() * units {
		params[i] *= widen
		biases[i%units] -= params[i] * (2*rng.Float64() - 1)
	}
}
