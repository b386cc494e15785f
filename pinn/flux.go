package pinn

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
)

// scaledFlux is g(w), the flux in scaled units with g(0) = 0, at the current
// values of the fitted parameters.
//
// Each fitted parameter is trained through a shift that starts at zero. A
// positive one is its guess times an exponential, and so stays positive.
type scaledFlux struct {
	frame  frame
	flux   law.Flux
	params []law.Param
	fitted []int // indices into params

	// An untrained network strays to states where f may be undefined or
	// meaningless. Beyond trusted, g goes on as a straight line.
	trusted law.Interval

	values []dual.Number   // of the parameters
	seeded [][]dual.Number // the same, with ε₂ on one shift
	origin []float64       // f at w = 0, then its derivative in each shift
}

func newScaledFlux(p Problem, frame frame, states law.Interval, form Form) (*scaledFlux, error) {
	g := &scaledFlux{frame: frame, flux: p.Flux, params: p.Flux.Params(), origin: make([]float64, 1+len(p.Fit))}
	g.values = make([]dual.Number, len(g.params))
	for i, param := range g.params {
		if slices.Contains(p.Fit, param.Name) {
			g.fitted = append(g.fitted, i)
			g.seeded = append(g.seeded, make([]dual.Number, len(g.params)))
		}
	}
	g.set(make([]float64, len(g.fitted)))

	f := law.Bind(p.Flux)
	inner := law.Interval{Min: states.Min + 1e-3*states.Length(), Max: states.Max - 1e-3*states.Length()}
	if u, ok := firstUndefined(f, inner); ok {
		return nil, fmt.Errorf("the flux or its slope is not finite at u = %g; it must be on the data's range %v", u, states)
	}
	wide := law.Interval{Min: states.Min - form.span()*frame.Unit, Max: states.Max + form.span()*frame.Unit}
	if bounds, ok := g.bounds(states); ok && form == Potential && len(g.fitted) == 0 {
		wide = law.Interval{Min: clamp(wide.Min, bounds), Max: clamp(wide.Max, bounds)}
	}
	if _, ok := firstUndefined(f, law.Interval{Min: wide.Min, Max: inner.Min}); ok {
		wide.Min = inner.Min
	}
	if _, ok := firstUndefined(f, law.Interval{Min: inner.Max, Max: wide.Max}); ok {
		wide.Max = inner.Max
	}
	g.trusted = law.Interval{Min: frame.scale(wide.Min), Max: frame.scale(wide.Max)}
	return g, nil
}

func firstUndefined(f law.FluxFunc, states law.Interval) (u float64, found bool) {
	for _, u := range field.Nodes(states.Min, states.Max, 257) {
		if v := f(dual.Var(u)); !finite(v.Real + v.E1 + v.E12) {
			return u, true
		}
	}
	return 0, false
}

// set moves the fitted parameters to the given shifts.
func (g *scaledFlux) set(shifts []float64) {
	for i, param := range g.params {
		g.values[i] = dual.Const(param.Value)
	}
	for k, i := range g.fitted {
		g.values[i].Real = shifted(g.params[i], shifts[k]).Real
	}
	centre := dual.Const(g.frame.Centre)
	g.origin[0] = g.flux.Eval(centre, g.values).Real
	for k, i := range g.fitted {
		copy(g.seeded[k], g.values)
		g.seeded[k][i] = shifted(g.params[i], shifts[k])
		g.origin[1+k] = g.flux.Eval(centre, g.seeded[k]).E2
	}
}

// shifted returns a parameter's value, with ε₂ on its shift.
func shifted(p law.Param, shift float64) dual.Number {
	// Parameters must outpace the weights, or the network settles on the guess.
	const pace, farthest = 3, 20
	s := dual.Number{Real: pace * shift, E2: pace}
	if p.Positive && math.Abs(s.Real) > farthest {
		s = dual.Const(math.Copysign(farthest, shift))
	}
	switch {
	case p.Positive:
		return dual.Scale(p.Value, dual.Exp(s))
	case p.Value == 0:
		return s
	}
	return dual.Shift(p.Value, dual.Scale(math.Abs(p.Value), s))
}

// at returns g(w), with g′ in E1 and g″ in E12.
func (g *scaledFlux) at(w float64) dual.Number {
	near, unit := clamp(w, g.trusted), g.frame.Unit
	v := g.flux.Eval(dual.Number{Real: g.frame.unscale(near), E1: unit, E2: unit}, g.values)
	v = dual.Scale(g.frame.speed()/unit, dual.Shift(-g.origin[0], v))
	if w != near {
		v.Real, v.E12 = v.Real+v.E1*(w-near), 0
	}
	return v
}

// sensitivity returns the derivatives of g(w) and g′(w) in shift k.
func (g *scaledFlux) sensitivity(w float64, k int) (ofFlux, ofSpeed float64) {
	near, unit := clamp(w, g.trusted), g.frame.Unit
	v := g.flux.Eval(dual.Number{Real: g.frame.unscale(near), E1: unit}, g.seeded[k])
	scale := g.frame.speed() / unit
	return scale * (v.E2 - g.origin[1+k] + v.E12*(w-near)), scale * v.E12
}

// meanSquareSpeed returns the mean of g′² over the given states, and stores the
// derivative of its logarithm in each shift.
func (g *scaledFlux) meanSquareSpeed(logGradient []float64, states law.Interval) float64 {
	const count = 16
	clear(logGradient)
	sum := 1e-12 // for a flux that is flat there
	for i := range count {
		w := states.Min + states.Length()*(float64(i)+0.5)/count
		speed := g.at(w).E1
		sum += speed * speed
		for k := range logGradient {
			_, ofSpeed := g.sensitivity(w, k)
			logGradient[k] += 2 * speed * ofSpeed
		}
	}
	floats.Scale(1/sum, logGradient)
	return sum / count
}

// convexity returns 1 if g is convex over the states, -1 if concave, and else 0.
func (g *scaledFlux) convexity(states law.Interval) float64 {
	var up, down float64
	for _, w := range field.Centres(states.Min, states.Max, 32) {
		if bend := g.at(w).E12; bend > 1e-9 {
			up = 1
		} else if bend < -1e-9 {
			down = 1
		}
	}
	return up - down
}

// function returns g for package law's Riemann solver.
func (g *scaledFlux) function() law.FluxFunc {
	return func(w dual.Number) dual.Number {
		v := g.at(w.Real)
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
	values := make([]float64, len(g.values))
	for i, v := range g.values {
		values[i] = v.Real
	}
	lo, hi := bounded.Bounds(values)
	slack := 0.15 * states.Length()
	return law.Interval{Min: lo, Max: hi}, states.Min >= lo-slack && states.Max <= hi+slack
}

// waveSpeeds returns the range of f′ over the given states.
func waveSpeeds(f law.FluxFunc, states law.Interval) law.Interval {
	speeds := law.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
	for _, u := range field.Nodes(states.Min, states.Max, 65) {
		if speed := f(dual.Var(u)).E1; finite(speed) {
			speeds = law.Interval{Min: min(speeds.Min, speed), Max: max(speeds.Max, speed)}
		}
	}
	return speeds
}

func topSpeed(speeds law.Interval) float64 { return max(-speeds.Min, speeds.Max) }
