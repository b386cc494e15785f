package pinn

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/stack"
)

// scaledFlux is the flux g(w, τ, ξ) and the source σ in scaled units, at the current
// values of the fitted parameters. g is zero for w = 0 in the middle of the domain.
type scaledFlux struct {
	frame           frame
	flux            law.Flux
	varying, source *law.Function // the first is the flux if it varies; each may be nil
	params          []law.Param   // the flux's come first
	own             int           // and are so many
	fitted          []*fittedParam

	junctions []float64     // the scaled positions at which the flux jumps
	places    []field.Point // that stand for the whole domain

	// An untrained network strays to states where f may be undefined or
	// meaningless. Beyond trusted, g goes on as a straight line, and σ stays level.
	trusted law.Interval

	values []dual.Number // of the parameters
	origin float64       // f at w = 0
}

// fittedParam is a parameter of the law that is trained through an unknown shift,
// which starts at zero. A positive one is its guess times an exponential, and so
// stays positive.
type fittedParam struct {
	*unknown
	index  int           // among the law's parameters
	unit   float64       // of the shift, unless the parameter is positive
	seeded []dual.Number // their values, with ε₂ on the shift

	// The derivatives in the shift of origin, and of the logarithm of the last meanSquareSpeed.
	ofOrigin, ofLogSquareSpeed float64
}

// newScaledFlux adds the parameters that p fits to the unknowns.
func newScaledFlux(p Problem, frame frame, states law.Interval, form formulation, unknowns *unknowns) (*scaledFlux, error) {
	g := &scaledFlux{frame: frame, flux: p.Flux, source: p.Source, params: p.Params(), own: len(p.Flux.Params()), places: placesFor(p)}
	c := newCharacteristics(p.Problem)
	if p.FluxVaries() {
		g.varying = c.flux
	}
	for _, x := range fluxJumps(c, states) {
		g.junctions = append(g.junctions, toSide(x, p.Domain.X))
	}
	if len(g.junctions) > mostJunctions {
		return nil, fmt.Errorf("the flux jumps at %d places, past the limit of %d; make it continuous in x, or use finite volumes", len(g.junctions), mostJunctions)
	}
	for i, param := range g.params {
		g.values = append(g.values, dual.Const(param.Value))
		if slices.Contains(p.Fit, param.Name) {
			g.fitted = append(g.fitted, &fittedParam{unknown: unknowns.add(unknown{name: param.Name, prior: guessPrior}), index: i, unit: cmp.Or(math.Abs(param.Value), 1)})
		}
	}
	g.update()

	inner := law.Interval{Min: states.Min + 1e-3*states.Length(), Max: states.Max - 1e-3*states.Length()}
	if err := g.checkDefined(inner); err != nil {
		return nil, fmt.Errorf("%w; it must be on the data's range %v", err, states)
	}
	margin := form.traits().span * frame.Unit
	if !p.KeepsRange() {
		margin *= 4 // The range is only an estimate.
	}
	wide := law.Interval{Min: states.Min - margin, Max: states.Max + margin}
	if bounds, ok := g.bounds(states); ok && form.traits().integral && len(g.fitted) == 0 && p.keepsBounds() {
		wide = law.Interval{Min: clamp(wide.Min, bounds), Max: clamp(wide.Max, bounds)}
	}
	if g.checkDefined(law.Interval{Min: wide.Min, Max: inner.Min}) != nil {
		wide.Min = inner.Min
	}
	if g.checkDefined(law.Interval{Min: inner.Max, Max: wide.Max}) != nil {
		wide.Max = inner.Max
	}
	g.trusted = law.Interval{Min: frame.scale(wide.Min), Max: frame.scale(wide.Max)}
	return g, nil
}

// placesFor returns scaled points that stand for the domain: one if the law is the
// same everywhere, and else a lattice and a point on each side of each break in x.
func placesFor(p Problem) []field.Point {
	if !p.forced() {
		return []field.Point{{}}
	}
	places, breaks := lattice(64), p.FluxFunction().BreaksX
	if p.Source != nil {
		breaks = slices.Concat(breaks, p.Source.BreaksX)
	}
	for i, x := range besideEach(scaledPlaces(breaks, p.Domain.X), side) {
		places = append(places, field.Point{T: places[i].T, X: x})
	}
	return places
}

