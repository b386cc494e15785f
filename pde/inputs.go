package pde

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
)

// harmonics is the number of those of a periodic axis that are inputs.
const harmonics = 6

// inputs are a network's features, axis after axis. Their derivatives are in the problem's own coordinates.
//
// The coarse ones take an axis to [-1, 1], or a periodic one to a circle. The fine ones follow: a periodic axis's
// higher harmonics, and in space the logarithm of the distance from the axis's ends. Corners and boundary layers
// lie there, and are smooth functions of that logarithm. It is zero without a layer.
type inputs struct {
	domain Domain
	layer  float64 // as in a network
	layout dual.Layout
}

// series holds a function's value and its derivatives, by order.
type series [5]float64

// count returns how many features a coordinate has, and how many of those are coarse.
func (in inputs) count(coordinate int) (all, coarse int) {
	a := in.domain.axes()[coordinate]
	if !a.used() {
		return 0, 0
	}
	all, coarse = 1, 1
	if a.Periodic {
		all, coarse = 2*harmonics, 2
	}
	if coordinate > 0 {
		all++
	}
	return all, coarse
}

func (in inputs) Features() (features int) {
	for coordinate := range dual.Coordinates {
		all, _ := in.count(coordinate)
		features += all
	}
	return features
}

func (in inputs) Map(dst mlp.Tile, points []field.Point) {
	clear(dst)
	stride := len(in.layout) * mlp.TilePoints
	for coordinate, a := range in.domain.axes() {
		all, _ := in.count(coordinate)
		if all == 0 {
			continue
		}
		var values [mlp.TilePoints][2*harmonics + 1]series
		for i, p := range points {
			if v := vectorOf(p)[coordinate]; a.Periodic {
				a.circle(values[i][:all], v, in.layer)
			} else {
				a.line(values[i][:all], v, in.layer)
			}
		}
		for plane, d := range in.layout {
			order := d.Order()
			if d != dual.Derivative(order)*dual.Coordinates[coordinate] && (d != dual.Laplacian || coordinate == 0) {
				continue
			}
			for feature := range all {
				row := dst[feature*stride+plane*mlp.TilePoints:]
				for i := range points {
					row[i] = values[i][feature][order]
				}
			}
		}
		dst = dst[all*stride:]
	}
}

// line stores the features of an axis with two ends.
func (a Axis) line(dst []series, v, layer float64) {
	rate := a.rate()
	along := rate*(v-a.Min) - 1
	dst[0] = series{along, rate}
	if len(dst) > 1 && layer > 0 {
		parabola := series{1 - along*along + 4*layer, -2 * along * rate, -2 * rate * rate}
		dst[1] = logarithm(parabola, 4*layer)
	}
}

// circle stores the features of a periodic axis. Harmonic k has the size 1/k.
func (a Axis) circle(dst []series, v, layer float64) {
	sin, cos := math.Sincos(a.rate() * (v - a.Min))
	turned := complex(1, 0)
	for k := range harmonics {
		turned *= complex(cos, sin)
		wave, derivative := turned*complex(1/float64(k+1), 0), complex(0, float64(k+1)*a.rate())
		for order := range dst[0] {
			dst[2*k][order], dst[2*k+1][order] = real(wave), imag(wave)
			wave *= derivative
		}
	}
	if len(dst) > 2*harmonics && layer > 0 {
		least := 2 * layer * layer
		versine := series{1 - cos + least, -dst[0][1], -dst[0][2], -dst[0][3], -dst[0][4]}
		dst[2*harmonics] = logarithm(versine, least)
	}
}

// logarithm returns that of g to the given base. Its derivatives follow from Leibniz's rule on g f′ = g′.
func logarithm(g series, base float64) series {
	f1 := g[1] / g[0]
	f2 := (g[2] - g[1]*f1) / g[0]
	f3 := (g[3] - 2*g[1]*f2 - g[2]*f1) / g[0]
	f4 := (g[4] - 3*g[1]*f3 - 3*g[2]*f2 - g[3]*f1) / g[0]
	scale := 1 / math.Log(base)
	return series{scale * math.Log(g[0]), scale * f1, scale * f2, scale * f3, scale * f4}
}
