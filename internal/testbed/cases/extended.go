package cases

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
)

// Extended returns fully stated cases with switching ends, long runs, narrow
// features, sources, varying fluxes and every kind of end. Each has a Tolerance.
func Extended() []Case {
	return []Case{
		trafficLight("light", 4), trafficLight("light-2", 2), trafficLight("light-12", 12),
		narrowPulse(), fanIntoShock(), fastForcing(),
		openOutlet("outlet", 1, 0.5), openOutlet("insulated", 0, 1),
		settling(), speedLimit(), onRamp(), manufactured(), reaction(),
	}
}

const usualTolerance = 0.02

func linear(speed float64) law.FluxFunc {
	return func(u dual.Number) dual.Number { return dual.Scale(speed, u) }
}

// parabola is u (1 - u).
func parabola(u dual.Number) dual.Number { return dual.Mul(u, dual.Shift(1, dual.Neg(u))) }

// trafficLight has light traffic arrive at a signal that is red for the first half
// of each minute. The queue grows back at 2 m/s, until the fan that green starts
// meets its tail, and has gone before the next red.
func trafficLight(name string, cycles int) Case {
	const free, jam, arriving, length, cycle, red = 15, 0.15, 0.02, 400, 60, 30
	signal := law.Piecewise{Values: []float64{jam}}
	for i := 1; i < 2*cycles; i++ {
		signal.Breaks, signal.Values = append(signal.Breaks, float64(i*red)), append(signal.Values, jam*float64(1-i%2))
	}
	const (
		back  = free * arriving / jam       // the speed of the queue's tail
		wave  = free * (1 - 2*arriving/jam) // of the arriving state
		meets = back * red / (free - back)  // the time after green at which the fan reaches the tail
	)
	return Case{Name: name, Tolerance: 0.05,
		Problem: law.Problem{
			Flux: lwr.Greenshields{FreeSpeed: free, JamDensity: jam}, Domain: domain(0, length, float64(cycle*cycles)),
			Initial: law.Constant(arriving), Left: law.Constant(arriving), Right: signal,
		},
		Exact: func(t, x float64) float64 {
			t, x = math.Mod(t, cycle), x-length
			green, tail := t-red, -back*t
			if green > meets {
				tail = wave*green - (wave+free)*math.Sqrt(meets*green)
			}
			switch {
			case x <= tail:
				return arriving
			case green <= 0:
				return jam
			}
			return min(jam, jam/2*(1-x/(free*green)))
		},
	}
}

// narrowPulse is a short injection into a Langmuir column. A fan runs ahead of it
// and a shock follows. By the Lax-Oleinik formula, once the shock has caught the fan
// it lies where the fan ahead holds all the mass.
func narrowPulse() Case {
	const from, to = 0.1, 0.11
	flux := law.FluxFunc(
		func(u dual.Number) dual.Number { return dual.Div(dual.Scale(3, u), dual.Shift(1, dual.Scale(2, u))) },
	)
	p := law.Problem{
		Flux:    flux,
		Domain:  domain(0, 4, 1),
		Left:    law.Constant(0),
		Initial: law.Piecewise{Breaks: []float64{from, to}, Values: []float64{0, 1, 0}},
	}
	return Case{Name: "pulse", Tolerance: 0.08, Problem: p, Exact: func(t, x float64) float64 {
		const width = to - from
		shock := from + t
		if t > 1.5*width {
			shock = to + math.Pow(math.Sqrt(3*t)-math.Sqrt(2*width), 2)
		}
		switch {
		case x < shock || x >= to+3*t:
			return 0
		case x <= to+t/3:
			return 1
		}
		return (math.Sqrt(3*t/(x-to)) - 1) / 2
	}}
}

