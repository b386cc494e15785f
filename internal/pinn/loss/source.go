package loss

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/stack"
)

// A potential needs M = ∫σ dξ. That is tabulated on a grid which holds the source's breaks, so
// that a narrow source counts in full.
//
// If σ depends on the state, the table is not all of M. One equation retakes it from the model
// now and then. That would not be stable between coupled equations, which keep the table of
// w = 0 and give the rest an output of its own.

// remainder is the output whose slope is what a variable's source has beyond its table.
type remainder struct {
	variable int
	weight   float64
}

// dependence tells on what the source of one variable depends.
type dependence struct {
	present, state, time, place bool
	rate                        float64 // the mean size of its derivative in the state
}

// integrateSources gives each potential with a source its M.
func (e *equation) integrateSources(single bool) {
	const (
		weight = 0.3 // of a remainder's residual, beside that of a flux
		// A source that acts faster than this many times in a crossing is stiff. Its residual
		// then counts as the error in the state that it causes.
		stiff = 10
	)
	if e.source == nil || e.form == network.Strong {
		return
	}
	for k, depends := range e.dependences() {
		switch {
		case single:
			e.integrals[k] = newLaggedIntegral(e, depends)
		case depends.present:
			e.integrals[k] = newFixedIntegral(e, k, depends)
		}
		if !single && depends.state {
			e.remainders = append(e.remainders, remainder{k, weight / max(1, depends.rate/(stiff*e.carrying))})
		}
	}
}

// dependences samples the source. A fitted parameter counts as part of the state.
func (e *equation) dependences() []dependence {
	found := make([]dependence, len(e.Units))
	times, edges := e.sourceGrid(16, 128)
	w := e.workFor(nil)
	state, own, other := w.vector(stateVector), w.vector(outVector), w.vector(otherVector)
	compare := func(at field.Point, w work, differs func(*dependence, dual.Number, dual.Number)) {
		e.sources(other, state, at, w)
		for k := range found {
			differs(&found[k], own[k], other[k])
		}
	}
	samples := float64(len(times) * (len(edges) - 1))
	for i, t := range times {
		for j, x := range edges[1:] {
			at := field.Point{T: t, X: (edges[j] + x) / 2}
			for k := range state { // no special values, and each with a derivative of either sign
				turn := float64((i*len(edges) + j) * (k + 1))
				state[k] = dual.Number{Real: math.Sin(turn) / 2, E1: math.Copysign(1, math.Cos(3*turn))}
			}
			e.sources(own, state, at, w)
			for k, source := range own {
				found[k].present = found[k].present || source.Real != 0
				if rate := math.Abs(source.E1); rate < math.Inf(1) {
					found[k].rate += rate / samples
				}
			}
			compare(
				field.Point{T: -1, X: at.X},
				w,
				func(d *dependence, a, b dual.Number) { d.time = d.time || a.Real != b.Real },
			)
			compare(field.Point{T: t, X: -1}, w, func(d *dependence, a, b dual.Number) { d.place = d.place || a.Real != b.Real })
			for _, p := range e.fitted {
				compare(at, e.workFor(p), func(d *dependence, _, b dual.Number) { d.state = d.state || b.E2 != 0 })
			}
			clear(state)
			compare(at, w, func(d *dependence, a, b dual.Number) { d.state = d.state || a.Real != b.Real })
		}
	}
	return found
}

// sourceGrid cuts the scaled domain into about so many parts, and at the source's breaks.
func (e *equation) sourceGrid(steps, cells int) (times, edges []float64) {
	breaks := e.structure.Source
	times = plan.BesideEach(plan.ScaledPlaces(breaks.T, e.Domain.T), network.Side)
	edges = plan.ScaledPlaces(breaks.X, e.Domain.X)
	return plan.Merged(field.Nodes(-1, 1, steps+1), times), plan.Merged(field.Nodes(-1, 1, cells+1), edges)
}

// remainderResiduals stores one for each remainder, at a sample's only point.
func (e *equation) remainderResiduals(r []dual.Number, s *stack.Sample, state []dual.Number, w work) {
	if len(e.remainders) == 0 {
		return
	}
	whole, tabulated := w.vector(outVector), w.vector(otherVector)
	e.sources(whole, state, s.Points[0], w)
	e.sourcesAtOrigin(tabulated, s.Points[0], w)
	for j, rest := range e.remainders {
		source := dual.Shift(-tabulated[rest.variable].Real, whole[rest.variable])
		r[j] = dual.Scale(rest.weight, dual.Sub(s.Jets[len(state)+j].X, source))
	}
}
