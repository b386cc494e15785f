package pde

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/stackpinn/stackpinn/internal/training"
)

// widths are those that a network's layers go through. An iteration on the last takes about two seconds.
var widths = []int{8, 12, 16, 20, 24, 32}

const (
	depth           = 4
	roundIterations = 100
	thinnestLayer   = 1e-4
)

// A fit is a trained network.
type fit struct {
	*network
	misfit     float64
	converged  bool
	iterations int
}

// fit trains in rounds, until the tolerance is met or the allowance spent. After a round that gains
// little the network widens, if enough is left to train a wider one.
func (r *run) fit(ctx context.Context, n *network, conditions []Condition, allowance time.Duration) (fit, error) {
	const fewestIterations, gain = 10, 2
	n.Residual = math.Inf(1)
	f, limit, damping := fit{network: n, misfit: math.Inf(1)}, r.spent+allowance, 0.0
	for {
		o := r.newObjective(f.network, conditions)
		iterations := min(max(int((limit-r.spent)/o.cost()), 1), roundIterations)
		taken, err := r.round(ctx, o, iterations, &damping)
		if err != nil {
			return f, err
		}
		f.iterations += taken
		before, trusted := f.Residual, r.trust == 1
		r.assess(&f, o)
		if f.converged || limit-r.spent < fewestIterations*o.cost() {
			return f, ctx.Err()
		}
		foundNoise := trusted && r.trust < 1 // which was what held the residual up
		if f.Layer == 0 && o.needsLayer() {
			f.Layer = thinnestLayer
		}
		if gain*f.Residual > before && !foundNoise {
			f.network = r.widen(f.network, conditions, limit-r.spent)
		}
	}
}

// widen returns the network with the next width, if the allowance pays for a round on that, and else as it is.
func (r *run) widen(n *network, conditions []Condition, allowance time.Duration) *network {
	next := slices.Index(widths, n.Hidden[0]) + 1
	if next == len(widths) {
		return n
	}
	wider := n.widened(widths[next], r.settings.Seed+r.rounds)
	if r.newObjective(wider, conditions).cost()*roundIterations > allowance {
		return n
	}
	return wider
}

// round takes at most so many iterations, and leaves the outcome in the objective's network.
func (r *run) round(ctx context.Context, o *objective, iterations int, damping *float64) (taken int, err error) {
	r.rounds++
	inside, onEach := o.points()
	s := training.Settings{
		Method: training.LevenbergMarquardt, Steps: iterations, StopEarly: true, JudgeEvery: 10, Damping: *damping,
		CollocationPoints: inside, DataPoints: onEach,
		GaussNewton: training.GaussNewton{
			Iterations: iterations, FirstPoints: inside, Points: inside, ConditionPoints: onEach,
			RedrawEvery: 5, Goal: r.settings.Tolerance,
		},
		Seed: r.settings.Seed + r.rounds<<32, Threads: r.settings.Threads,
	}
	var state training.State
	trainer, err := training.New(o, s, &state)
	if err != nil {
		return 0, err
	}
	_, course, err := trainer.Run(ctx, training.Hooks{})
	if err != nil {
		return 0, err
	}
	*damping = state.Main.Optimizer[0]
	r.spent += time.Duration(course.Iterations) * o.cost()
	return course.Iterations, nil
}

// assess judges a fit after a round.
//
// A misfit that no longer falls is the readings' noise. They then weigh less, so that the
// equations can hold to the tolerance.
func (r *run) assess(f *fit, o *objective) {
	const stalled = 0.9
	before, tolerance := f.misfit, r.settings.Tolerance
	f.Residual, f.misfit = o.judge(f.Params)
	noisy := f.misfit > max(tolerance, stalled*before)
	f.converged = f.Residual <= tolerance && (f.misfit <= tolerance || noisy)
	if noisy && f.Residual > tolerance {
		r.trust *= max(tolerance/f.Residual/2, 0.01)
	}
	if r.settings.Progress != nil {
		r.settings.Progress(Progress{f.Domain.T, len(f.Params), f.iterations, f.Residual, r.spent})
	}
}

// points returns how many an iteration takes inside the domain, and on each condition. They give
// somewhat more residuals than there are weights.
func (o *objective) points() (inside, onEach int) {
	const (
		spare          = 400 // lest a small network fit the points and not the gaps between them
		forEquations   = 1.2 // residuals for each weight
		forConditions  = 0.7 // the same, at most
		perDimension   = 1.0 / 6
		fewestOnPoints = 8 // where a side is a point
	)
	weights := float64(len(o.Params)/(1+o.Blocks) + spare)
	share := min(perDimension*float64(len(o.Domain.slopes())-1), forConditions/float64(max(o.conditions(), 1)))
	return int(forEquations * weights / float64(len(o.problem.Equations))), fewestOnPoints + int(share*weights)
}

// conditions returns the number of those that have a side.
func (o *objective) conditions() (count int) {
	for _, t := range o.terms {
		if t.condition != nil && t.condition.On&o.Domain.sides() != 0 {
			count++
		}
	}
	return count
}

// cost returns the time that an iteration counts for: the normal equations and their factor, and the
// passes through the network. The rates are those of one core with AVX-512.
func (o *objective) cost() time.Duration {
	const operationsPerNanosecond, perPlaneAndWeight = 60, 300
	inside, onEach := o.points()
	rows := inside*len(o.problem.Equations) + onEach*o.conditions()
	for _, t := range o.terms {
		if t.readings != nil {
			rows += min(len(t.readings.points), 2*inside)
		}
	}
	m, n := float64(rows*(1+o.Blocks)), float64(len(o.Params))
	return time.Duration((m*n*n + n*n*n/3 + perPlaneAndWeight*m*n*float64(len(o.layout))) / operationsPerNanosecond)
}
