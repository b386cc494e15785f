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
	// MaxLength is the most m that are taken for one road.
	MaxLength = 2e6
)

// A Line is a road's course, straight from each point to the next.
type Line struct {
	vertices []r3.Vec
	along    []float64
	// The line is halved again and again, down to its legs. bulges holds, at the vertex
	// where a stretch is halved, how far that stretch strays from its chord.
	bulges []float64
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
	l := &Line{vertices: []r3.Vec{points[0].cartesian()}, along: []float64{0}}
	for _, p := range points[1:] {
		last, next := len(l.vertices)-1, p.cartesian()
		if length := r3.Norm(r3.Sub(next, l.vertices[last])); length > 0 {
			l.vertices = append(l.vertices, next)
			l.along = append(l.along, l.along[last]+length)
		}
	}
	l.bulges = make([]float64, len(l.vertices))
	l.measure(stretch{0, len(l.vertices) - 1})
	return l
}

// A stretch runs from one vertex of a line to a later one.
type stretch struct{ first, last int }

func (s stretch) isLeg() bool { return s.last == s.first+1 }
func (s stretch) middle() int { return (s.first + s.last) / 2 }

func (s stretch) halves() (stretch, stretch) {
	return stretch{s.first, s.middle()}, stretch{s.middle(), s.last}
}

// measure finds the bulges of a stretch and of its parts.
func (l *Line) measure(s stretch) {
	if s.isLeg() {
		return
	}
	for _, v := range l.vertices[s.first+1 : s.last] {
		_, distance := l.project(v, s)
		l.bulges[s.middle()] = max(l.bulges[s.middle()], distance)
	}
	first, second := s.halves()
	l.measure(first)
	l.measure(second)
}

// project returns how far v lies along a stretch's chord, which may be beyond its ends, and how far from the chord.
func (l *Line) project(v r3.Vec, s stretch) (along, distance float64) {
	offset, chord := r3.Sub(v, l.vertices[s.first]), r3.Sub(l.vertices[s.last], l.vertices[s.first])
	if length := r3.Norm(chord); length > 0 { // a ring has none
		along = r3.Dot(offset, chord) / length
		offset = r3.Sub(offset, r3.Scale(min(max(along/length, 0), 1), chord))
	}
	return along, r3.Norm(offset)
}

// bound returns a distance from v that no point of a stretch is within.
func (l *Line) bound(v r3.Vec, s stretch) float64 {
	_, distance := l.project(v, s)
	if s.isLeg() {
		return distance
	}
	return distance - l.bulges[s.middle()]
}

// Locate returns how far along the line p lies, in m, or NaN if it is out of Reach.
func (l *Line) Locate(p Point) float64 {
	v, whole := p.cartesian(), stretch{0, len(l.vertices) - 1}
	nearest := search{Line: l, v: v, distance: Reach}
	nearest.visit(whole, l.bound(v, whole))
	leg := nearest.leg
	if !leg.isLeg() {
		return math.NaN()
	}
	// Only the line's own ends are passed, or points just beyond them would pile up there.
	along, _ := l.project(v, leg)
	if leg.first != whole.first {
		along = max(along, 0)
	}
	if leg.last != whole.last {
		along = min(along, l.along[leg.last]-l.along[leg.first])
	}
	return l.along[leg.first] + along
}

// A search finds the leg that is nearest to v, by branch and bound.
type search struct {
	*Line
	v        r3.Vec
	leg      stretch // the nearest so far
	distance float64
}

func (n *search) visit(s stretch, bound float64) {
	switch {
	case bound >= n.distance:
	case s.isLeg():
		n.leg, n.distance = s, bound
	default:
		a, b := s.halves()
		boundA, boundB := n.bound(n.v, a), n.bound(n.v, b)
		if boundB < boundA {
			a, b, boundA, boundB = b, a, boundB, boundA
		}
		n.visit(a, boundA)
		n.visit(b, boundB)
	}
}
