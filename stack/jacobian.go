package stack

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/residual"
)

// rowScratch is a worker's memory for building rows. Only a Jacobian allocates it.
type rowScratch struct {
	spare          mlp.Rows // a whole row for each point
	points, stage  [mlp.TilePoints][]float64
	masked, before mlp.Tile // for a pass that gives no rows
}

func (r *rowScratch) allocate(params int, s *Stack) {
	r.spare = slices.Collect(slices.Chunk(make([]float64, mlp.TilePoints*params), params))
	r.masked, r.before = s.newOutputs(), s.newOutputs()
}

// jacobian stores the requested residuals and rows of a tile that has been
// through the stages. Samples share no points, so one reverse pass gives a row
// for each.
func (w *worker) jacobian() {
	b, v, r := w.batch, &w.view, w.request
	if w.rows.spare == nil {
		w.rows.allocate(w.stack.Len()+len(v.Owned), w.stack)
	}
	for _, stage := range b.stages {
		v.Stage, v.Jets = stage, w.output(stage)
		w.linear.set(b, v, w.stack, true)
		first := w.firstRow() - r.first
		for i := max(-first, 0); i < min(len(w.linear.values), len(r.residuals)-first); i++ {
			r.residuals[first+i] = w.linear.values[i]
		}
		for j := range b.residuals.Count {
			w.residualRows(first, j)
		}
	}
}

// residualRows stores the rows of residual j of each sample, given the place in
// the request of the view's first residual.
func (w *worker) residualRows(first, j int) {
	t, v, weights := w.batch.residuals, &w.view, w.stack.Len()
	var buffer [mlp.TilePoints][]float64
	rows := buffer[:len(v.Points)/t.Group] // of the samples; nil if not requested
	points := w.rows.points[:copy(w.rows.points[:len(v.Points)], w.rows.spare)]
	clear(w.adjoints[0])
	for i := range rows {
		if row := first + i*t.Count + j; 0 <= row && row < len(w.request.rows) {
			rows[i] = w.request.rows[row]
			points[i*t.Group] = rows[i]
			clear(rows[i][weights:])
			w.linear.addDerivatives(w.adjoints[0], rows[i][weights:], i*t.Count+j, 1)
		}
	}
	filled := 0
	if slices.ContainsFunc(w.adjoints[0], func(adjoint float64) bool { return adjoint != 0 }) {
		filled = w.stack.offsets[v.Stage+1]
		w.backwardRows(points)
	}
	for i, row := range rows {
		if row != nil {
			clear(row[filled:weights])
			for _, other := range points[i*t.Group:][1:t.Group] {
				floats.Add(row[:filled], other[:filled])
			}
		}
	}
}

// backwardRows takes w.adjoints[0] from the view's stage back to the first, and
// fills those stages' columns in each point's row.
func (w *worker) backwardRows(points mlp.Rows) {
	adjoints, before := w.adjoints[0], w.adjoints[1]
	rows := w.rows.stage[:len(points)]
	for stage := w.view.Stage; stage >= 0; stage-- {
		for i, row := range points {
			rows[i] = w.stack.part(row, stage)
		}
		if clear(before); stage == 0 {
			before = nil
		}
		// The cases for concrete types keep a pass that embeds one of them, and
		// computes something else, from inheriting its rows.
		switch pass := w.passes[stage].(type) {
		case RowPass:
			pass.BackwardRows(rows, before, adjoints)
		case *mlp.Pass:
			pass.Jacobian(rows, before, adjoints)
		case *residual.Pass:
			pass.Jacobian(rows, before, adjoints)
		default:
			w.rowsPointByPoint(stage, rows, before, adjoints)
		}
		adjoints, before = before, adjoints
	}
}

// rowsPointByPoint is BackwardRows for any pass.
func (w *worker) rowsPointByPoint(stage int, rows mlp.Rows, before, adjoints mlp.Tile) {
	masked, ownBefore := w.rows.masked, w.rows.before
	if before == nil {
		ownBefore = nil
	}
	for i, row := range rows {
		clear(masked)
		clear(ownBefore)
		copyPoint(masked, adjoints, i)
		w.forward(stage, w.batch.computed[stage]) // a reverse pass uses it up
		w.passes[stage].Backward(ownBefore, masked)
		w.passes[stage].Gradient(row)
		copyPoint(before, ownBefore, i)
	}
}

// copyPoint copies one point's value in every plane.
func copyPoint(dst, src mlp.Tile, point int) {
	for i := point; i < len(dst); i += mlp.TilePoints {
		dst[i] = src[i]
	}
}
