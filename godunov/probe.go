package godunov

import (
	"cmp"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
	"github.com/stackpinn/stackpinn/law"
)

// readCells returns the value at x of equal cells over a span, from a limited line in each.
func readCells(u []float64, span law.Interval, x float64) float64 {
	n := len(u)
	place := (x - span.Min) / span.Length() * float64(n)
	j := min(max(int(place), 0), n-1)
	if n < 3 {
		return u[j]
	}
	k := min(max(j, 1), n-2) // An outer cell takes its neighbour's slope.
	return u[j] + (place-float64(j)-0.5)*kernel.LimitedRise(u[k]-u[k-1], u[k+1]-u[k])
}

// probes read the solution at given points as the steps pass them, which is more
// exact than reading it between the times that are kept.
type probes struct {
	points  []field.Point
	values  rows  // by component
	waiting []int // indices, in order of time
	state   []float64
}

func newProbes(points []field.Point, components int) probes {
	p := probes{points: points, waiting: make([]int, len(points)), state: make([]float64, components)}
	for range components {
		p.values = append(p.values, make([]float64, len(points)))
	}
	for i := range p.waiting {
		p.waiting[i] = i
	}
	slices.SortFunc(p.waiting, func(a, b int) int { return cmp.Compare(points[a].T, points[b].T) })
	return p
}

// record reads the points up to time end, at which a step dt has led from the scheme's cells to after.
func (p *probes) record(s *scheme, end, dt float64, after rows) {
	for ; len(p.waiting) > 0 && p.points[p.waiting[0]].T <= end; p.waiting = p.waiting[1:] {
		at := p.points[p.waiting[0]]
		earlier := min((end-at.T)/dt, 1)
		for k := range p.state {
			u := readCells(after[k], s.domain.X, at.X)
			p.state[k] = u + earlier*(readCells(s.cells[k], s.domain.X, at.X)-u)
		}
		s.toComponents(p.state)
		setColumn(p.values, p.waiting[0], p.state)
	}
}

// toComponents turns a conserved state into its components, of which no positive one is below zero.
func (s *scheme) toComponents(state []float64) {
	if !s.direct {
		s.law.Primitive(state, state)
	}
	for k, c := range s.problem.Law.Components() {
		if c.Positive && state[k] < 0 {
			state[k] = 0
		}
	}
}
