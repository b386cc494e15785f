package mlp

import (
	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// TilePoints is the number of points that go through a network together, few
// enough that a layer's work stays in the first-level cache.
const TilePoints = 16

// standard is the layout of a [dual.Jet].
var standard = dual.Layout{dual.U, dual.X, dual.T, dual.XX}

// quantityLen is the room that one quantity takes in a Tile of that layout.
const quantityLen = int(Full) * TilePoints

// Channels says how many leading derivatives of a layout are computed. The cost
// is proportional to it.
type Channels int

// The channels of the standard layout.
const (
	None     Channels = iota
	Value             // u
	Slope             // and u_x
	Gradient          // and u_t
	Full              // and u_xx
)

// Tile holds the jets of some quantities at [TilePoints] points. Those of
// quantity k fill four planes of TilePoints values each: u, u_x, u_t and u_xx.
// A channel that was not computed holds an arbitrary value. The methods panic
// if a quantity, point or channel is out of range.
//
// A network of another layout has a plane for each of its derivatives. Its
// tiles are made and read by its [Planes], and not by these methods.
type Tile []float64

// NewTile returns a zero tile for the given number of quantities.
func NewTile(quantities int) Tile { return kernel.Aligned(quantities * quantityLen) }

// Quantities returns how many quantities the tile holds.
func (t Tile) Quantities() int { return len(t) / quantityLen }

// Slice returns the tile of quantities from to to-1, which shares t's memory.
func (t Tile) Slice(from, to int) Tile { return t[from*quantityLen : to*quantityLen : len(t)] }

// planes returns the stretch from a point's value to its last channel, which
// fits into the quantity only if the point is in range.
func (t Tile) planes(quantity, point int) *[3*TilePoints + 1]float64 {
	return (*[3*TilePoints + 1]float64)(t.Flat(quantity, Full)[point:])
}

// At returns the jet of a quantity at a point.
func (t Tile) At(quantity, point int) dual.Jet {
	p := t.planes(quantity, point)
	return dual.Jet{U: p[0], X: p[TilePoints], T: p[2*TilePoints], XX: p[3*TilePoints]}
}

// Set stores the jet of a quantity at a point.
func (t Tile) Set(quantity, point int, j dual.Jet) {
	p := t.planes(quantity, point)
	p[0], p[TilePoints], p[2*TilePoints], p[3*TilePoints] = j.U, j.X, j.T, j.XX
}

// Add adds j to the jet of a quantity at a point.
func (t Tile) Add(quantity, point int, j dual.Jet) {
	p := t.planes(quantity, point)
	p[0] += j.U
	p[TilePoints] += j.X
	p[2*TilePoints] += j.T
	p[3*TilePoints] += j.XX
}

// Flat returns the leading channels of one quantity as a plain vector, for
// linear operations, which treat all channels alike.
func (t Tile) Flat(quantity int, channels Channels) []float64 {
	return (*[quantityLen]float64)(t[quantity*quantityLen:])[:int(channels)*TilePoints]
}

// Planes is the number that each quantity has in a tile: the length of a layout.
// Its methods are those of a [Tile], for any layout.
type Planes int

// mostPlanes is the length of the layout that holds every derivative.
const mostPlanes = 24

func (p Planes) room() int { return int(p) * TilePoints }

// NewTile returns a zero tile for the given number of quantities.
func (p Planes) NewTile(quantities int) Tile { return kernel.Aligned(quantities * p.room()) }

// Quantities returns how many quantities a tile holds.
func (p Planes) Quantities(t Tile) int { return len(t) / p.room() }

// Slice returns the tile of quantities from to to-1, which shares t's memory.
func (p Planes) Slice(t Tile, from, to int) Tile { return t[from*p.room() : to*p.room() : len(t)] }

// Flat returns the leading channels of one quantity: plane after plane, each with a value for each point.
func (p Planes) Flat(t Tile, quantity int, channels Channels) []float64 {
	return flat(t, p.room(), quantity, channels)
}

func flat[T kernel.Float](tile []T, room, quantity int, channels Channels) []T {
	end := (quantity + 1) * room
	return tile[end-room : end : end][:int(channels)*TilePoints]
}
