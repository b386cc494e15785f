package spectrum

import (
	"math"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// EigenvaluesOfRows is [Solver.Eigenvalues] for many matrices. Entry j of the rows of a is one, and
// gets entry j of the rows of values. It appends to faulty those whose eigenvalues are not real and finite.
func (s *Solver) EigenvaluesOfRows(values, a [][]float64, faulty []int) []int {
	// The closed forms leave a NaN in the second row where they are in doubt.
	switch s.m {
	case 2:
		ofPairs(values, a)
	case 3:
		ofTriples(values, a)
	}
	for j, second := range values[min(1, s.m-1)] {
		if (s.m == 2 || s.m == 3) && math.Abs(second) <= math.MaxFloat64 {
			continue
		}
		for i, row := range a {
			s.matrix[i] = row[j]
		}
		if !s.Eigenvalues(s.distinct, s.matrix) {
			faulty = append(faulty, j)
		}
		for k, row := range values {
			row[j] = s.distinct[k]
		}
	}
	return faulty
}

func ofPairs(values, a [][]float64) {
	n := len(a[0])
	b, c, d, slow, fast := a[1][:n], a[2][:n], a[3][:n], values[0][:n], values[1][:n]
	for j, first := range a[0] {
		mean, square := Pair(first, b[j], c[j], d[j])
		apart := math.Sqrt(square)
		slow[j], fast[j] = mean-apart, mean+apart
	}
}

func ofTriples(values, a [][]float64) {
	const block = 64
	var means, ps, qs [block]float64
	for from := 0; from < len(a[0]); from += block {
		n := min(block, len(a[0])-from)
		var matrices [block][9]float64
		for i, row := range a[:9] {
			for j, entry := range row[from:][:n] {
				matrices[j][i] = entry
			}
		}
		for j := range n {
			means[j], ps[j], qs[j] = Triple(&matrices[j])
		}
		kernel.CubicsRoots(values[0][from:][:n], values[1][from:], values[2][from:], means[:], ps[:], qs[:])
	}
}
