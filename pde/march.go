package pde

import (
	"context"
	"time"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/training"
)

// evolves reports whether an initial state decides the solution, so that it can be found window by window.
func (p *Problem) evolves() bool {
	var sides Side
	for _, c := range p.Conditions {
		sides |= c.On & p.Domain.sides()
	}
	return sides&(Start|End) == Start && len(p.Readings)+len(p.Unknowns) == 0
}

// march fits one window of time after another. Each starts from the last one's weights, and from its
// final state: the derivatives in time of each output below the given order.
func (r *run) march(ctx context.Context, whole *objective, orders []int) (windows []fit, err error) {
	// A window may take its share of what is left of the budget, and half a usual share is kept for each.
	const usualWindows, fewestRounds = 20, 6
	budget, span := r.settings.Budget, r.problem.Domain.T
	usual := min(max(budget/usualWindows, fewestRounds*roundIterations*whole.cost()), budget)
	m := training.March{
		End: span.Max, Cut: cutter(span, float64(usual)/float64(budget)), Tolerance: r.settings.Tolerance,
		Steps: steps(budget), WindowSteps: max(steps(usual/2), 1),
	}
	n, conditions := whole.network, r.problem.Conditions
	for at := m.Begin(span.Min); at.Time < m.End; {
		next, before := *n, r.spent
		next.Domain.T = Axis{Min: at.Time, Max: m.Cut(at.Time, at.Pace)}
		share := time.Duration(float64(budget-before) * next.Domain.T.length() / (m.End - at.Time))
		window, err := r.fit(ctx, &next, conditions, max(share, usual/2))
		if err != nil {
			return nil, err
		}
		var kept bool
		at, kept = m.Advance(at, steps(r.spent-before), window.difficulty(m.Tolerance))
		n = window.network
		if kept {
			windows, conditions = append(windows, window), r.continuing(n, orders)
		}
		if !window.converged {
			n = r.widen(n, conditions, usual/2)
		}
	}
	return windows, nil
}

// steps returns a part of the budget as a march counts it.
func steps(d time.Duration) int { return int(d.Milliseconds()) }

// cutter returns the ends of windows that take the given share of a span at pace 1.
func cutter(span Axis, share float64) func(start, pace float64) float64 {
	const stretch = 1.4 // by which a window may outgrow its length, to leave no sliver
	return func(start, pace float64) float64 {
		length := pace * share * span.length()
		if start+stretch*length >= span.Max {
			return span.Max
		}
		return start + length
	}
}

// difficulty returns the residual by which the next window's length is chosen. One that met the
// tolerance counts by the rounds that it took, so that windows lengthen while they take under two.
func (f fit) difficulty(tolerance float64) float64 {
	if !f.converged {
		return f.Residual
	}
	return tolerance * min(float64(f.iterations)/(2*roundIterations), 1)
}

// continuing returns the conditions of the window that follows a network's.
func (r *run) continuing(n *network, orders []int) (conditions []Condition) {
	for _, c := range r.problem.Conditions {
		c.On &^= Start
		conditions = append(conditions, c)
	}
	for output, order := range orders {
		for d := dual.U; d.In(dual.T) < order; d += dual.T {
			layout, _ := dual.NewLayout(d)
			values := func(points []field.Point) []float64 {
				return n.predict(layout, output, d, points, r.settings.Threads)
			}
			conditions = append(conditions, Condition{On: Start, given: &given{output, d, values}})
		}
	}
	return conditions
}
