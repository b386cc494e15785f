// Package geo turns latitudes and longitudes into distances along a road.
package geo

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// A Point is a latitude and a longitude, in degrees.
type Point [2]float64

// cartesian returns p on the WGS 84 ellipsoid, in m from the Earth's centre. Chords
// there need no map projection, and one of 20 km is within 1 cm of its arc in length.
func (p Point) cartesian() r3.Vec {
	const radius, eccentricitySquared = 6378137, 6.69437999014e-3
	sinLat, cosLat := math.Sincos(p[0] * math.Pi / 180)
	sinLon, cosLon := math.Sincos(p[1] * math.Pi / 180)
	normal := radius / math.Sqrt(1-eccentricitySquared*sinLat*sinLat)
	return r3.Vec{X: normal * cosLat * cosLon, Y: normal * cosLat * sinLon, Z: normal * (1 - eccentricitySquared) * sinLat}
}

// Distance returns the m between two points of one region.
func Distance(a, b Point) float64 { return r3.Norm(r3.Sub(a.cartesian(), b.cartesian())) }

// Midway returns the point halfway between two that are close.
func Midway(a, b Point) Point {
	return Point{(a[0] + b[0]) / 2, a[1] + math.Remainder(b[1]-a[1], 360)/2}
}

const (
	// Reach is how far from a Line a point is still on its road, in m. It
	// allows for both carriageways and for the error of a satellite fix.
	Reach = 60
	// MaxLength bounds the size of a Line's index, in m.
	MaxLength = 2e6

	cellSize = 4 * Reach
)

// A Line is a road's course, straight from each point to the next.
type Line struct {
	vertices []r3.Vec
	along    []float64
	legs     map[[3]int32][]int // those within reach of each cell
}

// Length returns that of a course through the points, in m.
func Length(points []Point) (length float64) {
	for i := 1; i < len(points); i++ {
		length += Distance(points[i-1], points[i])
	}
	return length
}

// NewLine returns the line through the points, or nil unless its Length is above 0 and at most MaxLength.
func NewLine(points []Point) *Line {
	if length := Length(points); !(0 < length && length <= MaxLength) {
		return nil
	}
	l := &Line{vertices: []r3.Vec{points[0].cartesian()}, along: []float64{0}, legs: map[[3]int32][]int{}}
	for _, p := range points[1:] {
		leg := len(l.vertices) - 1
		from, to := l.vertices[leg], p.cartesian()
		if length := r3.Norm(r3.Sub(to, from)); length > 0 {
			l.vertices, l.along = append(l.vertices, to), append(l.along, l.along[leg]+length)
			for s := 0.0; s < length+Reach; s += Reach {
				l.index(leg, r3.Add(from, r3.Scale(s/length, r3.Sub(to, from))))
			}
		}
	}
	return l
}

func cellOf(v r3.Vec) [3]int32 {
	return [3]int32{int32(math.Floor(v.X / cellSize)), int32(math.Floor(v.Y / cellSize)), int32(math.Floor(v.Z / cellSize))}
}

// index lists a leg in the cells around one of its points.
func (l *Line) index(leg int, v r3.Vec) {
	centre := cellOf(v)
	for n := range int32(27) {
		cell := [3]int32{centre[0] + n%3 - 1, centre[1] + n/3%3 - 1, centre[2] + n/9 - 1}
		if legs := l.legs[cell]; len(legs) == 0 || legs[len(legs)-1] != leg {
			l.legs[cell] = append(legs, leg)
		}
	}
}

// Locate returns how far along the line p lies, in m, or NaN if it is out of Reach.
func (l *Line) Locate(p Point) float64 {
	v, x, nearest := p.cartesian(), math.NaN(), float64(Reach)
	for _, leg := range l.legs[cellOf(v)] {
		length := l.along[leg+1] - l.along[leg]
		offset, heading := r3.Sub(v, l.vertices[leg]), r3.Unit(r3.Sub(l.vertices[leg+1], l.vertices[leg]))
		s := r3.Dot(offset, heading)
		within := min(max(s, 0), length)
		if d := r3.Norm(r3.Sub(offset, r3.Scale(within, heading))); d < nearest {
			nearest, x = d, l.along[leg]+within
			if leg == 0 && s < 0 || leg == len(l.along)-2 && s > length {
				x = l.along[leg] + s // or points just past an end would pile up on it
			}
		}
	}
	return x
}
