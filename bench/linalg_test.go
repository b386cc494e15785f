package bench

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stackpinn/stackpinn/internal/numerics/linalg"
)

// BenchmarkGram is JᵀJ, counted as one triangle.
func BenchmarkGram(b *testing.B) {
	for _, c := range []struct{ rows, cols int }{{1500, 880}, {4000, 1800}} {
		b.Run(fmt.Sprintf("rows=%d/cols=%d", c.rows, c.cols), func(b *testing.B) {
			j, sum := randomMatrix(c.rows, c.cols), linalg.NewMatrix(c.cols, c.cols)
			gram := linalg.Gram{Threads: runtime.GOMAXPROCS(0)}
			measure(b, float64(c.rows)*float64(c.cols*(c.cols+1)), func() { gram.AddColumns(sum, j) })
		})
	}
}

// BenchmarkCholesky is the factorization, which leaves the matrix unchanged.
func BenchmarkCholesky(b *testing.B) {
	everyOrder(b, func(b *testing.B, factor *linalg.Cholesky, a *linalg.Matrix, cube float64) {
		measure(b, cube/3, func() { _ = factor.Factorize(a, nil) })
	})
}

// BenchmarkInverse starts from the factor.
func BenchmarkInverse(b *testing.B) {
	everyOrder(b, func(b *testing.B, factor *linalg.Cholesky, a *linalg.Matrix, cube float64) {
		measure(b, 2*cube/3, func() { factor.Inverse(a) })
	})
}

// everyOrder runs body on positive definite matrices and their factors.
func everyOrder(b *testing.B, body func(b *testing.B, factor *linalg.Cholesky, a *linalg.Matrix, cube float64)) {
	for _, n := range []int{100, 300, 880, 1800} {
		b.Run(fmt.Sprint("order=", n), func(b *testing.B) {
			a, size := randomMatrix(n, n), float64(n)
			for i := range n {
				a.Row(i)[i] = size
			}
			factor := linalg.Cholesky{Threads: runtime.GOMAXPROCS(0)}
			if err := factor.Factorize(a, nil); err != nil {
				b.Fatal(err)
			}
			body(b, &factor, a, size*size*size)
		})
	}
}

func randomMatrix(rows, cols int) *linalg.Matrix {
	m, rng := linalg.NewMatrix(rows, cols), newRand()
	for i := range rows {
		copy(m.Row(i), randomValues(cols, rng))
	}
	return m
}
