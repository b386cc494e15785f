// Package lwr provides fundamental diagrams for the Lighthill–Whitham–Richards
// model of road traffic, in which the state is the density of vehicles and the
// flux is their flow.
//
// Each diagram is a [law.Flux] and is [law.Bounded]. Any consistent units will
// do: km/h and vehicles per km give a flow in vehicles per hour.
package lwr

import (
	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// Greenshields is the parabolic diagram, in which speed falls linearly from
// FreeSpeed on an empty road to zero at JamDensity.
type Greenshields struct{ FreeSpeed, JamDensity float64 }

// Eval returns the flow V u (1 - u/J) at density u.
func (Greenshields) Eval(u dual.Number, params []dual.Number) dual.Number {
	free, jam := params[0], params[1]
	return dual.Mul(dual.Mul(dual.Mul(free, dual.Inv(jam)), u), dual.Sub(jam, u))
}

// Rows makes the diagram [law.Rowwise].
func (Greenshields) Rows(_ []float64, params []dual.Number) law.RowFunc {
	slope, jam := params[0].Real*(1/params[1].Real), params[1].Real
	return law.RowsOf(func(u float64) (f, speed float64) { return slope * u * (jam - u), slope * (jam - 2*u) })
}

// Params returns free_speed and jam_density.
func (g Greenshields) Params() []law.Param {
	return []law.Param{
		{Name: "free_speed", Value: g.FreeSpeed, Positive: true},
		{Name: "jam_density", Value: g.JamDensity, Positive: true},
	}
}

// Bounds returns zero and the jam density.
func (Greenshields) Bounds(params []float64) (lo, hi float64) { return 0, params[1] }

// Speed returns the vehicles' speed at a density.
func (g Greenshields) Speed(density float64) float64 {
	return g.FreeSpeed * (1 - density/g.JamDensity)
}

// Flow returns the flow at a density.
func (g Greenshields) Flow(density float64) float64 { return density * g.Speed(density) }

// Capacity returns the greatest flow.
func (g Greenshields) Capacity() float64 { return g.FreeSpeed * g.JamDensity / 4 }

// CriticalDensity returns the density at which the flow is greatest.
func (g Greenshields) CriticalDensity() float64 { return g.JamDensity / 2 }
