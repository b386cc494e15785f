package mlp

import (
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// layers does the work of a [Pass] in one precision. Its slices of jets are laid
// out as tiles.
type layers[T kernel.Float] struct {
	params   int
	room     int // of a quantity in a tile
	hidden   []hiddenLayer[T]
	output   outputLayer[T]
	in       []T
	channels Channels

	// adjoints are those of the current hidden layer and of the one before.
	adjoints [2][]T
	foldedIn []T
	zeros    kernel.RowsOf[T]
	ones     []T
}

// hiddenLayer keeps its units as [channel][point][unit], so that the forward
// product and both reverse products are one kernel with different strides.
// Padding units have zero weights, and so stay zero under either activation.
type hiddenLayer[T kernel.Float] struct {
	inputs, units int
	width         int // units, padded to whole vectors
	stride        int // from one row to the next
	weights       []T // (inputs+1)×stride, biases last
	transposed    []T // units×(stride of the layer before); not for the first layer
	gradient      []T // like weights
	jets          []T // the layer's output
	rule          chainRule[T]
}

// rows returns a block of the layer's as a matrix.
func (l *hiddenLayer[T]) rows(block []T) kernel.RowsOf[T] {
	return kernel.RowsOf[T]{Data: block, Stride: l.stride}
}

// strided is rows for the left side of a product.
func (l *hiddenLayer[T]) strided(block []T) kernel.StridedOf[T] {
	return kernel.StridedOf[T]{Data: block, Row: l.stride, Column: 1}
}

// weightsOf returns those that one input feeds.
func (l *hiddenLayer[T]) weightsOf(input int) []T { return l.weights[input*l.stride:][:l.stride] }

// outputLayer is narrow, so it keeps one padded row of weights for each output.
type outputLayer[T kernel.Float] struct {
	weights, gradient    []T
	biases, biasGradient []T
}

func newLayers[T kernel.Float](n *Network) layers[T] {
	room := n.Planes().room()
	p := layers[T]{params: n.Len(), room: room, hidden: make([]hiddenLayer[T], len(n.widths)-2)}
	widest := 0
	for i := range p.hidden {
		l := &p.hidden[i]
		l.inputs, l.units = n.widths[i], n.widths[i+1]
		l.width, l.stride = kernel.Pad(l.units), kernel.Stride[T](l.units)
		l.weights = kernel.AlignedOf[T]((l.inputs + 1) * l.stride)
		l.gradient = kernel.AlignedOf[T](len(l.weights))
		l.jets = kernel.AlignedOf[T](room * l.stride)
		l.rule = newChainRule(n, l.jets, TilePoints*l.stride)
		if i > 0 {
			l.transposed = kernel.AlignedOf[T](l.units * kernel.Stride[T](l.inputs))
		}
		widest = max(widest, l.stride)
	}
	size := n.Outputs() * p.last().stride
	p.output = outputLayer[T]{
		weights: kernel.AlignedOf[T](size), biases: kernel.AlignedOf[T](n.Outputs()),
		gradient: kernel.AlignedOf[T](size), biasGradient: kernel.AlignedOf[T](n.Outputs()),
	}
	p.adjoints = [2][]T{kernel.AlignedOf[T](room * widest), kernel.AlignedOf[T](room * widest)}
	p.zeros = kernel.RowsOf[T]{Data: kernel.AlignedOf[T](widest)}
	p.foldedIn, p.ones = kernel.AlignedOf[T](n.Inputs()*room), slices.Repeat([]T{1}, room)
	return p
}

func (p *layers[T]) last() *hiddenLayer[T] { return &p.hidden[len(p.hidden)-1] }

func (p *layers[T]) load(params []T) {
	for i := range p.hidden {
		l := &p.hidden[i]
		for row := range l.inputs + 1 {
			copy(l.weights[row*l.stride:], params[row*l.units:][:l.units])
		}
		if i > 0 {
			weights := kernel.RowsOf[T]{Data: params, Stride: l.units}
			kernel.Transpose(p.hidden[i-1].rows(l.transposed), weights, l.inputs, l.units)
		}
		params = params[(l.inputs+1)*l.units:]
	}
	last, outputs := p.last(), len(p.output.biases)
	kernel.Transpose(last.rows(p.output.weights), kernel.RowsOf[T]{Data: params, Stride: outputs}, last.units, outputs)
	copy(p.output.biases, params[last.units*outputs:])
}

// byPoint returns a tile as a matrix with a row for each channel and point.
func (p *layers[T]) byPoint(tile []T) kernel.StridedOf[T] {
	return kernel.StridedOf[T]{Data: tile, Row: 1, Column: p.room}
}

// input returns the input of hidden layer i in that form.
func (p *layers[T]) input(i int) kernel.StridedOf[T] {
	if i == 0 {
		return p.byPoint(p.in)
	}
	return p.hidden[i-1].strided(p.hidden[i-1].jets)
}

func (p *layers[T]) forward(out, in []T, channels Channels) {
	p.in, p.channels = in, channels
	for i := range p.hidden {
		l, a := &p.hidden[i], p.input(i)
		plane := TilePoints * l.stride
		weights := l.rows(l.weights)
		biases := kernel.RowsOf[T]{Data: l.weightsOf(l.inputs)}
		sums := l.rows(l.rule.sums())
		kernel.Gemm(sums, biases, a, weights, TilePoints, l.width, l.inputs)
		if channels > Value {
			sums.Data, a.Data = sums.Data[plane:], a.Data[TilePoints*a.Row:]
			kernel.Gemm(sums, p.zeros, a, weights, int(channels-1)*TilePoints, l.width, l.inputs)
		}
		l.rule.forward(channels)
	}
	last := p.last()
	for k, bias := range p.output.biases {
		jets := flat(out, p.room, k, channels)
		kernel.Gemv(jets, last.jets, p.output.weights[k*last.stride:][:last.stride])
		for i := range jets[:TilePoints] {
			jets[i] += bias
		}
	}
}
