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

var modelKind = stored.Kind{Name: "stack", Newest: 2}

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

	// Of a [Kinked] stage, since version 2.
	Kinks   int      `json:"kinks,omitempty"`
	Anchors []Anchor `json:"anchors,omitempty"`
	Plane   bool     `json:"plane,omitempty"`
}

const customKind = "custom"

func (s *Stack) layout() layout {
	l := layout{Features: s.inputs.Features(), Outputs: s.outputs}
	l.Waves, _ = s.inputs.(Waves)
	for _, stage := range s.stages {
		l.Stages = append(l.Stages, layoutOf(stage))
	}
	return l
}

func layoutOf(stage Stage) stageLayout {
	d, builtIn := describe(stage)
	if !builtIn || d.Layout != nil {
		return shapesOf(stage)
	}
	l := stageLayout{Kind: d.Kind, Hidden: d.Hidden}
	if kinked, ok := stage.(Kinked); ok {
		l.Kinks, l.Plane = kinked.Kinks, kinked.Plane
		for _, a := range kinked.Anchors {
			l.Anchors = append(l.Anchors, Anchor{T: a.T, X: a.X})
		}
	}
	return l
}

// shapesOf describes a stage by its matrices alone.
func shapesOf(stage Stage) stageLayout {
	l := stageLayout{Kind: customKind}
	for _, shape := range stage.Shapes() {
		l.Shapes = append(l.Shapes, [2]int{shape.Rows, shape.Cols})
	}
	return l
}

// version returns the lowest version of the file that can hold l.
func (l layout) version() int {
	if l.has(kinkedKind) || l.has(kinkedBlockKind) {
		return 2
	}
	return 1
}

func (l layout) has(kind string) bool {
	return slices.ContainsFunc(l.Stages, func(s stageLayout) bool { return s.Kind == kind })
}

// stage builds the file's stage i.
func (f modelFile) stage(i int) (Stage, error) {
	l := f.Stages[i]
	// Every unit and kink has a parameter, which also keeps the sizes from overflowing.
	sizes := append([]int{f.Features, f.Outputs, l.Kinks + 1}, l.Hidden...)
	if len(l.Hidden) == 0 || slices.Min(sizes) < 1 || slices.Max(sizes) > len(f.Params) {
		return nil, fmt.Errorf("stage %d has the sizes %v", i, sizes)
	}
	switch l.Kind {
	case networkKind:
		return Network(f.Features, l.Hidden, f.Outputs), nil
	case residualKind:
		return Residual(f.Features, l.Hidden, f.Outputs), nil
	case howardKind:
		return Howard(f.Features, l.Hidden, f.Outputs), nil
	case kinkedKind, kinkedBlockKind:
		return Kinked{
			Features: f.Features, Hidden: l.Hidden, Outputs: f.Outputs,
			Kinks: l.Kinks, Anchors: l.Anchors, Plane: l.Plane, Block: l.Kind == kinkedBlockKind,
		}, nil
	}
	return nil, fmt.Errorf("stage %d is of the unknown kind %q", i, l.Kind)
}

// Save writes the model as checksummed JSON, which reads back to the same bits.
func (m *Model) Save(w io.Writer) error {
	switch {
	case m.Stack == nil || len(m.Params) < m.Stack.Len():
		return errors.New("the model lacks its stack, or some of its parameters")
	case !numeric.Finite(m.Params...):
		return errors.New("the model has parameters that are not finite")
	}
	l := m.Stack.layout()
	return modelKind.Write(w, l.version(), modelFile{l, m.Params, m.Unknowns})
}

// Load reads a saved model whose inputs and stages all come from this package.
// Any other needs [Stack.Load].
func Load(r io.Reader) (*Model, error) {
	var file modelFile
	if err := modelKind.Read(r, &file); err != nil {
		return nil, err
	}
	if file.Waves == nil || file.has(customKind) {
		return nil, errors.New("the file holds only the sizes of the stack's inputs or stages; " +
			"build it again, and call its Load method")
	}
	s := &Stack{inputs: file.Waves, outputs: file.Outputs}
	for i := range file.Stages {
		stage, err := file.stage(i)
		if err != nil {
			return nil, fmt.Errorf("the saved stack is malformed: %w", err)
		}
		s.stages = append(s.stages, stage)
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
	own := s.layout()
	for i := range min(len(own.Stages), len(file.Stages)) {
		if file.Stages[i].Kind == customKind { // as a Kinked stage is in version 1
			own.Stages[i] = shapesOf(s.stages[i])
		}
	}
	if !reflect.DeepEqual(own, file.layout) {
		return nil, fmt.Errorf("the saved stack is %+v, but this one is %+v", file.layout, own)
	}
	return s.model(file)
}

func (s *Stack) model(file modelFile) (*Model, error) {
	if len(file.Params) < s.Len() {
		return nil, fmt.Errorf("the saved stack is malformed: it has %d of %d parameters", len(file.Params), s.Len())
	}
	return &Model{s, file.Params, file.Unknowns}, nil
}
