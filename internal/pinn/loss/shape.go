package loss

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/stack"
)

// periodicInputs reports whether the network is periodic by construction. Coupled potentials are
// not, since their anchors and their plane take the inputs for t and x.
func (o *Objective) periodicInputs() bool {
	return o.Domain.Periodic && (o.single != nil || o.form == network.Strong)
}

// newShape gives the settings' layers their inputs and outputs.
func (o *Objective) newShape() network.Shape {
	shape := o.settings.Shape
	shape.BaseWidths, shape.BlockWidths = slices.Clone(shape.BaseWidths), slices.Clone(shape.BlockWidths)
	shape.Features = stack.Waves{{T: 1}, {X: 1}}
	corners := o.junctions
	if o.single == nil {
		shape.Outputs = o.outputs()
	}
	switch {
	case o.periodicInputs():
		// They turn with the mean wave, so that one which circles many times looks still.
		drift := o.single.drift()
		shape.Features = stack.Waves{
			{T: 1},
			{T: -math.Pi * drift, X: math.Pi, Sine: true},
			{T: -math.Pi * drift, X: math.Pi, Offset: math.Pi / 2, Sine: true},
		}
	case o.form == network.Strong:
	case o.single != nil:
		// The first units then slant about as the waves do.
		shape.Features[0].T = min(max(plan.TopSpeed(o.speeds), 0.5), 2)
	default:
		if shape.Kinks > 0 {
			shape.Anchors = o.anchors()
		}
		corners = plan.Merged(corners, o.bends())
	}
	for _, x := range corners {
		fold := stack.Feature{X: 1, Offset: -x}
		if o.periodicInputs() {
			fold = stack.Feature{X: math.Pi / 2, Offset: -math.Pi / 2 * x, Sine: true}
		}
		shape.Folds = append(shape.Folds, fold)
	}
	return shape
}

// frontWidth is the scaled width below which a front of the initial state counts as a jump. A
// later window starts from fronts that a network has drawn.
const frontWidth = 0.002

// anchors starts some kinks at each of the largest jumps, spread over its wave speeds. Together
// they make the jump.
func (o *Objective) anchors() (anchors []stack.Anchor) {
	const mostEach, mostInAll = 8, 24
	jumps, m := o.survey.Jumps(frontWidth), len(o.Units)
	jumps = jumps[:min(len(jumps), mostInAll/m)]
	for _, j := range jumps {
		count, span := min(mostEach, mostInAll/len(jumps)), o.waveSpeeds(j)
		if !network.Side.Contains(j.X) { // Only the waves that enter count.
			count = max(count/2, 1)
			if j.X < 0 {
				span.Min = max(span.Min, 0)
			} else {
				span.Max = min(span.Max, 0)
			}
		}
		sizes := floats.SubTo(make([]float64, m), j.Right, j.Left)
		floats.Scale(1/float64(2*count), sizes)
		for _, speed := range field.Centres(span.Min, span.Max, count) {
			anchors = append(anchors, stack.Anchor{T: j.T, X: j.X, Speed: speed, Sizes: sizes})
		}
	}
	return anchors
}

// waveSpeeds returns a scaled range that is likely to hold those of a jump. Its waves
// pass through states that are faster than either side.
func (o *Objective) waveSpeeds(j plan.Jump) law.Interval {
	const margin = 0.2
	m, e := len(o.Units), o.evaluator()
	u, speeds := make([]float64, m), make([]float64, m)
	lo, hi := math.Inf(1), math.Inf(-1)
	t, x := o.Place(j.Point)
	for _, state := range [][]float64{j.Left, j.Right} {
		for k := range u {
			u[k] = o.Origin(k, j.X) + o.Units[k]*state[k]
		}
		_ = e.Speeds(speeds, u, t, x) // Real parts serve.
		lo, hi = min(lo, speeds[0]*o.SpeedFactor()), max(hi, speeds[m-1]*o.SpeedFactor())
	}
	return law.Interval{Min: lo - margin*(hi-lo), Max: hi + margin*(hi-lo)}
}
