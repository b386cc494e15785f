package mlp

import (
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// tilesPerSum is how many tiles add their gradients in float32 before the sum
// moves to float64. It keeps the rounding error from growing with the points.
const tilesPerSum = 32

// mixedLayers puts layers in float32 between tiles and parameters in float64.
type mixedLayers struct {
	single                      layers[float32]
	vector                      []float32 // the parameters or a gradient, in passing
	in, out, inAdjoints, slopes []float32 // tiles
	fold                        [2 * TilePoints]float32
	gradient                    []float64
	tiles                       int // since the gradient was last moved out
}

func newMixedLayers(n *Network) *mixedLayers {
	tile := func(quantities int) []float32 { return kernel.AlignedOf[float32](quantities * n.Planes().room()) }
	return &mixedLayers{
		single: newLayers[float32](n), vector: kernel.AlignedOf[float32](n.Len()), gradient: kernel.Aligned(n.Len()),
		in: tile(n.Inputs()), inAdjoints: tile(n.Inputs()), out: tile(n.Outputs()), slopes: tile(n.Outputs()),
	}
}

func (m *mixedLayers) load(params []float64) {
	kernel.Narrow(m.vector, params)
	m.single.load(m.vector)
}

func (m *mixedLayers) forward(out, in Tile, channels Channels) {
	kernel.Narrow(m.in, in)
	m.single.forward(m.out, m.in, channels)
	m.widen(out, m.out, channels)
}

func (m *mixedLayers) backward(inAdjoints, outAdjoints, slopes Tile, fold []float64) {
	var narrowFold []float32
	if fold != nil {
		narrowFold = m.fold[:]
		kernel.Narrow(narrowFold, fold)
		kernel.Narrow(m.slopes, slopes)
	}
	kernel.Narrow(m.out, outAdjoints)
	m.single.backward(m.inAdjoints[:len(inAdjoints)], m.out, m.slopes, narrowFold)
	m.widen(inAdjoints, m.inAdjoints, m.single.channels)
	if m.tiles++; m.tiles%tilesPerSum == 0 {
		m.single.moveGradient(m.vector)
		for i, g := range m.vector {
			m.gradient[i] += float64(g)
		}
	}
}

func (m *mixedLayers) moveGradient(dst []float64) {
	m.single.moveGradient(m.vector)
	kernel.Widen(dst, m.vector)
	if m.tiles >= tilesPerSum {
		floats.Add(dst, m.gradient)
		clear(m.gradient)
	}
	m.tiles = 0
}

// widen leaves the other channels of dst alone, as a pass in float64 does.
func (m *mixedLayers) widen(dst Tile, src []float32, channels Channels) {
	room := m.single.room
	for k := range len(dst) / room {
		kernel.Widen(flat(dst, room, k, channels), flat(src, room, k, channels))
	}
}
