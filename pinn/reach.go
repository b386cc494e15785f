package pinn

import (
	"cmp"
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// reach widens the range of the data to the states that a law with no maximum
// principle may reach. It is an estimate from the law alone, which sets the scale
// and bounds nothing. The scale is part of a checkpoint's fingerprint.
func (c characteristics) reach(states law.Interval) law.Interval {
	const seeds = 64
	var starts []law.Reading
	for _, e := range c.Ends() {
		starts = append(starts, c.onEnd(e, states)...)
	}
	for _, at := range starts {
		states = c.including(states, at)
	}
	if c.Source == nil && !c.FluxVaries() {
		return states
	}
	places := field.Centres(c.Domain.X.Min, c.Domain.X.Max, seeds)
	for i, x := range c.places[1:] {
		places = append(places, (c.places[i]+x)/2)
	}
	for _, x := range places {
		if c.Initial != nil {
			starts = append(starts, law.Reading{T: c.Domain.T.Min, X: x, U: c.Initial.At(x)})
		} else {
			starts = append(starts, law.Reading{T: c.Domain.T.Min, X: x, U: states.Min + states.Length()/2})
		}
	}
	drain := c.drain()
	for _, at := range starts {
		first := at.U
		for dt := range c.steps(&at) {
			at = c.advance(at, dt)
			at.U = first + (at.U-first)/(1+drain*dt)
			states = c.including(states, at)
		}
	}
	for _, x := range fluxJumps(c, states) {
		states = c.besideJump(x, states)
	}
	return states
}

// including widens a range to a state at which the law is defined.
func (c characteristics) including(states law.Interval, at law.Reading) law.Interval {
	if !numeric.Finite(at.U, c.fluxAt(at).Real, c.sourceAt(at).Real) {
		return states
	}
	return law.Interval{Min: min(states.Min, at.U), Max: max(states.Max, at.U)}
}

// drain returns the slowest rate at which diffusion carries a surplus out through
// the ends whose states are given.
func (c characteristics) drain() float64 {
	wavenumber := 0.0
	for _, e := range c.Ends() {
		if e.Kind == law.GivenState && e.Value != nil {
			wavenumber += math.Pi / 2 / c.Domain.X.Length()
		}
	}
	return c.Viscosity * wavenumber * wavenumber
}

// onEnd returns states that an end may take, at some times.
func (c characteristics) onEnd(e law.End, states law.Interval) (list []law.Reading) {
	const times = 32
	span, length := c.Domain.T, c.Domain.X.Length()
	if e.Value == nil {
		return nil
	}
	// A flow spreads by diffusion over about ν/spread of the domain.
	spread := math.Sqrt(c.Viscosity/span.Length()) + c.Viscosity/length
	if e.Kind == law.GivenGradient {
		at := law.Reading{T: span.Min, X: e.X, U: states.Min + states.Length()/2}
		if c.Initial != nil {
			at.U = c.Initial.At(e.X)
		}
		for dt := range c.steps(&at) {
			rate := -e.Inward * e.Value.At(at.T) * spread
			if speed, change := c.rates(at); e.Inward*speed > 0 {
				rate += change - speed*e.Value.At(at.T)
			}
			if at.T, at.U = at.T+dt, at.U+rate*dt; at.T >= span.Min+span.Length()*float64(len(list))/times {
				list = append(list, at)
			}
		}
		return list
	}
	for _, t := range field.Centres(span.Min, span.Max, times) {
		value := e.Value.At(t)
		if e.Kind == law.GivenState {
			list = append(list, law.Reading{T: t, X: e.X, U: value})
			continue
		}
		for _, u := range []float64{states.Min, states.Max} {
			at := law.Reading{T: t, X: e.X, U: u}
			surplus := e.Inward * (value - c.fluxAt(at).Real)
			change, found := c.toCarry(value, at, surplus, states)
			if diffused := surplus * spread * span.Length() / c.Viscosity; c.Viscosity > 0 && (!found || math.Abs(diffused) < math.Abs(change)) {
				change = diffused
			}
			at.U += change
			list = append(list, at)
		}
	}
	return list
}

// besideJump widens a range to the states that carry one side's flow on the other
// side of a jump in the flux, as in a queue before a bottleneck.
func (c characteristics) besideJump(x float64, states law.Interval) law.Interval {
	const times = 16
	wider, gap := states, hair*c.Domain.X.Length()
	for _, t := range field.Centres(c.Domain.T.Min, c.Domain.T.Max, times) {
		for _, u := range []float64{states.Min, states.Max} {
			sides := [2]law.Reading{{T: t, X: x - gap, U: u}, {T: t, X: x + gap, U: u}}
			flows := [2]float64{c.fluxAt(sides[0]).Real, c.fluxAt(sides[1]).Real}
			for i, at := range sides {
				change, _ := c.toCarry(flows[1-i], at, flows[0]-flows[1], states)
				at.U += change
				wider = c.including(wider, at)
			}
		}
	}
	return wider
}

// toCarry returns the least change of a state, with the sign of toward, that brings
// its flux to the given flow, or as near as a peak or a trough lets it. If there is
// none it returns zero and false.
func (c characteristics) toCarry(flow float64, at law.Reading, toward float64, states law.Interval) (change float64, found bool) {
	const growth, rounding = 1.05, 1e-9
	miss := func(change float64) float64 {
		return c.fluxAt(law.Reading{T: at.T, X: at.X, U: at.U + change}).Real - flow
	}
	first := miss(0)
	if first == 0 || toward == 0 {
		return 0, true
	}
	size := max(math.Abs(states.Min), math.Abs(states.Max))
	nearest, farthest := cmp.Or(1e-7*size, 1e-20), cmp.Or(1e9*size, 1e20)
	last, nearing := 1.0, false // the miss as a share of the first
	for next := math.Copysign(nearest, toward); math.Abs(next) < farthest; next *= growth {
		switch share := miss(next) / first; {
		case share <= 0:
			return change + (next-change)*last/(last-share), true
		case nearing && !(share <= last+rounding):
			return change, true
		case math.IsNaN(share):
			return 0, false
		default:
			change, last, nearing = next, share, nearing || share < last-rounding
		}
	}
	return 0, false
}
