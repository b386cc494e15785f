package mlp

import (
	"slices"

	"github.com/stackpinn/stackpinn/internal/kernel"
)

// Backward takes the derivatives of some scalar with respect to the outputs of
// the last [Pass.Forward], and adds those with respect to the parameters to the
// pass's gradient. It stores the derivatives with respect to the last
// inAdjoints.Quantities() inputs in inAdjoints, which may be nil.
//
// It uses up that forward pass: each allows one reverse pass.
func (p *Pass) Backward(inAdjoints, outAdjoints Tile) {
	if len(p.output.biases) == 1 {
		p.BackwardJoined(inAdjoints, outAdjoints, outAdjoints, p.ones)
	} else {
		p.backward(inAdjoints, outAdjoints, nil, nil)
	}
}

// BackwardJoined is a faster [Pass.Backward] for a scalar that depends on the
// outputs only through the jet of one function y of them, taken point by point.
// It also needs that jet's adjoints and, in the values of slopes, the derivative
// of y with respect to each output.
//
// The jet of y is linear in the last two of three or four channels, with the same
// factor for both. So their adjoints stay proportional through every layer, and
// are folded into one channel.
func (p *Pass) BackwardJoined(inAdjoints, outAdjoints, yAdjoints, slopes Tile) {
	if yAdjoints.Quantities() != 1 || len(slopes) != len(outAdjoints) {
		panic("mlp: tile does not match the network")
	}
	var fold []float64
	if p.channels >= Gradient {
		fold = yAdjoints.Flat(0, p.channels)[(p.channels-2)*TilePoints:]
	}
	p.backward(inAdjoints, outAdjoints, slopes, fold)
}

// backward folds the last two channels with the given weights, unless they are nil.
func (p *Pass) backward(inAdjoints, outAdjoints, slopes Tile, fold []float64) {
	first, channels := &p.hidden[0], p.channels
	if outAdjoints.Quantities() != len(p.output.biases) || inAdjoints.Quantities() > first.inputs {
		panic("mlp: tile does not match the network")
	}
	if fold != nil {
		channels--
		p.foldInput(fold)
	}
	rows := int(channels) * TilePoints
	p.addOutputGradient(outAdjoints)

	last := p.last()
	adjoints, spare := kernel.Rows{Data: p.adjoints[0], Stride: last.stride}, p.adjoints[1]
	if fold == nil {
		p.throughOutput(adjoints.Data, outAdjoints, rows)
	} else {
		p.throughOutput(adjoints.Data, outAdjoints, rows-TilePoints)
		p.throughOutput(adjoints.Data[(rows-TilePoints)*last.stride:], slopes, TilePoints)
	}
	p.throughTanh(last, adjoints.Data, fold)
	for i := range slices.Backward(p.hidden) {
		l, a := &p.hidden[i], p.input(i)
		gradient := kernel.Rows{Data: l.gradient[l.inputs*l.stride:]}
		kernel.Gemm(gradient, gradient, kernel.Strided{Data: p.ones}, adjoints, 1, l.width, TilePoints)
		if i > 0 {
			kernel.Gemm(kernel.Rows{Data: spare, Stride: a.Row}, p.zeros, kernel.Strided{Data: adjoints.Data, Row: l.stride, Column: 1},
				kernel.Rows{Data: l.transposed, Stride: a.Row}, rows, p.hidden[i-1].width, l.units)
			p.throughTanh(&p.hidden[i-1], spare, fold) // before the next product, which reads the folded jets
		}
		gradient = kernel.Rows{Data: l.gradient, Stride: l.stride}
		kernel.Gemm(gradient, gradient, kernel.Strided{Data: a.Data, Row: a.Column, Column: a.Row}, adjoints, l.inputs, l.width, rows)
		if i > 0 {
			adjoints, spare = kernel.Rows{Data: spare, Stride: a.Row}, adjoints.Data
		}
	}

	if first.width < first.stride {
		// Gemv reads the gaps between rows, where another layer may have left a NaN.
		for row := range rows {
			clear(adjoints.Data[row*first.stride:][first.width:first.stride])
		}
	}
	skipped := first.inputs - inAdjoints.Quantities()
	for k := range inAdjoints.Quantities() {
		kernel.Gemv(inAdjoints.Flat(k, channels), adjoints.Data, first.weights[(skipped+k)*first.stride:][:first.stride])
		if fold != nil {
			pair, weights := p.lastTwo(inAdjoints, k), (*channelPair)(fold)
			for i, v := range pair[:TilePoints] {
				pair[i], pair[TilePoints+i] = weights[i]*v, weights[TilePoints+i]*v
			}
		}
	}
}

