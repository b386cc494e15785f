package stack

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/optim"
)

// Stack is a chain of stages with the same outputs. Its parameter vector lists
// those of the stages in order.
type Stack struct {
	inputs  InputMap
	outputs int
	stages  []Stage
	offsets []int // of each stage's parameters, and of their end

	jets   dual.Layout // nil unless the stages chose it
	planes mlp.Planes
}

// New returns the stack of the given stages. It panics if there are none, or
// if one of this package's stages does not fit its place, the features or the outputs.
func New(inputs InputMap, outputs int, stages ...Stage) *Stack {
	s := &Stack{inputs: inputs, outputs: outputs, stages: stages}
	if err := s.assemble(); err != nil {
		panic("stack: " + err.Error())
	}
	return s
}

// assemble checks the stages, and places their parameters.
func (s *Stack) assemble() error {
	if len(s.stages) == 0 || s.outputs < 1 {
		return errors.New("a stack needs a stage and an output")
	}
	s.offsets, s.planes = []int{0}, mlp.Planes(mlp.Full)
	if first, _ := describe(s.stages[0]); first.Layout != nil {
		s.jets, s.planes = first.Layout, mlp.Planes(len(first.Layout))
	}
	for i, stage := range s.stages {
		if err := s.checkStage(i); err != nil {
			return fmt.Errorf("stage %d %w", i, err)
		}
		s.offsets = append(s.offsets, s.Len()+optim.Len(stage.Shapes()))
	}
	return nil
}

func (s *Stack) checkStage(i int) error {
	if s.stages[i] == nil {
		return errors.New("is nil")
	}
	if i > 0 && optim.Len(s.stages[i].Shapes()) == 0 {
		return errors.New("has no parameters, and so no α")
	}
	d, builtIn := describe(s.stages[i])
	if !builtIn {
		return nil
	}
	switch {
	case !slices.Equal(d.Layout, s.jets):
		return errors.New("has another layout of its jets than the first")
	case i == 0 && d.refines():
		return errors.New("refines an earlier stage, and so cannot come first")
	case i > 0 && !d.refines():
		return errors.New("is a plain network, which has no α and can only come first")
	case d.Features != s.inputs.Features():
		return fmt.Errorf("takes %d features, but the inputs give %d", d.Features, s.inputs.Features())
	case d.Outputs != s.outputs:
		return fmt.Errorf("has %d outputs, but the stack has %d", d.Outputs, s.outputs)
	}
	if k, ok := s.stages[i].(Kinked); ok && k.Features < 2 && (k.Plane || len(k.Anchors) > 0) {
		return errors.New("has anchors or a plane, which need the features t and x")
	}
	return nil
}

// Outputs returns the number that each stage has.
func (s *Stack) Outputs() int { return s.outputs }

// Layout returns that of the stack's jets if its first stage is a [NetworkOf], and otherwise nil.
func (s *Stack) Layout() dual.Layout { return s.jets }

// Stages returns the number of stages, which is one more than that of blocks.
func (s *Stack) Stages() int { return len(s.stages) }

// Len returns the number of parameters.
func (s *Stack) Len() int { return s.offsets[len(s.offsets)-1] }

// Shapes returns the matrices that make up the parameter vector.
func (s *Stack) Shapes() []optim.Shape {
	var shapes []optim.Shape
	for _, stage := range s.stages {
		shapes = append(shapes, stage.Shapes()...)
	}
	return shapes
}

// Init draws the first [Stack.Len] values of params. Each stage has its own
// random stream, so that stacks of different depth start alike.
func (s *Stack) Init(params []float64, start Start, seed uint64) {
	seeds := rand.New(rand.NewPCG(seed, 0))
	for i, stage := range s.stages {
		stage.Init(s.part(params, i), start, rand.New(rand.NewPCG(seeds.Uint64(), seeds.Uint64())))
	}
}

// Alphas returns |α| of each block.
func (s *Stack) Alphas(params []float64) []float64 {
	alphas := make([]float64, len(s.stages)-1)
	for i := range alphas {
		alphas[i] = math.Abs(params[s.alphaIndex(i+1)])
	}
	return alphas
}

func (s *Stack) alphaIndex(stage int) int { return s.offsets[stage+1] - 1 }

// part returns one stage's share of a parameter vector or gradient.
func (s *Stack) part(params []float64, stage int) []float64 {
	return params[s.offsets[stage]:s.offsets[stage+1]]
}
