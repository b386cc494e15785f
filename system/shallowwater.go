package system

import (
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// ShallowWater is Saint-Venant's (1871) flow of depth h and discharge q per unit of width, in a
// rectangular channel of width B(x) over a bed b(x), with Manning's friction and a lateral inflow i:
//
//	h_t + q_x = (i - q B′)/B
//	q_t + (q²/h + g h²/2)_x = -g h b′ - g n² q |q| / h^(7/3) + (min(i, 0) - q B′) q/(h B)
//
// The channel is wide, so that its hydraulic radius is h. Water that enters has no velocity along the
// channel, and water that leaves takes its own. The law derives level, velocity and discharge. It has
// places for functions named bed, width, manning and inflow.
//
// It is [Adaptable], [Bedded], [Deriving], [Hyperbolic], [Restricted], [Rowwise] and [Singular].
type ShallowWater struct {
	Gravity   float64       // g
	Manning   float64       // n, in s/m^(1/3) if lengths are metres; zero for no friction
	Roughness Expression    // n where it varies, in place of Manning; or nil
	Bed       law.Condition // b over x, which may jump and bend; nil for a level bed
	Width     law.Condition // B over x; nil for 1
	Inflow    Expression    // i, in volume per length and time; or nil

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

// Source returns the right sides of the equations, or nil if they are zero. It leaves out the
// impulse at a jump of the bed or the width, and carries no derivative of their slopes in x.
func (s ShallowWater) Source() Func {
	if s.Bed == nil && s.Width == nil {
		return s.LevelSource()
	}
	return func(out, u []dual.Number, t, x dual.Number, params []dual.Number) {
		s.levelSource(out, u, t, x, params)
		out[1] = dual.Sub(out[1], dual.Scale(s.Slope(x.Real), dual.Mul(params[0], u[0])))
		if s.Width != nil {
			spreading := dual.Scale(gentlerSlope(s.Width, x.Real)/s.Width.At(x.Real), u[1])
			out[0], out[1] = dual.Sub(out[0], spreading), dual.Sub(out[1], dual.Mul(spreading, s.velocity(u)))
		}
	}
}

// LevelSource returns the friction and the inflow, or nil with neither.
func (s ShallowWater) LevelSource() Func {
	if s.Manning == 0 && s.Roughness == nil && s.Inflow == nil {
		return nil
	}
	return s.levelSource
}

func (s ShallowWater) levelSource(out, u []dual.Number, t, x dual.Number, params []dual.Number) {
	var n dual.Number
	if s.Roughness != nil {
		n = s.Roughness.Eval(u, t, x, params)
	} else if s.Manning != 0 {
		n = params[1]
	}
	out[0], out[1] = dual.Number{}, dual.Number{}
	velocity := s.velocity(u)
	if n != (dual.Number{}) {
		drag := dual.Mul(dual.Mul(params[0], dual.Mul(n, n)), dual.PowReal(reciprocal(u[0], s.floor), 1.0/3))
		out[1] = dual.Neg(dual.Mul(drag, dual.Mul(velocity, dual.Abs(velocity))))
	}
	if s.Inflow != nil {
		out[0] = dual.Scale(1/s.widthAt(x.Real), s.Inflow.Eval(u, t, x, params))
		if out[0].Real < 0 {
			out[1] = dual.Add(out[1], dual.Mul(out[0], velocity))
		}
	}
}

func (s ShallowWater) velocity(u []dual.Number) dual.Number {
	return dual.Mul(u[1], reciprocal(u[0], s.floor))
}

// Breadth returns Width.
func (s ShallowWater) Breadth() law.Condition { return s.Width }

func (s ShallowWater) widthAt(x float64) float64 {
	if s.Width == nil {
		return 1
	}
	return s.Width.At(x)
}

// Derived returns the level h + b, the velocity q/h and the discharge q B.
func (s ShallowWater) Derived() []Quantity {
	level := func(w []dual.Number, _, x dual.Number, _ []dual.Number) dual.Number {
		return dual.Shift(s.Elevation(x.Real), w[0])
	}
	velocity := func(w []dual.Number, _, _ dual.Number, _ []dual.Number) dual.Number { return s.velocity(w) }
	discharge := func(w []dual.Number, _, x dual.Number, _ []dual.Number) dual.Number {
		return dual.Scale(s.widthAt(x.Real), w[1])
	}
	return []Quantity{
		{"level", ExpressionFunc(level)}, {"velocity", ExpressionFunc(velocity)},
		{"discharge", ExpressionFunc(discharge)},
	}
}

// WithFunction takes one named bed, width, manning or inflow. The first two must be of x.
func (s ShallowWater) WithFunction(f Function, e Expression) (Law, error) {
	if (f.Name == "bed" || f.Name == "width") && f.Argument() != "x" {
		return nil, fmt.Errorf("the %s is a function of %s; it can depend on x alone", f.Name, f.Of)
	}
	switch f.Name {
	case "bed":
		s.Bed = f.Curve
	case "width":
		s.Width = f.Curve
	case "manning":
		s.Manning, s.Roughness = 0, e
	case "inflow":
		s.Inflow = e
	}
	return s, nil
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
	if s.Bed == nil {
		return 0
	}
	return gentlerSlope(s.Bed, x)
}

func gentlerSlope(c law.Condition, x float64) float64 {
	step := 1e-7 * (1 + math.Abs(x))
	here := c.At(x)
	before, after := (here-c.At(x-step))/step, (c.At(x+step)-here)/step
	switch {
	case math.Abs(after-before) <= 1e-3*math.Abs(after+before):
		return (before + after) / 2
	case math.Abs(before) < math.Abs(after) || math.IsNaN(after):
		return before
	}
	return after
}

// Structure gives the places at which any part of the source is known to jump or bend.
func (s ShallowWater) Structure(d law.Domain) Structure {
	channel := Breaks{X: union(law.Corners(s.Bed, d.X), law.Corners(s.Width, d.X))}
	return Structure{Uniform: true, Source: channel.with(breaksOf(s.Roughness, d)).with(breaksOf(s.Inflow, d))}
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

// Validate reports a bed or a width that is not well formed.
func (s ShallowWater) Validate() error {
	if err := validate(s.Bed); err != nil {
		return fmt.Errorf("bed: %w", err)
	}
	if err := validate(s.Width); err != nil {
		return fmt.Errorf("width: %w", err)
	}
	return nil
}
