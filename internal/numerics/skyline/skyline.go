// Package skyline holds symmetric matrices whose rows start late, such as a band with a few full rows
// below it. Cholesky's factor has the same outline (Jennings, 1966), so its cost grows with the size
// of a band and not with its cube.
package skyline

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Matrix is the lower triangle of a symmetric matrix, or its factor L. Row i ends on the diagonal.
type Matrix [][]float64

// New returns a matrix of zeros, whose row i starts at column first[i].
func New(first []int) Matrix {
	size := 0
	for i, j := range first {
		size += i - j + 1
	}
	m, memory := make(Matrix, len(first)), make([]float64, size)
	for i, j := range first {
		m[i], memory = memory[:i-j+1:i-j+1], memory[i-j+1:]
	}
	return m
}

// Banded returns a matrix of zeros with so many diagonals below the main one.
func Banded(size, diagonals int) Matrix {
	first := make([]int, size)
	for i := range first {
		first[i] = max(i-diagonals, 0)
	}
	return New(first)
}

func (m Matrix) first(i int) int { return i + 1 - len(m[i]) }

// Clone returns a copy.
func (m Matrix) Clone() Matrix {
	first := make([]int, len(m))
	for i := range m {
		first[i] = m.first(i)
	}
	clone := New(first)
	for i, row := range m {
		copy(clone[i], row)
	}
	return clone
}

// At returns an entry of the symmetric matrix.
func (m Matrix) At(i, j int) float64 {
	i, j = max(i, j), min(i, j)
	if j < m.first(i) {
		return 0
	}
	return m[i][j-m.first(i)]
}

// Add adds to an entry within the outline, and so to its mirror image.
func (m Matrix) Add(i, j int, v float64) {
	i, j = max(i, j), min(i, j)
	m[i][j-m.first(i)] += v
}

// Isolate makes row and column i those of the identity, for each i that is marked.
func (m Matrix) Isolate(marked []bool) {
	for i, row := range m {
		if marked[i] {
			clear(row)
			row[len(row)-1] = 1
			continue
		}
		for j, isolated := range marked[m.first(i):i] {
			if isolated {
				row[j] = 0
			}
		}
	}
}

// AddOuter adds weight·v·vᵀ, which must lie within the outline.
func (m Matrix) AddOuter(weight float64, v Vector) {
	for a, own := range v {
		for k, value := range own.Values {
			i := own.Start + k
			row, first, factor := m[i], m.first(i), weight*value
			if factor == 0 {
				continue
			}
			for _, other := range v[:a] {
				floats.AddScaled(row[other.Start-first:][:len(other.Values)], factor, other.Values)
			}
			floats.AddScaled(row[own.Start-first:], factor, own.Values[:k+1])
		}
	}
}

// Factorize replaces the matrix by L, where it was L·Lᵀ. It reports whether it was positive definite.
func (m Matrix) Factorize() bool {
	for i, row := range m {
		first, last := m.first(i), len(row)-1
		for j := first; j < i; j++ {
			other := m[j]
			shared := min(j-first, len(other)-1)
			sum := floats.Dot(row[j-first-shared:j-first], other[len(other)-1-shared:len(other)-1])
			row[j-first] = flush((row[j-first] - sum) / other[len(other)-1])
		}
		square := row[last] - floats.Dot(row[:last], row[:last])
		if !(square > 0) || math.IsInf(square, 0) {
			return false
		}
		row[last] = math.Sqrt(square)
	}
	return true
}

// flush ends a decaying tail before it reaches the subnormal numbers, which are slow.
func flush(v float64) float64 {
	if math.Abs(v) < 1e-120 {
		return 0
	}
	return v
}

// Solve replaces x by the solution of L·Lᵀ·y = x, for a factor.
func (m Matrix) Solve(x []float64) {
	m.Whiten(x)
	m.Colour(x)
}

// Whiten replaces x by L⁻¹·x.
func (m Matrix) Whiten(x []float64) {
	for i, row := range m {
		last := len(row) - 1
		x[i] = flush((x[i] - floats.Dot(row[:last], x[i-last:i])) / row[last])
	}
}

// Colour replaces x by L⁻ᵀ·x. If x is white noise, its covariance is then the inverse of L·Lᵀ.
func (m Matrix) Colour(x []float64) {
	for i, row := range slices.Backward(m) {
		last := len(row) - 1
		x[i] = flush(x[i] / row[last])
		floats.AddScaled(x[i-last:i], -x[i], row[:last])
	}
}

// LogDet returns the logarithm of the determinant of L·Lᵀ.
func (m Matrix) LogDet() (sum float64) {
	for _, row := range m {
		sum += 2 * math.Log(row[len(row)-1])
	}
	return sum
}

// Vector is a sparse one: rising runs of entries that do not overlap.
type Vector []Run

// A Run holds the entries from Start on.
type Run struct {
	Start  int
	Values []float64
}

// Gather returns the vector with the given entries, which are in any order. It uses dense, which is zero and has
// the vector's length, and leaves it so.
func Gather(indices []int, values, dense []float64) (v Vector) {
	const widestGap = 4 // across which a run goes on
	for k, i := range indices {
		dense[i] += values[k]
	}
	if len(indices) == 0 {
		return nil
	}
	start, last, end := slices.Min(indices), slices.Min(indices), slices.Max(indices)
	for i := start + 1; i <= end+1; i++ {
		if i <= end && dense[i] == 0 {
			continue
		}
		if i > end || i-last > widestGap {
			run := dense[start : last+1]
			v, start = append(v, Run{start, slices.Clone(run)}), i
			clear(run)
		}
		last = i
	}
	return v
}

// Dot returns the product with a dense vector.
func (v Vector) Dot(x []float64) (sum float64) {
	for _, run := range v {
		sum += floats.Dot(run.Values, x[run.Start:][:len(run.Values)])
	}
	return sum
}

// AddTo adds factor·v to a dense vector.
func (v Vector) AddTo(x []float64, factor float64) {
	for _, run := range v {
		floats.AddScaled(x[run.Start:][:len(run.Values)], factor, run.Values)
	}
}

// Widen lowers the first columns of an outline, so that it holds v·vᵀ.
func (v Vector) Widen(first []int) {
	for _, run := range v {
		for i := run.Start; i < run.Start+len(run.Values); i++ {
			first[i] = min(first[i], v[0].Start)
		}
	}
}
