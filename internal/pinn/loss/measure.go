package loss

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

// Misfits and mean residuals are shares of the data's range.

// mostMeasured is the most readings at which a misfit is taken.
const mostMeasured = 1 << 16

// lastStage returns its evaluation, with the unknowns set to those of params.
func (o *Objective) lastStage(params []float64, channels mlp.Channels) training.Evaluation {
	o.set(params)
	return training.Evaluation{
		Stack: o.stack, Params: params, Stage: o.shape.Blocks, Channels: channels, Threads: o.settings.Threads,
	}
}

// States returns each scaled variable at scaled points.
func (o *Objective) States(params []float64, points []field.Point) [][]float64 {
	states := make([][]float64, len(o.Units))
	for k := range states {
		states[k] = make([]float64, len(points))
	}
	o.lastStage(params, o.form.Channels()).Each(points, func(s *stack.Sample) {
		for k := range states {
			states[k][s.Index] = o.variableIn(s, 0, k).Real
		}
	})
	return states
}

// Residuals returns the residual of one equation at scaled points, and the norm of several.
func (o *Objective) Residuals(params []float64, points []field.Point) []float64 {
	return o.residuals(params, points, o.added[o.shape.Blocks])
}

// residuals takes so much artificial viscosity.
func (o *Objective) residuals(params []float64, points []field.Point, added float64) []float64 {
	return o.lastStage(params, mlp.Full).Values(points, func(s *stack.Sample) float64 {
		r := o.workIn(s).residuals(o.outputs())
		o.inviscid(r, s)
		o.diffuse(r, s, added)
		size := r[0].Real
		for _, each := range r[1:] {
			size = math.Hypot(size, each.Real)
		}
		return size
	})
}

// ResidualMap returns the residual with the equation's own viscosity alone, on a grid over the domain.
func (o *Objective) ResidualMap(params []float64) *field.Field {
	const times, cells = 101, 256
	d := o.Domain
	grid := field.New(field.Nodes(d.T.Min, d.T.Max, times), field.Centres(d.X.Min, d.X.Max, cells))
	grid.U = o.residuals(params, field.New(field.Nodes(-1, 1, times), field.Centres(-1, 1, cells)).Points(), 0)
	return grid
}

// meanResidual returns the error in the state that the residual makes in the time that a wave takes
// to cross, or in the whole time if that is shorter.
func (o *Objective) meanResidual(params []float64) float64 {
	residuals := o.residuals(params, training.Lattice(8192), 0)
	return numeric.MeanSize(residuals) / o.tuning.span / max(1, plan.TopSpeed(o.speeds))
}

// misses returns the model's errors at targets.
func (o *Objective) misses(params []float64, q quantity, targets []target) []float64 {
	return o.lastStage(params, q.reads).Values(inverse.Points(targets), func(s *stack.Sample) float64 {
		return q.miss(s, targets[s.Index]).Real / o.tuning.span
	})
}

// readingMisses returns the errors that the clipped model makes.
func (o *Objective) readingMisses(params []float64, readings []inverse.Reading) []float64 {
	targets := slices.Clone(numeric.Thin(readings, mostMeasured))
	for i, t := range targets {
		targets[i].Point = o.Point(t.Point)
	}
	misses := o.misses(params, o.component(), targets)
	if o.single == nil {
		return misses
	}
	if limits, span := o.single.limits(), o.survey.Ranges[0]; limits != nil {
		for i, t := range targets {
			misses[i] = (network.Clamp(t.Value+misses[i]*span, *limits) - t.Value) / span
		}
	}
	return misses
}

// conditionMisses returns the errors at evenly spread targets of a set, and zero where it has none.
func (o *Objective) conditionMisses(params []float64, set *targetSet, count int) []float64 {
	var targets []target
	for _, fraction := range field.Centres(0, 1, count) {
		if t, ok := set.at(fraction); ok {
			targets = append(targets, t)
		}
	}
	return append(o.misses(params, set.quantity, targets), make([]float64, count-len(targets))...)
}

// dataMisses returns the errors at the readings and the initial state, and those along each end.
func (o *Objective) dataMisses(params []float64) (data []float64, ends [][]float64) {
	data = o.readingMisses(params, o.readings)
	for _, set := range o.targets.initial {
		data = append(data, o.conditionMisses(params, set, 1000)...)
	}
	for _, set := range o.targets.ends {
		ends = append(ends, o.conditionMisses(params, set, endKnots))
	}
	return data, ends
}

// Misfit returns the root mean square error at the readings that train and the conditions, or NaN
// if there are none.
func (o *Objective) Misfit(params []float64) float64 {
	data, ends := o.dataMisses(params)
	return numeric.RootMeanSquare(append(data, slices.Concat(ends...)...))
}

// TestHeldBack implements [training.Objective].
func (o *Objective) TestHeldBack(params []float64) training.HeldBackTest {
	if len(o.heldBack) == 0 {
		return training.HeldBackTest{}
	}
	return training.HeldBackTest{
		Readings: len(o.heldBack),
		HeldBack: numeric.RootMeanSquare(o.readingMisses(params, o.heldBack)),
		Trained:  numeric.RootMeanSquare(o.readingMisses(params, o.readings)),
	}
}

// Converged implements [training.Objective].
func (o *Objective) Converged(params []float64) bool {
	const onEnds = 0.04 // where a shock that leaves keeps the misfit up
	return o.within(params, o.tuning.residual, o.tuning.misfit, onEnds)
}

// Reached implements [training.Objective].
func (o *Objective) Reached(params []float64, goal float64) bool {
	return o.within(params, goal, goal, goal)
}

func (o *Objective) within(params []float64, residual, misfit, onEnds float64) bool {
	if !(o.meanResidual(params) < residual) {
		return false
	}
	data, ends := o.dataMisses(params)
	missed := func(misses []float64) bool { return numeric.MeanSize(misses) > onEnds }
	if numeric.MeanSize(data) > misfit || slices.ContainsFunc(ends, missed) {
		return false
	}
	if o.single == nil {
		return true
	}
	// A jump that should be a fan leaves no residual.
	grid := field.New(field.Nodes(-1, 1, 101), field.Centres(-1, 1, 256))
	grid.U = o.States(params, grid.Points())[0]
	return o.single.entropyViolation(grid) < o.tuning.entropy
}

// StandardErrors returns those of the fitted parameters in the Laplace approximation, or nil. That
// needs Gauss–Newton steps, and does not hold for the tracks of a single potential.
func (o *Objective) StandardErrors(ctx context.Context, t *training.Trainer, params []float64) map[string]float64 {
	fitted := slices.Clone(o.fitted)
	if o.fittedViscosity != nil {
		fitted = append(fitted, o.fittedViscosity)
	}
	if len(fitted) == 0 || !o.settings.GaussNewton || o.single != nil && o.form == network.Potential {
		return nil
	}
	var indices []int
	for _, p := range fitted {
		p.prior = guessPrior // One from a classical fit holds a parameter in place, and is no evidence.
		indices = append(indices, o.stack.Len()+p.slot)
	}
	shifts := t.StandardErrors(ctx, params, indices, len(o.readings))
	if shifts == nil || !numeric.Finite(floats.Sum(shifts)) {
		return nil
	}
	o.set(params)
	errors := map[string]float64{}
	for k, p := range fitted {
		errors[p.name] = shifts[k] * math.Abs(p.now.E2)
	}
	if o.fittedViscosity != nil {
		errors[system.Viscosity] /= o.ViscosityFactor()
	}
	return errors
}
