package mlp

import (
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// backward folds the last two channels with the given weights, unless they are nil.
func (p *layers[T]) backward(inAdjoints, outAdjoints, slopes []T, fold []T) {
	first, channels := &p.hidden[0], p.channels
	if fold != nil {
		channels--
		p.foldInput(fold)
	}
	rows := int(channels) * TilePoints
	p.addOutputGradient(outAdjoints)

	last := p.last()
	adjoints, spare := kernel.RowsOf[T]{Data: p.adjoints[0], Stride: last.stride}, p.adjoints[1]
	if fold == nil {
		p.throughOutput(adjoints.Data, outAdjoints, rows)
	} else {
		p.throughOutput(adjoints.Data, outAdjoints, rows-TilePoints)
		p.throughOutput(adjoints.Data[(rows-TilePoints)*last.stride:], slopes, TilePoints)
	}
	p.throughActivation(last, adjoints.Data, fold)
	for i := range slices.Backward(p.hidden) {
		l, a := &p.hidden[i], p.input(i)
		gradient := kernel.RowsOf[T]{Data: l.gradient[l.inputs*l.stride:]}
		kernel.Gemm(gradient, gradient, kernel.StridedOf[T]{Data: p.ones}, adjoints, 1, l.width, TilePoints)
		if i > 0 {
			p.throughWeights(i, spare, adjoints.Data, rows)
			p.throughActivation(&p.hidden[i-1], spare, fold) // before the next product, which reads the folded jets
		}
		gradient = l.rows(l.gradient)
		kernel.Gemm(gradient, gradient, transposed(a), adjoints, l.inputs, l.width, rows)
		if i > 0 {
			adjoints, spare = kernel.RowsOf[T]{Data: spare, Stride: a.Row}, adjoints.Data
		}
	}

	if first.width < first.stride {
		// Gemv reads the gaps between rows, where another layer may have left a NaN.
		for row := range rows {
			clear(adjoints.Data[row*first.stride:][first.width:first.stride])
		}
	}
	skipped := first.inputs - len(inAdjoints)/p.room
	for k := range len(inAdjoints) / p.room {
		kernel.Gemv(flat(inAdjoints, p.room, k, channels), adjoints.Data, first.weightsOf(skipped+k))
		if fold != nil {
			pair, weights := p.lastTwo(inAdjoints, k), (*[2 * TilePoints]T)(fold)
			for i, v := range pair[:TilePoints] {
				pair[i], pair[TilePoints+i] = weights[i]*v, weights[TilePoints+i]*v
			}
		}
	}
}

func (p *layers[T]) lastTwo(t []T, quantity int) *[2 * TilePoints]T {
	return (*[2 * TilePoints]T)(flat(t, p.room, quantity, p.channels)[(p.channels-2)*TilePoints:])
}

// foldInput replaces the input, which is the caller's, by a folded copy.
func (p *layers[T]) foldInput(fold []T) {
	copy(p.foldedIn, p.in)
	p.in = p.foldedIn
	for k := range len(p.in) / p.room {
		pair, weights := p.lastTwo(p.in, k), (*[2 * TilePoints]T)(fold)
		for i := range TilePoints {
			pair[i] = weights[i]*pair[i] + weights[TilePoints+i]*pair[TilePoints+i]
		}
	}
}

func (p *layers[T]) addOutputGradient(outAdjoints []T) {
	for k := range p.output.biases {
		var sum T
		for _, g := range flat(outAdjoints, p.room, k, Value) {
			sum += g
		}
		p.output.biasGradient[k] += sum
	}
	last := p.last()
	gradient, adjoints := last.rows(p.output.gradient), transposed(p.byPoint(outAdjoints))
	kernel.Gemm(gradient, gradient, adjoints, last.rows(last.jets),
		len(p.output.biases), last.width, int(p.channels)*TilePoints)
}

// throughOutput takes the first rows of the outputs' adjoints back to the last hidden layer.
func (p *layers[T]) throughOutput(dst []T, adjoints []T, rows int) {
	last := p.last()
	kernel.Gemm(last.rows(dst), p.zeros, p.byPoint(adjoints), last.rows(p.output.weights),
		rows, last.width, len(p.output.biases))
}

// throughWeights takes the first rows of the adjoints of hidden layer i's sums back to the layer before.
func (p *layers[T]) throughWeights(i int, dst, adjoints []T, rows int) {
	l, before := &p.hidden[i], &p.hidden[i-1]
	kernel.Gemm(before.rows(dst), p.zeros, l.strided(adjoints), before.rows(l.transposed), rows, before.width, l.units)
}

func transposed[T kernel.Float](m kernel.StridedOf[T]) kernel.StridedOf[T] {
	return kernel.StridedOf[T]{Data: m.Data, Row: m.Column, Column: m.Row}
}

func (p *layers[T]) throughActivation(l *hiddenLayer[T], adjoints, fold []T) {
	if fold == nil {
		l.rule.backward(adjoints, p.channels)
	} else {
		kernel.FoldBack(adjoints, l.jets, fold, l.width, l.stride, int(p.channels))
	}
}

// moveGradient moves the accumulated gradient to dst, and starts a new one.
func (p *layers[T]) moveGradient(dst []T) {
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
	kernel.Transpose(kernel.RowsOf[T]{Data: dst, Stride: outputs}, last.rows(p.output.gradient), outputs, last.units)
	copy(dst[last.units*outputs:], p.output.biasGradient)
	clear(p.output.gradient)
	clear(p.output.biasGradient)
}
