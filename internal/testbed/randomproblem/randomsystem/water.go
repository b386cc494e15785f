package randomsystem

import "math"

const gravity = 9.81

// A channel is a bed, its slope, Manning's n and an inflow along it. The texts are formulas.
type channel struct {
	bed, slope, inflow string
	manning            float64
}

// water writes shallow water in a channel, as the built-in law if it can be.
func (d *draft) water(c channel, asFormulas bool, cells int) {
	d.model = model{
		names: []string{"h", "q"}, flux: []string{"q", "q^2/h + 9.81*h^2/2"}, speed: "abs(q/h) + sqrt(9.81*h)",
		cells:  cells,
		source: []string{c.inflow, text("-9.81*h*(%s)", c.slope)},
	}
	if c.manning > 0 {
		d.model.source[1] += text(" - 9.81*%v^2*q*abs(q)/h^(7/3)", c.manning)
	}
	if asFormulas {
		d.say("as formulas")
		d.formulaLaw([]string{"h"}, []string{"q"})
		return
	}
	d.section("law", "name", "shallow-water", "bed", c.bed)
	d.write("gravity = %v", gravity)
	if c.manning > 0 {
		d.write("manning = %v", c.manning)
	}
}

// river is a flood or a tide in a long channel that starts in uniform flow.
func (d *draft) river() {
	length, depth, froude := d.logBetween(2e3, 6e4), d.logBetween(0.8, 6), d.between(0.08, 0.4)
	c := channel{manning: d.between(0.02, 0.045), inflow: "0"}
	discharge := rounded(froude * depth * math.Sqrt(gravity*depth))
	slope := rounded(math.Pow(c.manning*discharge, 2) / math.Pow(depth, 10.0/3))
	c.bed, c.slope = text("%v - %v*x", d.between(0, 300), slope), text("-%v", slope)
	d.say("river")
	if d.chance(0.5) {
		d.say("pools and riffles")
		height, number := d.between(0.05, 0.2)*depth, rounded(2*math.Pi*d.between(1, 5)/length)
		c.bed += text(" + %.4g*sin(%v*x)", height, number)
		c.slope += text(" + %.4g*%v*cos(%[2]v*x)", height, number)
	}
	asFormulas := d.chance(0.3)
	if asFormulas && d.chance(0.7) {
		d.say("a tributary")
		width := d.logBetween(0.01, 0.1) * length
		c.inflow = text("%.4g*%s", 0.3*discharge/width, hump("x", d.between(0.3, 0.7)*length, width))
	}
	d.water(c, asFormulas, 800)
	duration := d.domain(length, (1+froude)*math.Sqrt(gravity*depth), d.logBetween(3, 30), false)
	d.section("initial", "h", text("%v", depth), "q", text("%v", discharge))
	flood := hump("t", d.between(0.25, 0.4)*duration, d.between(0.04, 0.12)*duration)
	d.section("left", "q", text("%v*(1 + %v*%s)", discharge, d.logBetween(0.2, 3), flood))
	switch d.IntN(3) {
	case 0:
		d.say("open outlet")
		d.section("right", "kind", "open")
	case 1:
		d.say("backwater")
		d.section("right", "h", text("%v*(1 + %v*min(1, t/%.4g))", depth, d.between(0.2, 0.8), duration/4))
	default:
		d.say("tide")
		d.section("right", "h", text("%v*(1 + %v*sin(t/%.4g)^2)", depth, d.between(0.2, 0.6),
			duration/d.between(4, 10)))
	}
}

// basin is water that sloshes between walls, over a shoal.
func (d *draft) basin() {
	length := d.logBetween(5, 5000)
	depth := rounded(length * d.logBetween(1e-3, 0.03))
	centre, width := rounded(d.between(0.3, 0.7)*length), rounded(d.between(0.04, 0.15)*length)
	c := channel{bed: text("%.4g*%s", d.between(0.1, 0.5)*depth, hump("x", centre, width)), inflow: "0"}
	c.slope = text("-2*(x - %v)/%v^2*%s", centre, width, c.bed)
	d.say("basin")
	if d.chance(0.5) {
		d.say("friction")
		c.manning = d.between(0.01, 0.03)
	}
	wave, transits := text("%v*cos(pi*x/%v)", d.logBetween(1e-3, 0.02), length), d.logBetween(3, 15)
	if d.chance(0.6) {
		d.say("a dam breaks")
		wave, transits = text("(x < %.4g ? %v : 0)", d.between(0.15, 0.5)*length, d.between(0.1, 0.6)), d.between(1, 4)
	}
	d.water(c, d.chance(0.2), 2000)
	d.domain(length, math.Sqrt(gravity*depth), transits, false)
	d.section("initial", "h", text("%v*(1 + %s) - %s", depth, wave, c.bed), "q", "0")
	d.ends("wall")
}

// bowl is Thacker's (1981) plane surface, which rocks in a parabola between dry shores.
func (d *draft) bowl() {
	length := d.logBetween(2, 2e4)
	radius, depth := rounded(d.between(0.2, 0.3)*length), rounded(length*d.logBetween(1e-3, 0.1))
	shift, centre := rounded(d.between(0.1, 0.5)*radius), rounded(d.between(0.47, 0.53)*length)
	frequency := math.Sqrt(2*gravity*depth) / radius
	d.say("bowl with dry shores")
	d.water(channel{bed: text("%v*((x - %v)/%v)^2", depth, centre, radius)}, false, 0)
	d.domain(length, math.Sqrt(gravity*depth), d.logBetween(1, 12), false)
	d.section("initial", "h", text("max(0, %v*(1 - ((x - %v + %v)/%v)^2))", depth, centre, shift, radius), "q", "0")
	d.ends("wall")
	d.exact = func(w []float64, t, x float64) {
		sin, cos := math.Sincos(frequency * t)
		w[0] = max(0, depth*(1-math.Pow((x-centre+shift*cos)/radius, 2)))
		w[1] = w[0] * shift * frequency * sin
	}
}

// pipe is water hammer below a reservoir, after a valve moves.
func (d *draft) pipe() {
	length, speed, velocity := d.logBetween(50, 2e4), d.between(300, 1400), d.between(0.3, 2.5)
	head, drag := d.between(30, 300), rounded(d.between(0.012, 0.03)/(2*d.logBetween(0.2, 1.5)))
	d.say("water hammer")
	d.model = model{
		names: []string{"H", "V"}, flux: []string{text("%v^2/9.81*V", speed), "9.81*H"},
		source: []string{"0", text("-%v*V*abs(V)", drag)}, speed: text("%v", speed), cells: 1000,
	}
	if d.chance(0.4) {
		d.say("a leak")
		width := d.logBetween(0.005, 0.03) * length
		d.model.source[0] = text("-%.4g*sqrt(max(H, 1))*%s",
			speed*speed/gravity*0.05*velocity/math.Sqrt(head)/width, hump("x", d.between(0.2, 0.8)*length, width))
	}
	d.formulaLaw(nil, []string{"V"})
	d.domain(length, speed, d.logBetween(4, 30), false)
	d.section("initial", "H", text("%v - %v*%v^2/9.81*x", head, drag, velocity), "V", text("%v", velocity))
	d.section("left", "H", text("%v", head))
	closing := d.logBetween(0.3, 5) * length / speed
	d.section("right", "V", text("%v*max(%v, 1 - t/%.4g)", velocity, float64(d.IntN(2))/2, closing))
}
