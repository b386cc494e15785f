package linalg

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// orders fall as well as rise, so that memory is reused with stale contents.
var orders = []int{1, 7, 2*panelRows + 13, 64, panelRows, panelRows + 1, 2, 30}

// everyWay runs body under every implementation, on one thread and on three.
// The threads must not change a bit, and neither must AVX-512 in place of AVX2.
func everyWay(t *testing.T, body func(t *testing.T, threads int, rng *rand.Rand) []float64) {
	results := map[kernel.Set][]float64{}
	for _, set := range kernel.Available() {
		t.Run(string(set), func(t *testing.T) {
			defer kernel.Use(set)()
			results[set] = body(t, 1, rand.New(rand.NewPCG(1, 2)))
			if !slices.Equal(results[set], body(t, 3, rand.New(rand.NewPCG(1, 2)))) {
				t.Error("three threads give other bits than one")
			}
		})
	}
	if wide, ok := results[kernel.AVX512]; ok && !slices.Equal(wide, results[kernel.AVX2]) {
		t.Error("AVX2 and AVX-512 give different bits")
	}
}

func random(rows, cols int, rng *rand.Rand) *Matrix {
	m := NewMatrix(rows, cols)
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = rng.NormFloat64()
		}
	}
	return m
}

func dense(m *Matrix) *mat.Dense {
	d := mat.NewDense(m.rows, m.cols, nil)
	for i := range m.rows {
		d.SetRow(i, m.Row(i))
	}
	return d
}

func symmetric(m *Matrix) *mat.Dense {
	return mat.DenseCopyOf(mat.NewSymDense(m.rows, dense(m).RawMatrix().Data))
}

func product(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(a, b)
	return &c
}

// agree checks got, and returns its elements.
func agree(t *testing.T, what string, got *mat.Dense, want mat.Matrix) []float64 {
	t.Helper()
	if !mat.EqualApprox(got, want, 1e-11) {
		t.Errorf("%s is wrong at %d×%d", what, got.RawMatrix().Rows, got.RawMatrix().Cols)
	}
	return got.RawMatrix().Data
}

// definite returns a positive definite matrix with NaN in its lower triangle.
func definite(n int, rng *rand.Rand) *Matrix {
	a := random(n, n, rng)
	for i := range n {
		a.Row(i)[i] = 6 + 3*math.Sqrt(float64(n))
		for j := range i {
			a.Row(i)[j] = math.NaN()
		}
	}
	return a
}

func TestGram(t *testing.T) {
	everyWay(t, func(t *testing.T, threads int, rng *rand.Rand) (all []float64) {
		g := Gram{Threads: threads}
		for i, n := range orders {
			k := []int{3, maxDepth + 7, 21}[i%3]
			tall, wide, c := random(k, n, rng), random(n+1, k, rng).Slice(1, n+1), NewMatrix(n, n)
			g.AddColumns(c, tall.Slice(0, 2))
			g.AddColumns(c, tall.Slice(2, 2))
			g.AddColumns(c, tall.Slice(2, k))
			want := product(dense(tall).T(), dense(tall))
			all = append(all, agree(t, "JᵀJ", symmetric(c), want)...)
			g.AddRows(c, wide)
			want.Add(want, product(dense(wide), dense(wide).T()))
			all = append(all, agree(t, "J·Jᵀ", symmetric(c), want)...)
		}
		return all
	})
}

func TestCholesky(t *testing.T) {
	everyWay(t, func(t *testing.T, threads int, rng *rand.Rand) (all []float64) {
		c, inverse := Cholesky{Threads: threads}, new(Matrix)
		for i, n := range orders {
			a, shift := definite(n, rng), random(1, n, rng).Row(0)
			whole := symmetric(a)
			if err := c.Factorize(a, shift); err != nil || !mat.Equal(whole, symmetric(a)) {
				t.Fatalf("order %d: the matrix has changed, or an error: %v", n, err)
			}
			whole.Add(whole, mat.NewDiagDense(n, shift))
			var reference mat.Cholesky
			reference.Factorize(mat.NewSymDense(n, whole.RawMatrix().Data))
			if got, want := c.LogDet(), reference.LogDet(); !(math.Abs(got-want) < 1e-11) {
				t.Errorf("order %d: log-determinant %v, want %v", n, got, want)
			}

			x := random(1, n, rng)
			b := dense(x)
			c.Solve(x.Row(0))
			all = append(all, agree(t, "Solve", product(dense(x), whole), b)...)

			x = random(n, []int{1, strip + 5, 11}[i%3], rng)
			b = dense(x)
			c.Whiten(x)
			all = append(all, agree(t, "Whiten", product(reference.RawU().T(), dense(x)), b)...)

			c.Inverse(inverse)
			identity := mat.NewDiagDense(n, slices.Repeat([]float64{1}, n))
			all = append(all, agree(t, "Inverse", product(whole, dense(inverse)), identity)...)
		}
		return all
	})
}

