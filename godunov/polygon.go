package godunov

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// polygonSides is enough to get each wave speed within a thousandth of their range.
const polygonSides = 768

// A polygon stands for a flux f(u) by its chords between evenly spaced states
// (Dafermos, 1972). It costs a few nanoseconds to evaluate, whatever f costs.
// Beyond the states at which f is defined it is level.
type polygon struct {
	span    law.Interval
	density float64 // sides per unit of state
	sides   [polygonSides + 1]chord
	turns   []int // the corners at which f turns from rising to falling, or back

	weights [polygonSides + 1]float64 // of each corner's flux, in a gradient
}

// A chord is the side that starts at a corner. Those of one branch have no turn between them.
type chord struct {
	f, rise float64
	branch  int
}

func (g *polygon) corner(k int) float64 { return g.span.Min + float64(k)/g.density }

// set tabulates the curve over span, and reports whether it is defined anywhere.
func (g *polygon) set(c curve, span law.Interval) bool {
	g.span, g.density, g.turns = span, polygonSides/span.Length(), g.turns[:0]
	first := -1
	for k := range g.sides {
		f := c.at(g.corner(k)).f
		switch {
		case numeric.Finite(f) && first < 0:
			first = k
		case !numeric.Finite(f) && first >= 0:
			f = g.sides[k-1].f
		}
		g.sides[k] = chord{f: f}
	}
	if first < 0 {
		return false
	}
	for k := range first {
		g.sides[k].f = g.sides[first].f
	}
	for k := range polygonSides {
		s := &g.sides[k]
		if s.rise = g.sides[k+1].f - s.f; k > 0 && s.rise < 0 != (g.sides[k-1].rise < 0) {
			g.turns = append(g.turns, k)
		}
		s.branch = len(g.turns)
	}
	return true
}

// locate returns the side that holds u, and how far along it u lies.
func (g *polygon) locate(u float64) (k int, along float64) {
	place := (u - g.span.Min) * g.density
	k = min(max(int(place), 0), polygonSides-1)
	return k, place - float64(k)
}

func (g *polygon) at(u float64) point {
	k, along := g.locate(u)
	s := &g.sides[k]
	return point{u: u, f: s.f + along*s.rise, speed: s.rise * g.density}
}

// topSpeed returns the largest wave speed over the states.
func (g *polygon) topSpeed(states law.Interval) (top float64) {
	first, _ := g.locate(states.Min)
	last, _ := g.locate(states.Max)
	for _, s := range g.sides[first : last+1] {
		top = max(top, math.Abs(s.rise))
	}
	return top * g.density
}

// attained returns the point that attains Godunov's flux between two states.
func (g *polygon) attained(left, right float64) point {
	best, direction := g.at(left), math.Copysign(1, right-left)
	if p := g.at(right); direction*p.f < direction*best.f {
		best = p
	}
	for _, k := range g.turns {
		if u, f := g.corner(k), g.sides[k].f; u == clamp(u, left, right) && direction*f < direction*best.f {
			best = point{u: u, f: f}
		}
	}
	return best
}

// fluxes sets Godunov's flux between each of the padded cells and the next, with the
// state that attains it and the speed there.
func (g *polygon) fluxes(fluxes, states, speeds, padded []float64) {
	left := padded[0]
	k, along := g.locate(left)
	before := &g.sides[k]
	leftFlux := before.f + along*before.rise
	padded = padded[1:]
	fluxes, states, speeds = fluxes[:len(padded)], states[:len(padded)], speeds[:len(padded)]
	for j, right := range padded {
		k, along := g.locate(right)
		after := &g.sides[k]
		rightFlux := after.f + along*after.rise
		switch {
		case before.branch != after.branch:
			p := g.attained(left, right)
			fluxes[j], states[j], speeds[j] = p.f, p.u, p.speed
		case before.rise < 0:
			fluxes[j], states[j], speeds[j] = rightFlux, right, after.rise*g.density
		default:
			fluxes[j], states[j], speeds[j] = leftFlux, left, before.rise*g.density
		}
		left, leftFlux, before = right, rightFlux, after
	}
}

// weigh adds the flux at u, with a weight, to the sum that derivative differentiates.
func (g *polygon) weigh(u, weight float64) {
	k, along := g.locate(u)
	g.weights[k] += (1 - along) * weight
	g.weights[k+1] += along * weight
}

// derivative returns that of the weighted sum in the parameter that carries ε₂.
func (g *polygon) derivative(flux *law.Function, params []dual.Number) (sum float64) {
	for k, weight := range g.weights {
		if weight == 0 {
			continue
		}
		if d := flux.At(dual.Const(g.corner(k)), dual.Number{}, dual.Number{}, params).E2; numeric.Finite(d) {
			sum += weight * d
		}
	}
	return sum
}
