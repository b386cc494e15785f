package main

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/pde"
)

// heat is u_t = 0.05 Δu on the unit square, whose left side is insulated and whose others are held at zero.
func heat() benchmark {
	const diffusivity = 0.05
	side := pde.Axis{Max: 1}
	domain := pde.Domain{T: side, X: side, Y: side}
	mode := func(p field.Point, m, n float64) float64 {
		decay := math.Exp(-diffusivity * math.Pi * math.Pi * (m*m + n*n) * p.T)
		return decay * math.Cos(m*math.Pi*p.X) * math.Sin(n*math.Pi*p.Y)
	}
	exact := func(p field.Point) float64 { return mode(p, 0.5, 1) + 0.5*mode(p, 1.5, 2) }
	residual := func(s *pde.Sample) dual.Number {
		return dual.Sub(s.D(0, dual.T), dual.Scale(diffusivity, s.D(0, dual.Laplacian)))
	}
	return benchmark{
		Problem: pde.Problem{
			Domain:    domain,
			Equations: []pde.Residual{{Derivatives: []dual.Derivative{dual.T, dual.Laplacian}, Func: residual}},
			Conditions: []pde.Condition{
				pde.Value(pde.Start, 0, exact),
				pde.NormalDerivative(pde.Left, 0, nil),
				pde.Value(pde.Right|pde.Bottom|pde.Top, 0, nil),
			},
		},
		tolerance: 1e-6,
		outputs:   []string{"u"},
		answer:    exactly(domain, exact),
	}
}
