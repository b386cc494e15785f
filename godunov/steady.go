package godunov

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
)

var errNoSteadyState = errors.New("no steady state was found for the first boundary values; check that they " +
	"allow one, as an inflow that equals the outflow does, or give the initial state")

// An equilibrium is a state that a step keeps as it is, or all but.
type equilibrium struct {
	cells rows
	step  step
	// defect is what the step still changes. Limiters can leave a scheme with no exact equilibrium. The equilibrium of
	// a nearby problem is then the state with the same defect, so that it is continuous in the problem.
	defect rows
}

// settle moves the cells to the equilibrium at the first time, starting from that of a nearby problem if there is one.
// It takes implicit steps in a false time, which lengthen until they are Newton's (Kelley and Keyes, 1998). Where those
// get nowhere, as while a jump or a shore has far to go, it lets the scheme itself run for a while.
func (s *scheme) settle(ctx context.Context, near *equilibrium) (*equilibrium, error) {
	const attempts, crossings = 12, 4
	if near != nil {
		copyRows(s.cells, near.cells)
		if found, err := s.seek(ctx, near); found != nil || err != nil {
			return found, err
		}
	}
	for range attempts {
		if found, err := s.seek(ctx, nil); found != nil || err != nil {
			return found, err
		}
		for range crossings * s.n {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			next := s.steadyStep()
			if _, err := s.try(next.t, next.dt); err != nil {
				return nil, err
			}
		}
	}
	return nil, errNoSteadyState
}

func copyRows(to, from rows) {
	for k, row := range from {
		copy(to[k], row)
	}
}

func (s *scheme) steadyStep() step {
	const longAfterBreak = 1 << 10
	span := s.domain.T
	dt := min(s.allowedStep(), span.Length())
	if s.speed == 0 {
		dt = min(dt, span.Length()/float64(s.n))
	}
	return step{t: span.Min + 4*hair(span), dt: dt, sinceBreak: longAfterBreak}
}

// seek leaves the cells at the steadiest state that it finds, and returns nil unless that will do.
func (s *scheme) seek(ctx context.Context, near *equilibrium) (*equilibrium, error) {
	const (
		mostIterations = 80
		mostSetbacks   = 5
		longest        = 1e7   // steps, in one of the false time
		mostChange     = 0.3   // of a size, in one of those
		settled        = 1e-11 // of a size, in Newton's step
		tolerable      = 2e-3  // the same, if it gets no further
	)
	defer s.refresh()
	best := &equilibrium{cells: newRows(s.m, s.n), step: s.steadyStep(), defect: newRows(s.m, s.n)}
	steps, least, left := float64(s.n), math.Inf(1), math.Inf(1)
	if near != nil {
		best.step, steps = near.step, longest
	}
	copyRows(best.cells, s.cells)
	l, given := newLinearization(s, best.step.dt), best.step
	for i, setbacks := 0, 0; i < mostIterations && setbacks < mostSetbacks && left > settled; i++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if near == nil && steps < longest {
			given = s.steadyStep()
		}
		sound, err := l.take(given)
		for k := 0; k < s.m && near != nil; k++ {
			floats.AddScaledTo(l.before[k], l.cells[k], 1, near.defect[k])
		}
		drift, residuals := l.drift(), l.residuals()
		copyRows(l.before, s.cells)
		if err != nil || math.IsNaN(drift) || !sound && i > 0 || l.differentiate(given) != nil {
			copyRows(s.cells, best.cells)
			steps, setbacks = steps/64, setbacks+1
			continue
		}
		changes := l.implicitChange(steps, residuals)
		if drift < least {
			least, best.step, left = drift, given, largest(l.implicitChange(longest, residuals))
			copyRows(best.cells, s.cells)
			for k, row := range best.defect {
				floats.SubTo(row, l.after[k], l.cells[k])
			}
		} else if steps == longest {
			setbacks++
		}
		for largest(changes) > mostChange && steps > 1 {
			steps /= 4
			changes = l.implicitChange(steps, residuals)
		}
		for k, c := range s.problem.Law.Components() {
			for j, u := range s.cells[k] {
				// Whole steps can cycle at a limiter's corner.
				s.cells[k][j] += l.sizes[k] * changes[j*s.m+k] / float64(1+setbacks)
				if c.Positive && (s.direct || k == 0) {
					s.cells[k][j] = max(s.cells[k][j], u/4)
				}
			}
		}
		steps = min(8*steps, longest)
	}
	copyRows(s.cells, best.cells)
	if !(left <= tolerable || least*float64(s.n) < tolerable/20) {
		return nil, nil
	}
	if near != nil {
		best.defect = near.defect
	}
	s.met = nil
	s.measure()
	return best, nil
}

// residuals returns what the step changes, cell by cell and as shares of the sizes.
func (l *linearization) residuals() []float64 {
	residuals := make([]float64, l.m*l.n)
	for r := range residuals {
		j, i := r/l.m, r%l.m
		residuals[r] = (l.after[i][j] - l.before[i][j]) / l.sizes[i]
	}
	return residuals
}

// implicitChange returns that of backward Euler over so many steps, in the form of the residuals.
func (l *linearization) implicitChange(steps float64, residuals []float64) []float64 {
	size, half := l.m*l.n, l.m*(l.reach+1)-1
	// Row r holds the columns from r - half on. Exchanges of rows fill in half as many more on the right.
	matrix, b := newRows(size, 3*half+1), append([]float64(nil), residuals...)
	for r, row := range matrix {
		j, i := r/l.m, r%l.m
		for o := max(-l.reach, -j); o <= min(l.reach, l.n-1-j); o++ {
			for k := range l.m {
				row[half+o*l.m+k-i] = -l.diagonals[i*l.m+k][l.reach+o][j] * l.sizes[k] / l.sizes[i]
			}
		}
		row[half] += 1 + 1/steps
	}
	solveBanded(matrix, b, half)
	return b
}

// solveBanded is Gauss's elimination with partial pivoting. It spoils the matrix, and replaces b by the solution.
func solveBanded(matrix rows, b []float64, half int) {
	from := func(r, column int) []float64 { return matrix[r][half+column-r:][:2*half+1] }
	for c := range b {
		last, pivot := min(c+half, len(b)-1), c
		for r := c; r <= last; r++ {
			if math.Abs(from(r, c)[0]) > math.Abs(from(pivot, c)[0]) {
				pivot = r
			}
		}
		own, other := from(c, c), from(pivot, c)
		for i := range own {
			own[i], other[i] = other[i], own[i]
		}
		b[c], b[pivot] = b[pivot], b[c]
		for r := c + 1; r <= last; r++ {
			row := from(r, c)
			factor := row[0] / own[0]
			for i, v := range own {
				row[i] -= factor * v
			}
			b[r] -= factor * b[c]
		}
	}
	for c := len(b) - 1; c >= 0; c-- {
		row := from(c, c)
		for i := 1; i < min(len(row), len(b)-c); i++ {
			b[c] -= row[i] * b[c+i]
		}
		b[c] /= row[0]
	}
}
