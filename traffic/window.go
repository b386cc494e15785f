package traffic

import (
	"math"
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/stack"
)

// A window is one trained stack and the ground that it answers for.
type window struct {
	Along  taper     `json:"along"`  // over phase
	Across taper     `json:"across"` // over position
	Frame  frame     `json:"frame"`
	Speed  gp.Mean   `json:"speed"`
	Jam    gp.Mean   `json:"jam,omitzero"`    // empty if the window holds no jam
	Excess gp.Mean   `json:"excess,omitzero"` // format 1 only
	Params []float64 `json:"params"`

	Diverged bool      `json:"diverged,omitempty"` // and so has no trained block
	States   []gp.Mean `json:"states,omitempty"`   // as in road
	Rates    []gp.Mean `json:"rates,omitempty"`    // by regime
}

// A frame is the parallelogram that holds a window's samples.
type frame struct {
	Pace  float64    `json:"pace"`
	Phase [2]float64 `json:"phase"`
	X     [2]float64 `json:"x"`
}

// frameOf returns the frame of some samples, which reaches at least a metre and
// the given number of seconds beyond them.
func frameOf(samples []sample, pace, seconds float64) frame {
	nothing := [2]float64{math.Inf(1), math.Inf(-1)}
	f := frame{pace, nothing, nothing}
	for _, s := range samples {
		f.Phase = [2]float64{min(f.Phase[0], s.phase(pace)-seconds), max(f.Phase[1], s.phase(pace)+seconds)}
		f.X = [2]float64{min(f.X[0], s.x-1), max(f.X[1], s.x+1)}
	}
	return f
}

func (f frame) area() float64 { return (f.Phase[1] - f.Phase[0]) * (f.X[1] - f.X[0]) }

func (f frame) random(rng *rand.Rand) field.Point {
	x := f.X[0] + rng.Float64()*(f.X[1]-f.X[0])
	return field.Point{T: f.Phase[0] + rng.Float64()*(f.Phase[1]-f.Phase[0]) + f.Pace*x, X: x}
}

// inputs is the stack's input map. Its features are phase and position, scaled
// to [-1, 1] over the frame and held there beyond it, and the first guess.
// It serves one goroutine.
type inputs struct {
	road    *road
	window  *window
	guesses map[field.Point]firstGuess // remembered, since they cost more than the network
}

func newInputs(r *road, w *window) *inputs { return &inputs{r, w, map[field.Point]firstGuess{}} }

func (in *inputs) guess(p field.Point) firstGuess {
	g, known := in.guesses[p]
	if !known {
		g = in.road.firstGuess(in.window, p)
		in.guesses[p] = g
	}
	return g
}

// state returns the window's smooth speed and density, given its stack's output.
func (in *inputs) state(p field.Point, output float64) (speed, density float64) {
	g, c := in.guess(p), &in.road.Speed
	first, correction := c.Mean+c.Spread*(g.waves.U+g.platoons), c.Spread*(output-g.waves.U)
	if d := in.road.Density; d != nil {
		return first + correction, d.at(in.window, p, first, correction)
	}
	return first + correction, in.road.densityAt(in.window, p, smooth, first+correction)
}

const features = 3

func (*inputs) Features() int { return features }

func (in *inputs) Map(dst mlp.Tile, points []field.Point) {
	scale := func(v, byTime, byPosition float64, within [2]float64) dual.Jet {
		factor := 2 / (within[1] - within[0])
		return dual.Jet{U: min(max((v-within[0])*factor-1, -1), 1), T: byTime * factor, X: byPosition * factor}
	}
	f := in.window.Frame
	for i, p := range points {
		dst.Set(0, i, scale(p.T-f.Pace*p.X, 1, -f.Pace, f.Phase))
		dst.Set(1, i, scale(p.X, 0, 1, f.X))
		dst.Set(2, i, in.guess(p).waves)
	}
}

// An architecture is the shape of every window's stack.
type architecture struct {
	Blocks int   `json:"blocks"`
	Hidden []int `json:"hidden"`
}

func (a architecture) stack(in *inputs) *stack.Stack {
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
