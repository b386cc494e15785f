package main

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/pde"
)

// wave is u_tt = 4 u_xx: a string that swings in two modes.
func wave() benchmark {
	domain := pde.Domain{T: pde.Axis{Max: 1}, X: pde.Axis{Max: 1}}
	exact := func(p field.Point) float64 {
		x, t := math.Pi*p.X, math.Pi*p.T
		return math.Sin(x)*math.Cos(2*t) + 0.5*math.Sin(4*x)*math.Cos(8*t)
	}
	residual := func(s *pde.Sample) dual.Number { return dual.Sub(s.D(0, dual.TT), dual.Scale(4, s.D(0, dual.XX))) }
	return benchmark{
		Problem: pde.Problem{
			Domain:    domain,
			Equations: []pde.Residual{{Derivatives: []dual.Derivative{dual.TT, dual.XX}, Func: residual}},
			Conditions: []pde.Condition{
				pde.Value(pde.Start, 0, exact),
				pde.Derivative(pde.Start, 0, dual.T, nil),
				pde.Value(pde.Boundary, 0, nil),
			},
		},
		tolerance: 7e-7,
		outputs:   []string{"u"},
		answer:    exactly(domain, exact),
	}
}
