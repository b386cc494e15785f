package estimate

import (
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/stack"
)

// A Window is one trained stack and the ground that it answers for.
type Window struct {
	Along  Taper     `json:"along"`  // over phase
	Across Taper     `json:"across"` // over position
	Frame  Frame     `json:"frame"`
	Speed  gp.Mean   `json:"speed"`
	Jam    gp.Mean   `json:"jam,omitzero"`    // empty if the window holds no jam
	Excess gp.Mean   `json:"excess,omitzero"` // format 1 only
	Params []float64 `json:"params"`

	Diverged bool      `json:"diverged,omitempty"` // and so has no trained block
	States   []gp.Mean `json:"states,omitempty"`   // as in road
	Rates    []gp.Mean `json:"rates,omitempty"`    // by regime
}

// A Frame is the parallelogram that holds a window's samples.
type Frame struct {
	Pace  float64    `json:"pace"`
	Phase [2]float64 `json:"phase"`
	X     [2]float64 `json:"x"`
}

func (f Frame) Area() float64 { return (f.Phase[1] - f.Phase[0]) * (f.X[1] - f.X[0]) }

func (f Frame) Random(rng *rand.Rand) field.Point {
	x := f.X[0] + rng.Float64()*(f.X[1]-f.X[0])
	return field.Point{T: f.Phase[0] + rng.Float64()*(f.Phase[1]-f.Phase[0]) + f.Pace*x, X: x}
}

// Inputs is the stack's input map. Its features are phase and position, scaled
// to [-1, 1] over the frame and held there beyond it, and the first guess.
// It serves one goroutine.
type Inputs struct {
	Road    *Road
	Window  *Window
	guesses map[field.Point]firstGuess // remembered, since they cost more than the network
}

func NewInputs(r *Road, w *Window) *Inputs { return &Inputs{r, w, map[field.Point]firstGuess{}} }

func (in *Inputs) Guess(p field.Point) firstGuess {
	g, known := in.guesses[p]
	if !known {
		g = in.Road.FirstGuess(in.Window, p)
		in.guesses[p] = g
	}
	return g
}

// State returns the window's smooth speed and density, given its stack's output.
func (in *Inputs) State(p field.Point, output float64) (speed, density float64) {
	g, c := in.Guess(p), &in.Road.Speed
	first, correction := c.Mean+c.Spread*(g.Waves.U+g.platoons), c.Spread*(output-g.Waves.U)
	if d := in.Road.Density; d != nil {
		return first + correction, d.at(in.Window, p, first, correction)
	}
	return first + correction, in.Road.densityAt(in.Window, p, series.Smooth, first+correction)
}

const features = 3

func (*Inputs) Features() int { return features }

func (in *Inputs) Map(dst mlp.Tile, points []field.Point) {
	scale := func(v, byTime, byPosition float64, within [2]float64) dual.Jet {
		factor := 2 / (within[1] - within[0])
		return dual.Jet{U: min(max((v-within[0])*factor-1, -1), 1), T: byTime * factor, X: byPosition * factor}
	}
	f := in.Window.Frame
	for i, p := range points {
		dst.Set(0, i, scale(p.T-f.Pace*p.X, 1, -f.Pace, f.Phase))
		dst.Set(1, i, scale(p.X, 0, 1, f.X))
		dst.Set(2, i, in.Guess(p).Waves)
	}
}

// An Architecture is the shape of every window's stack.
type Architecture struct {
	Blocks int   `json:"blocks"`
	Hidden []int `json:"hidden"`
}

func (a Architecture) Stack(in *Inputs) *stack.Stack {
	stages := []stack.Stage{guessStage{}}
	for range a.Blocks {
		stages = append(stages, stack.Residual(features, a.Hidden, 1))
	}
	return stack.New(in, 1, stages...)
}

// guessStage is stage 0. It passes on the last feature, and has nothing to learn.
type guessStage struct{}

func (guessStage) Shapes() []optim.Shape                   { return nil }
func (guessStage) Init([]float64, stack.Start, *rand.Rand) {}
func (guessStage) NewPass() stack.Pass                     { return guessStage{} }
func (guessStage) Load([]float64)                          {}
func (guessStage) Backward(_, _ mlp.Tile)                  {}
func (guessStage) Gradient([]float64)                      {}

func (guessStage) Forward(out, in mlp.Tile, channels mlp.Channels) {
	copy(out.Flat(0, channels), in.Flat(features-1, channels))
}