// checkDefined reports the first of some states, in the problem's units, at which the law is not finite.
func (g *scaledFlux) checkDefined(states law.Interval) error {
	for _, u := range field.Nodes(states.Min, states.Max, 257) {
		for _, at := range g.places {
			if v := g.eval(dual.Var(u), at, g.values); !numeric.Finite(v.Real + v.E1 + v.E12) {
				return fmt.Errorf("the flux or its slope is not finite at u = %g", u)
			}
			if g.source == nil {
				continue
			}
			t, x := g.frame.place(at)
			if v := g.source.At(dual.Var(u), dual.Const(t), dual.Const(x), g.values); !numeric.Finite(v.Real + v.E1) {
				return fmt.Errorf("the source or its slope is not finite at u = %g, t = %g, x = %g", u, t, x)
			}
		}
	}
	return nil
}

// eval returns f in the problem's units, at a scaled point.
func (g *scaledFlux) eval(u dual.Number, at field.Point, values []dual.Number) dual.Number {
	if g.varying == nil {
		return g.flux.Eval(u, values[:g.own])
	}
	t, x := g.frame.place(at)
	return g.varying.At(u, dual.Const(t), dual.Const(x), values)
}

// update moves the fitted parameters to their shifts' values.
func (g *scaledFlux) update() {
	for _, p := range g.fitted {
		g.values[p.index].Real = p.shifted(g.params[p.index]).Real
	}
	centre := dual.Const(g.frame.Centre)
	g.origin = g.eval(centre, field.Point{}, g.values).Real
	for _, p := range g.fitted {
		p.seeded = append(p.seeded[:0], g.values...)
		p.seeded[p.index] = p.shifted(g.params[p.index])
		p.ofOrigin = g.eval(centre, field.Point{}, p.seeded).E2
	}
}

const (
	guessPrior = 1e-8 // A parameter that the data do not determine drifts back to its guess.
	shiftGain  = 3    // Parameters must outpace the weights, or the network settles on the guess.
)

// growth returns the factor by which a shift multiplies a positive parameter.
func growth(shift dual.Number) dual.Number {
	const farthest = 20
	s := dual.Scale(shiftGain, shift)
	if math.Abs(s.Real) > farthest {
		s = dual.Const(math.Copysign(farthest, s.Real))
	}
	return dual.Exp(s)
}

// shifted returns the parameter's value, with ε₂ on its shift.
func (p *fittedParam) shifted(guess law.Param) dual.Number {
	return p.shiftedBy(dual.Number{Real: p.value, E2: 1}, guess)
}

func (p *fittedParam) shiftedBy(shift dual.Number, guess law.Param) dual.Number {
	if guess.Positive {
		return dual.Scale(guess.Value, growth(shift))
	}
	return dual.Shift(guess.Value, dual.Scale(p.unit, dual.Scale(shiftGain, shift)))
}

// widenUnits makes a shift of 1 change the wave speeds or the source over the given
// states by at least 1. A guess near zero says nothing of a parameter's size, and a damped step
// would hardly move it.
func (g *scaledFlux) widenUnits(states law.Interval) {
	for _, p := range g.fitted {
		var changes []float64
		for _, w := range field.Centres(states.Min, states.Max, 16) {
			for _, at := range g.places {
				_, ofSpeed := g.sensitivity(w, at, p)
				changes = append(changes, math.Hypot(ofSpeed, g.sourceAt(w, at, p).E2))
			}
		}
		if size := rootMeanSquare(changes); size > 1e-12 && size < 1 {
			p.unit /= size
		}
	}
	g.update()
}

// at returns g(w), with g′ in E1 and g″ in E12.
func (g *scaledFlux) at(w float64, at field.Point) dual.Number {
	near, unit := clamp(w, g.trusted), g.frame.Unit
	v := g.eval(dual.Number{Real: g.frame.unscale(near), E1: unit, E2: unit}, at, g.values)
	v = dual.Scale(g.frame.speed()/unit, dual.Shift(-g.origin, v))
	if w != near {
		v.Real, v.E12 = v.Real+v.E1*(w-near), 0
	}
	return v
}

// in returns g(w) and g′(w) as a sample has them.
func (g *scaledFlux) in(s *stack.Sample, w dual.Number, at field.Point) (flux, speed dual.Number) {
	v := g.at(w.Real, at)
	flux, speed = follow(dual.Const(v.Real), v.E1, w), follow(dual.Const(v.E1), v.E12, w)
	for _, p := range g.fitted {
		if shift := p.in(s); shift.E1 != 0 || shift.E2 != 0 {
			ofFlux, ofSpeed := g.sensitivity(w.Real, at, p)
			flux, speed = follow(flux, ofFlux, shift), follow(speed, ofSpeed, shift)
		}
	}
	return flux, speed
}

