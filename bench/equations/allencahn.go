package main

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/pde"
)

// allenCahn is u_t = 0.0001 u_xx + 5u - 5u³. Its initial state has a corner where the domain closes.
func allenCahn() benchmark {
	const diffusivity, rate = 1e-4, 5
	domain := pde.Domain{T: pde.Axis{Max: 1}, X: pde.Axis{Min: -1, Max: 1, Periodic: true}}
	initial := func(p field.Point) float64 { return p.X * p.X * math.Cos(math.Pi*p.X) }
	residual := func(s *pde.Sample) dual.Number {
		u := s.U(0)
		reaction := dual.Scale(rate, dual.Sub(u, dual.Mul(u, dual.Mul(u, u))))
		return dual.Sub(s.D(0, dual.T), dual.Add(dual.Scale(diffusivity, s.D(0, dual.XX)), reaction))
	}
	return benchmark{
		Problem: pde.Problem{
			Domain:     domain,
			Equations:  []pde.Residual{{Derivatives: []dual.Derivative{dual.T, dual.XX}, Func: residual}},
			Conditions: []pde.Condition{pde.Value(pde.Start, 0, initial)},
		},
		tolerance: 2e-7,
		outputs:   []string{"u"},
		answer: spectral{
			domain: domain, initial: initial, modes: 1 << 16, steps: 16,
			linear: func(d complex128) complex128 { return diffusivity*d*d + rate },
			outer:  func(complex128) complex128 { return -rate },
			f:      func(u float64) float64 { return u * u * u },
		}.answer,
	}
}
