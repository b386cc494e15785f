package main

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/pde"
)

// poisson is Δu = f on the unit disc, less a disc of radius 0.3 about (0.3, 0.1).
func poisson() benchmark {
	side := pde.Axis{Min: -1, Max: 1}
	domain := pde.Domain{X: side, Y: side, Distance: func(p field.Point) float64 {
		return max(math.Hypot(p.X, p.Y)-1, 0.3-math.Hypot(p.X-0.3, p.Y-0.1))
	}}
	ripple := func(p field.Point) float64 { return math.Sin(math.Pi*p.X) * math.Cos(math.Pi*p.Y) }
	exact := func(p field.Point) float64 { return ripple(p) + math.Exp(p.X*p.Y) }
	residual := func(s *pde.Sample) dual.Number {
		f := -2*math.Pi*math.Pi*ripple(s.Point) + (s.X*s.X+s.Y*s.Y)*math.Exp(s.X*s.Y)
		return dual.Shift(-f, s.D(0, dual.Laplacian))
	}
	return benchmark{
		Problem: pde.Problem{
			Domain:     domain,
			Equations:  []pde.Residual{{Derivatives: []dual.Derivative{dual.Laplacian}, Func: residual}},
			Conditions: []pde.Condition{pde.Value(pde.Surface, 0, exact)},
		},
		tolerance: 1e-7,
		outputs:   []string{"u"},
		answer:    exactly(domain, exact),
	}
}
