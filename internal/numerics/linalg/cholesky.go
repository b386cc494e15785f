package linalg

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// The reasons for which [Cholesky.Factorize] fails.
var (
	ErrNotPositiveDefinite = errors.New("the matrix is not positive definite")
	ErrNotFinite           = errors.New("the matrix is not finite")
)

const (
	panelRows = 96 // rows that are eliminated from the rest at once
	groupRows = 6  // rows within a panel that take its earlier rows at once
)

// Cholesky factorizes a symmetric positive definite matrix as A = L·Lᵀ. Its other
// methods panic unless the last factorization succeeded. It must not be used by
// several goroutines at once.
type Cholesky struct {
	Threads int // less than one means one

	// The factor is kept free of roots and signs, so that every step only adds
	// products: A = (I-M)ᵀ·D·(I-M), with M strictly upper triangular.
	m      Matrix
	pivots []float64 // D
	valid  bool

	team        team
	left, right packed
	corner      Matrix // the diagonal block of a panel, while it is eliminated
	inverseL    Matrix
}

// Factorize factorizes a + diag(shift) and leaves a unchanged. The shift may be
// nil. An error wraps [ErrNotFinite] or [ErrNotPositiveDefinite], and says where.
func (c *Cholesky) Factorize(a *Matrix, shift []float64) error {
	n := a.rows
	mustMatch(a.cols == n && (shift == nil || len(shift) == n))
	c.valid, c.team.threads = false, c.Threads
	c.m.reshape(n, n)
	c.pivots = resized(c.pivots, n)
	// Only the first panel is copied: its elimination reads the rest from a.
	rest := a.padded()
	for i := range min(panelRows, n) {
		copy(c.m.from(i, i).Data, a.from(i, i).Data[:kernel.Pad(n)-i])
	}
	for first := 0; first < n; first += panelRows {
		end := min(first+panelRows, n)
		if row, ok := c.factorizeCorner(first, end, shift); !ok {
			return diagnose(a, shift, row, c.pivots[row])
		}
		if end < n {
			c.eliminate(first, end, rest)
			rest = &c.m
		}
	}
	c.valid = true
	return nil
}

// factorizeCorner factorizes one diagonal block, or returns the row of a bad pivot.
func (c *Cholesky) factorizeCorner(first, end int, shift []float64) (row int, ok bool) {
	n, v := end-first, &c.corner
	v.reshape(n, n)
	for i := range n {
		copy(v.from(i, i).Data, c.m.from(first+i, first+i).Data[:kernel.Pad(n)-i])
	}
	// take adds to some rows of v their multiples of rows from to i-1.
	take := func(i, rows, from int) {
		if j := i - i%kernel.Lanes; from < i {
			addMultiples(v.from(i, j), transposed(c.m.from(first+from, first+i)), v.from(from, j), rows, n-j, i-from)
		}
	}
	for i := range n {
		if i%groupRows == 0 {
			take(i, min(groupRows, n-i), 0)
		}
		take(i, 1, i-i%groupRows)
		pivot := v.Row(i)[i]
		if shift != nil {
			pivot += shift[first+i]
		}
		c.pivots[first+i] = pivot
		if inverse := 1 / pivot; !(inverse > 0 && inverse <= math.MaxFloat64) {
			return first + i, false
		}
		floats.ScaleTo(c.m.Row(first + i)[first+i+1:end], -1/pivot, v.Row(i)[i+1:])
	}
	return 0, true
}

// eliminate finishes a panel whose corner is done, and takes it out of the later rows of rest.
func (c *Cholesky) eliminate(first, end int, rest *Matrix) {
	c.left.reshape(end-first, c.m.cols-end)
	c.right.reshape(end-first, c.m.cols-end)
	panel := plain(c.m.from(first, end))
	c.team.strips(c.left.cols, func(from, to int) {
		c.forward(c.m.from(first, end+from), first, end, to-from)
		c.right.fill(panel, from, to)
		for i := first; i < end; i++ {
			floats.Scale(-1/c.pivots[i], c.m.from(i, end+from).Data[:to-from])
		}
		c.left.fill(panel, from, to)
	})
	c.team.addUpper(c.m.from(end, end), rest.from(end, end), &c.left, &c.right)
}

// addMultiples adds A·B to C, where A is m×k and B is k×n before padding.
func addMultiples(c kernel.Rows, a kernel.Strided, b kernel.Rows, m, n, k int) {
	kernel.Gemm(c, c, a, b, m, kernel.Pad(n), k)
}

// diagnose explains a bad pivot. Any value that is not finite leads to one.
func diagnose(a *Matrix, shift []float64, row int, pivot float64) error {
	for i := range a.rows {
		for j, v := range a.Row(i)[i:] {
			if j == 0 && shift != nil {
				v += shift[i]
			}
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return fmt.Errorf("%w: element (%d, %d) is %v", ErrNotFinite, i, i+j, v)
			}
		}
	}
	return fmt.Errorf("%w: the pivot of row %d of %d is %.3g", ErrNotPositiveDefinite, row, a.rows, pivot)
}

// LogDet returns the logarithm of A's determinant.
func (c *Cholesky) LogDet() (sum float64) {
	for _, pivot := range c.pivots[:c.order()] {
		sum += math.Log(pivot)
	}
	return sum
}

// order returns the number of A's rows, and makes ready for a solve.
func (c *Cholesky) order() int {
	if !c.valid {
		panic("linalg: no matrix is factorized")
	}
	c.team.threads = c.Threads
	return c.m.rows
}
