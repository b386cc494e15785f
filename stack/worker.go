package stack

import (
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
	"github.com/stackpinn/stackpinn/mlp"
)

// worker takes one tile through every stage, the loss and the reverse pass while
// it is in cache. It has its own copy of the weights, so threads share nothing
// that they write.
type worker struct {
	*Evaluator
	loaded   bool // with this evaluation's parameters
	view     View
	adjoints [2]mlp.Tile // of the current stage and of the one before

	request *request
	batch   *batch
	linear  linearization
	rows    rowScratch
}

func newWorker(l *Loss) *worker {
	w := &worker{
		Evaluator: l.stack.newEvaluator(l.params, l.request.mixed),
		adjoints:  [2]mlp.Tile{l.stack.newOutputs(), l.stack.newOutputs()},
		request:   &l.request,
	}
	w.view = View{OwnedGradient: kernel.Aligned(l.owned), worker: w}
	return w
}

// tile serves the request for one tile, and returns its loss summed over stages.
func (w *worker) tile(b *batch, tile int) (value float64) {
	v, first := &w.view, tile*b.perTile
	w.batch, v.First, v.Points = b, first, b.points[first:min(first+b.perTile, len(b.points))]
	stages := 0
	for ; stages < len(b.computed) && b.computed[stages] != mlp.None; stages++ {
		if stages == 0 {
			w.setPoints(v.Points)
		}
		w.forward(stages, b.computed[stages])
	}
	switch {
	case w.request.rows != nil:
		w.jacobian()
		return 0
	case b.isPrior():
		v.Stage = 0
		return b.term.Eval(v)
	}
	adjoints, before := w.adjoints[0], w.adjoints[1]
	clear(adjoints)
	for stage := stages - 1; stage >= 0; stage-- {
		if b.read[stage] != mlp.None {
			v.Stage, v.Jets, v.Adjoints = stage, w.output(stage), adjoints
			value += w.eval(b.term, b.computed[stage])
		}
		switch {
		case w.request.gradient == nil:
		case stage == 0:
			w.passes[0].Backward(nil, adjoints)
		default:
			clear(before)
			w.passes[stage].Backward(before, adjoints)
			adjoints, before = before, adjoints
		}
	}
	return value
}

// eval hides from a term what earlier tiles left in the channels that were not
// computed, and panics if its loss depends on them.
func (w *worker) eval(term Term, computed mlp.Channels) float64 {
	v := &w.view
	for k := range w.stack.outputs {
		clear(w.stack.beyond(v.Jets, k, computed))
		clear(w.stack.beyond(v.Adjoints, k, computed))
	}
	value := term.Eval(v)
	for k := range w.stack.outputs {
		for _, adjoint := range w.stack.beyond(v.Adjoints, k, computed) {
			if math.Abs(adjoint) > 0 { // and not a NaN, which 0·∞ gives in a diverging run
				panic(fmt.Sprintf("stack: %T depends on a channel of stage %d that its Channels method "+
					"does not ask for", term, v.Stage))
			}
		}
	}
	return value
}

// beyond returns the channels of a quantity that follow the given ones.
func (s *Stack) beyond(t mlp.Tile, quantity int, channels mlp.Channels) []float64 {
	return s.planes.Flat(t, quantity, mlp.Channels(s.planes))[int(channels)*mlp.TilePoints:]
}

func (s *Stack) newOutputs() mlp.Tile { return s.planes.NewTile(s.outputs) }
