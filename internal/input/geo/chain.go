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
	var places [][2]Point
	var kept []r3.Vec
	byLatitude := func(a, b Point) int { return slices.Compare(a[:], b[:]) }
	for _, p := range slices.SortedFunc(slices.Values(points), byLatitude) {
		v := p.cartesian()
		if !slices.ContainsFunc(kept, func(w r3.Vec) bool { return r3.Norm(r3.Sub(v, w)) < SamePlace }) {
			places, kept = append(places, [2]Point{p, p}), append(kept, v)
		}
	}
	if len(places) == 0 {
		return nil
	}
	var ordered []Point
	for _, i := range Link(places) {
		ordered = append(ordered, places[i][0])
	}
	if way := Heading(ordered[0], ordered[len(ordered)-1]); way == "south" || way == "west" {
		slices.Reverse(ordered)
	}
	return ordered
}

// Link returns the order along one road of some segments, each from its start to its
// end. The chain begins with the first, and grows by the one that fits best to either end.
func Link(segments [][2]Point) []int {
	starts, ends := make([]r3.Vec, len(segments)), make([]r3.Vec, len(segments))
	left := make([]int, len(segments))
	for i, s := range segments {
		starts[i], ends[i], left[i] = s[0].cartesian(), s[1].cartesian(), i
	}
	chain, left := []int{0}, left[1:]
	for len(left) > 0 {
		next, at, least := 0, 0, math.Inf(1)
		for n, i := range left {
			if gap := r3.Norm2(r3.Sub(starts[i], ends[chain[len(chain)-1]])); gap < least {
				next, at, least = n, len(chain), gap
			}
			if gap := r3.Norm2(r3.Sub(ends[i], starts[chain[0]])); gap < least {
				next, at, least = n, 0, gap
			}
		}
		chain = slices.Insert(chain, at, left[next])
		left = slices.Delete(left, next, next+1)
	}
	return chain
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
