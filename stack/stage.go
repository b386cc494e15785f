package stack

import (
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/residual"
)

// Stage is one link of a stack. The first stage's inputs are the features of
// the [InputMap]; a later one's are the features followed by the outputs of the
// stage before. The last parameter of every later stage is its α.
type Stage interface {
	// Shapes returns the matrices that make up the stage's parameters.
	Shapes() []optim.Shape
	// Init draws the first parameters.
	Init(params []float64, start Start, rng *rand.Rand)
	// NewPass returns the working memory for one goroutine.
	NewPass() Pass
}

// MixedStage is a [Stage] that has a faster pass for [Loss.Mixed].
type MixedStage interface {
	Stage
	// NewMixedPass is NewPass over [mlp.Network.NewMixedPass].
	NewMixedPass() Pass
}

// Pass evaluates a stage on one tile at a time. Its methods follow [mlp.Pass].
type Pass interface {
	Load(params []float64)
	Forward(out, in mlp.Tile, channels mlp.Channels)
	// Backward stores the adjoints of the stage before, which are nil for the first.
	Backward(beforeAdjoints, outAdjoints mlp.Tile)
	Gradient(dst []float64)
}

// RowPass is a [Pass] that gives the rows of a Jacobian in one reverse pass.
// Any other takes a forward and a reverse pass for each point.
type RowPass interface {
	Pass
	// BackwardRows is Backward with the points kept apart, as in
	// [mlp.Pass.Jacobian]: it stores all of point i's gradient in rows[i]. It may
	// be called several times after one Forward.
	BackwardRows(rows mlp.Rows, beforeAdjoints, outAdjoints mlp.Tile)
}

// describe reports whether a stage is of this package, and what it is. A type
// that embeds a Kinked may compute anything, and so is not.
func describe(stage Stage) (_ description, builtIn bool) {
	switch s := stage.(type) {
	case Kinked:
		if s.Block {
			return description{kinkedBlockKind, s.Features, s.Hidden, s.Outputs, nil}, true
		}
		return description{kinkedKind, s.Features, s.Hidden, s.Outputs, nil}, true
	case interface{ describe() description }:
		return s.describe(), true
	}
	return description{}, false
}

// description holds the constructor of a built-in stage, and its arguments.
type description struct {
	Kind     string
	Features int
	Hidden   []int
	Outputs  int
	// Layout is nil unless the stage was made from a network of the caller's.
	Layout dual.Layout
}

// The kinds of built-in stage, as a file names them.
const (
	networkKind     = "network"
	residualKind    = "residual"
	howardKind      = "howard"
	kinkedKind      = "kinked"
	kinkedBlockKind = "kinked-block"
)

// refines reports whether the stage takes the outputs of an earlier one.
func (d description) refines() bool { return d.Kind != networkKind && d.Kind != kinkedKind }

func (d description) describe() description { return d }

// Start says how the first parameters are drawn.
type Start struct {
	Alpha float64 // every block's α
	Widen float64 // see [mlp.Network.Init]
	// Silent zeroes the output layer of every block's network. A random output
	// is only noise, and the quickest way to lose it is for α to fall to zero.
	Silent bool
}

// silence zeroes the output layer of a block's network, which has the given shapes.
func (s Start) silence(params []float64, network []optim.Shape) {
	if s.Silent {
		clear(params[optim.Len(network[:len(network)-1]):optim.Len(network)])
	}
}

// Network returns a first stage that is a plain network.
func Network(features int, hidden []int, outputs int) Stage {
	d := &description{networkKind, features, slices.Clone(hidden), outputs, nil}
	return networkStage{mlp.New(features, hidden, outputs), d}
}

// NetworkOf is [Network] for any activation and layout. All the stages of its stack need the
// same layout, and so do the tiles that its [InputMap] fills.
func NetworkOf(n *mlp.Network) Stage {
	return networkStage{n, &description{networkKind, n.Inputs(), nil, n.Outputs(), n.Layout()}}
}

type networkStage struct {
	*mlp.Network
	*description
}

func (s networkStage) NewPass() Pass      { return s.Network.NewPass() }
func (s networkStage) NewMixedPass() Pass { return s.Network.NewMixedPass() }

func (s networkStage) Init(params []float64, start Start, rng *rand.Rand) {
	s.Network.Init(params, start.Widen, rng)
}

// Residual returns a later stage that is a [residual.Block].
func Residual(features int, hidden []int, outputs int) Stage {
	d := &description{residualKind, features, slices.Clone(hidden), outputs, nil}
	return residualStage{residual.New(features, hidden, outputs), d}
}

// ResidualOf is [Residual] to follow a [NetworkOf]. The network takes the features and then the outputs.
func ResidualOf(n *mlp.Network) Stage {
	d := &description{residualKind, n.Inputs() - n.Outputs(), nil, n.Outputs(), n.Layout()}
	return residualStage{residual.Of(n), d}
}

type residualStage struct {
	*residual.Block
	*description
}

func (s residualStage) NewPass() Pass      { return s.Block.NewPass() }
func (s residualStage) NewMixedPass() Pass { return s.Block.NewMixedPass() }

func (s residualStage) Init(params []float64, start Start, rng *rand.Rand) {
	s.Block.Init(params, start.Alpha, start.Widen, rng)
	shapes := s.Shapes()
	start.silence(params, shapes[:len(shapes)-1]) // the last is α's
}
