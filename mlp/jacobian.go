package mlp

import (
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// Rows holds one row of a Jacobian for each of a tile's leading points.
type Rows [][]float64

// SetDot sets a column of each row to factor·Σ a·b at that row's point. The sum
// runs over the quantities of a and b, and the given channels.
func (r Rows) SetDot(column int, factor float64, a, b Tile, channels Channels) {
	Planes(Full).SetDot(r, column, factor, a, b, channels)
}

// SetDot is [Rows.SetDot] for tiles of any layout.
func (p Planes) SetDot(r Rows, column int, factor float64, a, b Tile, channels Channels) {
	var sums [TilePoints]float64
	for k := range p.Quantities(a) {
		other := p.Flat(b, k, channels)
		for i, v := range p.Flat(a, k, channels) {
			sums[i%TilePoints] += v * other[i]
		}
	}
	for i, row := range r {
		row[column] = factor * sums[i]
	}
}

// Jacobian is a [Pass.Backward] that keeps the points apart: it stores what
// point i would add to the gradient in the first [Network.Len] values of rows[i].
// It leaves the pass's gradient alone, and does not use up the forward pass, so
// it may be repeated with other adjoints. The pass must be from [Network.NewPass].
func (p *Pass) Jacobian(rows Rows, inAdjoints, outAdjoints Tile) {
	first, last, outputs := &p.hidden[0], p.last(), len(p.output.biases)
	inputs := p.planes.Quantities(inAdjoints)
	if p.planes.Quantities(outAdjoints) != outputs || inputs > first.inputs || len(rows) > TilePoints {
		panic("mlp: tile does not match the network")
	}
	planes := int(p.channels) * TilePoints
	adjoints, spare := p.adjoints[0], p.adjoints[1]

	offset := p.params - (last.units+1)*outputs
	p.layerRows(rows, offset, p.input(len(p.hidden)), last.units, p.byPoint(outAdjoints), outputs)
	p.throughOutput(adjoints, outAdjoints, planes)
	for i := range slices.Backward(p.hidden) {
		l := &p.hidden[i]
		p.throughActivation(l, adjoints, nil)
		offset -= (l.inputs + 1) * l.units
		p.layerRows(rows, offset, p.input(i), l.inputs, l.strided(adjoints), l.units)
		if i > 0 {
			p.throughWeights(i, spare, adjoints, planes)
			adjoints, spare = spare, adjoints
		}
	}

	if len(inAdjoints) > 0 && first.width < first.stride {
		for row := range planes { // Gemv reads the gaps between rows
			clear(adjoints[row*first.stride:][first.width:first.stride])
		}
	}
	skipped := first.inputs - inputs
	for k := range inputs {
		kernel.Gemv(p.planes.Flat(inAdjoints, k, p.channels), adjoints, first.weightsOf(skipped+k))
	}
}

// layerRows fills one layer's stretch of each row: for the weights, the sum over
// channels of the outer product of the point's inputs and adjoints; for the
// biases, the adjoints of its values. Both matrices have a row for each channel
// and point.
func (p *Pass) layerRows(rows Rows, offset int, in kernel.Strided, inputs int, adjoints kernel.Strided, units int) {
	channels := int(p.channels)
	var own [mostPlanes]float64
	for point, row := range rows {
		weights, biases := row[offset:][:inputs*units], row[offset+inputs*units:][:units]
		a := kernel.Strided{Data: in.Data[point*in.Row:], Row: in.Column, Column: TilePoints * in.Row}
		g := adjoints.Data[point*adjoints.Row:]
		if adjoints.Column == 1 && units >= kernel.Lanes {
			product := func(from, n int) {
				b := kernel.Rows{Data: g[from:], Stride: TilePoints * adjoints.Row}
				kernel.Gemm(kernel.Rows{Data: weights[from:], Stride: units}, p.zeros, a, b, inputs, n, channels)
			}
			product(0, units-units%kernel.Lanes)
			if units%kernel.Lanes != 0 {
				product(units-kernel.Lanes, kernel.Lanes) // rows have no padding, so the last vector overlaps
			}
			copy(biases, g)
			continue
		}
		for unit := range units {
			for c := range channels {
				own[c] = g[c*TilePoints*adjoints.Row+unit*adjoints.Column]
			}
			for input := range inputs {
				sum := 0.0
				for c, adjoint := range own[:channels] {
					sum += adjoint * a.Data[input*a.Row+c*a.Column]
				}
				weights[input*units+unit] = sum
			}
			biases[unit] = own[0]
		}
	}
}
