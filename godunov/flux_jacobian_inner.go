package godunov

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// polynomialBlock is how many faces are sharpened at once, so that their rows stay in the nearest cache.
const polynomialBlock = 128

// polynomial is the memory of Newton's form of the polynomial that stands for |A|, on a block of faces.
type polynomial struct {
	nodes, weights rows // the speeds at which it is known, and its divided differences
	term, next     rows // the product of its factors so far with the jump in the state
	spare          []float64
}

func newPolynomial(m int) polynomial {
	block := func() rows { return newRows(m, polynomialBlock) }
	return polynomial{block(), block(), block(), block(), make([]float64, polynomialBlock)}
}

// sharpen adds the polynomial's terms for the inner waves, on the faces from first to before last.
func (f *jacobianFlux) sharpen(first, last int) {
	p, m, n := &f.polynomial, f.m, last-first
	f.weighInnerWaves(first, n)
	spare := p.spare[:n]
	for k, term := range p.term {
		// The jump in the flux stands for A times that in the state.
		floats.SubTo(spare, f.lower.u[k][first+1:][:n], f.upper.u[k][first:][:n])
		kernel.Multiply(spare, spare, p.nodes[0])
		floats.SubTo(term[:n], f.lower.f[k][first+1:][:n], f.upper.f[k][first:][:n])
		floats.Sub(term[:n], spare)
	}
	for i := 2; i < m; i++ {
		for k, next := range p.next {
			// Twice (A - node)·term, with the mean of the two cells' Jacobians.
			kernel.Multiply(spare, p.nodes[i-1], p.term[k])
			floats.ScaleTo(next[:n], -2, spare)
			for l, jacobians := range f.jacobians[k*m:][:m] {
				floats.AddTo(spare, jacobians[first:][:n], jacobians[first+1:][:n])
				kernel.Multiply(spare, spare, p.term[l])
				floats.Add(next[:n], spare)
			}
			kernel.Multiply(spare, next, p.weights[i])
			floats.AddScaled(f.faces[k][first:last], -math.Ldexp(1, -i), spare)
		}
		p.term, p.next = p.next, p.term
	}
}

// weighInnerWaves sets the nodes and the weights. A face with no waves in both directions, or next
// to a cell that is troubled, gets no weight.
func (f *jacobianFlux) weighInnerWaves(first, n int) {
	// Nodes that are close would make the polynomial swing. The later one is then left out.
	const near = 0.02
	p, m := &f.polynomial, f.m
	slow, fast := f.speeds[0][first:][:n+1], f.speeds[m-1][first:][:n+1]
	for j := range n {
		lo, hi := min(slow[j], slow[j+1]), max(fast[j], fast[j+1])
		p.nodes[0][j], p.nodes[1][j] = lo, hi
		known := 2
		if lo < 0 && hi > 0 && (len(f.flat) == 0 || !f.isFlat((first+j+f.n-1)%f.n) && !f.isFlat((first+j)%f.n)) {
			line := (hi + lo) / (hi - lo)
			for _, speeds := range f.speeds[1 : m-1] {
				left, right := speeds[first+j], speeds[first+j+1]
				node := (left + right) / 2
				// The greater of the two speeds keeps a fan from holding a jump.
				missed := max(math.Abs(left), math.Abs(right)) + lo - line*(node-lo)
				product, apart := (node-lo)*(node-hi), min(node-lo, hi-node)
				for l := 2; l < known; l++ {
					missed -= p.weights[l][j] * product
					product, apart = product*(node-p.nodes[l][j]), min(apart, math.Abs(node-p.nodes[l][j]))
				}
				if apart > near*(hi-lo) {
					p.nodes[known][j], p.weights[known][j] = node, missed/product
					known++
				}
			}
		}
		for ; known < m; known++ {
			p.nodes[known][j], p.weights[known][j] = 0, 0
		}
	}
}
