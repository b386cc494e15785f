package stack

import (
	"iter"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
)

// Evaluator computes a stack's jets in constant memory. Each goroutine needs its own.
type Evaluator struct {
	stack  *Stack
	passes []Pass
	// inputs[i] holds the features followed by the outputs of stage i-1.
	inputs   []mlp.Tile
	features int
}

// NewEvaluator returns an evaluator with a copy of the first [Stack.Len] values of params.
func (s *Stack) NewEvaluator(params []float64) *Evaluator { return s.newEvaluator(params, false) }

func (s *Stack) newEvaluator(params []float64, mixed bool) *Evaluator {
	e := &Evaluator{stack: s, features: s.inputs.Features()}
	e.inputs = []mlp.Tile{s.planes.NewTile(e.features)}
	for _, stage := range s.stages {
		newPass := stage.NewPass
		if fast, ok := stage.(MixedStage); ok && mixed {
			newPass = fast.NewMixedPass
		}
		e.passes = append(e.passes, newPass())
		e.inputs = append(e.inputs, s.planes.NewTile(e.features+s.outputs))
	}
	e.Load(params)
	return e
}

// Load replaces the parameters.
func (e *Evaluator) Load(params []float64) {
	for i, pass := range e.passes {
		pass.Load(e.stack.part(params, i))
	}
}

// Jets stores the outputs of a stage in dst, point after point. Channels that
// were not asked for are zero. The stack must have the standard layout.
func (e *Evaluator) Jets(dst []dual.Jet, points []field.Point, stage int, channels mlp.Channels) {
	outputs := e.stack.outputs
	if len(dst) != len(points)*outputs {
		panic("stack: destination does not match the points")
	}
	if e.stack.jets != nil {
		panic("stack: a layout of one's own is read by Samples")
	}
	for first, tile := range e.tiles(points, stage, channels) {
		for k := range outputs {
			for i := range tile {
				dst[(first+i)*outputs+k] = e.output(stage).At(k, i)
			}
		}
	}
}

// Samples yields a stage's outputs at each point, in any layout. The sample's Index is the
// point's, and its numbers carry no derivatives. The next one overwrites it.
func (e *Evaluator) Samples(points []field.Point, stage int, channels mlp.Channels) iter.Seq[*Sample] {
	return func(yield func(*Sample) bool) {
		s, planes, out := &Sample{Stage: stage}, int(e.stack.planes), e.output(stage)
		s.shape(e.stack, e.stack.outputs)
		var numbers []*dual.Number
		for i := range e.stack.outputs * planes {
			numbers = append(numbers, s.number(e.stack, i/planes, i%planes))
		}
		for first, tile := range e.tiles(points, stage, channels) {
			for i := range tile {
				s.Index, s.Points = first+i, tile[i:i+1]
				for plane, number := range numbers {
					number.Real = out[plane*mlp.TilePoints+i]
				}
				if !yield(s) {
					return
				}
			}
		}
	}
}

// tiles takes the points through the stages, and yields each tile's with the index of the first.
func (e *Evaluator) tiles(points []field.Point, stage int, channels mlp.Channels) iter.Seq2[int, []field.Point] {
	return func(yield func(int, []field.Point) bool) {
		for first := 0; first < len(points); first += mlp.TilePoints {
			tile := points[first:min(first+mlp.TilePoints, len(points))]
			e.setPoints(tile)
			for i := range stage + 1 {
				e.forward(i, channels)
			}
			for k := range e.stack.outputs {
				clear(e.stack.beyond(e.output(stage), k, channels))
			}
			if !yield(first, tile) {
				return
			}
		}
	}
}

// setPoints starts a tile. The spare places of a ragged one get zero features,
// so that nothing depends on the tile before.
func (e *Evaluator) setPoints(points []field.Point) {
	if len(points) < mlp.TilePoints {
		clear(e.inputs[0])
	}
	e.stack.inputs.Map(e.inputs[0], points)
}

func (e *Evaluator) forward(stage int, channels mlp.Channels) {
	if stage > 0 {
		copy(e.inputs[stage], e.inputs[0])
	}
	e.passes[stage].Forward(e.output(stage), e.inputs[stage], channels)
}

func (e *Evaluator) output(stage int) mlp.Tile {
	return e.stack.planes.Slice(e.inputs[stage+1], e.features, e.features+e.stack.outputs)
}
