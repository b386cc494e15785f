package godunov

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// muscl is the part of the MUSCL-Hancock scheme (van Leer, 1984) that all numerical fluxes share:
// a limited line in each cell, moved on by half a step, gives the states that meet at the faces.
// A flux chooses the variables in which it draws the lines.
type muscl struct {
	sloped      bool  // false at first order
	rises       rows  // padded: the change across each cell
	middles     rows  // padded: the value at each centre, in the middle of the step
	left, right rows  // the values on the two sides of each face
	scratch     rows  // a few states, to work in
	steep       []int // the cells that hold a narrow source
	flat        []int // the cells that this step takes at first order, since it failed there

	troubled []int // the cells at which the last try failed
	negative bool  // whether it left any positive component below zero, if only by rounding
	obstacle error // why it did, if there is more to say than that
}

func (s *scheme) startLines() {
	s.sloped = s.settings.secondOrder()
	s.rises, s.middles = newRows(s.m, s.n+2), newRows(s.m, s.n+2)
	s.left, s.right = newRows(s.m, s.n+1), newRows(s.m, s.n+1)
	s.scratch = newRows(4, s.m)
	for _, x := range s.survey.sourceInX.narrow(2 * s.dx) {
		s.steep = append(s.steep, s.cellAt(x))
	}
	s.steep = slices.Compact(s.steep)
}

// minmod returns the lesser in size of two numbers, or zero if their signs differ.
func minmod(a, b float64) float64 {
	if a < 0 != (b < 0) {
		return 0
	}
	if math.Abs(a) < math.Abs(b) {
		return a
	}
	return b
}

// limit sets the rises of a padded row of means.
func (s *scheme) limit(rises, means []float64) {
	inner := rises[1 : s.n+1]
	kernel.Limit(inner, means)
	// A narrow source makes a steady jump within its cell. Only the steepest line can span that,
	// and with any other the source would see a state that is wrong on every grid.
	for _, j := range s.steep {
		inner[j] = 2 * minmod(means[j+1]-means[j], means[j+2]-means[j+1])
	}
}

// limitEnds gives the last cell the slope of those before it, unless its gradient is given.
func (s *scheme) limitEnds(rises, means []float64) {
	for _, e := range s.ends {
		if _, given := e.boundary.(givenGradient); !given {
			rises[e.cell+1] = s.innerRise(e, means)
		}
	}
}

// innerRise returns the gentler of the last two rises from cell to cell before an end, in a padded row.
func (s *scheme) innerRise(e *end, means []float64) float64 {
	if s.n < 3 {
		return 0
	}
	j := min(e.cell+1, s.n-2)
	return minmod(means[j+1]-means[j], means[j+2]-means[j+1])
}

// flatten takes cell j back to its means.
func (s *scheme) flatten(j int, means rows) {
	for k := range means {
		s.rises[k][j+1], s.middles[k][j+1] = 0, means[k][j+1]
	}
}

// finishLines takes lines that are drawn in the components. It flattens those that failed in
// the last try and those that take a positive component below zero, and pads the rest.
func (s *scheme) finishLines(means rows, inComponents bool) {
	for _, j := range s.flat {
		s.flatten(j, means)
	}
	for k, c := range s.problem.Law.Components() {
		if !c.Positive || !inComponents {
			continue
		}
		middles, rises := s.middles[k][1:], s.rises[k][1:s.n+1]
		for j := nextCrossing(middles, rises, 0); j < s.n; j = nextCrossing(middles, rises, j+1) {
			s.flatten(j, means)
		}
	}
	s.padLines(s.middles, s.rises)
}

// nextCrossing returns the first line from j on that is not wholly above or at zero, or how many there are.
//
//go:noinline
func nextCrossing(middles, rises []float64, j int) int {
	middles = middles[:len(rises)]
	for ; uint(j) < uint(len(rises)); j++ {
		if twice := middles[j] + middles[j]; !(twice >= rises[j] && twice >= -rises[j]) {
			break
		}
	}
	return j
}

// anyNegative reports whether a row has a value below zero.
//
//go:noinline
func anyNegative(row []float64) bool {
	for _, w := range row {
		if w < 0 {
			return true
		}
	}
	return false
}

// padLines continues the lines beyond the ends: around a periodic domain, and else without a jump.
func (s *scheme) padLines(middles, rises rows) {
	s.wrap(middles)
	s.wrap(rises)
	for _, e := range s.ends {
		for k, rise := range rises {
			middles[k][e.ghost] -= e.Inward * rise[e.ghost] / 2
			rise[e.ghost] = 0
		}
	}
}

// reachFaces sets the values on the left and on the right of each face, from padded lines.
func (s *scheme) reachFaces(middles rows) {
	for k, left := range s.left {
		floats.AddScaledTo(left, middles[k][:s.n+1], 0.5, s.rises[k][:s.n+1])
		floats.AddScaledTo(s.right[k], middles[k][1:], -0.5, s.rises[k][1:])
	}
}

// findTrouble lists the cells that the step has left without finite values or, unless the step is
// so cautious that the law itself must be the cause, with a positive component newly below zero.
// It takes the components before and after, or nil for both, and reports whether there are any such cells.
func (s *scheme) findTrouble(before, after rows, dt float64) bool {
	s.troubled, s.negative = s.troubled[:0], false
	for _, row := range s.next {
		if finite(row) {
			continue
		}
		for j, u := range row {
			if !(math.Abs(u) < math.MaxFloat64/float64(s.n)) {
				s.troubled = append(s.troubled, j)
			}
		}
	}
	cautious := 2*dt*s.speed <= s.dx
	for k, c := range s.problem.Law.Components() {
		if !c.Positive || after == nil || !anyNegative(after[k]) {
			continue
		}
		s.negative = true
		rounding := roundoff * largest(before[k])
		for j, w := range after[k] {
			if w < -rounding && before[k][j] >= -rounding && !(cautious && s.isFlat(j)) {
				s.troubled = append(s.troubled, j)
			}
		}
	}
	return len(s.troubled) > 0
}

func (s *scheme) isFlat(j int) bool {
	_, found := slices.BinarySearch(s.flat, j)
	return found
}

// retreat prepares to try a step again: at first order around the troubled cells or, if they were
// that already, shorter. That follows the MOOD method (Clain, Diot and Loubère, 2011).
func (s *scheme) retreat(dt float64) {
	count := len(s.flat)
	for _, j := range s.troubled {
		s.flat = append(s.flat, (j+s.n-1)%s.n, j, (j+1)%s.n)
	}
	slices.Sort(s.flat)
	s.flat, s.troubled = slices.Compact(s.flat), s.troubled[:0]
	if len(s.flat) == count {
		s.caution = dt / 2
	}
}

// addImplicit adds half a step of the source and the viscosity to padded conserved states, which the
// waves have moved on from the cells by that much.
func (s *scheme) addImplicit(moved rows, t, dt float64) {
	if s.implicit == nil {
		return
	}
	change := s.implicit.first
	for k, row := range moved {
		floats.SubTo(change[k], row[1:s.n+1], s.cells[k])
	}
	s.implicit.backwardEuler(change, t, dt/2)
	for k, row := range moved {
		floats.AddTo(row[1:s.n+1], s.cells[k], change[k])
	}
}
