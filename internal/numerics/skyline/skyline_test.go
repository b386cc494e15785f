package skyline

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestAnArrowAgreesWithTheDenseMatrix(t *testing.T) {
	const size = 30
	random, first := rand.New(rand.NewPCG(1, 2)), make([]int, size)
	for i := range first {
		first[i] = i
	}
	var vectors []Vector
	dense := mat.NewSymDense(size, nil)
	for i := range 2 * (size - 9) {
		indices, whole := []int{size - 1, i/2 + 7, i / 2, i/2 + 1, size - 2}, make([]float64, size)
		var values []float64
		for _, index := range indices {
			values = append(values, random.NormFloat64())
			whole[index] += values[len(values)-1]
		}
		vectors = append(vectors, Gather(indices, values, make([]float64, size)))
		vectors[i].Widen(first)
		dense.SymRankOne(dense, 2, mat.NewVecDense(size, whole))
	}
	m := New(first)
	for _, v := range vectors {
		m.AddOuter(2, v)
	}
	x := make([]float64, size)
	for i := range x {
		m.Add(i, i, 1)
		dense.SetSym(i, i, dense.At(i, i)+1)
		x[i] = random.NormFloat64()
	}
	var factor mat.Cholesky
	var want mat.VecDense
	if !factor.Factorize(dense) || factor.SolveVecTo(&want, mat.NewVecDense(size, slices.Clone(x))) != nil ||
		!m.Factorize() {
		t.Fatal("it is not positive definite")
	}
	m.Solve(x)
	if !floats.EqualApprox(x, want.RawVector().Data, 1e-11) || math.Abs(m.LogDet()-factor.LogDet()) > 1e-10 ||
		len(m[20]) > 8 {
		t.Errorf("the solution is %v, want %v", x, want.RawVector().Data)
	}
	if (Matrix{{1}, {2, 1}}).Factorize() {
		t.Error("an indefinite matrix has a factor")
	}
}
