package godunov

// A spreader is a numerical flux whose slow shocks need [scheme.spreadSlowShocks].
type spreader interface {
	// speedsIn sets the rising wave speeds of cell j.
	speedsIn(speeds []float64, j int)
	// sides sets the conserved states that meet on an inner face, and reports whether one law holds for both.
	sides(left, right []float64, face int) bool
}

// spreadSlowShocks blends the flux toward Rusanov's around each shock that nearly stands. An upwind
// flux holds such a shock in one cell, and in a system it then sheds a ripple at each cell that it
// crosses (Roberts, 1990). Finer grids make the ripples shorter, but no smaller.
func (s *scheme) spreadSlowShocks(flux spreader, t float64) {
	const (
		reach      = 2    // cells on each side of a face, between which the shock is sought
		noticeable = 0.05 // the share of the first variable's range by which it jumps at least
		standing   = 0.1  // the share of the top speed at which waves run into it from both sides, for the whole blend
	)
	if s.n < 2*reach || !s.sloped {
		return
	}
	before, after, left, right := s.scratch[0], s.scratch[1], s.scratch[2], s.scratch[3]
	behind, ahead := s.cells[0], s.cells[0][2*reach-1:]
	least := noticeable * scaleOf(s.met[0])
	for j := nextApart(behind, ahead, 0, least); j < len(ahead); j = nextApart(behind, ahead, j+1, least) {
		flux.speedsIn(before, j)
		flux.speedsIn(after, j+2*reach-1)
		face, closing := j+reach, 0.0
		for k := range before {
			closing = max(closing, min(before[k], -after[k]))
		}
		if !(closing > 0) || !flux.sides(left, right, face) {
			continue
		}
		speed := max(largest(before), largest(after))
		share := min(closing/speed/standing, 1)
		s.law.Flux(before, left, t, s.face(face))
		s.law.Flux(after, right, t, s.face(face))
		for k, row := range s.faces {
			rusanov := (before[k] + after[k] - speed*(right[k]-left[k])) / 2
			row[face] += share * (rusanov - row[face])
		}
	}
}

// nextApart returns the first entry from j on at which two rows differ by at least so much, or the length of b.
// Like the other searches of a step, it is a function of its own so that its loop keeps to registers.
//
//go:noinline
func nextApart(a, b []float64, j int, least float64) int {
	a, square := a[:len(b)], least*least
	for ; uint(j) < uint(len(b)); j++ {
		if jump := b[j] - a[j]; jump*jump >= square {
			break
		}
	}
	return j
}
