package main

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/pde"
)

// kortewegDeVries is u_t + u u_x + 0.022² u_xxx = 0, in which a cosine breaks into solitons
// (Zabusky and Kruskal, 1965).
func kortewegDeVries() benchmark {
	const dispersion = 0.022 * 0.022
	domain := pde.Domain{T: pde.Axis{Max: 1}, X: pde.Axis{Min: -1, Max: 1, Periodic: true}}
	initial := func(p field.Point) float64 { return math.Cos(math.Pi * p.X) }
	residual := func(s *pde.Sample) dual.Number {
		transport := dual.Add(s.D(0, dual.T), dual.Mul(s.U(0), s.D(0, dual.X)))
		return dual.Add(transport, dual.Scale(dispersion, s.D(0, dual.XXX)))
	}
	return benchmark{
		Problem: pde.Problem{
			Domain:     domain,
			Equations:  []pde.Residual{{Derivatives: []dual.Derivative{dual.T, dual.XXX}, Func: residual}},
			Conditions: []pde.Condition{pde.Value(pde.Start, 0, initial)},
		},
		tolerance: 1e-6,
		outputs:   []string{"u"},
		answer: spectral{
			domain: domain, initial: initial, modes: 512, steps: 400,
			linear: func(d complex128) complex128 { return -dispersion * d * d * d },
			outer:  func(d complex128) complex128 { return -d },
			f:      func(u float64) float64 { return u * u / 2 },
		}.answer,
	}
}
