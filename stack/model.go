package stack

import (
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/pool"
	"github.com/stackpinn/stackpinn/mlp"
)

// Model is a stack with its trained parameters.
type Model struct {
	Stack *Stack
	// Params holds the stack's parameters, followed by any that its terms owned.
	Params []float64
	// Unknowns holds the values of the named ones.
	Unknowns map[string]float64
}

// Model returns the loss's stack with a copy of params.
func (l *Loss) Model(params []float64) *Model {
	if len(params) != l.Len() {
		panic("stack: wrong number of parameters")
	}
	m := &Model{Stack: l.stack, Params: slices.Clone(params), Unknowns: map[string]float64{}}
	for _, name := range l.unknowns {
		m.Unknowns[name] = params[l.Index(name)]
	}
	return m
}

// Predict returns the last stage's outputs, point after point, computed on all
// processors. Channels that were not asked for are zero. It may be called from
// several goroutines at once.
func (m *Model) Predict(points []field.Point, channels mlp.Channels) []dual.Jet {
	const batch = 16 * mlp.TilePoints
	s, jobs := m.Stack, (len(points)+batch-1)/batch
	if len(m.Params) < s.Len() {
		panic("stack: wrong number of parameters")
	}
	jets := make([]dual.Jet, len(points)*s.outputs)
	evaluators := make([]*Evaluator, min(pool.Threads(0), jobs))
	workers := pool.Pool{Work: func(thread, job int) {
		if evaluators[thread] == nil {
			evaluators[thread] = s.NewEvaluator(m.Params)
		}
		from, to := job*batch, min((job+1)*batch, len(points))
		evaluators[thread].Jets(jets[from*s.outputs:to*s.outputs], points[from:to], s.Stages()-1, channels)
	}}
	workers.Run(len(evaluators), jobs)
	return jets
}
