package stack

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
)

// InputMap turns points into the jets of the features that every stage sees.
type InputMap interface {
	// Features returns the number of features.
	Features() int
	// Map stores feature k of points[i] as dst.Set(k, i, …), or through [mlp.Planes] under a [NetworkOf].
	// It is called from several goroutines at once.
	Map(dst mlp.Tile, points []field.Point)
}

// Feature is the plane wave z = T·t + X·x + Offset, or sin z if Sine is set.
// Plain features scale the domain or align it with a wave; a pair of sines a
// quarter turn apart makes a stack periodic.
type Feature struct {
	T      float64 `json:"t"`
	X      float64 `json:"x"`
	Offset float64 `json:"offset"`
	Sine   bool    `json:"sine"`
}

// Waves is the [InputMap] made of the listed features.
type Waves []Feature

// Features implements [InputMap].
func (w Waves) Features() int { return len(w) }

// Map implements [InputMap].
func (w Waves) Map(dst mlp.Tile, points []field.Point) {
	for k, f := range w {
		for i, p := range points {
			z := f.T*p.T + f.X*p.X + f.Offset
			if f.Sine {
				sin, cos := math.Sincos(z)
				dst.Set(k, i, dual.Jet{U: sin, T: f.T * cos, X: f.X * cos, XX: -f.X * f.X * sin})
			} else {
				dst.Set(k, i, dual.Jet{U: z, T: f.T, X: f.X})
			}
		}
	}
}
