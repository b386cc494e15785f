package stack

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/optim"
)

// LeastSquares returns the loss as a sum of squares. It is an error unless every
// term is a [ResidualTerm].
//
// The problem follows later changes to the loss and its terms. It shares their
// memory, so it must be loaded again after any other use of the loss.
func (l *Loss) LeastSquares() (optim.LeastSquares, error) {
	for i := range l.batches {
		if b := &l.batches[i]; b.residuals == nil {
			return nil, fmt.Errorf("the term %s gives no residuals; write it as a stack.ResidualTerm", b.name())
		}
	}
	if p := l.Penalty; l.penalised() > 0 && !(p.Weight > 0 && p.Power > 0) {
		return nil, fmt.Errorf("the penalty %g·|α|^%g is no sum of squares; its weight and power must be positive",
			p.Weight, p.Power)
	}
	return &leastSquares{loss: l}, nil
}

// leastSquares numbers the residuals by term, tile, stage and sample. Those of
// the penalty come last.
type leastSquares struct {
	loss         *Loss
	params       []float64
	firstPenalty int
}

// rows returns the number of residuals that so many of a batch's points give.
func (b *batch) rows(points int) int {
	return points / b.residuals.Group * b.residuals.Count * len(b.stages)
}

// firstRow returns the number of the view's first residual.
func (w *worker) firstRow() int {
	b, v := w.batch, &w.view
	return b.firstRow + b.rows(v.First) + slices.Index(b.stages, v.Stage)*len(w.linear.values)
}

func (p *leastSquares) Load(params []float64) int {
	p.params, p.firstPenalty = append(p.params[:0], params...), 0
	p.loss.begin(p.params)
	for i := range p.loss.batches {
		b := &p.loss.batches[i]
		b.firstRow = p.firstPenalty
		p.firstPenalty += b.rows(len(b.points))
		// A sweep's sums are averaged over the stages, but its residuals are not.
		floats.Scale(1/float64(len(b.stageWeights)), b.stageWeights)
	}
	return p.firstPenalty + p.loss.penalised()
}

func (p *leastSquares) Residuals(dst []float64, first int) { p.Jacobian(nil, dst, first) }

func (p *leastSquares) Jacobian(rows [][]float64, residuals []float64, first int) {
	p.sweep(request{first: first, residuals: residuals, rows: rows}, len(residuals))
	p.penalties(first, len(residuals), func(i, alpha int, r, slope float64) {
		if residuals[i] = r; rows != nil {
			clear(rows[i])
			rows[i][alpha] = slope
		}
	})
}

func (p *leastSquares) Pullback(dst, weights []float64, first int) {
	p.sweep(request{first: first, gradient: dst, cotangent: weights}, len(weights))
	floats.Scale(float64(p.loss.stack.Stages()), dst) // the residuals already have their share
	p.penalties(first, len(weights), func(i, alpha int, _, slope float64) { dst[alpha] += weights[i] * slope })
}

// sweep visits the tiles that hold any of the count residuals of a request.
func (p *leastSquares) sweep(r request, count int) {
	if r.first < 0 || r.first+count > p.firstPenalty+p.loss.penalised() || r.rows != nil && len(r.rows) != count {
		panic("stack: residuals out of range")
	}
	for i := range p.loss.batches {
		b := &p.loss.batches[i]
		from, to := max(r.first-b.firstRow, 0), min(r.first+count-b.firstRow, b.rows(len(b.points)))
		if b.firstTile, b.endTile = 0, 0; from < to {
			b.firstTile, b.endTile = from/b.rows(b.perTile), (to-1)/b.rows(b.perTile)+1
		}
	}
	p.loss.sweep(r)
}

// penalties visits the residuals ±√Weight·|α|^(Power/2) among the count from first on.
func (p *leastSquares) penalties(first, count int, visit func(i, alpha int, r, slope float64)) {
	root, power := math.Sqrt(p.loss.Penalty.Weight), p.loss.Penalty.Power/2
	for row := max(first, p.firstPenalty); row < first+count; row++ {
		index := p.loss.stack.alphaIndex(1 + row - p.firstPenalty)
		alpha := p.params[index]
		slope := root * power * math.Pow(math.Abs(alpha), power-1)
		if math.IsInf(slope, 0) {
			slope = 0 // at the cusp α = 0 of a power below 2, which is a minimum
		}
		visit(row-first, index, math.Copysign(root*math.Pow(math.Abs(alpha), power), alpha), slope)
	}
}
