package main

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/pde"
)

// kuramotoSivashinsky is u_t + a u u_x + b u_xx + c u_xxxx = 0, which turns chaotic.
func kuramotoSivashinsky() benchmark {
	const a, b, c = 100.0 / 16, 100.0 / (16 * 16), 100.0 / (16 * 16 * 16 * 16)
	domain := pde.Domain{T: pde.Axis{Max: 0.8}, X: pde.Axis{Max: 2 * math.Pi, Periodic: true}}
	initial := func(p field.Point) float64 { return math.Cos(p.X) * (1 + math.Sin(p.X)) }
	residual := func(s *pde.Sample) dual.Number {
		transport := dual.Add(s.D(0, dual.T), dual.Scale(a, dual.Mul(s.U(0), s.D(0, dual.X))))
		return dual.Add(transport, dual.Add(dual.Scale(b, s.D(0, dual.XX)), dual.Scale(c, s.D(0, dual.XXXX))))
	}
	return benchmark{
		Problem: pde.Problem{
			Domain:     domain,
			Equations:  []pde.Residual{{Derivatives: []dual.Derivative{dual.T, dual.XXXX}, Func: residual}},
			Conditions: []pde.Condition{pde.Value(pde.Start, 0, initial)},
		},
		tolerance: 1e-7,
		outputs:   []string{"u"},
		answer: spectral{
			domain: domain, initial: initial, modes: 512, steps: 1600,
			linear: func(d complex128) complex128 { return -b*d*d - c*d*d*d*d },
			outer:  func(d complex128) complex128 { return -a * d },
			f:      func(u float64) float64 { return u * u / 2 },
		}.answer,
	}
}
