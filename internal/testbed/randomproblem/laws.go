package randomproblem

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
)

// A family is a flux over the states from lowest to 1.
type family struct {
	flux   law.FluxFunc
	lowest float64
	top    float64 // the largest flow, or 0 if nothing flows
	// closed says that f(0) = f(1) = 0, so that a full state stops the flow at a wall or a bottleneck.
	closed bool
	// full says that states above 1 have no meaning.
	full bool
}

// A term is a function with its breaks.
type term struct {
	at               func(u, t, x dual.Number) dual.Number
	breaksT, breaksX []float64
}

func rest(u dual.Number) dual.Number { return dual.Shift(1, dual.Neg(u)) }

func (d *draft) drawFlux() {
	var f family
	switch d.IntN(11) {
	case 0, 1:
		d.say("Greenshields traffic")
		f = family{flux: law.Bind(lwr.Greenshields{FreeSpeed: 1, JamDensity: 1}), closed: true, full: true}
	case 2:
		d.say("triangular traffic")
		f = family{
			flux:   law.Bind(lwr.Triangular{FreeSpeed: 1, WaveSpeed: d.between(0.2, 0.6), JamDensity: 1}),
			closed: true,
			full:   true,
		}
	case 3, 4:
		d.say("Burgers")
		f = family{flux: law.Bind(law.Burgers{}), lowest: -float64(d.IntN(2))}
	case 5:
		d.say("advection")
		f = family{flux: func(u dual.Number) dual.Number { return u }, lowest: -float64(d.IntN(2))}
	case 6:
		d.say("Buckley-Leverett")
		ratio := d.logBetween(0.2, 2)
		flux := law.Bind(law.BuckleyLeverett{MobilityRatio: ratio})
		f = family{flux: func(u dual.Number) dual.Number { return dual.Scale(0.5, flux(u)) }, full: true}
	case 7:
		d.say("cubic flux")
		f = family{flux: func(u dual.Number) dual.Number { return dual.Scale(1.0/3, dual.PowReal(u, 3)) }, lowest: -1}
	case 8:
		d.say("Langmuir")
		k := d.logBetween(0.5, 4)
		f = family{flux: func(u dual.Number) dual.Number { return dual.Div(u, dual.Shift(1, dual.Scale(k, u))) }, full: true}
	case 9:
		d.say("settling")
		power := float64(2 + d.IntN(2))
		f = family{
			flux:   func(u dual.Number) dual.Number { return dual.Mul(u, dual.PowReal(rest(u), power)) },
			closed: true,
			full:   true,
		}
	default:
		d.say("no flux")
		f = family{flux: func(dual.Number) dual.Number { return dual.Const(0) }}
	}
	for i := range 101 {
		f.top = max(f.top, f.flux(dual.Const(float64(i)/100)).Real)
	}
	d.family = f
}

// drawVariation may multiply the flux by a factor from 0 to 1. One that varies in x
// squeezes the state, so it needs a flux that can carry any flow or can stop it.
func (d *draft) drawVariation() {
	f := d.family
	if f.top == 0 || !d.chance(0.3) {
		return
	}
	low, from := d.between(0.4, 0.8), d.between(0.3, 0.6)
	wave := func(phase dual.Number) dual.Number {
		return dual.Shift((1+low)/2, dual.Scale((1-low)/2, dual.Cos(dual.Scale(2*math.Pi, phase))))
	}
	lowered := func(where func(t, x float64) bool) func(_, t, x dual.Number) dual.Number {
		return func(_, t, x dual.Number) dual.Number {
			if where(t.Real, x.Real) {
				return dual.Const(low)
			}
			return dual.Const(1)
		}
	}
	switch kind := d.IntN(4); {
	case kind == 0 || f.full && !f.closed:
		d.say("speed varies in t")
		period := d.duration / d.between(0.5, 3)
		d.factor = &term{at: func(_, t, _ dual.Number) dual.Number { return wave(dual.Scale(1/period, t)) }}
	case kind == 1:
		d.say("speed varies in x")
		d.factor = &term{at: func(_, _, x dual.Number) dual.Number { return wave(dual.Shift(from-0.5, x)) }}
	case kind == 2 || !f.closed:
		d.say("speed jumps in x")
		slowFirst := d.chance(0.3)
		d.factor = &term{breaksX: []float64{from}, at: lowered(func(_, x float64) bool { return x < from == slowFirst })}
	default:
		d.say("a bottleneck for a time")
		to, start, stop := from+d.between(0.05, 0.25), d.duration*d.between(0.1, 0.3), d.duration*d.between(0.5, 0.8)
		d.factor = &term{
			breaksT: []float64{start, stop}, breaksX: []float64{from, to},
			at: lowered(func(t, x float64) bool { return start < t && t < stop && from < x && x < to }),
		}
	}
}

// drawSource may add a source that keeps the states bounded, and within any range that the flux has.
func (d *draft) drawSource() {
	if !d.chance(0.35) && d.family.top > 0 {
		return
	}
	rate, centre, width := d.logBetween(0.5, 4)/d.duration, d.between(0.2, 0.7), d.between(0.03, 0.12)
	room := func(u dual.Number) dual.Number {
		if d.family.full {
			return rest(u)
		}
		return dual.Const(0.5)
	}
	d.source = &term{}
	switch kind := d.IntN(5); {
	case kind == 0:
		d.say("decay")
		d.source.at = func(u, _, _ dual.Number) dual.Number { return dual.Scale(-rate/2, u) }
	case kind == 1 && d.family.lowest == 0 && d.factor == nil:
		d.say("logistic growth")
		d.source.at = func(u, _, _ dual.Number) dual.Number { return dual.Scale(1.5*rate, dual.Mul(u, rest(u))) }
	case kind <= 2:
		d.say("relaxation to a profile")
		d.source.at = func(u, _, x dual.Number) dual.Number {
			target := dual.Shift(0.5, dual.Scale(0.3, dual.Sin(dual.Scale(2*math.Pi, dual.Shift(centre, x)))))
			return dual.Scale(rate, dual.Sub(target, u))
		}
	case kind == 3:
		d.say("inflow along a stretch")
		d.source.breaksX = []float64{centre - width, centre + width}
		d.source.at = func(u, _, x dual.Number) dual.Number {
			if math.Abs(x.Real-centre) < width {
				return dual.Scale(rate, room(u))
			}
			return dual.Const(0)
		}
	default:
		d.say("a pulsing local source")
		frequency := 2 * math.Pi * d.between(1, 4) / d.duration
		d.source.at = func(u, t, x dual.Number) dual.Number {
			z := dual.Scale(1/width, dual.Shift(-centre, x))
			pulse := dual.Mul(rest(dual.Cos(dual.Scale(frequency, t))), dual.Exp(dual.Neg(dual.Mul(z, z))))
			return dual.Scale(rate, dual.Mul(pulse, room(u)))
		}
	}
}
