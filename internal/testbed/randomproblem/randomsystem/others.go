package randomsystem

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/stackpinn/stackpinn/system"
)

// gasTube is a pulse of pressure in a closed tube or a ring, from sound to a blast.
func (d *draft) gasTube() {
	length, gamma := d.logBetween(0.1, 100), []float64{1.4, 1.667, 1.3}[d.IntN(3)]
	density, pressure := d.logBetween(0.2, 10), d.logBetween(5e4, 2e6)
	sound, strength := math.Sqrt(gamma*pressure/density), d.logBetween(1e-3, 3)
	p := text("(%v - 1)*(E - m^2/(2*r))", gamma)
	d.model = model{
		names: []string{"r", "m", "E"}, flux: []string{"m", "m^2/r + " + p, "m/r*(E + " + p + ")"},
		speed: text("abs(m/r) + sqrt(%v*%s/r)", gamma, p), cells: 1500,
	}
	d.say("gas with a pulse of %.2g times its pressure", strength)
	pulse := text("(1 + %v*%s)", strength, hump("x", d.between(0.4, 0.6)*length, d.between(0.05, 0.1)*length))
	ring, wind := d.chance(0.4), 0.0
	if ring {
		wind = rounded(d.between(0, 0.3) * sound)
	}
	r, asFormulas := text("%v*%s^%.4g", density, pulse, d.between(0.3, 0.8)), d.chance(0.3)
	if asFormulas {
		d.say("as formulas")
		d.formulaLaw([]string{"r", "E"}, []string{"m"})
		d.section("initial", "r", r, "m", text("%v*%s", wind, r),
			"E", text("%v*%s/(%v - 1) + %v^2/2*%s", pressure, pulse, gamma, wind, r))
	} else {
		d.write("[law]\nname = \"euler\"\ngamma = %v", gamma)
		d.section("initial", "density", r, "velocity", text("%v", wind), "pressure", text("%v*%s", pressure, pulse))
	}
	d.domain(length, sound, d.logBetween(1, min(max(0.1/strength, 3), 20)), ring)
	if !ring {
		d.ends("wall")
	}
}

// riemann has two states meet, until about when the first wave leaves.
func (d *draft) riemann() {
	var (
		l           system.Law
		left, right []float64
		speed       float64
	)
	switch d.IntN(3) {
	case 0:
		depth := d.logBetween(0.1, 30)
		speed, l = 2*math.Sqrt(gravity*depth), system.ShallowWater{Gravity: gravity}
		left, right = []float64{depth, rounded(d.between(-0.2, 0.3) * depth * speed)}, []float64{0, 0}
		if d.chance(0.7) {
			right[0] = rounded(depth * d.logBetween(0.02, 0.8))
		}
	case 1:
		l = system.Euler{Gamma: 1.4}
		left = []float64{d.logBetween(1, 10), d.between(-100, 200), d.logBetween(2e5, 5e6)}
		right = []float64{d.logBetween(0.2, 2), d.between(-100, 100), 101300}
		speed = 2 * math.Sqrt(1.4*left[2]/left[0])
	default:
		speed = d.between(20, 35)
		l = system.ARZ{FreeSpeed: speed, JamDensity: 0.15}
		state := func() []float64 {
			share := d.between(0.1, 0.9)
			return []float64{rounded(0.15 * share), rounded(speed * (1 - share) * d.between(0.5, 1))}
		}
		left, right = state(), state()
	}
	length := d.logBetween(1, 1e4)
	at := rounded(d.between(0.4, 0.6) * length)
	d.say("Riemann problem of %s", system.Name(l))
	d.section("law", "name", system.Name(l))
	for _, param := range l.Params() {
		d.write("%s = %v", param.Name, param.Value)
	}
	d.domain(length, speed, d.between(0.2, 0.5), false)
	d.write("[initial]")
	for k, name := range system.Names(l) {
		d.write(`%s = "x < %v ? %v : %v"`, name, at, left[k], right[k])
	}
	d.ends("open")
	solution, _ := system.Riemann(l, left, right) // Each of the laws is built in.
	d.exact = func(w []float64, t, x float64) { solution(w, (x-at)/max(t, 1e-300)) }
}

// traffic is a platoon on a ring road, whose drivers relax toward the speed of their density.
func (d *draft) traffic() {
	length, free, jam := d.logBetween(1e3, 2e4), d.between(20, 35), d.between(0.12, 0.18)
	relaxation := d.logBetween(5, 120)
	flow := text("(y - %v/%v*r^2)", free, jam)
	d.say("traffic on a ring")
	d.model = model{
		names: []string{"r", "y"}, flux: []string{flow, flow + "*y/r"}, cells: 2000,
		source: []string{"0", text("(%v*r - y)/%v", free, relaxation)},
		speed:  text("max(abs(%s/r), abs(y/r - 2*%v/%v*r))", flow, free, jam),
	}
	d.write("[law]\nname = \"arz\"\nfree_speed = %v\njam_density = %v\nrelaxation_time = %v", free, jam, relaxation)
	d.domain(length, free, d.logBetween(1, 10), true)
	share := text("(%v + %v*%s)", d.between(0.1, 0.5), d.between(0.1, 0.4),
		hump("x", length/2, d.between(0.05, 0.12)*length))
	d.section("initial", "density", text("%v*%s", jam, share), "speed",
		text("%v*%v*(1 - %s)", free, d.between(0.6, 1), share))
}

