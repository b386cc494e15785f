package godunov

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// implicit adds viscosity and the linearized source to the change that the waves
// make. They are solved together and not in turn, so that a steady balance of them
// stays steady, and the order holds up to the ends.
//
// Viscosity couples the cells, and the source the variables of a cell. With several variables
// the matrix is taken as the product of those two, which changes it by terms of second
// order (Beam and Warming, 1978).
type implicit struct {
	*scheme
	viscous      []tridiagonal // for each variable; nil without viscosity
	viscosity    *viscosity    // nil without
	couplings    []float64     // of each face, in the last factorization
	coupled      bool          // whether the source has a matrix of its own
	factors      rows          // the LU factors of that in each cell, with the pivots inverted
	first, final rows          // changes of the cells
	zeros        rows
}

func newImplicit(s *scheme) *implicit {
	m := &implicit{
		scheme: s, coupled: s.source != nil && (s.m > 1 || s.problem.Viscosity == 0),
		first: newRows(s.m, s.n), final: newRows(s.m, s.n), zeros: newRows(s.m, s.n),
	}
	if m.coupled {
		m.factors = newRows(s.m*s.m, s.n)
	}
	if s.problem.Viscosity > 0 {
		m.viscosity, m.couplings = newViscosity(s), make([]float64, s.n+1)
	}
	for k := 0; k < s.m && s.problem.Viscosity > 0; k++ {
		m.viscous = append(m.viscous, newTridiagonal(s.n, s.domain.Periodic))
	}
	return m
}

// step sets next from the faces' fluxes, for the step dt whose middle is at time t.
// It returns the mass gained from the source, and by viscosity through the ends.
func (m *implicit) step(t, dt float64) (gain float64) {
	gain = m.stepOnce(t, dt)
	if m.problem.VaryingViscosity != nil && m.sloped { // Second order needs it in the middle of the step.
		m.viscosity.update(t, m.next)
		gain = m.stepOnce(t, dt)
	}
	return gain
}

// stepOnce is step with the viscosity as it is.
func (m *implicit) stepOnce(t, dt float64) (gain float64) {
	// An end may jump when the step is over.
	last := min(t+0.499999*dt, math.Nextafter(t+dt/2, t))
	// A jump in the data would make the second-order method ring. A few steps of
	// first order smooth it, and keep the order of the whole (Rannacher, 1984).
	const smoothingSteps = 2
	if !m.sloped || m.viscous != nil && m.sinceBreak < smoothingSteps {
		m.transport(m.final, m.zeros, dt)
		gain = dt * m.backwardEuler(m.final, last, dt)
	} else {
		// Alexander's (1977) L-stable Runge-Kutta method of two stages.
		const gamma = 1 - math.Sqrt2/2
		m.transport(m.final, m.zeros, gamma*dt)
		for k, row := range m.final {
			copy(m.first[k], row)
		}
		gain = (1 - gamma) * dt * m.backwardEuler(m.first, t+(gamma-0.5)*dt, gamma*dt)
		for k, row := range m.final {
			floats.AddScaled(row, (1-gamma)/gamma, m.first[k])
		}
		gain += gamma * dt * m.solve(m.final, last, gamma*dt)
	}
	for k, row := range m.final {
		floats.AddTo(m.next[k], m.cells[k], row)
	}
	return gain
}

// backwardEuler turns the change that the waves make in a step dt, which ends at time t, into
// the whole change. It returns how fast the changed cells gain mass.
func (m *implicit) backwardEuler(change rows, t, dt float64) (gainRate float64) {
	if m.coupled {
		m.factorizeSource(dt)
	}
	for j := range m.couplings {
		m.couplings[j] = dt * m.viscosity.onFaces[j] / (m.dx * m.dx)
	}
	for k := range m.viscous {
		diagonal := m.viscous[k].diagonal
		for j := range diagonal {
			diagonal[j] = 1
		}
		if m.source != nil && !m.coupled {
			floats.AddScaled(diagonal, -dt, m.source.slopes[0])
		}
		for _, e := range m.ends {
			_, conductance := e.diffusion(k, t)
			diagonal[e.cell] += dt * conductance / m.dx
		}
		m.viscous[k].factorize(m.couplings)
	}
	return m.solve(change, t, dt)
}

