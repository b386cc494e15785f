package pinn

import (
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// network describes a stack over the scaled domain, as a model file holds it.
type network struct {
	Form        Form        `json:"form"`
	Features    stack.Waves `json:"features"`
	BaseWidths  []int       `json:"base_widths"`
	BlockWidths []int       `json:"block_widths"`
	Blocks      int         `json:"blocks"`
	Howard      bool        `json:"howard"`
}

// newNetwork returns the network of the settings. On a ring its features turn
// with the given scaled speed, so that a wave which circles many times looks still.
func newNetwork(s Settings, periodic bool, drift float64) network {
	n := network{
		Form: s.Form, Features: stack.Waves{{T: 1}, {X: 1}},
		BaseWidths: slices.Clone(s.BaseWidths), BlockWidths: slices.Clone(s.BlockWidths), Blocks: s.Blocks, Howard: s.Howard,
	}
	if periodic {
		n.Features = stack.Waves{
			{T: 1},
			{T: -math.Pi * drift, X: math.Pi, Sine: true},
			{T: -math.Pi * drift, X: math.Pi, Offset: math.Pi / 2, Sine: true},
		}
	}
	return n
}

func (n network) build() *stack.Stack {
	block := stack.Residual
	if n.Howard {
		block = stack.Howard
	}
	stages := []stack.Stage{stack.Network(len(n.Features), n.BaseWidths, 1)}
	for range n.Blocks {
		stages = append(stages, block(len(n.Features), n.BlockWidths, 1))
	}
	return stack.New(n.Features, 1, stages...)
}

// evaluation is a function of one stage's output, to be taken at many points.
type evaluation struct {
	stack    *stack.Stack
	params   []float64
	stage    int
	channels mlp.Channels
	threads  int // zero means all processors

	scale func(field.Point) field.Point // of the points, unless nil
	value func(dual.Jet) float64
}

// into stores the value at each point, in constant memory.
func (e evaluation) into(dst []float64, points []field.Point) {
	const batch = 16 * mlp.TilePoints
	threads := e.threads
	if threads == 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	threads = min(threads, 1+len(points)/batch)
	var group sync.WaitGroup
	for thread := range threads {
		group.Go(func() {
			evaluator, scaled, jets := e.stack.NewEvaluator(e.params), make([]field.Point, batch), make([]dual.Jet, batch)
			for first := thread * batch; first < len(points); first += threads * batch {
				n := copy(scaled, points[first:])
				for i := 0; i < n && e.scale != nil; i++ {
					scaled[i] = e.scale(scaled[i])
				}
				evaluator.Jets(jets[:n], scaled[:n], e.stage, e.channels)
				for i, jet := range jets[:n] {
					dst[first+i] = e.value(jet)
				}
			}
		})
	}
	group.Wait()
}

func (e evaluation) at(points []field.Point) []float64 {
	values := make([]float64, len(points))
	e.into(values, points)
	return values
}
