// Package residual is the correction block of the stacked-residual PINN
// (Eshkofti and Barreau, arXiv 2503.14222):
//
//	û + |α|·N(features, û)
//
// where û is an earlier estimate, N is a network and α is learned.
package residual

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/optim"
)

// Block is the shape of one correction block. Its parameters are those of its
// network, followed by α.
type Block struct {
	network *mlp.Network
}

// New returns a block that corrects an estimate of the given number of outputs.
// Its inputs are the features followed by that estimate.
func New(features int, hidden []int, outputs int) *Block {
	return Of(mlp.New(features+outputs, hidden, outputs))
}

// Of returns the block of any network whose last inputs are the estimate.
func Of(network *mlp.Network) *Block { return &Block{network} }

// Shapes returns the matrices that make up the parameter vector.
func (b *Block) Shapes() []optim.Shape {
	return append(b.network.Shapes(), optim.Shape{Rows: 1, Cols: 1})
}

// Len returns the number of parameters.
func (b *Block) Len() int { return b.network.Len() + 1 }

// Init sets α, and draws the network as [mlp.Network.Init] does.
func (b *Block) Init(params []float64, alpha, widen float64, rng *rand.Rand) {
	last := len(params) - 1
	b.network.Init(params[:last], widen, rng)
	params[last] = alpha
}

// Pass evaluates a block on one tile at a time. Its methods follow [mlp.Pass].
type Pass struct {
	network              *mlp.Pass
	weights, outputs     int // of the network
	planes               mlp.Planes
	alpha, scaleGradient float64
	channels             mlp.Channels
	correction, scaled   mlp.Tile
}

// NewPass returns a pass whose parameters are all zero.
func (b *Block) NewPass() *Pass { return b.newPass(b.network.NewPass()) }

// NewMixedPass is [Block.NewPass] over [mlp.Network.NewMixedPass].
func (b *Block) NewMixedPass() *Pass { return b.newPass(b.network.NewMixedPass()) }

func (b *Block) newPass(network *mlp.Pass) *Pass {
	outputs, planes := b.network.Outputs(), b.network.Planes()
	return &Pass{
		network: network, weights: b.network.Len(), outputs: outputs, planes: planes,
		correction: planes.NewTile(outputs), scaled: planes.NewTile(outputs),
	}
}

// jets returns the channels in use of a tile's quantity k.
func (p *Pass) jets(t mlp.Tile, k int) []float64 { return p.planes.Flat(t, k, p.channels) }

// addTo adds the jets of each output to those in dst.
func (p *Pass) addTo(dst, t mlp.Tile) {
	for k := range p.outputs {
		floats.Add(p.jets(dst, k), p.jets(t, k))
	}
}

// Load copies the parameters that later calls use.
func (p *Pass) Load(params []float64) {
	last := len(params) - 1
	p.network.Load(params[:last])
	p.alpha = params[last]
}

// Forward sets out to the corrected estimate.
func (p *Pass) Forward(out, in mlp.Tile, channels mlp.Channels) {
	p.channels = channels
	p.network.Forward(p.correction, in, channels)
	estimate := in[len(in)-len(out):]
	for k := range p.outputs {
		floats.AddScaledTo(p.jets(out, k), p.jets(estimate, k), math.Abs(p.alpha), p.jets(p.correction, k))
	}
}

// Backward turns the adjoints of the corrected estimate into those of the
// earlier one, and adds to the pass's gradient.
func (p *Pass) Backward(estimateAdjoints, outAdjoints mlp.Tile) {
	for k := range p.outputs {
		adjoints := p.jets(outAdjoints, k)
		floats.ScaleTo(p.jets(p.scaled, k), math.Abs(p.alpha), adjoints)
		p.scaleGradient += floats.Dot(adjoints, p.jets(p.correction, k))
	}
	p.network.Backward(estimateAdjoints, p.scaled)
	p.addTo(estimateAdjoints, outAdjoints)
}

// Jacobian is a [Pass.Backward] that keeps the points apart, as [mlp.Pass.Jacobian] does.
func (p *Pass) Jacobian(rows mlp.Rows, estimateAdjoints, outAdjoints mlp.Tile) {
	floats.ScaleTo(p.scaled, math.Abs(p.alpha), outAdjoints)
	p.network.Jacobian(rows, estimateAdjoints, p.scaled)
	p.planes.SetDot(rows, p.weights, math.Copysign(1, p.alpha), outAdjoints, p.correction, p.channels)
	p.addTo(estimateAdjoints, outAdjoints)
}

// Gradient moves the accumulated gradient to dst, and starts a new one. At
// α = 0 it takes the derivative from one side, so that α can leave zero.
func (p *Pass) Gradient(dst []float64) {
	last := len(dst) - 1
	p.network.Gradient(dst[:last])
	dst[last] = math.Copysign(1, p.alpha) * p.scaleGradient
	p.scaleGradient = 0
}
