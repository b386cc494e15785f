package pde

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/training"
)

// mostTries is how many points of the box are tried, for each that a region or a side gets.
const mostTries = 2000

// gather returns count points that place accepts, and may move. They are fewer if it hardly ever does.
// Like Chebyshev's nodes they crowd toward the box's faces, where a network's error is greatest.
func (d Domain) gather(count int, rng *rand.Rand, place func(*vector) bool) []field.Point {
	points, tries := make([]field.Point, 0, count), 0
	for shares := range training.Spread(rng) {
		if len(points) == count || tries > mostTries*(len(points)+10) {
			break
		}
		var v vector
		for i, a := range d.axes() {
			v[i] = min(a.Min+(1-math.Cos(math.Pi*shares[i]))/2*a.length(), a.Max)
		}
		if place(&v) {
			points = append(points, v.point())
		}
		tries++
	}
	return points
}

// shares returns the share of the domain, or of its side, that each of the gathered points stands for.
func (d Domain) shares(points []field.Point) []float64 {
	shares := make([]float64, len(points))
	for j, p := range points {
		shares[j] = 1
		for i, v := range vectorOf(p) {
			if a := d.axes()[i]; a.Min < v && v < a.Max {
				along := (v - a.Min) / a.length()
				shares[j] *= math.Pi * math.Sqrt(along*(1-along))
			}
		}
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}

// rootMeanSquare returns that of a function, from its values at gathered points.
func (d Domain) rootMeanSquare(values []float64, points []field.Point) (root float64) {
	for i, share := range d.shares(points) {
		root = math.Hypot(root, math.Sqrt(share)*values[i])
	}
	return root
}

func (d Domain) holds(v vector) bool { return d.Distance == nil || d.Distance(v.point()) <= 0 }

func (d Domain) inside(count int, rng *rand.Rand) []field.Point {
	return d.gather(count, rng, func(v *vector) bool { return d.holds(*v) })
}

// on returns points where a condition holds, equally many on each of its sides.
func (d Domain) on(c Condition, count int, rng *rand.Rand) (points []field.Point) {
	var sides []Side
	for side := Start; side <= Surface; side <<= 1 {
		if side&c.On&d.sides() != 0 && len(d.onSide(c, side, 1, rng)) > 0 {
			sides = append(sides, side)
		}
	}
	for _, side := range sides {
		points = append(points, d.onSide(c, side, (count+len(sides)-1)/len(sides), rng)...)
	}
	return points
}

func (d Domain) onSide(c Condition, side Side, count int, rng *rand.Rand) []field.Point {
	return d.gather(count, rng, func(v *vector) bool {
		return d.project(v, side) && (c.Where == nil || c.Where(v.point()))
	})
}

// project moves a point to a side, and reports whether it is then on the domain's boundary.
func (d Domain) project(v *vector, side Side) bool {
	for i, a := range d.axes() {
		switch least, greatest := faces(i); side {
		case least:
			v[i] = a.Min
		case greatest:
			v[i] = a.Max
		}
	}
	if side != Surface {
		return d.holds(*v)
	}
	return d.descend(v) && d.checkPoint(v.point()) == nil
}

// descend takes a point to the surface by Newton's steps. Only one that is near counts, so that
// those which do are about evenly spread.
func (d Domain) descend(v *vector) bool {
	const near, rounding, mostSteps = 0.02, 1e-12, 12 // the first two of the box's width
	width := d.width()
	for range mostSteps {
		normal, slope := d.gradient(*v)
		step := d.Distance(v.point()) / slope
		if !(math.Abs(step) < near*width) {
			return false
		}
		for i := range v {
			v[i] -= step * normal[i]
		}
		if math.Abs(step) < rounding*width {
			return true
		}
	}
	return false
}

// width returns the box's least in space.
func (d Domain) width() float64 {
	width := math.Inf(1)
	for _, a := range []Axis{d.X, d.Y, d.Z} {
		if a.used() {
			width = min(width, a.length())
		}
	}
	return width
}

// gradient returns the direction and the size of the distance's in space, by differences of fourth order.
func (d Domain) gradient(v vector) (direction vector, size float64) {
	h := 1e-4 * d.width()
	for i := 1; i < len(v); i++ {
		if !d.axes()[i].used() {
			continue
		}
		change := func(step float64) float64 {
			before, after := v, v
			before[i] -= step
			after[i] += step
			return d.Distance(after.point()) - d.Distance(before.point())
		}
		direction[i] = (8*change(h) - change(2*h)) / (12 * h)
		size = math.Hypot(size, direction[i])
	}
	for i := range direction {
		direction[i] /= size
	}
	return direction, size
}

// normal returns the outward one at a point of the given sides. At a corner it is that of either.
func (d Domain) normal(p field.Point, sides Side) field.Point {
	var normal vector
	sides &= d.sides()
	for i, v := range vectorOf(p) {
		switch least, greatest := faces(i); {
		case sides&least != 0 && v == d.axes()[i].Min:
			normal[i] = -1
			return normal.point()
		case sides&greatest != 0 && v == d.axes()[i].Max:
			normal[i] = 1
			return normal.point()
		}
	}
	normal, _ = d.gradient(vectorOf(p))
	return normal.point()
}