// The matrices of Gauss–Newton steps and of smooth kernels are nearly singular.
func TestSolveIsBackwardStable(t *testing.T) {
	const n = 150
	a := NewMatrix(n, n)
	for i := range n {
		for j := range n {
			a.Row(i)[j] = math.Exp(-float64((i-j)*(i-j)) / 900)
		}
		a.Row(i)[i] += 1e-12
	}
	var c Cholesky
	if err := c.Factorize(a, nil); err != nil {
		t.Fatal(err)
	}
	b := random(1, n, rand.New(rand.NewPCG(3, 3))).Row(0)
	x, reached := slices.Clone(b), make([]float64, n)
	c.Solve(x)
	for i := range reached {
		reached[i] = floats.Dot(a.Row(i), x)
	}
	if miss := floats.Distance(reached, b, 2) / (mat.Norm(dense(a), 2) * floats.Norm(x, 2)); !(miss < 1e-15) {
		t.Errorf("relative residual %v", miss)
	}
}

func TestBadMatricesAreReported(t *testing.T) {
	const n = panelRows + 20
	everyWay(t, func(t *testing.T, threads int, rng *rand.Rand) []float64 {
		c := Cholesky{Threads: threads}
		for _, bad := range []struct {
			i, j  int
			value float64
			want  error
			place string
		}{
			{0, 0, 0, ErrNotPositiveDefinite, "row 0 "},
			{n - 1, n - 1, -1, ErrNotPositiveDefinite, fmt.Sprint("row ", n-1)},
			{3, 100, 1e200, ErrNotPositiveDefinite, "row 100 "},
			{3, 100, math.NaN(), ErrNotFinite, "(3, 100) is NaN"},
			{3, 5, math.Inf(-1), ErrNotFinite, "(3, 5) is -Inf"},
			{n - 1, n - 1, math.Inf(1), ErrNotFinite, "is +Inf"},
		} {
			a := definite(n, rng)
			a.Row(bad.i)[bad.j] = bad.value
			if err := c.Factorize(a, nil); !errors.Is(err, bad.want) || !strings.Contains(err.Error(), bad.place) {
				t.Errorf("%v at (%d, %d): %v", bad.value, bad.i, bad.j, err)
			}
			if !panics(func() { c.LogDet() }) {
				t.Error("a failed factorization has a determinant")
			}
		}
		if err := c.Factorize(definite(2, rng), []float64{0, math.NaN()}); !errors.Is(err, ErrNotFinite) {
			t.Errorf("NaN in the shift: %v", err)
		}
		if err := c.Factorize(definite(n-3, rng).Slice(0, n-3), nil); err != nil {
			t.Fatalf("after the failures: %v", err)
		}
		return []float64{c.LogDet()}
	})
}

func TestEmptyMatrices(t *testing.T) {
	var c Cholesky
	empty := NewMatrix(0, 0)
	new(Gram).AddRows(empty, NewMatrix(0, 300))
	if err := c.Factorize(empty, nil); err != nil || c.LogDet() != 0 {
		t.Errorf("error %v, or a determinant other than one", err)
	}
	c.Whiten(NewMatrix(0, 3))
	c.Inverse(empty)
}

func TestMisuseCausesAPanic(t *testing.T) {
	var c Cholesky
	if err := c.Factorize(NewMatrix(3, 3), []float64{1, 1, 1}); err != nil {
		t.Fatal(err)
	}
	for name, call := range map[string]func(){
		"row in the padding": func() { NewMatrix(3, 3).Row(3) },
		"slice":              func() { NewMatrix(3, 3).Slice(0, 4) },
		"Gram":               func() { new(Gram).AddColumns(NewMatrix(3, 3), NewMatrix(3, 4)) },
		"not square":         func() { _ = new(Cholesky).Factorize(NewMatrix(3, 4), nil) },
		"Solve":              func() { c.Solve(make([]float64, 2)) },
		"solve in a slice":   func() { c.Whiten(NewMatrix(9, 3).Slice(0, 3)) },
	} {
		if !panics(call) {
			t.Errorf("%s: no panic", name)
		}
	}
}

func panics(call func()) (panicked bool) {
	defer func() { panicked = recover() != nil }()
	call()
	return false
}
