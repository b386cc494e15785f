package system

import (
	"fmt"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// ARZ is the traffic model of Aw and Rascle (2000) and Zhang (2002). Vehicles of
// density ρ and speed v relax toward Greenshields' speed V (1 - ρ/J):
//
//	ρ_t + (ρv)_x = 0
//	y_t + (yv)_x = ρ (V (1 - ρ/J) - v) / τ,  y = ρ (v + Vρ/J)
//
// Each vehicle carries y/ρ, its speed on an empty road. One for which that is
// above V stops only at a density above J. A wall is a red light, and reflects
// nothing. ARZ is [Hyperbolic], [Restricted], [Singular], [Stopping], [Typified],
// [Rowwise] and [Upwinded].
type ARZ struct {
	FreeSpeed, JamDensity float64 // V and J
	RelaxationTime        float64 // τ; zero for no relaxation

	floor float64
}

var trafficComponents = []Component{{Name: "density", Positive: true}, {Name: "speed", Positive: true}}

// Components returns density and speed.
func (ARZ) Components() []Component { return trafficComponents }

// Params returns free_speed, jam_density, and relaxation_time unless that is zero.
func (a ARZ) Params() []law.Param {
	return withOptional([]law.Param{
		{Name: "free_speed", Value: a.FreeSpeed, Positive: true},
		{Name: "jam_density", Value: a.JamDensity, Positive: true},
	}, "relaxation_time", a.RelaxationTime)
}

// hesitation returns Vρ/J, the model's "pressure".
func hesitation(density dual.Number, params []dual.Number) dual.Number {
	return dual.Mul(dual.Div(params[0], params[1]), density)
}

// Flux sets f to (ρv, yv).
func (a ARZ) Flux(f, u []dual.Number, _, _ dual.Number, params []dual.Number) {
	flow := dual.Sub(u[1], dual.Mul(u[0], hesitation(u[0], params)))
	f[0], f[1] = flow, dual.Mul(flow, a.carried(u, params))
}

// carried returns y/ρ. Only its excess over V is divided, so that traffic in
// equilibrium is exact below a floor too.
func (a ARZ) carried(u, params []dual.Number) dual.Number {
	return dual.Add(params[0], dual.Mul(dual.Sub(u[1], dual.Mul(params[0], u[0])), reciprocal(u[0], a.floor)))
}

// Source returns the relaxation (0, (Vρ - y)/τ), or nil without it.
func (a ARZ) Source() Func {
	if a.RelaxationTime == 0 {
		return nil
	}
	return func(out, u []dual.Number, _, _ dual.Number, params []dual.Number) {
		out[0], out[1] = dual.Number{}, dual.Div(dual.Sub(dual.Mul(params[0], u[0]), u[1]), params[2])
	}
}

// Structure says that the law is the same everywhere.
func (ARZ) Structure(law.Domain) Structure { return Structure{Uniform: true} }

// Conserved sets u to (ρ, y).
func (ARZ) Conserved(u, w, params []dual.Number) {
	u[0], u[1] = w[0], dual.Mul(w[0], dual.Add(w[1], hesitation(w[0], params)))
}

// Primitive sets w to (ρ, v). On an empty road v is V.
func (a ARZ) Primitive(w, u, params []dual.Number) {
	w[0], w[1] = u[0], dual.Sub(a.carried(u, params), hesitation(u[0], params))
}

// Speeds sets speeds to v - Vρ/J and v.
func (ARZ) Speeds(speeds, w []float64, params []dual.Number) {
	speeds[0], speeds[1] = w[1]-params[0].Real/params[1].Real*max(w[0], 0), w[1]
}

// Forbids refuses a density above the jam's.
func (ARZ) Forbids(w []float64, params []dual.Number) (component int, reason string) {
	if jam := params[1].Real; w[0] > jam {
		return 0, fmt.Sprintf("it must not be above jam_density, %g", jam)
	}
	return 0, ""
}

// Clip lowers the density to the jam's.
func (ARZ) Clip(w []float64, params []dual.Number) { w[0] = min(w[0], params[1].Real) }

// Typical sets w to the state of the greatest flow.
func (ARZ) Typical(w []float64, params []dual.Number) {
	w[0], w[1] = params[1].Real/2, params[0].Real/2
}

// OnWall makes a wall a red light: vehicles stand before it, and the road behind it is empty.
func (ARZ) OnWall(w []float64, inward float64) {
	if inward > 0 {
		w[0] = 0
	} else {
		w[1] = 0
	}
}

// WithFloor returns the law with a floor under the density by which it divides.
func (a ARZ) WithFloor(floor float64) Law {
	a.floor = floor
	return a
}
