package stack

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// CheckGradient compares each term's gradient with central differences, along one
// random direction in each matrix of [Loss.Shapes]. If the loss is a sum of
// squares, it also compares its Jacobian with that gradient. The error names the
// term and the parameters of the first mismatch.
//
// It is for a term or stage of one's own, and takes some evaluations for each
// matrix. It can only see what has an effect at params, so no weights should be zero.
func (l *Loss) CheckGradient(params []float64) error {
	rng := rand.New(rand.NewPCG(1, 1))
	gradient, direction, moved := make([]float64, l.Len()), make([]float64, l.Len()), make([]float64, l.Len())
	for term := range l.batches {
		value, from := l.evalTerm(term, gradient, params), 0
		for _, shape := range l.Shapes() {
			to := from + shape.Rows*shape.Cols
			clear(direction)
			for i := from; i < to; i++ {
				direction[i] = rng.NormFloat64()
			}
			floats.Scale(1/floats.Norm(direction, 2), direction)
			along := func(h float64) float64 {
				return l.evalTerm(term, nil, floats.AddScaledTo(moved, params, h, direction))
			}
			slope := floats.Dot(gradient, direction)
			if estimate, ok := confirmSlope(along, value, slope); !ok {
				return fmt.Errorf("the gradient of %s in %s gives the slope %.6g, but finite differences give %.6g",
					l.batches[term].name(), l.owner(from), slope, estimate)
			}
			from = to
		}
	}
	return l.checkJacobian(params, rng)
}

// confirmSlope reports whether a central difference of f at zero gives the slope.
// It tries several steps, since curvature spoils long ones and rounding short ones.
func confirmSlope(f func(float64) float64, value, slope float64) (estimate float64, ok bool) {
	const tolerance, rounding = 1e-5, 1e-14
	for _, h := range []float64{1e-5, 1e-3, 1e-7, 1e-6} {
		estimate = (f(h) - f(-h)) / (2 * h)
		if math.Abs(estimate-slope) <= tolerance*math.Abs(slope)+rounding*math.Abs(value)/max(h, 1e-5) {
			return estimate, true
		}
	}
	return estimate, false
}

// checkJacobian compares a random combination of the rows with the reverse pass.
func (l *Loss) checkJacobian(params []float64, rng *rand.Rand) error {
	problem, err := l.LeastSquares()
	if err != nil {
		return nil // there are no rows to check
	}
	const block, tolerance = 64, 1e-9
	n, count := l.Len(), problem.Load(params)
	rows := slices.Collect(slices.Chunk(make([]float64, block*n), n))
	weights, difference, sizes := make([]float64, block), make([]float64, n), make([]float64, n)
	for first := 0; first < count; first += block {
		weights = weights[:min(block, count-first)]
		problem.Jacobian(rows[:len(weights)], weights, first)
		for i := range weights {
			weights[i] = rng.NormFloat64()
		}
		problem.Pullback(difference, weights, first)
		clear(sizes)
		for i, weight := range weights {
			for k, v := range rows[i] {
				difference[k] -= weight * v
				sizes[k] += math.Abs(weight * v)
			}
		}
		limit := tolerance * floats.Max(sizes)
		if k := slices.IndexFunc(difference, func(d float64) bool { return !(math.Abs(d) <= limit) }); k >= 0 {
			return fmt.Errorf("the rows of the Jacobian disagree with the gradient in %s; check BackwardRows there "+
				"and in later stages", l.owner(k))
		}
	}
	return nil
}

// owner says where a parameter belongs.
func (l *Loss) owner(index int) string {
	if k := index - (l.Len() - len(l.unknowns)); k >= 0 {
		return fmt.Sprintf("the unknown %s", l.unknowns[k])
	}
	if k := index - l.stack.Len(); k >= 0 {
		return fmt.Sprintf("owned parameter %d", k)
	}
	next, _ := slices.BinarySearch(l.stack.offsets, index+1)
	return fmt.Sprintf("stage %d, from its parameter %d on", next-1, index-l.stack.offsets[next-1])
}
