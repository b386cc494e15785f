package main

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/pde"
)

// vortex is a decaying Taylor–Green vortex, whose viscosity is found from its velocity at 500 points.
// Nothing fixes the pressure's mean, so only the velocity is scored.
func vortex() benchmark {
	const viscosity, guess = 0.01, 0.1
	side := pde.Axis{Max: 2 * math.Pi, Periodic: true}
	domain := pde.Domain{T: pde.Axis{Max: 2}, X: side, Y: side}
	u := func(p field.Point) float64 { return -math.Cos(p.X) * math.Sin(p.Y) * math.Exp(-2*viscosity*p.T) }
	v := func(p field.Point) float64 { return math.Sin(p.X) * math.Cos(p.Y) * math.Exp(-2*viscosity*p.T) }
	var readings []pde.Reading
	for _, p := range scatter(domain, 500, 1) {
		readings = append(readings,
			pde.Reading{Point: p, Output: velocityX, Value: u(p)},
			pde.Reading{Point: p, Output: velocityY, Value: v(p)})
	}
	return benchmark{
		Problem: pde.Problem{
			Domain: domain, Outputs: 3, Readings: readings,
			Equations: navierStokes(false, func(s *pde.Sample) dual.Number { return s.Unknown("viscosity") }),
			Unknowns:  map[string]float64{"viscosity": guess},
		},
		tolerance: 3e-6,
		outputs:   []string{"u", "v", "p"},
		answer:    exactly(domain, u, v),
		unknowns:  map[string]float64{"viscosity": viscosity},
	}
}
