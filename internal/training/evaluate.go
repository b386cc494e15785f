package training

import (
	"runtime"
	"sync"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// Evaluation is one stage of a stack at given parameters, to be read at many points.
type Evaluation struct {
	Stack *stack.Stack
	// Params holds the stack's, and then any unknowns.
	Params   []float64
	Stage    int
	Channels mlp.Channels
	Threads  int // zero means all processors
	// Scale, unless nil, takes each point to the stack's square.
	Scale func(field.Point) field.Point
}

// Each calls visit with a sample of each point, from several goroutines and in constant
// memory. The sample's Index is the point's, and its numbers carry no derivatives.
func (e Evaluation) Each(points []field.Point, visit func(*stack.Sample)) {
	const batch = 256
	threads := e.Threads
	if threads == 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	threads = min(threads, 1+len(points)/batch)
	weights := e.Stack.Len()
	var unknowns []dual.Number
	for _, unknown := range e.Params[weights:] {
		unknowns = append(unknowns, dual.Const(unknown))
	}
	var group sync.WaitGroup
	for thread := range threads {
		group.Go(func() {
			evaluator, scaled := e.Stack.NewEvaluator(e.Params[:weights]), make([]field.Point, batch)
			for first := thread * batch; first < len(points); first += threads * batch {
				n := copy(scaled, points[first:])
				for i := 0; i < n && e.Scale != nil; i++ {
					scaled[i] = e.Scale(scaled[i])
				}
				for s := range evaluator.Samples(scaled[:n], e.Stage, e.Channels) {
					s.Index, s.Unknowns = first+s.Index, unknowns
					visit(s)
				}
			}
		})
	}
	group.Wait()
}

// Values returns a function of the sample at each point.
func (e Evaluation) Values(points []field.Point, value func(*stack.Sample) float64) []float64 {
	values := make([]float64, len(points))
	e.Each(points, func(s *stack.Sample) { values[s.Index] = value(s) })
	return values
}
