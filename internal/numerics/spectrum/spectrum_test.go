package spectrum

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// similar returns V·D·V⁻¹ for a random V that is the same for each seed, and whose rows differ in size.
func similar(seed uint64, d mat.Matrix) []float64 {
	m, _ := d.Dims()
	random := rand.New(rand.NewPCG(seed, 0))
	v := mat.NewDense(m, m, nil)
	v.Apply(func(i, j int, _ float64) float64 {
		entry := random.Float64() - 0.5
		if i == j {
			entry += 2
		}
		return entry * math.Pow(10, float64(i))
	}, v)
	var inverse, a mat.Dense
	if err := inverse.Inverse(v); err != nil {
		panic(err)
	}
	a.Product(v, d, &inverse)
	return a.RawMatrix().Data
}

func TestEigenvaluesAndProjectors(t *testing.T) {
	for _, want := range [][]float64{
		{3}, {-2, 5}, {1, 1}, {-340, 20, 380}, {-5, 1, 2}, {-1, -1, 4}, {0, 0, 0},
		{-3, -0.1, 0.2, 3}, {-1, 0.5, 0.5, 2}, {-2, 1, 1, 1}, {0, 0, 0, 0}, {-4, -1, -1, 2, 3, 9},
	} {
		m := len(want)
		positive := make([]float64, m)
		for i, v := range want {
			if v > 0 {
				positive[i] = 1
			}
		}
		for seed := range uint64(10) {
			s, a, got := New(m), similar(seed, mat.NewDiagDense(m, want)), make([]float64, m)
			if !s.Eigenvalues(got, a) || !floats.EqualApprox(got, want, 2e-3) {
				t.Fatalf("got %v, want %v", got, want)
			}
			projector := make([]float64, m*m)
			s.AddProjector(projector, a, want, 1e-9, math.Inf(1), 1)
			if !floats.EqualApprox(projector, similar(seed, mat.NewDiagDense(m, positive)), 1e-7) {
				t.Fatalf("%v: the projector is %v", want, projector)
			}
		}
	}
}

func TestComplexEigenvaluesAreReported(t *testing.T) {
	for m := 2; m <= 6; m++ {
		for first := range m - 1 {
			d := mat.NewDense(m, m, nil)
			for i := range m {
				d.Set(i, i, float64(i))
			}
			d.Set(first, first+1, 0.6)
			d.Set(first+1, first, -0.6)
			if values := make([]float64, m); New(m).Eigenvalues(values, similar(1, d)) {
				t.Errorf("%d rows with a pair at %d pass as %v", m, first, values)
			}
		}
		if New(m).Eigenvalues(make([]float64, m), slices.Repeat([]float64{math.NaN()}, m*m)) {
			t.Errorf("%d rows of NaN pass", m)
		}
	}
}

func TestSolve(t *testing.T) {
	b := []float64{4, 7, 3}
	determinant := Solve([]float64{0, 2, 0, 1, 0, 2, 3, 0, 0}, b)
	if !floats.EqualApprox(append(b, determinant), []float64{1, 2, 3, 12}, 1e-14) {
		t.Errorf("got %v, and the determinant %g", b, determinant)
	}
}
