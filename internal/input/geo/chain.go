package geo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// SamePlace is the distance within which detectors are the lanes of one station, in m.
const SamePlace = 25

// Chain puts stations in their order along one road, which runs more north or
// east than back. Of points at the SamePlace it keeps one.
func Chain(points []Point) []Point {
	type station struct {
		Point
		r3.Vec
	}
	apart := func(a, b station) float64 { return r3.Norm(r3.Sub(a.Vec, b.Vec)) }
	var left []station
	for _, p := range slices.SortedFunc(slices.Values(points), func(a, b Point) int { return slices.Compare(a[:], b[:]) }) {
		s := station{p, p.cartesian()}
		if !slices.ContainsFunc(left, func(other station) bool { return apart(s, other) < SamePlace }) {
			left = append(left, s)
		}
	}
	if len(left) == 0 {
		return nil
	}
	// The chain grows by the station that is nearest to either of its ends.
	chain, left := []station{left[0]}, left[1:]
	for len(left) > 0 {
		next, at, least := 0, 0, math.Inf(1)
		for i, s := range left {
			if d := apart(s, chain[len(chain)-1]); d < least {
				next, at, least = i, len(chain), d
			}
			if d := apart(s, chain[0]); d < least {
				next, at, least = i, 0, d
			}
		}
		chain = slices.Insert(chain, at, left[next])
		left = slices.Delete(left, next, next+1)
	}
	ordered := make([]Point, len(chain))
	for i, s := range chain {
		ordered[i] = s.Point
	}
	if way := Heading(ordered[0], ordered[len(ordered)-1]); way == "south" || way == "west" {
		slices.Reverse(ordered)
	}
	return ordered
}

// Heading returns the nearest of north, east, south and west to the way from a to b.
func Heading(a, b Point) string {
	north, east := b[0]-a[0], math.Remainder(b[1]-a[1], 360)*math.Cos(a[0]*math.Pi/180)
	switch {
	case north >= math.Abs(east):
		return "north"
	case -north >= math.Abs(east):
		return "south"
	case east > 0:
		return "east"
	}
	return "west"
}

// Hairpin returns the first point at which a course turns by more than 120°, as a main road does not.
func Hairpin(points []Point) (Point, bool) {
	for i := 1; i+1 < len(points); i++ {
		v := points[i].cartesian()
		if r3.Cos(r3.Sub(v, points[i-1].cartesian()), r3.Sub(points[i+1].cartesian(), v)) < -0.5 {
			return points[i], true
		}
	}
	return Point{}, false
}
