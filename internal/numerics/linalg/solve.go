package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// Solve replaces x by A⁻¹·x.
func (c *Cholesky) Solve(x []float64) {
	mustMatch(len(x) == c.order())
	for i := range x {
		floats.AddScaled(x[i+1:], x[i], c.m.Row(i)[i+1:])
	}
	for i := len(x) - 1; i >= 0; i-- {
		x[i] = x[i]/c.pivots[i] + floats.Dot(c.m.Row(i)[i+1:], x[i+1:])
	}
}

// Whiten replaces b by L⁻¹·b, which is half a solve: the squared length of a
// column x becomes xᵀA⁻¹x.
func (c *Cholesky) Whiten(b *Matrix) { c.whiten(b, false) }

func (c *Cholesky) whiten(b *Matrix, lower bool) {
	c.sweepDown(b, lower)
	for i, pivot := range c.pivots {
		row := b.Row(i)
		if lower {
			row = row[:i+1]
		}
		floats.Scale(1/math.Sqrt(pivot), row)
	}
}

// Inverse sets dst to A⁻¹, in both triangles.
func (c *Cholesky) Inverse(dst *Matrix) {
	n, w := c.order(), &c.inverseL
	w.Reset(n, n)
	for i := range n {
		w.Row(i)[i] = 1
	}
	c.whiten(w, true)
	dst.Reset(n, n)
	for first := 0; first < n; first += panelRows {
		end := min(first+panelRows, n)
		c.team.pack(&c.left, plain(w.from(first, 0)), end-first, end)
		c.team.addUpper(dst.from(0, 0), dst.from(0, 0), &c.left, &c.left)
	}
	for first := 0; first < n; first += kernel.Lanes {
		end := min(first+kernel.Lanes, n)
		for i := first; i < end; i++ {
			for j := first; j < i; j++ {
				dst.Row(i)[j] = dst.Row(j)[i]
			}
		}
		if end < n {
			kernel.Transpose(dst.from(end, first), dst.from(first, end), end-first, n-end)
		}
	}
}

// sweepDown replaces b by (I-M)⁻ᵀ·b. It skips the zeros of a lower triangular b.
func (c *Cholesky) sweepDown(b *Matrix, lower bool) {
	n := c.order()
	mustMatch(b.rows == n && !b.sliced)
	for first := 0; first < n; first += panelRows {
		end, cols := min(first+panelRows, n), b.cols
		if lower {
			cols = end
		}
		c.right.reshape(end-first, cols)
		c.team.strips(c.right.cols, func(from, to int) {
			c.forward(b.from(first, from), first, end, to-from)
			if end < n {
				c.right.fill(plain(b.from(first, 0)), from, to)
			}
		})
		if end < n {
			c.team.pack(&c.left, plain(c.m.from(first, end)), end-first, n-end)
			c.team.addProduct(b.from(end, 0), &c.left, &c.right)
		}
	}
}

// forward is sweepDown within the panel of rows first to end-1, where b starts.
func (c *Cholesky) forward(b kernel.Rows, first, end, cols int) {
	take := func(i, rows, from int) {
		if from < i {
			addMultiples(below(b, i-first), transposed(c.m.from(from, i)), below(b, from-first), rows, cols, i-from)
		}
	}
	for group := first; group < end; group += groupRows {
		rows := min(groupRows, end-group)
		take(group, rows, first)
		for i := group; i < group+rows; i++ {
			take(i, 1, group)
		}
	}
}

func below(r kernel.Rows, rows int) kernel.Rows {
	return kernel.Rows{Data: r.Data[rows*r.Stride:], Stride: r.Stride}
}
