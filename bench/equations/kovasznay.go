package main

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/pde"
)

// The outputs of an incompressible flow.
const (
	velocityX = iota
	velocityY
	pressure
)

// navierStokes returns the balance of momentum along x and y, and that of mass.
func navierStokes(steady bool, viscosity func(*pde.Sample) dual.Number) []pde.Residual {
	derivatives := []dual.Derivative{dual.Laplacian}
	if !steady {
		derivatives = append(derivatives, dual.T)
	}
	momentum := func(velocity int, along dual.Derivative) pde.Residual {
		return pde.Residual{Derivatives: derivatives, Func: func(s *pde.Sample) dual.Number {
			u, v := s.U(velocityX), s.U(velocityY)
			change := dual.Add(dual.Mul(u, s.D(velocity, dual.X)), dual.Mul(v, s.D(velocity, dual.Y)))
			if !steady {
				change = dual.Add(change, s.D(velocity, dual.T))
			}
			friction := dual.Mul(viscosity(s), s.D(velocity, dual.Laplacian))
			return dual.Sub(dual.Add(change, s.D(pressure, along)), friction)
		}}
	}
	mass := pde.Residual{Derivatives: []dual.Derivative{dual.X, dual.Y}, Func: func(s *pde.Sample) dual.Number {
		return dual.Add(s.D(velocityX, dual.X), s.D(velocityY, dual.Y))
	}}
	return []pde.Residual{momentum(velocityX, dual.X), momentum(velocityY, dual.Y), mass}
}

// kovasznay is the steady flow behind a grid at Re = 40 (Kovasznay, 1948).
func kovasznay() benchmark {
	const reynolds = 40.0
	rate := reynolds/2 - math.Hypot(reynolds/2, 2*math.Pi)
	domain := pde.Domain{X: pde.Axis{Min: -0.5, Max: 1}, Y: pde.Axis{Min: -0.5, Max: 1.5}}
	u := func(p field.Point) float64 { return 1 - math.Exp(rate*p.X)*math.Cos(2*math.Pi*p.Y) }
	v := func(p field.Point) float64 {
		return rate / (2 * math.Pi) * math.Exp(rate*p.X) * math.Sin(2*math.Pi*p.Y)
	}
	p := func(p field.Point) float64 { return (1 - math.Exp(2*rate*p.X)) / 2 }
	return benchmark{
		Problem: pde.Problem{
			Domain: domain, Outputs: 3,
			Equations: navierStokes(true, func(*pde.Sample) dual.Number { return dual.Const(1 / reynolds) }),
			Conditions: []pde.Condition{
				pde.Value(pde.Boundary, velocityX, u),
				pde.Value(pde.Boundary, velocityY, v),
				pde.Value(pde.Right, pressure, p),
			},
		},
		tolerance: 1.5e-6,
		outputs:   []string{"u", "v", "p"},
		answer:    exactly(domain, u, v, p),
	}
}
