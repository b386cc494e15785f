package mlp

import (
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// A chainRule takes one layer's jets through its activation, and their adjoints back.
type chainRule[T kernel.Float] interface {
	// sums returns the block in which it expects the jets before the activation.
	sums() []T
	// forward sets the layer's jets from those.
	forward(channels Channels)
	// backward turns the adjoints of the layer's jets into those of the sums, in place.
	backward(adjoints []T, channels Channels)
}

// newChainRule returns that of a layer whose jets have planes of the given length.
func newChainRule[T kernel.Float](n *Network, jets []T, plane int) chainRule[T] {
	if n.fused() {
		return fusedRule[T]{jets, plane}
	}
	return newTaylorRule(n, jets, plane)
}

// fused reports whether the kernels have the network's whole chain rule as one loop.
func (n *Network) fused() bool { return n.activation == Tanh && slices.Equal(n.Layout(), standard) }

// fusedRule is that of tanh on the standard layout. It works in place.
type fusedRule[T kernel.Float] struct {
	jets  []T
	plane int
}

func (r fusedRule[T]) sums() []T { return r.jets }

func (r fusedRule[T]) forward(channels Channels) {
	kernel.Tanh(r.jets[:r.plane])
	kernel.Chain(r.jets, r.plane, int(channels))
}

func (r fusedRule[T]) backward(adjoints []T, channels Channels) {
	kernel.ChainBack(adjoints, r.jets, r.plane, int(channels))
}

// taylorRule is that of any activation f and any layout. It sums the terms of [dual.Layout.ChainRule]
// over whole planes (Griewank and Walther, Evaluating Derivatives, chapter 13).
type taylorRule[T kernel.Float] struct {
	layout dual.Layout
	sine   bool

	block         []T   // of the sums
	z, jets       [][]T // the planes before and after f
	f             [][]T // f and its derivatives, at the sums' values
	zero          []T
	terms, shares [][]product[T] // of each plane's jet, and of its adjoint
	known         int            // how many of f's derivatives are up to date
}

// A product is a weight times some planes. In an adjoint, it also multiplies the adjoint of one plane.
type product[T kernel.Float] struct {
	weight  T
	factors [][]T
	adjoint int
}

func newTaylorRule[T kernel.Float](n *Network, jets []T, plane int) *taylorRule[T] {
	layout := n.Layout()
	r := &taylorRule[T]{
		layout: layout, sine: n.activation == Sine,
		block: kernel.AlignedOf[T](len(jets)), zero: kernel.AlignedOf[T](plane),
		terms: make([][]product[T], len(layout)), shares: make([][]product[T], len(layout)),
	}
	r.z, r.jets = slices.Collect(slices.Chunk(r.block, plane)), slices.Collect(slices.Chunk(jets, plane))
	r.f = [][]T{r.jets[0]}
	for range r.order(Channels(len(layout))) + 1 {
		r.f = append(r.f, kernel.AlignedOf[T](plane))
	}
	for p, d := range layout {
		for _, term := range layout.ChainRule(d) {
			order := len(term.Factors)
			r.terms[p] = append(r.terms[p], r.product(term, order, p))
			r.shares[0] = append(r.shares[0], r.product(term, order+1, p))
			for i, q := range term.Factors {
				if slices.Index(term.Factors, q) == i {
					r.shares[q] = append(r.shares[q], r.product(without(term, i), order, p))
				}
			}
		}
	}
	return r
}

// without returns the derivative of a term in its factor i, which is the first of its kind.
func without(term dual.Term, i int) dual.Term {
	power := 1
	for _, other := range term.Factors[i+1:] {
		if other == term.Factors[i] {
			power++
		}
	}
	return dual.Term{Weight: term.Weight * float64(power), Factors: slices.Concat(term.Factors[:i], term.Factors[i+1:])}
}

// product returns a term with f's derivative of the given order, and room for an adjoint.
func (r *taylorRule[T]) product(term dual.Term, order, adjoint int) product[T] {
	factors := append(make([][]T, 0, kernel.MostFactors), r.f[order])
	for _, q := range term.Factors {
		factors = append(factors, r.z[q])
	}
	return product[T]{T(term.Weight), factors, adjoint}
}

func (r *taylorRule[T]) order(channels Channels) int { return r.layout[channels-1].Order() }

func (r *taylorRule[T]) sums() []T { return r.block }

func (r *taylorRule[T]) forward(channels Channels) {
	if r.sine {
		kernel.Sincos(r.f[0], r.f[1], r.z[0])
		r.known = 2
	} else {
		copy(r.f[0], r.z[0])
		kernel.Tanh(r.f[0])
		r.known = 1
	}
	r.differentiate(r.order(channels))
	for p := 1; p < int(channels); p++ {
		start := r.zero
		for _, term := range r.terms[p] {
			kernel.AddProduct(r.jets[p], start, term.weight, term.factors...)
			start = r.jets[p]
		}
	}
}

// differentiate extends f's derivatives to an order. Those of tanh follow from f′ = 1 - f² by Leibniz's rule.
func (r *taylorRule[T]) differentiate(order int) {
	for ; r.known <= order; r.known++ {
		next, last := r.f[r.known], r.known-1
		if r.sine {
			kernel.AddProduct(next, r.zero, -1, r.f[last-1])
			continue
		}
		start := r.zero
		if last == 0 {
			start = fill(next, 1)
		}
		for k := 0; 2*k <= last; k++ {
			weight := -T(combin.Binomial(last, k))
			if 2*k < last {
				weight *= 2
			}
			kernel.AddProduct(next, start, weight, r.f[k], r.f[last-k])
			start = next
		}
	}
}

func fill[T kernel.Float](plane []T, value T) []T {
	plane[0] = value
	for done := 1; done < len(plane); done *= 2 {
		copy(plane[done:], plane[:done])
	}
	return plane
}

// backward takes the planes in order. The first share of each is its own, and the others are of later planes.
func (r *taylorRule[T]) backward(adjoints []T, channels Channels) {
	r.differentiate(r.order(channels) + 1)
	n := len(r.zero)
	for q, shares := range r.shares[:channels] {
		dst, start := adjoints[q*n:][:n], r.zero
		for _, share := range shares {
			if share.adjoint < int(channels) {
				kernel.AddProduct(dst, start, share.weight, append(share.factors, adjoints[share.adjoint*n:])...)
				start = dst
			}
		}
	}
}
