package godunov

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// A step is one that a run has taken.
type step struct {
	t, dt      float64 // its middle and its length
	sinceBreak int
	flat       []int
}

// A reloader is a numerical flux that keeps something of the cells from one step to the next.
type reloader interface {
	// reload takes cells that no step has led to.
	reload()
}

// refresh follows any change of the cells but a step.
func (s *scheme) refresh() {
	if flux, ok := s.flux.(reloader); ok {
		flux.reload()
	}
}

// force sets the next cells by a given step, however well that suits them. It reports whether they will do.
func (s *scheme) force(given step) (sound bool, err error) {
	t, dt := given.t, given.dt
	s.sinceBreak, s.flat = given.sinceBreak, given.flat
	s.meter.count(s, t)
	if err := s.padEnds(t); err != nil {
		return false, err
	}
	if s.source != nil {
		if err := s.source.linearize(t, dt); err != nil {
			return false, err
		}
	}
	if err := s.flux.fill(t, dt); err != nil {
		return false, err
	}
	s.move(t, dt)
	sound = s.flux.accepts(t, dt)
	if !sound {
		s.troubled = s.troubled[:0]
	}
	s.flat = nil
	return sound, nil
}

// swap makes the next cells the present ones.
func (s *scheme) swap() {
	s.padded, s.cells, s.paddedNext, s.next = s.paddedNext, s.next, s.padded, s.cells
}

// group is how many diagonals of a linearization are multiplied at once.
const group = 5

// A linearization is the derivative of one step in the cells. It comes from differences of the scheme
// itself, so it holds for any law and any end. A cell acts only on its neighbours, so cells that are far
// apart are changed together (Curtis, Powell and Reid, 1974).
type linearization struct {
	*scheme
	reach, period int
	// diagonals[i·m + k][reach + o][j] is the derivative of variable i of cell j in variable k of cell j + o.
	diagonals []rows
	sizes     []float64 // of each variable
	before    rows      // the cells
	after     rows      // what the step makes of them
}

// probeShare is the share of its size by which a variable is changed.
const probeShare = 1e-7

// newLinearization takes the longest step that it will meet.
func newLinearization(s *scheme, dt float64) *linearization {
	l := &linearization{scheme: s, before: newRows(s.m, s.n), after: newRows(s.m, s.n), sizes: make([]float64, s.m)}
	// Viscosity reaches every cell, but by a factor of e less for each so many.
	const lengths = 7
	decay := math.Sqrt(s.largestViscosity() * dt / (2 * s.dx * s.dx))
	l.reach = min(2+group*int(math.Ceil(lengths*decay/group)), 2+group*(s.n/group))
	l.period = min(2*l.reach+1, s.n)
	if !s.sloped && decay == 0 && s.survey.bed == nil { // A cell then acts on the next ones alone.
		l.period = 3
	}
	for s.domain.Periodic && s.n%l.period != 0 {
		l.period++
	}
	for range s.m * s.m {
		l.diagonals = append(l.diagonals, newRows(2*l.reach+1, s.n))
	}
	return l
}

// measureSizes takes that of a variable which is at rest from its flux.
func (l *linearization) measureSizes() {
	for k, row := range l.cells {
		size := max(largest(row), l.met[k].Length())
		if carried := largest(l.faces[k]) / l.speed; l.m > 1 && numeric.Finite(carried) {
			size = max(size, carried)
		}
		l.sizes[k] = size
		if size == 0 {
			l.sizes[k] = 1
		}
	}
}

// take sets after, and reports whether the step is sound.
func (l *linearization) take(given step) (sound bool, err error) {
	l.refresh()
	sound, err = l.force(given)
	copyRows(l.before, l.cells)
	copyRows(l.after, l.next)
	l.measureSizes()
	return sound, err
}

// differentiate sets the diagonals, after take. It leaves the cells as they were.
func (l *linearization) differentiate(given step) error {
	for k, row := range l.cells {
		change := probeShare * l.sizes[k]
		for first := range l.period {
			for j := first; j < l.n; j += l.period {
				row[j] += change
			}
			l.refresh()
			_, err := l.force(given)
			copy(row, l.before[k])
			if err != nil {
				return err
			}
			l.spread(k, first, change)
		}
	}
	return nil
}

// mostMoved returns how far a probe can move a variable in a stable step. One that moves it further has crossed a
// switch of the scheme, and shows no derivative. That of the step before then stands.
func (l *linearization) mostMoved(k int) float64 {
	const gain = 8
	return gain * probeShare * l.sizes[k]
}

// spread credits each cell's change to the nearest of the cells that were changed.
func (l *linearization) spread(k, first int, change float64) {
	for i, next := range l.next {
		diagonals, base, scale := l.diagonals[i*l.m+k], l.after[i], 1/change
		ahead, most := first, l.mostMoved(i)
		for j, u := range next {
			offset, behind := ahead, ahead-l.period
			if ring := l.domain.Periodic; (2*ahead > l.period || !ring && j+ahead >= l.n) && (ring || j+behind >= 0) {
				offset = behind
			}
			if moved := u - base[j]; -l.reach <= offset && offset <= l.reach && math.Abs(moved) < most {
				diagonals[l.reach+offset][j] = moved * scale
			}
			ahead--
			if ahead < 0 {
				ahead += l.period
			}
		}
	}
}

// apply sets the entries from lo to before hi of to, which is the linearization times from. Both have
// reach more entries at each end.
func (l *linearization) apply(to, from rows, lo, hi int) {
	n := hi - lo
	for i, row := range to {
		sums := row[l.reach+lo:][:n]
		clear(sums)
		for k, changes := range from {
			diagonals := l.diagonals[i*l.m+k]
			for o := 0; o < len(diagonals); o += group {
				addGroup(sums, diagonals[o:o+group], changes[lo+o:][:n+group-1], lo)
			}
		}
	}
}

func addGroup(sums []float64, diagonals rows, changes []float64, lo int) {
	n := len(sums)
	d0, d1, d2, d3, d4 := diagonals[0][lo:][:n], diagonals[1][lo:][:n], diagonals[2][lo:][:n],
		diagonals[3][lo:][:n], diagonals[4][lo:][:n]
	c0, c1, c2, c3 := changes[0], changes[1], changes[2], changes[3]
	for j, c4 := range changes[4:][:n] {
		sums[j] += (d0[j]*c0 + d1[j]*c1) + (d2[j]*c2 + d3[j]*c3) + d4[j]*c4
		c0, c1, c2, c3 = c1, c2, c3, c4
	}
}

// drift returns the most that the step changes a variable, as a share of its size.
func (l *linearization) drift() (most float64) {
	for k, size := range l.sizes {
		most = max(most, floats.Distance(l.before[k], l.after[k], math.Inf(1))/size)
	}
	return most
}
