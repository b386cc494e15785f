package system

import (
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// Euler is the flow of an ideal gas of density ρ, velocity v and pressure p:
//
//	ρ_t + (ρv)_x = 0
//	(ρv)_t + (ρv² + p)_x = 0
//	E_t + (v (E + p))_x = 0,  E = p/(γ - 1) + ρv²/2
//
// See Toro, Riemann Solvers and Numerical Methods for Fluid Dynamics, chapter 3.
// It is [Hyperbolic], [Restricted], [Singular] and [Upwinded].
type Euler struct {
	Gamma float64 // γ, the ratio of specific heats

	floor float64
}

var gasComponents = []Component{
	{Name: "density", Positive: true}, {Name: "velocity", Odd: true}, {Name: "pressure", Positive: true},
}

// Components returns density, velocity and pressure.
func (Euler) Components() []Component { return gasComponents }

// Params returns gamma.
func (e Euler) Params() []law.Param {
	return []law.Param{{Name: "gamma", Value: e.Gamma, Positive: true}}
}

// Flux sets f to the flows of mass, momentum and energy.
func (e Euler) Flux(f, u []dual.Number, _, _ dual.Number, params []dual.Number) {
	e.Primitive(f, u, params)
	v, p := f[1], f[2]
	f[0], f[1], f[2] = u[1], dual.Add(dual.Mul(u[1], v), p), dual.Mul(v, dual.Add(u[2], p))
}

// Source returns nil.
func (Euler) Source() Func { return nil }

// Structure says that the law is the same everywhere.
func (Euler) Structure(law.Domain) Structure { return Structure{Uniform: true} }

// Conserved sets u to (ρ, ρv, E).
func (Euler) Conserved(u, w, params []dual.Number) {
	momentum := dual.Mul(w[0], w[1])
	heat, motion := dual.Div(w[2], dual.Shift(-1, params[0])), dual.Scale(0.5, dual.Mul(momentum, w[1]))
	u[0], u[1], u[2] = w[0], momentum, dual.Add(heat, motion)
}

// Primitive sets w to (ρ, v, p).
func (e Euler) Primitive(w, u, params []dual.Number) {
	v := dual.Mul(u[1], reciprocal(u[0], e.floor))
	w[0], w[1], w[2] = u[0], v, dual.Mul(dual.Shift(-1, params[0]), dual.Sub(u[2], dual.Scale(0.5, dual.Mul(u[1], v))))
}

// Speeds sets speeds to v - c, v and v + c, where c² = γp/ρ.
func (e Euler) Speeds(speeds, w []float64, params []dual.Number) {
	v, sound := w[1], math.Sqrt(params[0].Real*max(w[2], 0)*reciprocal(dual.Const(w[0]), e.floor).Real)
	speeds[0], speeds[1], speeds[2] = v-sound, v, v+sound
}

// Forbids refuses a vacuum, which may arise but has no velocity to give.
func (Euler) Forbids(w []float64, _ []dual.Number) (component int, reason string) {
	for _, i := range []int{0, 2} {
		if w[i] == 0 {
			return i, "it must be above zero"
		}
	}
	return 0, ""
}

// Clip lifts a vacuum to a density and a pressure that are as good as none.
func (Euler) Clip(w []float64, _ []dual.Number) {
	const least = 1e-50
	w[0], w[2] = max(w[0], least), max(w[2], least)
}

// WithFloor returns the law with a floor under the density by which it divides.
func (e Euler) WithFloor(floor float64) Law {
	e.floor = floor
	return e
}

// Validate reports a γ that is not above one.
func (e Euler) Validate() error { return e.validateParams(e.Params()) }

func (Euler) validateParams(params []law.Param) error {
	if gamma := params[0].Value; gamma <= 1 {
		return fmt.Errorf("gamma is %g; give a number above 1", gamma)
	}
	return nil
}