// solve is backwardEuler for the same dt as last time.
func (m *implicit) solve(change rows, t, dt float64) (gainRate float64) {
	if m.source != nil {
		for _, k := range m.source.active {
			floats.AddScaled(change[k], dt, m.source.values[k])
		}
	}
	for k := range m.viscous {
		m.diffuse(change[k], k, t, dt)
	}
	if m.coupled {
		m.solveSource(change, dt)
		gainRate = m.sourceGain(change)
	}
	if m.viscous == nil {
		return gainRate
	}
	for k := range m.viscous {
		m.viscous[k].solve(change[k])
	}
	if m.source != nil && !m.coupled {
		gainRate = m.sourceGain(change)
	}
	for _, e := range m.ends {
		given, conductance := e.diffusion(0, t)
		gainRate += given - conductance*m.cells[0][e.cell] - conductance*change[0][e.cell]
	}
	return gainRate
}

// diffuse adds what viscosity does to variable k of the cells as they are.
func (m *implicit) diffuse(change []float64, k int, t, dt float64) {
	u := m.cells[k]
	exchange := func(from, to int) {
		flow := m.couplings[to] * (u[from] - u[to])
		change[from] -= flow
		change[to] += flow
	}
	for j := range m.n - 1 {
		exchange(j, j+1)
	}
	if m.domain.Periodic {
		exchange(m.n-1, 0)
	}
	for _, e := range m.ends {
		given, conductance := e.diffusion(k, t)
		change[e.cell] += dt * (given - conductance*u[e.cell]) / m.dx
	}
}

// sourceGain returns how fast the source adds mass to the changed cells.
func (m *implicit) sourceGain(change rows) float64 {
	if len(m.source.active) == 0 || m.source.active[0] != 0 {
		return 0
	}
	sum := floats.Sum(m.source.values[0])
	for k, row := range change {
		sum += floats.Dot(m.source.slopes[k], row)
	}
	return m.dx * sum
}

// factorizeSource factorizes I - dt·∂S/∂U over the active variables. The bound on the growth in a
// step keeps the pivots from zero.
func (m *implicit) factorizeSource(dt float64) {
	active, size := m.source.active, m.m
	for _, i := range active {
		for _, k := range active {
			floats.ScaleTo(m.factors[i*size+k], -dt, m.source.slopes[i*size+k])
		}
	}
	for place, k := range active {
		pivots := m.factors[k*size+k]
		for j, v := range pivots {
			pivots[j] = 1 / (1 + v)
		}
		for _, i := range active[place+1:] {
			kernel.Multiply(m.factors[i*size+k], m.factors[i*size+k], pivots)
			for _, l := range active[place+1:] {
				addProduct(m.factors[i*size+l], -1, m.factors[i*size+k], m.factors[k*size+l])
			}
		}
	}
}

// solveSource replaces b by the solution of (I - dt·∂S/∂U) y = b.
func (m *implicit) solveSource(b rows, dt float64) {
	active, size := m.source.active, m.m
	for place, i := range active {
		for k := range b {
			if m.source.varies[i*size+k] && !slices.Contains(active, k) {
				addProduct(b[i], dt, m.source.slopes[i*size+k], b[k])
			}
		}
		for _, k := range active[:place] {
			addProduct(b[i], -1, m.factors[i*size+k], b[k])
		}
	}
	for place, i := range slices.Backward(active) {
		for _, k := range active[place+1:] {
			addProduct(b[i], -1, m.factors[i*size+k], b[k])
		}
		kernel.Multiply(b[i], b[i], m.factors[i*size+i])
	}
}

// addProduct adds factor·a·b to each entry of dst.
func addProduct(dst []float64, factor float64, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for j := range dst {
		dst[j] += factor * a[j] * b[j]
	}
}
