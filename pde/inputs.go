package pde

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
)

// inputs takes each axis to [-1, 1], and a periodic one to a circle. The derivatives of those features
// are in the problem's own coordinates, and so are those of the outputs.
type inputs struct {
	domain Domain
	layout dual.Layout
}

// series holds a feature's value and its derivatives, by order, at each point of a tile.
type series [5][mlp.TilePoints]float64

func (in inputs) Features() (count int) {
	for _, a := range in.domain.axes() {
		if a.Periodic {
			count += 2
		} else if a.used() {
			count++
		}
	}
	return count
}

func (in inputs) Map(dst mlp.Tile, points []field.Point) {
	clear(dst)
	for coordinate, a := range in.domain.axes() {
		var line, sin, cos series
		switch rate := a.rate(); {
		case a.Periodic:
			for i, p := range points {
				sin[0][i], cos[0][i] = math.Sincos(rate * (vectorOf(p)[coordinate] - a.Min))
				for order := 1; order < len(sin); order++ {
					sin[order][i], cos[order][i] = rate*cos[order-1][i], -rate*sin[order-1][i]
				}
			}
			dst = in.store(dst, coordinate, &sin)
			dst = in.store(dst, coordinate, &cos)
		case a.used():
			for i, p := range points {
				line[0][i], line[1][i] = rate*(vectorOf(p)[coordinate]-a.Min)-1, rate
			}
			dst = in.store(dst, coordinate, &line)
		}
	}
}

// store sets a tile's first feature, which depends on one coordinate alone, and returns the rest of the tile.
func (in inputs) store(dst mlp.Tile, coordinate int, feature *series) mlp.Tile {
	for plane, d := range in.layout {
		order := d.Order()
		if d == dual.Derivative(order)*dual.Coordinates[coordinate] || d == dual.Laplacian && coordinate > 0 {
			copy(dst[plane*mlp.TilePoints:], feature[order][:])
		}
	}
	return dst[len(in.layout)*mlp.TilePoints:]
}