// offset returns what g has less than the scaled flux, as a sample has it, or as a plain number for nil.
func (g *scaledFlux) offset(s *stack.Sample) dual.Number {
	origin := dual.Const(g.origin)
	for i := 0; i < len(g.fitted) && s != nil; i++ {
		origin = follow(origin, g.fitted[i].ofOrigin, g.fitted[i].in(s))
	}
	return dual.Scale(g.frame.speed()/g.frame.Unit, origin)
}

// fluxPlaces returns the places at which the flux may differ.
func (g *scaledFlux) fluxPlaces() []field.Point {
	if g.varying == nil {
		return g.places[:1]
	}
	return g.places
}

// follow adds to y what the chain rule gives for an argument x in which it has the given slope.
func follow(y dual.Number, slope float64, x dual.Number) dual.Number {
	return dual.Number{Real: y.Real, E1: y.E1 + slope*x.E1, E2: y.E2 + slope*x.E2}
}

// sensitivity returns the derivatives of g(w) and g′(w) in a parameter's shift.
func (g *scaledFlux) sensitivity(w float64, at field.Point, p *fittedParam) (ofFlux, ofSpeed float64) {
	near, unit := clamp(w, g.trusted), g.frame.Unit
	v := g.eval(dual.Number{Real: g.frame.unscale(near), E1: unit}, at, p.seeded)
	scale := g.frame.speed() / unit
	return scale * (v.E2 - p.ofOrigin + v.E12*(w-near)), scale * v.E12
}

// meanSquareSpeed returns the mean of g′² over the given states, by the midpoint rule.
func (g *scaledFlux) meanSquareSpeed(states law.Interval) float64 {
	const nodes = 16
	places := g.fluxPlaces()
	sum := 1e-12 // for a flux that is flat there
	for _, p := range g.fitted {
		p.ofLogSquareSpeed = 0
	}
	count := max(nodes, len(places))
	for i := range count {
		w, at := states.Min+states.Length()*(float64(i%nodes)+0.5)/nodes, places[i%len(places)]
		speed := g.at(w, at).E1
		sum += speed * speed
		for _, p := range g.fitted {
			_, ofSpeed := g.sensitivity(w, at, p)
			p.ofLogSquareSpeed += 2 * speed * ofSpeed
		}
	}
	for _, p := range g.fitted {
		p.ofLogSquareSpeed *= 1 / sum
	}
	return sum / float64(count)
}

// convexity returns 1 if g is convex over the states, -1 if concave, and else 0.
func (g *scaledFlux) convexity(states law.Interval) float64 {
	var up, down float64
	for _, w := range field.Centres(states.Min, states.Max, 32) {
		for _, at := range g.fluxPlaces() {
			if curvature := g.at(w, at).E12; curvature > 1e-9 {
				up = 1
			} else if curvature < -1e-9 {
				down = 1
			}
		}
	}
	return up - down
}

// function returns g at one point, for package law's Riemann solver.
func (g *scaledFlux) function(at field.Point) law.FluxFunc {
	return func(w dual.Number) dual.Number {
		v := g.at(w.Real, at)
		return dual.Number{Real: v.Real, E1: v.E1 * w.E1, E2: v.E1 * w.E2, E12: v.E1*w.E12 + v.E12*w.E1*w.E2}
	}
}

// named returns every parameter's current value.
func (g *scaledFlux) named() map[string]float64 {
	values := map[string]float64{}
	for i, param := range g.params {
		values[param.Name] = g.values[i].Real
	}
	return values
}

// bounds returns the states that make sense for the flux, in the problem's
// units, unless it has none or the data pass them by more than noise would.
func (g *scaledFlux) bounds(states law.Interval) (law.Interval, bool) {
	bounded, ok := g.flux.(law.Bounded)
	if !ok {
		return law.Interval{}, false
	}
	values := make([]float64, g.own)
	for i, v := range g.values[:g.own] {
		values[i] = v.Real
	}
	lo, hi := bounded.Bounds(values)
	slack := 0.15 * states.Length()
	return law.Interval{Min: lo, Max: hi}, states.Min >= lo-slack && states.Max <= hi+slack
}

// waveSpeeds returns the range of a wave speed over the given states and places.
func waveSpeeds(speedAt func(float64, field.Point) float64, states law.Interval, places []field.Point) law.Interval {
	speeds := law.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
	for _, u := range field.Nodes(states.Min, states.Max, 65) {
		for _, at := range places {
			if speed := speedAt(u, at); numeric.Finite(speed) {
				speeds = law.Interval{Min: min(speeds.Min, speed), Max: max(speeds.Max, speed)}
			}
		}
	}
	return speeds
}

func topSpeed(speeds law.Interval) float64 { return max(-speeds.Min, speeds.Max) }
