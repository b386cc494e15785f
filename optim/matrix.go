package optim

import "github.com/stackpinn/stackpinn/internal/numerics/kernel"

// matrix is a small dense matrix, padded with zeros for the kernels.
type matrix struct {
	data               []float64
	rows, cols, stride int
}

// Checkpoints store SOAP's matrices with their padding, so it can never change.
const rowMultiple, columnMultiple = 4, 8

// This compiles only while the kernels' vectors divide the stored rows.
var _ [0]struct{} = [columnMultiple % kernel.Lanes]struct{}{}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func matrixLen(rows, cols int) int { return roundUp(rows, rowMultiple) * roundUp(cols, columnMultiple) }

// view lays a matrix over the start of buffer.
func view(buffer []float64, rows, cols int) matrix {
	return matrix{buffer[:matrixLen(rows, cols)], rows, cols, roundUp(cols, columnMultiple)}
}

// row returns row i with its padding.
func (m matrix) row(i int) []float64 { return m.data[i*m.stride:][:m.stride] }

func (m matrix) general() kernel.Rows { return kernel.Rows{Data: m.data, Stride: m.stride} }

func (m matrix) setTranspose(a matrix) {
	clear(m.data)
	kernel.Transpose(m.general(), a.general(), a.rows, a.cols)
}

func (m matrix) addProduct(a, b matrix) { m.setProduct(m.general(), a, b) }

func (m matrix) setProduct(start kernel.Rows, a, b matrix) {
	kernel.Gemm(
		m.general(),
		start,
		kernel.Strided{Data: a.data, Row: a.stride, Column: 1},
		b.general(),
		m.rows,
		m.stride,
		a.cols,
	)
}

// workspace is scratch memory for matrices up to some size.
type workspace struct {
	buffers       [3][]float64
	vector, zeros []float64
	order         [2][]int
}

func newWorkspace(n int) *workspace {
	stride := roundUp(n, columnMultiple)
	w := &workspace{vector: kernel.Aligned(stride), zeros: kernel.Aligned(stride)}
	w.order = [2][]int{make([]int, n), make([]int, n)}
	for i := range w.buffers {
		w.buffers[i] = kernel.Aligned(matrixLen(n, n))
	}
	return w
}

// matrix returns scratch matrix i, with arbitrary contents.
func (w *workspace) matrix(i, rows, cols int) matrix { return view(w.buffers[i], rows, cols) }

// multiply sets dst = a·b.
func (w *workspace) multiply(dst, a, b matrix) {
	dst.setProduct(kernel.Rows{Data: w.zeros}, a, b)
	clear(dst.data[dst.rows*dst.stride:])
}
