// Package field holds values on a space-time grid and measures the error of
// one set of values against another.
package field

import "github.com/stackpinn/stackpinn/internal/numerics/numeric"

// Point is a time and a position. Y and Z are zero in one dimension of space.
type Point struct {
	T, X float64
	Y, Z float64 `json:",omitzero"`
}

// Field is a value for each of the times T and positions X.
type Field struct {
	T, X []float64
	U    []float64 // row-major: U[i*len(X)+j] belongs to T[i] and X[j]
}

// New returns a field of zeros. It keeps t and x without copying them.
func New(t, x []float64) *Field {
	return &Field{T: t, X: x, U: make([]float64, len(t)*len(x))}
}

// At returns the value at T[i] and X[j].
func (f *Field) At(i, j int) float64 { return f.Row(i)[j] }

// Set sets the value at T[i] and X[j].
func (f *Field) Set(i, j int, v float64) { f.Row(i)[j] = v }

// Row returns the values at T[i]. They share memory with the field.
func (f *Field) Row(i int) []float64 {
	n := len(f.X)
	return f.U[i*n : (i+1)*n : (i+1)*n]
}

// Points returns the grid's points in the order of U.
func (f *Field) Points() []Point {
	points := make([]Point, 0, len(f.U))
	for _, t := range f.T {
		for _, x := range f.X {
			points = append(points, Point{T: t, X: x})
		}
	}
	return points
}

// Nodes returns n evenly spaced values, the first exactly lo and the last
// exactly hi. It panics if n < 2.
func Nodes(lo, hi float64, n int) []float64 {
	if n < 2 {
		panic("field: fewer than two nodes")
	}
	nodes := make([]float64, n)
	for i := range nodes {
		nodes[i] = lo + (hi-lo)*float64(i)/float64(n-1)
	}
	nodes[n-1] = hi
	return nodes
}

// Centres returns the centres of n equal cells that cover [lo, hi].
func Centres(lo, hi float64, n int) []float64 {
	centres := make([]float64, n)
	for i := range centres {
		centres[i] = lo + (hi-lo)*(float64(i)+0.5)/float64(n)
	}
	return centres
}

// Interpolate returns the value at p, which is bilinear between the grid's points
// and level beyond them. T and X must rise.
func (f *Field) Interpolate(p Point) float64 {
	inRow := func(i int) float64 { return numeric.Polyline(f.X, f.Row(i), p.X) }
	return numeric.Interpolate(len(f.T), p.T, func(i int) float64 { return f.T[i] }, inRow)
}