// fanIntoShock is Buckley-Leverett's flux with gravity. The jump from 1 to 0
// follows the flux's upper concave envelope: a fan, and a shock along the tangent
// from the origin.
func fanIntoShock() Case {
	flux := law.FluxFunc(func(u dual.Number) dual.Number {
		rest := dual.Shift(1, dual.Neg(u))
		square, restSquare := dual.Mul(u, u), dual.Mul(rest, rest)
		return dual.Div(dual.Mul(square, dual.Shift(1, dual.Scale(-5, restSquare))), dual.Add(square, restSquare))
	})
	speed := func(u float64) float64 { return flux(dual.Var(u)).E1 }
	behind := bisect(0.7, 1, func(u float64) bool { return u*speed(u) > flux(dual.Const(u)).Real })
	return Case{Name: "gravity", Tolerance: usualTolerance, Problem: jump(flux, domain(-0.5, 0.75, 0.25), 1, 0, 0),
		Exact: selfSimilar(func(ray float64) float64 {
			if ray > speed(behind) {
				return 0
			}
			return bisect(behind, 1, func(u float64) bool { return speed(u) > ray })
		}),
	}
}

func fastForcing() Case {
	exact := func(t, x float64) float64 { return math.Sin(16 * math.Pi * max(t-x, 0)) }
	return Case{Name: "inflow", Tolerance: usualTolerance, Exact: exact, Problem: law.Problem{
		Flux: linear(1), Domain: domain(0, 1, 2), Initial: law.Constant(0),
		Left: law.ConditionFunc(func(t float64) float64 { return exact(t, 0) }),
	}}
}

// openOutlet is advection and diffusion into an empty unit interval. With
// h = speed/2ν, 1 - u is a series in exp(hx) sin βx over the roots of β cot β = -h.
func openOutlet(name string, speed, viscosity float64) Case {
	const terms = 400 // enough from t = 1e-4
	h := speed / (2 * viscosity)
	var roots [terms]float64
	for k := range roots {
		roots[k] = bisect((float64(k)+0.25)*math.Pi, float64(k+1)*math.Pi, func(b float64) bool { return b/math.Tan(b) > -h })
	}
	return Case{Name: name, Tolerance: usualTolerance,
		Problem: law.Problem{
			Flux:      linear(speed),
			Viscosity: viscosity,
			Domain:    domain(0, 1, 1),
			Initial:   law.Constant(0),
			Left:      law.Constant(1),
			RightKind: law.Open,
		},
		Exact: func(t, x float64) float64 {
			if t == 0 {
				return 0
			}
			u := 1.0
			for _, b := range roots {
				decay := viscosity * (b*b + h*h) * t
				if decay > 40 {
					break
				}
				u -= 2 * b / (b*b + h*h + h) * math.Sin(b*x) * math.Exp(h*x-decay)
			}
			return u
		},
	}
}

// settling is Kynch's batch sedimentation between two walls. Clear liquid grows
// from the top behind a shock, and a fan rises from the bottom behind another,
// until the top shock enters the fan. It then lies where the fan holds all the mass.
func settling() Case {
	const start = 0.15
	flux := law.FluxFunc(func(u dual.Number) dual.Number {
		square := dual.PowReal(dual.Shift(1, dual.Neg(u)), 2)
		return dual.Neg(dual.Mul(u, dual.Mul(square, square)))
	})
	f := func(u float64) float64 { return flux(dual.Const(u)).Real }
	speed := func(u float64) float64 { return flux(dual.Var(u)).E1 }
	tangent := bisect(0.4, 1, func(u float64) bool { return speed(u)*(u-start) > f(u)-f(start) })
	return Case{Name: "kynch", Tolerance: 0.03,
		Problem: law.Problem{
			Flux:      flux,
			Domain:    domain(0, 1, 4),
			Initial:   law.Constant(start),
			LeftKind:  law.Wall,
			RightKind: law.Wall,
		},
		Exact: func(t, x float64) float64 {
			if x >= speed(tangent)*t {
				if x < 1+f(start)/start*t {
					return start
				}
				return 0
			}
			u := bisect(tangent, 1, func(u float64) bool { return speed(u)*t > x })
			if below := x*u - t*f(u); below > start {
				return 0
			}
			return u
		},
	}
}

