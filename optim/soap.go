package optim

import (
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// refreshEvery is the number of steps between updates of SOAP's eigenvectors.
const refreshEvery = 10

// SOAP is Adam in each matrix's own eigenbasis (Vyas et al., arXiv 2409.11321).
//
// For a matrix with gradient G it tracks the eigenvectors A of the average of
// GGᵀ and B of GᵀG, runs Adam on AᵀGB, and rotates the step back. That undoes
// much of the ill conditioning of a physics loss, at the cost of a few small
// matrix products a step.
type SOAP struct {
	// Beta1, Beta2 and Epsilon are as in [Adam]. Beta2 also averages GGᵀ and GᵀG.
	Beta1, Beta2, Epsilon float64

	state    []float64 // the matrices' memories, then the number of steps
	matrices []soapMatrix
	params   int
	work     *workspace
}

// soapMatrix is what SOAP remembers of one parameter matrix.
type soapMatrix struct {
	Shape
	mean, square matrix // Adam's averages, in the eigenbasis
	left, right  basis
}

// NewSOAP returns SOAP for a vector made of the given matrices, with β = 0.95
// and 0.99 and ε = 1e-12. A layer's biases belong in its matrix as one more row.
func NewSOAP(shapes []Shape) *SOAP {
	s := &SOAP{Beta1: 0.95, Beta2: 0.99, Epsilon: 1e-12, params: Len(shapes)}
	size, widest := 1, 1
	for _, shape := range shapes {
		size += 2*matrixLen(
			shape.Rows,
			shape.Cols,
		) + 3*matrixLen(
			shape.Rows,
			shape.Rows,
		) + 3*matrixLen(
			shape.Cols,
			shape.Cols,
		)
		widest = max(widest, shape.Rows, shape.Cols)
	}
	s.state, s.work = kernel.Aligned(size), newWorkspace(widest)
	free := s.state
	take := func(rows, cols int) matrix {
		m := view(free, rows, cols)
		free = free[len(m.data):]
		return m
	}
	for _, shape := range shapes {
		r, c := shape.Rows, shape.Cols
		s.matrices = append(s.matrices, soapMatrix{
			Shape: shape, mean: take(r, c), square: take(r, c),
			left:  basis{take(r, r), take(r, r), take(r, r)},
			right: basis{take(c, c), take(c, c), take(c, c)},
		})
	}
	return s
}

// State implements [Optimizer].
func (s *SOAP) State() []float64 { return s.state }

// Step implements [Optimizer]. The first call only finds the eigenvectors.
func (s *SOAP) Step(params, gradient []float64, rate float64) {
	if len(params) != s.params || len(gradient) != s.params {
		panic("optim: wrong number of parameters")
	}
	count := s.state[len(s.state)-1]
	s.state[len(s.state)-1]++
	step := adamStep(s.Beta1, s.Beta2, s.Epsilon, rate, count)
	for i := range s.matrices {
		m := &s.matrices[i]
		g := s.work.matrix(0, m.Rows, m.Cols)
		clear(g.data)
		for row := range m.Rows {
			copy(g.row(row), gradient[row*m.Cols:][:m.Cols])
		}
		m.observe(g, s.Beta2, s.work)
		if count == 0 {
			m.left.start()
			m.right.start()
		} else {
			m.move(params, g, &step, s.work)
			// The matrices take turns, so that every step costs about the same.
			if (int(count)+i)%refreshEvery == 0 {
				m.refresh(s.work)
			}
		}
		params, gradient = params[m.Rows*m.Cols:], gradient[m.Rows*m.Cols:]
	}
}

// observe adds g to the decaying sums of GGᵀ and GᵀG.
func (m *soapMatrix) observe(g matrix, decay float64, w *workspace) {
	transposed := w.matrix(1, m.Cols, m.Rows)
	transposed.setTranspose(g)
	floats.Scale(decay, m.left.moment.data)
	floats.Scale(decay, m.right.moment.data)
	m.left.moment.addProduct(g, transposed)
	m.right.moment.addProduct(transposed, g)
}

// move takes one step, and overwrites g.
func (m *soapMatrix) move(params []float64, g matrix, step *kernel.AdamStep, w *workspace) {
	change := w.matrix(2, m.Rows, m.Cols)
	m.toEigenbasis(g, w)
	clear(change.data)
	kernel.Adam(change.data, m.mean.data, m.square.data, g.data, step)
	m.fromEigenbasis(change, w)
	for row := range m.Rows {
		floats.Add(params[row*m.Cols:][:m.Cols], change.row(row)[:m.Cols])
	}
}

// refresh improves the eigenvectors, and carries Adam's averages over to them.
func (m *soapMatrix) refresh(w *workspace) {
	m.fromEigenbasis(m.mean, w)
	before := w.matrix(0, m.Rows, m.Cols)
	rows, cols := m.left.refresh(w, w.order[0]), m.right.refresh(w, w.order[1])
	copy(before.data, m.square.data)
	for i, from := range rows {
		dst, src := m.square.row(i), before.row(from)
		for j, from := range cols {
			dst[j] = src[from]
		}
	}
	m.toEigenbasis(m.mean, w)
}

func (m *soapMatrix) toEigenbasis(x matrix, w *workspace) {
	half := w.matrix(1, m.Rows, m.Cols)
	w.multiply(half, m.left.rows, x)
	w.multiply(x, half, m.right.columns)
}

func (m *soapMatrix) fromEigenbasis(x matrix, w *workspace) {
	half := w.matrix(1, m.Rows, m.Cols)
	w.multiply(half, m.left.columns, x)
	w.multiply(x, half, m.right.rows)
}
