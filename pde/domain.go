package pde

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// Axis is the range of one coordinate. The zero Axis is that of a coordinate which the problem does not have.
type Axis struct {
	Min      float64 `json:"min"`
	Max      float64 `json:"max"`
	Periodic bool    `json:"periodic,omitempty"`
}

func (a Axis) used() bool      { return a != Axis{} }
func (a Axis) length() float64 { return a.Max - a.Min }

// rate returns the slope of the network's inputs along the axis.
func (a Axis) rate() float64 {
	if a.Periodic {
		return 2 * math.Pi / a.length()
	}
	return 2 / a.length()
}

// Domain is a box, or a region within one. A steady problem has no T.
type Domain struct {
	T Axis `json:"t,omitzero"`
	X Axis `json:"x,omitzero"`
	Y Axis `json:"y,omitzero"`
	Z Axis `json:"z,omitzero"`
	// Distance, unless nil, is the signed distance from the region's surface, negative inside. Any
	// function with the same sign serves, if it has a slope on the surface.
	Distance func(field.Point) float64 `json:"-"`
}

// Side is a part of a domain's boundary. Sides join by |.
type Side uint

// The least and the greatest of t, of x, of y and of z; where Distance is zero; and all of those in space.
const (
	Start Side = 1 << iota
	End
	Left
	Right
	Bottom
	Top
	Back
	Front
	Surface
	Boundary = Left | Right | Bottom | Top | Back | Front | Surface
)

// vector is a point whose coordinates are numbered, in the order of [dual.Coordinates].
type vector [4]float64

const coordinateNames = "txyz"

func vectorOf(p field.Point) vector { return vector{p.T, p.X, p.Y, p.Z} }
func (v vector) point() field.Point { return field.Point{T: v[0], X: v[1], Y: v[2], Z: v[3]} }

func (d Domain) axes() [4]Axis { return [...]Axis{d.T, d.X, d.Y, d.Z} }

// faces returns the two sides of the box across a coordinate.
func faces(coordinate int) (least, greatest Side) {
	return Start << (2 * coordinate), End << (2 * coordinate)
}

// sides returns those that the domain has.
func (d Domain) sides() (sides Side) {
	for i, a := range d.axes() {
		if a.used() && !a.Periodic {
			least, greatest := faces(i)
			sides |= least | greatest
		}
	}
	if d.Distance != nil {
		sides |= Surface
	}
	return sides
}

// slopes returns the first derivative in each coordinate that the domain has.
func (d Domain) slopes() (slopes []dual.Derivative) {
	for i, a := range d.axes() {
		if a.used() {
			slopes = append(slopes, dual.Coordinates[i])
		}
	}
	return slopes
}

// layout returns that of the wanted derivatives on the domain.
func (d Domain) layout(wanted ...dual.Derivative) (dual.Layout, error) {
	if slices.Contains(wanted, dual.Laplacian) {
		wanted = slices.Concat(wanted, Domain{X: d.X, Y: d.Y, Z: d.Z}.slopes())
	}
	for _, w := range wanted {
		for i, a := range d.axes() {
			if !a.used() && w.In(dual.Coordinates[i]) > 0 {
				return nil, fmt.Errorf("it asks for %v, but the domain has no %c", w, coordinateNames[i])
			}
		}
	}
	return dual.NewLayout(wanted...)
}

// size returns that of a derivative of a function that varies by about one over the domain.
func (d Domain) size(derivative dual.Derivative) float64 {
	size, laplacian := 1.0, 0.0
	for i, a := range d.axes() {
		if !a.used() {
			continue
		}
		size *= math.Pow(a.rate(), float64(derivative.In(dual.Coordinates[i])))
		if i > 0 {
			laplacian += a.rate() * a.rate()
		}
	}
	if derivative == dual.Laplacian {
		return laplacian
	}
	return size
}

func (d Domain) validate() error {
	for i, a := range d.axes() {
		if a.used() && !(a.length() > 0 && numeric.Finite(a.length(), a.rate())) {
			return fmt.Errorf("the domain is empty: %c runs from %g to %g", coordinateNames[i], a.Min, a.Max)
		}
	}
	if d.slopes() == nil {
		return errors.New("the domain is empty: give it an axis")
	}
	return nil
}

// checkPoint reports one that lies outside the box by more than rounding.
func (d Domain) checkPoint(p field.Point) error {
	const rounding = 1e-9
	for i, v := range vectorOf(p) {
		a := d.axes()[i]
		inside := a.Periodic || math.Abs(v-min(max(v, a.Min), a.Max)) <= rounding*a.length()
		if a.used() && !(inside && numeric.Finite(v)) {
			return fmt.Errorf("%c = %g is outside the domain, which runs from %g to %g",
				coordinateNames[i], v, a.Min, a.Max)
		}
	}
	return nil
}

// describe returns a point's coordinates as text.
func (d Domain) describe(p field.Point) string {
	var parts []string
	for i, v := range vectorOf(p) {
		if d.axes()[i].used() {
			parts = append(parts, fmt.Sprintf("%c = %.6g", coordinateNames[i], v))
		}
	}
	return strings.Join(parts, ", ")
}
