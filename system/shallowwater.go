package system

import (
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// ShallowWater is Saint-Venant's (1871) flow in a wide channel, of depth h and
// discharge q per unit of width, over a bed b(x) with Manning's friction:
//
//	h_t + q_x = 0
//	q_t + (q²/h + g h²/2)_x = -g h b′ - g n² q |q| / h^(7/3)
//
// It is [Bedded], [Hyperbolic], [Restricted], [Rowwise] and [Singular].
type ShallowWater struct {
	Gravity float64       // g
	Manning float64       // n, in s/m^(1/3) if lengths are metres; zero for no friction
	Bed     law.Condition // b over x, which may jump and bend; nil for a level bed

	floor float64
}

var waterComponents = []Component{{Name: "h", Positive: true}, {Name: "q", Odd: true}}

// Components returns h and q, which are also the conserved variables.
func (ShallowWater) Components() []Component { return waterComponents }

// Params returns gravity, and manning unless that is zero.
func (s ShallowWater) Params() []law.Param {
	return withOptional([]law.Param{{Name: "gravity", Value: s.Gravity, Positive: true}}, "manning", s.Manning)
}

// Flux sets f to (q, q²/h + g h |h| / 2), which stays hyperbolic at a negative depth.
func (s ShallowWater) Flux(f, u []dual.Number, _, _ dual.Number, params []dual.Number) {
	h, q := u[0], u[1]
	thrust := dual.Scale(0.5, dual.Mul(params[0], dual.Mul(h, dual.Abs(h))))
	f[0], f[1] = q, dual.Add(dual.Mul(dual.Mul(q, reciprocal(h, s.floor)), q), thrust)
}

// Source returns the forces of the slope and of friction, or nil with neither. It
// leaves out the impulse at a jump of the bed, and carries no derivative in x.
func (s ShallowWater) Source() Func {
	if s.Bed == nil && s.Manning == 0 {
		return nil
	}
	return func(out, u []dual.Number, _, x dual.Number, params []dual.Number) {
		weight := dual.Scale(s.Slope(x.Real), dual.Mul(params[0], u[0]))
		out[0], out[1] = dual.Number{}, dual.Sub(s.Friction(u, params), weight)
	}
}

// Friction returns -g n² q |q| / h^(7/3), the part of the source that is not the bed's.
func (s ShallowWater) Friction(u, params []dual.Number) dual.Number {
	if s.Manning == 0 {
		return dual.Number{}
	}
	inverse := reciprocal(u[0], s.floor)
	velocity := dual.Mul(u[1], inverse)
	drag := dual.Mul(dual.Mul(params[0], dual.Mul(params[1], params[1])), dual.PowReal(inverse, 1.0/3))
	return dual.Neg(dual.Mul(drag, dual.Mul(velocity, dual.Abs(velocity))))
}

// LevelSource returns the force of friction, or nil without it.
func (s ShallowWater) LevelSource() Func {
	s.Bed = nil
	return s.Source()
}

// GravityAt returns g.
func (ShallowWater) GravityAt(params []dual.Number) dual.Number { return params[0] }

// Level reports whether Bed is nil.
func (s ShallowWater) Level() bool { return s.Bed == nil }

// Elevation returns b(x).
func (s ShallowWater) Elevation(x float64) float64 {
	if s.Bed == nil {
		return 0
	}
	return s.Bed.At(x)
}

// Slope returns b′(x), by differences. At a jump or a bend it is that of the
// gentler side.
func (s ShallowWater) Slope(x float64) float64 {
	step := 1e-7 * (1 + math.Abs(x))
	here := s.Elevation(x)
	before, after := (here-s.Elevation(x-step))/step, (s.Elevation(x+step)-here)/step
	switch {
	case math.Abs(after-before) <= 1e-3*math.Abs(after+before):
		return (before + after) / 2
	case math.Abs(before) < math.Abs(after) || math.IsNaN(after):
		return before
	}
	return after
}

// Structure gives the places at which the bed is known to jump or bend.
func (s ShallowWater) Structure(d law.Domain) Structure {
	return Structure{Uniform: true, Source: Breaks{X: corners(s.Bed, d.X)}}
}

// Conserved copies w to u.
func (ShallowWater) Conserved(u, w, _ []dual.Number) { copy(u, w) }

// Primitive copies u to w.
func (ShallowWater) Primitive(w, u, _ []dual.Number) { copy(w, u) }

// Speeds sets speeds to q/h ∓ √(g h).
func (s ShallowWater) Speeds(speeds, w []float64, params []dual.Number) {
	velocity, celerity := w[1]*reciprocal(dual.Const(w[0]), s.floor).Real, math.Sqrt(params[0].Real*max(w[0], 0))
	speeds[0], speeds[1] = velocity-celerity, velocity+celerity
}

// Forbids refuses a discharge where there is no water.
func (ShallowWater) Forbids(w []float64, _ []dual.Number) (component int, reason string) {
	if w[0] == 0 && math.Abs(w[1]) > 0 {
		return 1, "it must be zero where h is"
	}
	return 0, ""
}

// Clip stops the discharge where there is no water.
func (ShallowWater) Clip(w []float64, _ []dual.Number) {
	if w[0] == 0 && math.Abs(w[1]) > 0 {
		w[1] = 0
	}
}

// WithFloor returns the law with a floor under the depth by which it divides.
func (s ShallowWater) WithFloor(floor float64) Law {
	s.floor = floor
	return s
}

// Validate reports a bed that is not well formed.
func (s ShallowWater) Validate() error {
	if err := validate(s.Bed); err != nil {
		return fmt.Errorf("bed: %w", err)
	}
	return nil
}

// corners returns the rising places inside span at which c is known to jump or bend.
func corners(c law.Condition, span law.Interval) []float64 {
	switch c := c.(type) {
	case law.Sampled:
		return law.Piecewise{Breaks: c.Knots}.BreaksIn(span)
	case *law.Sampled:
		return corners(*c, span)
	}
	return law.Breaks(c, span)
}
