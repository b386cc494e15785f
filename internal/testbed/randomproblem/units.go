package randomproblem

import (
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// An axis takes a draft's coordinate s to origin + unit·s. A negative unit mirrors it.
type axis struct{ origin, unit float64 }

func (a axis) to(s float64) float64 { return a.origin + a.unit*s }

func (a axis) from(v dual.Number) dual.Number {
	return dual.Scale(1/a.unit, dual.Shift(-a.origin, v))
}

func (a axis) interval(length float64) law.Interval {
	return law.Interval{Min: min(a.to(0), a.to(length)), Max: max(a.to(0), a.to(length))}
}

// units are those of a problem. The state has no origin, which would make any relative error small.
type units struct {
	t, x  axis
	state float64
}

func (d *draft) drawUnits() units {
	u := units{axis{0, 1}, axis{0, 1}, 1}
	if d.chance(0.7) {
		u.t.unit, u.x.unit, u.state = d.logBetween(1e-3, 1e4), d.logBetween(1e-3, 1e4), d.logBetween(1e-3, 1e3)
		d.say("states of size %.2g", u.state)
	}
	for _, a := range []*axis{&u.t, &u.x} {
		if d.chance(0.3) {
			a.origin = a.unit * d.between(-1, 1) * d.logBetween(1, 100)
		}
	}
	if d.chance(0.25) {
		d.say("flows to the left")
		u.x = axis{u.x.to(1), -u.x.unit}
	}
	return u
}

func (d *draft) inUnits(u units) law.Problem {
	flow := u.state * u.x.unit / u.t.unit
	p := law.Problem{
		Viscosity: d.viscosity * u.x.unit * u.x.unit / u.t.unit,
		Domain:    law.Domain{T: u.t.interval(d.duration), X: u.x.interval(1), Periodic: d.ring},
		Initial:   condition(d.initial, u.x, u.state),
	}
	flux := d.family.flux
	p.Flux = law.FluxFunc(
		func(state dual.Number) dual.Number { return dual.Scale(flow, flux(dual.Scale(1/u.state, state))) },
	)
	if factor := d.factor; factor != nil {
		varying := *factor
		varying.at = func(u, t, x dual.Number) dual.Number { return dual.Mul(factor.at(u, t, x), flux(u)) }
		p.Flux = u.function(varying, flow)
	}
	if d.source != nil {
		p.Source = u.function(*d.source, u.state/u.t.unit)
	}
	left, right := d.ends[0], d.ends[1]
	if u.x.unit < 0 {
		left, right = right, left
	}
	sizes := map[law.EndKind]float64{law.GivenState: u.state, law.GivenFlux: flow, law.GivenGradient: u.state / u.x.unit}
	p.Left, p.LeftKind = condition(left.value, u.t, sizes[left.kind]), left.kind
	p.Right, p.RightKind = condition(right.value, u.t, sizes[right.kind]), right.kind
	return p
}

func (u units) function(f term, size float64) *law.Function {
	return &law.Function{
		BreaksT: along(u.t, f.breaksT, u.t.to), BreaksX: along(u.x, f.breaksX, u.x.to),
		At: func(state, t, x dual.Number, _ []dual.Number) dual.Number {
			return dual.Scale(size, f.at(dual.Scale(1/u.state, state), u.t.from(t), u.x.from(x)))
		},
	}
}

// condition keeps the type of c, as a problem file would give it.
func condition(c law.Condition, a axis, size float64) law.Condition {
	scale := func(v float64) float64 { return size * v }
	switch c := c.(type) {
	case nil:
		return nil
	case law.Constant:
		return c * law.Constant(size)
	case law.Piecewise:
		return law.Piecewise{Breaks: along(a, c.Breaks, a.to), Values: along(a, c.Values, scale)}
	case law.Sampled:
		return law.Sampled{Knots: along(a, c.Knots, a.to), Values: along(a, c.Values, scale)}
	}
	return law.ConditionFunc(func(s float64) float64 { return size * c.At((s-a.origin)/a.unit) })
}

// along converts values, and lists them in the direction of the axis.
func along(a axis, values []float64, convert func(float64) float64) (converted []float64) {
	for _, v := range values {
		converted = append(converted, convert(v))
	}
	if a.unit < 0 {
		slices.Reverse(converted)
	}
	return converted
}