// bar has a pulse of stress meet another material, which reflects a part of it.
func (d *draft) bar() {
	length := d.logBetween(0.5, 500)
	joint, width := rounded(d.between(0.45, 0.65)*length), rounded(d.between(0.015, 0.04)*length)
	start, stress := rounded(0.22*length), d.logBetween(1e4, 1e8)
	stiffness := [2]float64{d.logBetween(1e10, 2e11), d.logBetween(1e10, 2e11)}
	density := [2]float64{d.logBetween(1500, 8000), d.logBetween(1500, 8000)}
	var speed, impedance [2]float64
	for i := range speed {
		speed[i], impedance[i] = math.Sqrt(stiffness[i]/density[i]), math.Sqrt(stiffness[i]*density[i])
	}
	of := func(property [2]float64) string { return text("(x < %v ? %v : %v)", joint, property[0], property[1]) }
	d.say("bar of two materials")
	d.model = model{names: []string{"strain", "m"}, flux: []string{"-m/" + of(density), "-strain*" + of(stiffness)}}
	d.formulaLaw(nil, []string{"m"})
	d.domain(length, speed[0], d.between(0.6, 1.2), false)
	pulse := hump("x", start, width)
	d.section("initial", "strain", text("%v/%v*%s", stress, stiffness[0], pulse), "m",
		text("-%v/%v*%s", stress, speed[0], pulse))
	d.ends("open")
	d.exact = func(w []float64, t, x float64) {
		// wave returns the stress that started at a place.
		wave := func(place float64) float64 { return stress * math.Exp(-math.Pow((place-start)/width, 2)) }
		reflected := (impedance[1] - impedance[0]) / (impedance[1] + impedance[0])
		side, forward, backward := 0, wave(x-speed[0]*t), reflected*wave(2*joint-x-speed[0]*t)
		if x >= joint {
			side, forward, backward = 1, (1+reflected)*wave(joint+(x-joint)*speed[0]/speed[1]-speed[0]*t), 0
		}
		w[0], w[1] = (forward+backward)/stiffness[side], (backward-forward)/speed[side]
	}
}

// exchange is a solute that moves in a loop, and passes to and from a slower phase. It starts
// as one wave, whose amplitudes follow a linear equation.
func (d *draft) exchange() {
	length, speed, transits := d.logBetween(0.1, 1e3), d.logBetween(1e-4, 1), d.logBetween(1, 30)
	slower, rate := rounded(speed*d.between(0, 0.5)), rounded(speed/length*d.logBetween(3, 1e5))
	back, viscosity := rounded(rate*d.logBetween(0.3, 3)),
		rounded(float64(d.IntN(2))*speed*length*d.logBetween(1e-5, 1e-3))
	level, waves := d.logBetween(1e-3, 100), 1+d.IntN(4)
	d.say("solute in two phases, exchanged %.2g times in a transit", rate*length/speed)
	passed := text("(%v*a - %v*b)", rate, back)
	d.model = model{names: []string{"a", "b"}, flux: []string{text("%v*a", speed), text("%v*b", slower)},
		source: []string{"-" + passed, passed}}
	d.formulaLaw([]string{"a", "b"}, nil)
	if viscosity > 0 {
		d.say("viscosity")
		d.write("viscosity = %v", viscosity)
	}
	d.domain(length, speed, transits, true)
	wave := text("(1 + 0.5*cos(2*pi*%d*x/%v))", waves, length)
	d.section("initial", "a", text("%v*%s", level, wave), "b", text("%v*%v/%v*%s", level, rate, back, wave))

	// The amplitudes are those of a's cosine and sine, and then b's.
	k := 2 * math.Pi * float64(waves) / length
	fade := viscosity * k * k
	rates := mat.NewDense(4, 4, []float64{
		-rate - fade, -k * speed, back, 0,
		k * speed, -rate - fade, 0, back,
		rate, 0, -back - fade, -k * slower,
		0, rate, k * slower, -back - fade,
	})
	d.exact = func(w []float64, t, x float64) {
		var exponent, growth mat.Dense
		exponent.Scale(t, rates)
		growth.Exp(&exponent)
		amplitude := func(i int) float64 { return 0.5 * (growth.At(i, 0) + growth.At(i, 2)*rate/back) }
		sin, cos := math.Sincos(k * x)
		w[0], w[1] = level*(1+amplitude(0)*cos+amplitude(1)*sin), level*(rate/back+amplitude(2)*cos+amplitude(3)*sin)
	}
}
