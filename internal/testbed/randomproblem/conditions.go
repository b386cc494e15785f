package randomproblem

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

type end struct {
	kind  law.EndKind
	value law.Condition
}

func (d *draft) state() float64 { return d.between(d.family.lowest, 1) }

// twoStates returns states that differ by at least a quarter of their range, in either order.
func (d *draft) twoStates() (a, b float64) {
	for {
		if a, b = d.state(), d.state(); math.Abs(a-b) > (1-d.family.lowest)/4 {
			return a, b
		}
	}
}

func (d *draft) drawConditions() {
	// A uniform start needs something else to make waves.
	uniform := !d.ring && d.chance(0.3)
	d.drawInitial(uniform)
	if d.ring {
		d.say("ring")
		return
	}
	d.ends = [2]end{d.drawUpstream(uniform), d.drawDownstream()}
}

func (d *draft) drawInitial(uniform bool) {
	a, b := d.twoStates()
	if d.chance(0.25) {
		a, b = 0, d.between(0.4, 1)
	}
	centre, width := d.between(0.15, 0.6), d.logBetween(0.02, 0.15)
	switch kind := d.IntN(6); {
	case uniform:
		d.say("starts uniform")
		for f := d.family; f.top > 0 && a != f.lowest && f.flux(dual.Var(a)).E1 <= 0; {
			a = d.state() // The upstream end could not act on it.
		}
		d.initial = law.Constant(a)
	case kind == 0:
		d.say("starts with a step")
		d.initial = law.Piecewise{Breaks: []float64{centre}, Values: []float64{a, b}}
	case kind == 1:
		d.say("starts with several steps")
		d.initial = d.steps(3+d.IntN(3), 1, d.state)
	case kind == 2:
		d.say("starts with a square pulse")
		d.initial = law.Piecewise{Breaks: []float64{centre - width, centre + width}, Values: []float64{a, b, a}}
	case kind == 3:
		d.say("starts with a smooth pulse")
		d.initial = law.ConditionFunc(func(x float64) float64 { return a + (b-a)*math.Exp(-math.Pow((x-centre)/width, 2)) })
	case kind == 4:
		d.say("starts with a sine")
		d.initial = d.sine(a, b, 1/float64(1+d.IntN(3)))
	default:
		d.say("starts from a table")
		table := law.Sampled{}
		for i, n := 0, 4+d.IntN(5); i <= n; i++ {
			table.Knots, table.Values = append(table.Knots, float64(i)/float64(n)), append(table.Values, d.state())
		}
		d.initial = table
	}
}

// steps returns n pieces of uneven length over [0, length].
func (d *draft) steps(n int, length float64, value func() float64) law.Piecewise {
	p := law.Piecewise{Values: []float64{value()}}
	for i := 1; i < n; i++ {
		p.Breaks, p.Values = append(
			p.Breaks,
			length*(float64(i)+d.between(-0.35, 0.35))/float64(n),
		), append(
			p.Values,
			value(),
		)
	}
	return p
}

func (d *draft) sine(a, b, period float64) law.ConditionFunc {
	phase := d.between(0, 2*math.Pi)
	return func(s float64) float64 { return (a+b)/2 + (b-a)/2*math.Sin(2*math.Pi*s/period+phase) }
}

// signal returns a function of time between a and b, and its name.
func (d *draft) signal(a, b float64) (law.Condition, string) {
	switch d.IntN(6) {
	case 0:
		return d.steps(2+d.IntN(3), d.duration, func() float64 { return d.between(a, b) }), "in steps"
	case 1:
		return d.sine(a, b, d.duration/d.between(1, 6)), "as a sine"
	case 2:
		start := d.duration * d.between(0.05, 0.4)
		return law.Piecewise{
			Breaks: []float64{start, start + d.duration*d.logBetween(0.04, 0.3)},
			Values: []float64{a, b, a},
		}, "as a pulse"
	case 3:
		cycles := 2 + d.IntN(4)
		p := law.Piecewise{Values: slices.Repeat([]float64{b, a}, cycles)}
		for i := 1; i < 2*cycles; i++ {
			p.Breaks = append(p.Breaks, d.duration*float64(i)/float64(2*cycles))
		}
		return p, "on and off"
	}
	return law.Constant(b), "constant"
}

// drawUpstream draws the end at which a positive state flows in. If it must drive
// the problem, it differs from the initial state.
func (d *draft) drawUpstream(drives bool) end {
	f, start := d.family, d.initial.At(0)
	switch kind := d.IntN(10); {
	case kind == 0 && f.lowest == 0 && !drives:
		d.say("wall upstream")
		return end{kind: law.Wall}
	case kind <= 2 && d.canCarryAFlow():
		value, name := d.signal(0, d.between(0.3, 0.9)*f.top)
		d.say("flux upstream %s", name)
		return end{law.GivenFlux, value}
	case kind <= 4 && !drives:
		d.say("state upstream as at the start")
		return end{value: law.Constant(start)}
	}
	other := d.state()
	for math.Abs(other-start) < (1-f.lowest)/4 {
		other = d.state()
	}
	value, name := d.signal(start, other)
	d.say("state upstream %s", name)
	return end{value: value}
}

// canCarryAFlow reports whether a flow below the largest always enters: no queue
// can block it, and it fills nothing past full.
func (d *draft) canCarryAFlow() bool {
	f := d.family
	return f.top > 0 && f.lowest == 0 && !f.closed && (!f.full || d.factor == nil)
}

func (d *draft) drawDownstream() end {
	f, viscous := d.family, d.viscosity > 0
	// Without viscosity an open end is well posed only if no wave can enter there.
	mayBeOpen := viscous || f.flux(dual.Var(f.lowest)).E1 >= 0 && !f.closed
	switch kind := d.IntN(10); {
	case kind <= 2 && (f.closed || f.top == 0):
		d.say("wall downstream")
		return end{kind: law.Wall}
	case kind <= 3 && viscous && !f.full:
		d.say("gradient downstream")
		return end{law.GivenGradient, law.Constant(d.between(-1, 1))}
	case kind <= 6 && mayBeOpen:
		d.say("open downstream")
		return end{kind: law.Open}
	case kind%2 == 0:
		d.say("state downstream as at the start")
		return end{value: law.Constant(d.initial.At(1))}
	}
	value, name := d.signal(d.twoStates())
	d.say("state downstream %s", name)
	return end{value: value}
}
