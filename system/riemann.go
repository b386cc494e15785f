package system

import (
	"errors"
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// Riemann returns the exact solution of a built-in law, less its source, from the
// components left for x < 0 and right beyond, which the law must allow. The solution
// sets w to the components on the ray x/t. In a vacuum they are those that the law's
// Primitive gives.
func Riemann(l Law, left, right []float64) (solution func(w []float64, ray float64), err error) {
	params := law.Values(l.Params())
	switch Name(l) {
	case "shallow-water":
		g := params[0].Real
		at := solveFluids(water(g, left), water(g, right))
		return func(w []float64, ray float64) {
			s := at(ray)
			w[0], w[1] = s.density, s.density*s.velocity
		}, nil
	case "euler":
		gamma := params[0].Real
		at := solveFluids(fluid{left[0], left[1], left[2], gamma, false},
			fluid{right[0], right[1], right[2], gamma, false})
		return func(w []float64, ray float64) {
			s := at(ray)
			w[0], w[1], w[2] = s.density, s.velocity, s.pressure
		}, nil
	case "arz":
		return solveTraffic(params[0].Real, params[1].Real, [2]float64(left), [2]float64(right)), nil
	}
	return nil, errors.New("only the built-in systems have an exact Riemann solution")
}

// A fluid is a state of a gas, or of shallow water. That is a gas with γ = 2, of
// density h and pressure g h²/2, whose shocks keep that relation. The formulas are
// those of Toro, Riemann Solvers and Numerical Methods for Fluid Dynamics, chapter 4.
type fluid struct {
	density, velocity, pressure, gamma float64
	isentropic                         bool
}

func water(gravity float64, w []float64) fluid {
	return fluid{w[0], w[1] * reciprocal(dual.Const(w[0]), 0).Real, gravity * w[0] * w[0] / 2, 2, true}
}

func (f fluid) mirrored() fluid {
	f.velocity = -f.velocity
	return f
}

func (f fluid) sound() float64 { return math.Sqrt(f.gamma * f.pressure / f.density) }

// escape returns the velocity that f gains by expanding into a vacuum.
func (f fluid) escape() float64 { return 2 * f.sound() / (f.gamma - 1) }

// compression returns the factor by which a shock to the pressure p raises the density.
func (f fluid) compression(p dual.Number) dual.Number {
	ratio := dual.Scale(1/f.pressure, p)
	if f.isentropic {
		return dual.PowReal(ratio, 1/f.gamma)
	}
	mu := (f.gamma - 1) / (f.gamma + 1)
	return dual.Div(dual.Shift(mu, ratio), dual.Shift(1, dual.Scale(mu, ratio)))
}

// weakShock is the ratio of pressures below which a shock is an isentrope to rounding.
const weakShock = 1 + 1e-5

// slowing returns the velocity that f loses in a wave to its left that takes it to the pressure p.
func (f fluid) slowing(p dual.Number) dual.Number {
	if p.Real > weakShock*f.pressure {
		shrinkage := dual.Scale(-1/f.density, dual.Shift(-1, dual.Inv(f.compression(p))))
		return dual.Sqrt(dual.Mul(dual.Shift(-f.pressure, p), shrinkage))
	}
	return dual.Scale(f.escape(), dual.Shift(-1, dual.PowReal(dual.Scale(1/f.pressure, p), (f.gamma-1)/(2*f.gamma))))
}

// starPressure returns the pressure between the waves, by Newton's method. The
// function rises and is concave, so the iterates rise to its root once they are below it.
func starPressure(l, r fluid) float64 {
	p := min(l.pressure, r.pressure)
	for range 500 {
		gap := dual.Shift(r.velocity-l.velocity, dual.Add(l.slowing(dual.Var(p)), r.slowing(dual.Var(p))))
		step := gap.Real / gap.E1
		if p = max(p-step, p/10); !(math.Abs(step) > 1e-10*p) {
			break
		}
	}
	return p
}

// leftWave returns the state on a ray that is left of the contact, for the given
// pressure and velocity there.
func (f fluid) leftWave(pressure, velocity, ray float64) fluid {
	if pressure > f.pressure {
		compression := f.compression(dual.Const(pressure)).Real
		speed := f.velocity - f.sound()
		if pressure > weakShock*f.pressure {
			speed = f.velocity - (pressure-f.pressure)/(f.density*(f.velocity-velocity))
		}
		if ray >= speed {
			f.density, f.velocity, f.pressure = compression*f.density, velocity, pressure
		}
		return f
	}
	if ray <= f.velocity-f.sound() {
		return f
	}
	// The speed of sound, as a share of f's, falls through the fan to that behind it.
	power := 2 / (f.gamma - 1)
	share := (f.velocity + f.escape() - ray) / (f.sound() + f.escape())
	if last := math.Pow(pressure/f.pressure, 1/(power*f.gamma)); share <= last {
		share, f.velocity = last, velocity
	} else {
		f.velocity = ray + share*f.sound()
	}
	f.density, f.pressure = f.density*math.Pow(share, power), f.pressure*math.Pow(share, power*f.gamma)
	return f
}

func solveFluids(l, r fluid) func(ray float64) fluid {
	// A vacuum lies between the two edges, unless they meet at a contact.
	pressure, leftEdge, rightEdge := 0.0, math.Inf(-1), math.Inf(1)
	if l.pressure > 0 {
		leftEdge = l.velocity + l.escape()
	}
	if r.pressure > 0 {
		rightEdge = r.velocity - r.escape()
	}
	if leftEdge > rightEdge {
		pressure = starPressure(l, r)
		leftEdge = (l.velocity - l.slowing(dual.Const(pressure)).Real + r.velocity +
			r.slowing(dual.Const(pressure)).Real) / 2
		rightEdge = leftEdge
	}
	return func(ray float64) fluid {
		switch {
		case ray < leftEdge:
			return l.leftWave(pressure, leftEdge, ray)
		case ray >= rightEdge && r.pressure > 0:
			return r.mirrored().leftWave(pressure, -rightEdge, -ray).mirrored()
		}
		return fluid{}
	}
}

// solveTraffic follows Aw and Rascle (2000). The vehicles on the left take the speed
// of those on the right in a shock or a fan, or fall behind and leave an empty road.
func solveTraffic(free, jam float64, left, right [2]float64) func(w []float64, ray float64) {
	slope := free / jam
	carried := left[1] + slope*left[0]
	middle, contact := 0.0, math.Inf(1)
	if right[0] > 0 {
		middle, contact = max(0, (carried-right[1])/slope), right[1]
	}
	return func(w []float64, ray float64) {
		switch {
		case ray >= contact:
			w[0], w[1] = right[0], right[1]
		case left[0] == 0:
			w[0] = 0
		case middle <= left[0]:
			w[0] = min(max((carried-ray)/(2*slope), middle), left[0])
			w[1] = left[1] + slope*(left[0]-w[0])
		case ray < left[1]-slope*middle:
			w[0], w[1] = left[0], left[1]
		default:
			w[0], w[1] = middle, right[1]
		}
		if w[0] == 0 {
			w[1] = free
		}
	}
}
