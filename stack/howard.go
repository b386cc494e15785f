package stack

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/optim"
)

// Howard returns a later stage of the stacked PINN of Howard et al.:
//
//	(1-|α|)·(w·û + b) + |α|·N(features, û)
//
// Its parameters are the network's, then w and b for each output, then α.
// It starts with w = 1 and b = 0.
func Howard(features int, hidden []int, outputs int) Stage {
	d := &description{howardKind, features, slices.Clone(hidden), outputs, nil}
	return howardStage{mlp.New(features+outputs, hidden, outputs), d}
}

type howardStage struct {
	network *mlp.Network
	*description
}

func (s howardStage) Shapes() []optim.Shape {
	return append(s.network.Shapes(), optim.Shape{Rows: s.network.Outputs(), Cols: 2}, optim.Shape{Rows: 1, Cols: 1})
}

func (s howardStage) Init(params []float64, start Start, rng *rand.Rand) {
	s.network.Init(params[:s.network.Len()], start.Widen, rng)
	start.silence(params, s.network.Shapes())
	own := params[s.network.Len():]
	for k := range s.network.Outputs() {
		own[2*k], own[2*k+1] = 1, 0
	}
	own[len(own)-1] = start.Alpha
}

func (s howardStage) NewPass() Pass      { return s.newPass(s.network.NewPass()) }
func (s howardStage) NewMixedPass() Pass { return s.newPass(s.network.NewMixedPass()) }

func (s howardStage) newPass(network *mlp.Pass) Pass {
	outputs := s.network.Outputs()
	return &howardPass{
		network: network, weights: s.network.Len(), nonlinear: mlp.NewTile(outputs), scaled: mlp.NewTile(outputs),
		own: make([]float64, 2*outputs+1), gradient: make([]float64, 2*outputs+1),
	}
}

type howardPass struct {
	network                   *mlp.Pass
	weights                   int       // of the network
	own, gradient             []float64 // w and b for each output, then α
	before, nonlinear, scaled mlp.Tile
	channels                  mlp.Channels
}

func (p *howardPass) Load(params []float64) {
	split := len(params) - len(p.own)
	p.network.Load(params[:split])
	copy(p.own, params[split:])
}

func (p *howardPass) Forward(out, in mlp.Tile, channels mlp.Channels) {
	p.before, p.channels = in.Slice(in.Quantities()-out.Quantities(), in.Quantities()), channels
	p.network.Forward(p.nonlinear, in, channels)
	mix := math.Abs(p.own[len(p.own)-1])
	for k := range out.Quantities() {
		jets := floats.ScaleTo(out.Flat(k, channels), (1-mix)*p.own[2*k], p.before.Flat(k, channels))
		floats.AddConst((1-mix)*p.own[2*k+1], out.Flat(k, mlp.Value))
		floats.AddScaled(jets, mix, p.nonlinear.Flat(k, channels))
	}
}

func (p *howardPass) Backward(beforeAdjoints, outAdjoints mlp.Tile) {
	last := len(p.own) - 1
	mix, sign := math.Abs(p.own[last]), math.Copysign(1, p.own[last])
	for k := range outAdjoints.Quantities() {
		floats.ScaleTo(p.scaled.Flat(k, p.channels), mix, outAdjoints.Flat(k, p.channels))
	}
	p.network.Backward(beforeAdjoints, p.scaled)
	for k := range outAdjoints.Quantities() {
		adjoints := outAdjoints.Flat(k, p.channels)
		byWeight := floats.Dot(adjoints, p.before.Flat(k, p.channels))
		byBias := floats.Sum(outAdjoints.Flat(k, mlp.Value))
		p.gradient[2*k] += (1 - mix) * byWeight
		p.gradient[2*k+1] += (1 - mix) * byBias
		byNetwork := floats.Dot(adjoints, p.nonlinear.Flat(k, p.channels))
		p.gradient[last] += sign * (byNetwork - p.own[2*k]*byWeight - p.own[2*k+1]*byBias)
		floats.AddScaled(beforeAdjoints.Flat(k, p.channels), (1-mix)*p.own[2*k], adjoints)
	}
}

func (p *howardPass) BackwardRows(rows mlp.Rows, beforeAdjoints, outAdjoints mlp.Tile) {
	last := len(p.own) - 1
	mix, sign := math.Abs(p.own[last]), math.Copysign(1, p.own[last])
	floats.ScaleTo(p.scaled, mix, outAdjoints)
	p.network.Jacobian(rows, beforeAdjoints, p.scaled)
	rows.SetDot(p.weights+last, sign, outAdjoints, p.nonlinear, p.channels)
	for k := range outAdjoints.Quantities() {
		adjoints := outAdjoints.Flat(k, p.channels)
		rows.SetDot(p.weights+2*k, 1, outAdjoints.Slice(k, k+1), p.before.Slice(k, k+1), p.channels)
		for i, row := range rows {
			own := row[p.weights:]
			byWeight, byBias := own[2*k], adjoints[i]
			own[2*k], own[2*k+1] = (1-mix)*byWeight, (1-mix)*byBias
			own[last] -= sign * (p.own[2*k]*byWeight + p.own[2*k+1]*byBias)
		}
		floats.AddScaled(beforeAdjoints.Flat(k, p.channels), (1-mix)*p.own[2*k], adjoints)
	}
}

func (p *howardPass) Gradient(dst []float64) {
	split := len(dst) - len(p.own)
	p.network.Gradient(dst[:split])
	copy(dst[split:], p.gradient)
	clear(p.gradient)
}
