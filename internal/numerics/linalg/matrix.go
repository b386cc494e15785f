// Package linalg has the dense algebra of Gauss–Newton steps and Gaussian
// processes: Gram matrices and Cholesky factors, on the module's own kernels.
//
// A symmetric matrix lives in its upper triangle. The lower one is never read,
// and holds arbitrary values.
//
// Threads share a result by its elements, never by the terms of a sum, so any
// number of them gives the same bits. The zero values of the types are ready to
// use and keep their memory between calls. Shapes that do not match cause a panic.
package linalg

import (
	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// Matrix is a row-major matrix, padded in both directions for the kernels.
type Matrix struct {
	rows, cols, stride int
	data               []float64
	sliced             bool // the rows that would pad it belong to another matrix
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) *Matrix {
	m := new(Matrix)
	m.Reset(rows, cols)
	return m
}

// Reset makes m a matrix of zeros, in its old memory if that is large enough.
func (m *Matrix) Reset(rows, cols int) {
	m.reshape(rows, cols)
	clear(m.data)
}

// reshape is Reset with arbitrary contents.
func (m *Matrix) reshape(rows, cols int) {
	if rows < 0 || cols < 0 {
		panic("linalg: negative size")
	}
	if m.sliced {
		*m = Matrix{}
	}
	m.rows, m.cols, m.stride = rows, cols, kernel.Stride[float64](cols)
	m.data = resized(m.data, kernel.Pad(rows)*m.stride)
}

func resized(buffer []float64, n int) []float64 {
	if cap(buffer) < n {
		return kernel.Aligned(n)
	}
	return buffer[:n]
}

// Dims returns the numbers of rows and columns.
func (m *Matrix) Dims() (rows, cols int) { return m.rows, m.cols }

// Row returns row i, which shares m's memory.
func (m *Matrix) Row(i int) []float64 {
	return m.data[: m.rows*m.stride : m.rows*m.stride][i*m.stride:][:m.cols:m.cols]
}

// Slice returns rows from to to-1, which share m's memory. A slice can be a
// factor of a product, but not its sum or the right-hand sides of a solve.
func (m *Matrix) Slice(from, to int) *Matrix {
	if from < 0 || from > to || to > m.rows {
		panic("linalg: rows out of range")
	}
	return &Matrix{to - from, m.cols, m.stride, m.data[from*m.stride : to*m.stride], true}
}

// padded returns m or, if it is a slice that lacks rows of padding, a copy.
func (m *Matrix) padded() *Matrix {
	if !m.sliced || m.rows%kernel.Lanes == 0 {
		return m
	}
	whole := NewMatrix(m.rows, m.cols)
	copy(whole.data, m.data)
	return whole
}

// from returns the part of m that starts at element (i, j).
func (m *Matrix) from(i, j int) kernel.Rows {
	return kernel.Rows{Data: m.data[i*m.stride+j:], Stride: m.stride}
}

func plain(r kernel.Rows) kernel.Strided {
	return kernel.Strided{Data: r.Data, Row: r.Stride, Column: 1}
}

func transposed(r kernel.Rows) kernel.Strided {
	return kernel.Strided{Data: r.Data, Row: 1, Column: r.Stride}
}

func mustMatch(ok bool) {
	if !ok {
		panic("linalg: shapes do not match")
	}
}
