package stack

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/stored"
)

var modelKind = stored.Kind{Name: "stack", Newest: 1}

// modelFile is the content of a saved [Model]. docs/library.md describes it.
type modelFile struct {
	layout
	Params   []float64          `json:"params"`
	Unknowns map[string]float64 `json:"unknowns"`
}

// layout is what a file can hold of a stack.
type layout struct {
	Features int           `json:"features"`
	Outputs  int           `json:"outputs"`
	Waves    Waves         `json:"waves,omitempty"` // unless the inputs are the caller's own
	Stages   []stageLayout `json:"stages"`
}

type stageLayout struct {
	Kind   string   `json:"kind"`
	Hidden []int    `json:"hidden,omitempty"` // of a built-in stage
	Shapes [][2]int `json:"shapes,omitempty"` // of any other
}

const customKind = "custom"

var constructors = map[string]func(features int, hidden []int, outputs int) Stage{
	networkKind: Network, residualKind: Residual, howardKind: Howard,
}

func (s *Stack) layout() layout {
	l := layout{Features: s.inputs.Features(), Outputs: s.outputs}
	l.Waves, _ = s.inputs.(Waves)
	for _, stage := range s.stages {
		own := stageLayout{Kind: customKind}
		if known, ok := stage.(builtIn); ok {
			own.Kind, own.Hidden = known.describe().Kind, known.describe().Hidden
		} else {
			for _, shape := range stage.Shapes() {
				own.Shapes = append(own.Shapes, [2]int{shape.Rows, shape.Cols})
			}
		}
		l.Stages = append(l.Stages, own)
	}
	return l
}

// Save writes the model as checksummed JSON, which reads back to the same bits.
func (m *Model) Save(w io.Writer) error {
	switch {
	case m.Stack == nil || len(m.Params) < m.Stack.Len():
		return errors.New("the model lacks its stack, or some of its parameters")
	case !numeric.Finite(m.Params...):
		return errors.New("the model has parameters that are not finite")
	}
	return modelKind.Write(w, 1, modelFile{m.Stack.layout(), m.Params, m.Unknowns})
}

// Load reads a saved model whose inputs and stages all come from this package.
// Any other needs [Stack.Load].
func Load(r io.Reader) (*Model, error) {
	var file modelFile
	if err := modelKind.Read(r, &file); err != nil {
		return nil, err
	}
	if file.Waves == nil || slices.ContainsFunc(file.Stages, func(s stageLayout) bool { return s.Kind == customKind }) {
		return nil, errors.New("the stack has inputs or stages that a file cannot hold; build it again, and call its Load method")
	}
	s := &Stack{inputs: file.Waves, outputs: file.Outputs}
	for i, stage := range file.Stages {
		// Every unit has a parameter, which also keeps the sizes from overflowing.
		sizes := append([]int{file.Features, file.Outputs}, stage.Hidden...)
		if constructors[stage.Kind] == nil || len(stage.Hidden) == 0 || slices.Min(sizes) < 1 || slices.Max(sizes) > len(file.Params) {
			return nil, fmt.Errorf("the saved stack is malformed: stage %d is a %q of sizes %v", i, stage.Kind, sizes)
		}
		s.stages = append(s.stages, constructors[stage.Kind](file.Features, stage.Hidden, file.Outputs))
	}
	if err := s.assemble(); err != nil {
		return nil, fmt.Errorf("the saved stack is malformed: %w", err)
	}
	return s.model(file)
}

// Load reads a model that was saved from a stack like s. Of inputs and stages
// that are the caller's own it can compare only the sizes.
func (s *Stack) Load(r io.Reader) (*Model, error) {
	var file modelFile
	if err := modelKind.Read(r, &file); err != nil {
		return nil, err
	}
	if own := s.layout(); !reflect.DeepEqual(own, file.layout) {
		return nil, fmt.Errorf("the saved stack is %+v, but this one is %+v", file.layout, own)
	}
	return s.model(file)
}

func (s *Stack) model(file modelFile) (*Model, error) {
	if len(file.Params) < s.Len() {
		return nil, fmt.Errorf("the saved stack is malformed: it has %d of its %d parameters", len(file.Params), s.Len())
	}
	return &Model{s, file.Params, file.Unknowns}, nil
}
