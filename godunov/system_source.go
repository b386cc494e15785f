package godunov

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/stackpinn/stackpinn/system"
)

// systemSource integrates the source of a system, less the slope of a bed.
type systemSource struct {
	law    *system.Evaluator
	source system.Func

	matrix        blas64.General
	pivots        []int
	first, second []float64 // the slopes of the two stages
}

// newSystemSource returns nil if there is nothing to integrate.
func newSystemSource(p system.Problem) *systemSource {
	source := p.Law.Source()
	if water, ok := p.Law.(system.ShallowWater); ok {
		water.Bed = nil
		p.Law, source = water, water.LevelSource()
	}
	if source == nil {
		return nil
	}
	m := len(p.Law.Components())
	return &systemSource{
		law: p.Evaluator(), source: source, matrix: blas64.General{Rows: m, Cols: m, Stride: m, Data: make([]float64, m*m)},
		pivots: make([]int, m), first: make([]float64, m), second: make([]float64, m),
	}
}

// advance takes a step of ROS2 (Verwer et al., 1999), a linearly implicit method of second order
// that is stable however fast the source decays. Where it fails it leaves numbers that are not finite.
func (s *systemSource) advance(u []float64, t, x, dt float64) {
	const gamma = 1 + 1/math.Sqrt2
	m := len(u)
	t += dt / 2
	if s.law.Source(s.first, u, t, x); floats.Norm(s.first, 1) == 0 {
		return
	}
	s.law.Jacobian(s.matrix.Data, s.source, u, t, x)
	floats.Scale(-gamma*dt, s.matrix.Data)
	for k := range m {
		s.matrix.Data[k*m+k]++
	}
	lapack64.Getrf(s.matrix, s.pivots)
	solve := func(b []float64) {
		lapack64.Getrs(blas.NoTrans, s.matrix, blas64.General{Rows: m, Cols: 1, Stride: 1, Data: b}, s.pivots)
	}
	solve(s.first)
	s.law.Source(s.second, floats.AddScaledTo(s.second, u, dt, s.first), t, x)
	floats.AddScaled(s.second, -2, s.first)
	solve(s.second)
	floats.AddScaled(u, 1.5*dt, s.first)
	floats.AddScaled(u, 0.5*dt, s.second)
}
