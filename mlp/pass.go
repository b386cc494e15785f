package mlp

import "slices"

// Pass evaluates a network on one tile at a time and accumulates gradients.
// It holds a padded copy of the parameters and allocates nothing after
// [Network.NewPass]. Each goroutine needs its own.
type Pass struct {
	layers[float64]              // of a mixed pass, only params, channels and ones are set
	mixed           *mixedLayers // nil in float64

	inputs, outputs int
	planes          Planes
	folds           bool // whether the kernels can fold two channels of its reverse pass
}

func (n *Network) newPass(l layers[float64], mixed *mixedLayers) *Pass {
	return &Pass{l, mixed, n.Inputs(), n.Outputs(), n.Planes(), n.fused()}
}

// NewPass returns a pass in float64, whose parameters are all zero.
func (n *Network) NewPass() *Pass { return n.newPass(newLayers[float64](n), nil) }

// NewMixedPass is [Network.NewPass] for a faster pass whose layers compute in
// float32. Its parameters, tiles and gradient are still float64. Jets and
// gradients are right to about a millionth of their norm, which
// serves stochastic training but not a line search or finite differences.
func (n *Network) NewMixedPass() *Pass {
	ones := slices.Repeat(Tile{1}, n.Planes().room())
	return n.newPass(layers[float64]{params: n.Len(), ones: ones}, newMixedLayers(n))
}

// Load copies the parameters that later calls use.
func (p *Pass) Load(params []float64) {
	if len(params) != p.params {
		panic("mlp: wrong number of parameters")
	}
	if p.mixed != nil {
		p.mixed.load(params)
	} else {
		p.load(params)
	}
}

// Forward sets the given channels of out to the network's outputs for in, which
// must stay unchanged until the matching [Pass.Backward].
func (p *Pass) Forward(out, in Tile, channels Channels) {
	if len(in) != p.inputs*p.planes.room() || len(out) != p.outputs*p.planes.room() {
		panic("mlp: tile does not match the network")
	}
	p.channels = channels
	if p.mixed != nil {
		p.mixed.forward(out, in, channels)
	} else {
		p.forward(out, in, channels)
	}
}

// Backward takes the derivatives of some scalar with respect to the outputs of
// the last [Pass.Forward], and adds those with respect to the parameters to the
// pass's gradient. It stores the derivatives with respect to the last
// inAdjoints.Quantities() inputs in inAdjoints, which may be nil.
//
// It uses up that forward pass: each allows one reverse pass.
func (p *Pass) Backward(inAdjoints, outAdjoints Tile) {
	if p.outputs == 1 {
		p.BackwardJoined(inAdjoints, outAdjoints, outAdjoints, p.ones)
	} else {
		p.reverse(inAdjoints, outAdjoints, nil, nil)
	}
}

// BackwardJoined is a faster [Pass.Backward] for a scalar that depends on the
// outputs only through the jet of one function y of them, taken point by point.
// It also needs that jet's adjoints and, in the values of slopes, the derivative
// of y with respect to each output.
//
// The jet of y is linear in the last two of three or four channels, with the same
// factor for both. So their adjoints stay proportional through every layer, and
// are folded into one channel. Only tanh on the standard layout gains by it.
func (p *Pass) BackwardJoined(inAdjoints, outAdjoints, yAdjoints, slopes Tile) {
	if len(yAdjoints) != p.planes.room() || len(slopes) != len(outAdjoints) {
		panic("mlp: tile does not match the network")
	}
	var fold []float64
	if p.folds && p.channels >= Gradient {
		fold = yAdjoints.Flat(0, p.channels)[(p.channels-2)*TilePoints:]
	}
	p.reverse(inAdjoints, outAdjoints, slopes, fold)
}

func (p *Pass) reverse(inAdjoints, outAdjoints, slopes Tile, fold []float64) {
	if len(outAdjoints) != p.outputs*p.planes.room() || len(inAdjoints) > p.inputs*p.planes.room() {
		panic("mlp: tile does not match the network")
	}
	if p.mixed != nil {
		p.mixed.backward(inAdjoints, outAdjoints, slopes, fold)
	} else {
		p.backward(inAdjoints, outAdjoints, slopes, fold)
	}
}

// Gradient moves the accumulated gradient to dst, and starts a new one.
func (p *Pass) Gradient(dst []float64) {
	if len(dst) != p.params {
		panic("mlp: wrong number of parameters")
	}
	if p.mixed != nil {
		p.mixed.moveGradient(dst)
	} else {
		p.moveGradient(dst)
	}
}