// speedLimit halves the speed at x = 0. The slow side takes only its capacity of
// 1/8, so a queue grows upstream, and a fan runs downstream from the critical state.
func speedLimit() Case {
	const start = 0.3
	queue := (1 + math.Sqrt(0.5)) / 2
	flux := &law.Function{BreaksX: []float64{0}, At: func(u, _, x dual.Number, _ []dual.Number) dual.Number {
		if x.Real < 0 {
			return parabola(u)
		}
		return dual.Scale(0.5, parabola(u))
	}}
	return Case{Name: "speed-limit", Tolerance: usualTolerance,
		Problem: law.Problem{Flux: flux, Domain: domain(-1, 1, 2), Initial: law.Constant(start), Left: law.Constant(start)},
		Exact: selfSimilar(func(ray float64) float64 {
			switch {
			case ray < 1-start-queue:
				return start
			case ray < 0:
				return queue
			}
			return max(start, 0.5-ray)
		}),
	}
}

// onRamp adds vehicles along a stretch of a free road. The state of a characteristic
// rises while it is on the ramp. None cross before they have left the road, so the
// answer is the state of the one that arrives.
func onRamp() Case {
	const start, rate, from, to = 0.1, 0.5, 0.4, 0.5
	source := &law.Function{BreaksX: []float64{from, to}, At: func(_, _, x dual.Number, _ []dual.Number) dual.Number {
		if from <= x.Real && x.Real <= to {
			return dual.Const(rate)
		}
		return dual.Const(0)
	}}
	// follow returns the place and the state at time t of the characteristic from x.
	follow := func(x, t float64) (float64, float64) {
		const speed = 1 - 2*start
		approach := max(from-x, 0) / speed
		if x >= to || t <= approach {
			return x + speed*t, start
		}
		x, t = max(x, from), t-approach
		on := min(t, (speed-math.Sqrt(speed*speed-4*rate*(to-x)))/(2*rate))
		u := start + rate*on
		return x + speed*on - rate*on*on + (1-2*u)*(t-on), u
	}
	return Case{Name: "on-ramp", Tolerance: usualTolerance,
		Problem: law.Problem{
			Flux:    law.FluxFunc(parabola),
			Source:  source,
			Domain:  domain(0, 1, 3),
			Initial: law.Constant(start),
			Left:    law.Constant(start),
		},
		Exact: func(t, x float64) float64 {
			_, u := follow(bisect(x-t, x, func(foot float64) bool { at, _ := follow(foot, t); return at < x }), t)
			return u
		},
	}
}

func manufactured() Case {
	exact := func(t, x float64) float64 { return 2 + math.Sin(x-t) }
	p := ring(1, func(x float64) float64 { return exact(0, x) })
	p.Domain.X.Max = 2 * math.Pi
	p.Source = &law.Function{At: func(_, t, x dual.Number, _ []dual.Number) dual.Number {
		phase := dual.Sub(x, t)
		return dual.Mul(dual.Shift(1, dual.Sin(phase)), dual.Cos(phase))
	}}
	return Case{Name: "manufactured", Tolerance: 1e-3, Problem: p, Exact: exact}
}

// reaction is the travelling wave of Fisher's equation (Ablowitz and Zeppetella, 1979).
func reaction() Case {
	exact := func(t, x float64) float64 { return math.Pow(1+math.Exp(x/math.Sqrt(6)-5*t/6), -2) }
	return Case{Name: "reaction", Tolerance: 1e-5, Exact: exact, Problem: law.Problem{
		Flux: linear(0), Viscosity: 1, Domain: domain(-10, 10, 4),
		Source:  &law.Function{At: func(u, _, _ dual.Number, _ []dual.Number) dual.Number { return parabola(u) }},
		Initial: law.ConditionFunc(func(x float64) float64 { return exact(0, x) }),
		Left:    law.ConditionFunc(func(t float64) float64 { return exact(t, -10) }),
		Right:   law.ConditionFunc(func(t float64) float64 { return exact(t, 10) }),
	}}
}