type channelPair = [2 * TilePoints]float64

func (p *Pass) lastTwo(t Tile, quantity int) *channelPair {
	return (*channelPair)(t.Flat(quantity, p.channels)[(p.channels-2)*TilePoints:])
}

// foldInput replaces the input, which is the caller's, by a folded copy.
func (p *Pass) foldInput(fold []float64) {
	copy(p.foldedIn, p.in)
	p.in = p.foldedIn
	for k := range p.in.Quantities() {
		pair, weights := p.lastTwo(p.in, k), (*channelPair)(fold)
		for i := range TilePoints {
			pair[i] = weights[i]*pair[i] + weights[TilePoints+i]*pair[TilePoints+i]
		}
	}
}

func (p *Pass) addOutputGradient(outAdjoints Tile) {
	for k := range p.output.biases {
		var sum float64
		for _, g := range outAdjoints.Flat(k, Value) {
			sum += g
		}
		p.output.biasGradient[k] += sum
	}
	last := p.last()
	gradient := kernel.Rows{Data: p.output.gradient, Stride: last.stride}
	kernel.Gemm(gradient, gradient, kernel.Strided{Data: outAdjoints, Row: quantityLen, Column: 1},
		kernel.Rows{Data: last.jets, Stride: last.stride}, len(p.output.biases), last.width, int(p.channels)*TilePoints)
}

// throughOutput takes the first rows of the outputs' adjoints back to the last hidden layer.
func (p *Pass) throughOutput(dst []float64, adjoints Tile, rows int) {
	last := p.last()
	kernel.Gemm(kernel.Rows{Data: dst, Stride: last.stride}, p.zeros, kernel.Strided{Data: adjoints, Row: 1, Column: quantityLen},
		kernel.Rows{Data: p.output.weights, Stride: last.stride}, rows, last.width, len(p.output.biases))
}

func (p *Pass) throughTanh(l *hiddenLayer, adjoints, fold []float64) {
	if fold == nil {
		kernel.ChainBack(adjoints, l.jets, TilePoints*l.stride, int(p.channels))
	} else {
		kernel.FoldBack(adjoints, l.jets, fold, l.width, l.stride, int(p.channels))
	}
}

// Gradient moves the accumulated gradient to dst, and starts a new one.
func (p *Pass) Gradient(dst []float64) {
	if len(dst) != p.params {
		panic("mlp: wrong number of parameters")
	}
	for i := range p.hidden {
		l := &p.hidden[i]
		if l.units == l.stride {
			copy(dst, l.gradient)
		} else {
			for row := range l.inputs + 1 {
				copy(dst[row*l.units:], l.gradient[row*l.stride:][:l.units])
			}
		}
		clear(l.gradient)
		dst = dst[(l.inputs+1)*l.units:]
	}
	last, outputs := p.last(), len(p.output.biases)
	kernel.Transpose(kernel.Rows{Data: dst, Stride: outputs}, kernel.Rows{Data: p.output.gradient, Stride: last.stride}, outputs, last.units)
	copy(dst[last.units*outputs:], p.output.biasGradient)
	clear(p.output.gradient)
	clear(p.output.biasGradient)
}
