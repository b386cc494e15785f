package optim

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// basis tracks the eigenvectors of a slowly changing positive semidefinite matrix.
type basis struct {
	moment        matrix
	rows, columns matrix // the eigenvectors, largest eigenvalue first, laid out both ways
}

// start finds the eigenvectors from scratch. If that fails, as on NaN, it uses
// the coordinate axes.
func (b *basis) start() {
	n := b.moment.rows
	moment := mat.NewSymDense(n, nil)
	for i := range n {
		b.rows.row(i)[i] = 1
		for j, v := range b.moment.row(i)[:i+1] {
			moment.SetSym(i, j, v)
		}
	}
	var eigen mat.EigenSym
	if trace := moment.Trace(); trace > 0 && trace <= math.MaxFloat64 && eigen.Factorize(moment, true) {
		var vectors mat.Dense
		eigen.VectorsTo(&vectors)
		for i := range n {
			mat.Col(b.rows.row(i)[:n], n-1-i, &vectors)
		}
	}
	b.columns.setTranspose(b.rows)
}

// refresh takes one step of orthogonal iteration. It returns, in the memory of
// order, the old place of each new eigenvector.
func (b *basis) refresh(w *workspace, order []int) []int {
	n := b.moment.rows
	images, values := w.matrix(1, n, n), w.vector[:n]
	w.multiply(images, b.rows, b.moment)
	order = order[:n]
	for i := range n {
		order[i], values[i] = i, floats.Dot(images.row(i), b.rows.row(i))
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(values[j], values[i]) })
	largest := values[order[0]]
	if !(largest > 1e-200) {
		slices.Sort(order)
		return order
	}
	// A small shift keeps the images independent where the moment is singular.
	floats.Scale(1/largest, images.data)
	floats.AddScaled(images.data, 1e-12, b.rows.data)
	for i, from := range order {
		copy(b.rows.row(i), images.row(from))
		b.orthonormalise(i, w)
	}
	b.columns.setTranspose(b.rows)
	return order
}

// orthonormalise makes row i a unit vector orthogonal to those before it, by
// classical Gram–Schmidt done twice.
func (b *basis) orthonormalise(i int, w *workspace) {
	v := b.rows.row(i)
	for pass := 0; pass < 2 && i > 0; pass++ {
		// Gemv wants whole groups of four rows; the surplus products go unused.
		overlaps := w.vector[:roundUp(i, rowMultiple)]
		kernel.Gemv(overlaps, b.rows.data, v)
		floats.Scale(-1, overlaps)
		row := kernel.Rows{Data: v}
		kernel.Gemm(row, row, kernel.Strided{Data: overlaps, Column: 1}, b.rows.general(), 1, len(v), i)
	}
	floats.Scale(1/math.Sqrt(floats.Dot(v, v)), v)
}
