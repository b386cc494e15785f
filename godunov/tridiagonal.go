package godunov

import "gonum.org/v1/gonum/floats"

// tridiagonal solves d[j]·y[j] + Σ c·(y[j] - y[k]) = b[j], where k runs over the neighbours of j in a
// row or a ring, for a positive d and a c ≥ 0 on each face. Such a system needs no pivoting. A ring is a
// row and one more link, by the Sherman-Morrison formula.
type tridiagonal struct {
	diagonal  []float64 // d
	couplings []float64 // c; that of face j joins j - 1 and j
	inverses  []float64 // of the pivots
	link      []float64 // the row's solution for b = (1, 0, …, 0, -1); nil for a row
}

func newTridiagonal(n int, ring bool) tridiagonal {
	m := tridiagonal{diagonal: make([]float64, n), inverses: make([]float64, n)}
	if ring && n > 1 {
		m.link = make([]float64, n)
	}
	return m
}

func (m *tridiagonal) factorize(couplings []float64) {
	m.couplings = couplings
	// Each pivot is kept as its excess over the coupling, so that a large one cancels nothing.
	last, carried, excess, inverse := len(m.diagonal)-1, 0.0, 0.0, 0.0
	for j, d := range m.diagonal[:last] {
		coupling := couplings[j+1]
		if d+carried != excess || coupling != couplings[j] { // Along an even row they soon stop changing.
			excess = d + carried
			inverse = 1 / (excess + coupling)
			carried = coupling * excess * inverse
		}
		m.inverses[j] = inverse
	}
	m.inverses[last] = 1 / (m.diagonal[last] + carried)
	if m.link != nil {
		clear(m.link)
		m.link[0], m.link[last] = 1, -1
		m.solveRow(m.link)
	}
}

// solve replaces b by y.
func (m *tridiagonal) solve(b []float64) {
	m.solveRow(b)
	if last := len(b) - 1; m.link != nil {
		coupling := m.couplings[0]
		floats.AddScaled(b, -coupling*(b[0]-b[last])/(1+coupling*(m.link[0]-m.link[last])), m.link)
	}
}

func (m *tridiagonal) solveRow(b []float64) {
	y := 0.0
	for j, inverse := range m.inverses {
		y = flush(b[j]*inverse + m.couplings[j]*inverse*y)
		b[j] = y
	}
	for j := len(b) - 2; j >= 0; j-- {
		y = flush(b[j] + m.couplings[j+1]*m.inverses[j]*y)
		b[j] = y
	}
}

// flush ends a decaying tail before it reaches the subnormal numbers, which are slow.
func flush(v float64) float64 {
	if v < 1e-150 && v > -1e-150 {
		return 0
	}
	return v
}
