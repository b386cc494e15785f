package godunov

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// scalarLaw is the flux of one equation, on a grid.
type scalarLaw struct {
	*grid
	flux   *law.Function
	params []dual.Number
	scale  float64 // the size of a large change of state
}

func newScalarLaw(p law.Problem, g *grid) scalarLaw {
	return scalarLaw{grid: g, flux: p.FluxFunction(), params: law.Values(p.Params())}
}

// fewPoints returns points at which to look at a function.
func (s *scalarLaw) fewPoints(f *law.Function) []field.Point {
	return fewPoints(s.domain, system.Breaks{T: f.BreaksT, X: f.BreaksX})
}

// curvePieces is how many pieces of the states' range a curve is searched in. A
// pair of extrema within one piece can be missed.
const curvePieces = 32

// A curve is the flux as a function of the state, at one time and place. It is
// searched as it is used, since a [law.Riemann] for each would cost too much.
type curve struct {
	law  *scalarLaw
	t, x float64
}

// A point is a state with its flux f, and the derivatives of f in the state and in x.
type point struct{ u, f, speed, inX float64 }

func (s *scalarLaw) curve(t, x float64) curve { return curve{s, t, x} }

func (s *scalarLaw) curveOnFace(t float64, j int) curve { return s.curve(t, s.insideFace(j)) }

func (c curve) at(u float64) point {
	f := c.law.flux.At(dual.Number{Real: u, E1: 1}, dual.Const(c.t), dual.Number{Real: c.x, E2: 1}, c.law.params)
	return point{u, f.Real, f.E1, f.E2}
}

// godunov returns Godunov's flux, which is the least f between the states if they
// rise and the greatest if they fall, and the top wave speed between them.
func (c curve) godunov(left, right float64) (flux, speed float64) {
	return c.between(c.at(left), c.at(right))
}

func (c curve) between(left, right point) (flux, speed float64) {
	width := right.u - left.u
	direction := math.Copysign(1, width)
	pieces := min(math.Ceil(math.Abs(width)/c.law.scale*curvePieces), 2*curvePieces)
	best := left
	consider := func(p point) {
		if direction*p.f < direction*best.f || math.IsNaN(p.f) {
			best = p
		}
	}
	speed = math.Abs(left.speed)
	for i, a := 1.0, left; i <= pieces; i++ {
		b := right
		if i < pieces {
			b = c.at(left.u + width*i/pieces)
		}
		if a.speed < 0 && b.speed > 0 {
			consider(c.sonic(a, b))
		}
		consider(b)
		speed, a = max(speed, math.Abs(b.speed)), b
	}
	return best.f, speed
}

// sonic returns the extremum between two points whose waves go opposite ways.
func (c curve) sonic(a, b point) point {
	for i := 0; i < 60 && math.Abs(b.u-a.u) > 1e-10*c.law.scale; i++ {
		if mid := c.at((a.u + b.u) / 2); mid.speed < 0 == (a.speed < 0) {
			a = mid
		} else {
			b = mid
		}
	}
	return a
}

// keepsCurvature reports whether the curve is convex or concave over the states.
func (c curve) keepsCurvature(states law.Interval) bool {
	rises, falls, last := false, false, c.at(states.Min).speed
	for _, u := range field.Nodes(states.Min, states.Max, 2*curvePieces) {
		speed := c.at(u).speed
		noise := roundoff * math.Abs(speed)
		rises, falls, last = rises || speed > last+noise, falls || speed < last-noise, speed
	}
	return !(rises && falls)
}
