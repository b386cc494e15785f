package loss

import (
	"cmp"
	"math"

	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
)

// tuning holds the weights and the artificial viscosity of one way to train.
type tuning struct {
	span float64 // the length of the data's range, in scaled units

	// The weights of a state that is known where tracks fix the solution, at a reading elsewhere,
	// and on an end; of an end's flow or gradient; and of the potential along the tracks.
	fixed, loose, end, flow, tracks float64
	// threshold, if positive, is that of the states' pseudo-Huber loss.
	threshold float64
	// shared makes the known states share one mean. Otherwise each kind has its own.
	shared bool

	beta1, beta2 float64 // of SOAP

	// A short run has converged below this mean residual, mean misfit and entropy violation.
	residual, misfit, entropy float64

	// weigh sets the artificial viscosities, and the weights that depend on the wave speeds.
	// Remaining falls from 1 to 0 as the viscosities are annealed: early on much picks the
	// physical fronts, and later little keeps it from moving them.
	weigh func(o *Objective, remaining float64)
}

func tuningOf(form network.Form, single bool) *tuning {
	switch {
	case form == network.Strong:
		return &strongForm
	case single:
		return &singlePotential
	}
	return &coupledPotentials
}

// strongForm is that of Raissi, Perdikaris and Karniadakis (2019). Its span is that of the
// paper's densities, so that λ and the penalty mean the same.
var strongForm = tuning{
	span:  1,
	fixed: 1, loose: 1, end: 1, flow: 1, shared: true,
	beta1: 0.95, beta2: 0.99,
	residual: 1e-4, misfit: 1e-4, entropy: math.Inf(1),
	weigh: weighStrong,
}

// weighStrong takes the paper's viscosity, whose 0.1 is a 75th of its top speed times its length.
func weighStrong(o *Objective, _ float64) {
	for stage := range o.added {
		depth := o.depth(stage)
		o.added[stage] = network.Side.Length() * plan.TopSpeed(o.speeds) / 75 * (1 - depth*depth)
	}
}

// depth runs from 0 at the first stage to 1 at the last.
func (o *Objective) depth(stage int) float64 {
	if o.shape.Blocks == 0 {
		return 1
	}
	return float64(stage) / float64(o.shape.Blocks)
}

// singlePotential has the entropy solution as the slope of a viscosity solution (Crandall and
// Lions, 1983). In traffic the potential is, up to sign, the Moskowitz function (Newell, 1993).
//
// Tracks fix the solution, and the states only refine it. A reading on the wrong side of a shock
// must not rule a step. A point inside a shock gives a rare, huge gradient, best forgotten soon.
var singlePotential = tuning{
	span:  2,
	fixed: 0.001, loose: 0.05, end: 0.004, tracks: 1, threshold: 0.05, shared: true,
	beta1: 0.9, beta2: 0.9,
	residual: 4e-4, misfit: 0.002, entropy: 0.006,
	weigh: weighSinglePotential,
}

func weighSinglePotential(o *Objective, remaining float64) {
	const (
		first, last    = 2e-4, 2e-5 // the stages' viscosities, over the range of the wave speeds
		firstAnnealing = 50
		shockViscosity = 4e-4
	)
	s, term, top := o.settings, o.law, plan.TopSpeed(o.speeds)
	annealing, steepening := math.Pow(firstAnnealing, remaining), o.single.steepening()
	for stage := range o.added {
		o.added[stage] = steepening * first * math.Pow(last/first, o.depth(stage)) * annealing
	}
	o.targets.background.Weight = s.Background * annealing / firstAnnealing
	term.Weight /= max(1, top)

	confinement := 0.0
	if limits := o.single.limits(); limits != nil {
		// As a state it weighs against a flow, and so goes with the square of the speed.
		confinement = s.Confinement * max(1, top*top)
		term.limits.Min, term.limits.Max = o.Scale(0, limits.Min, 0), o.Scale(0, limits.Max, 0)
	}
	term.setCosts(s.Entropy*steepening, confinement)
	if s.Viscosities != nil {
		return
	}
	term.shockViscosity = max(cmp.Or(s.ShockViscosity, shockViscosity)*steepening-o.viscosity, 0)
	term.convexity = o.single.convexity()
	term.inAnyFront = term.convexity == 0 && s.Confinement > 0
	if term.inAnyFront {
		term.shockViscosity /= 3 // It then widens the fans too.
	}
}

// coupledPotentials are for Gauss–Newton steps, which bring every residual near zero. An error
// in a flow counts as the error in the state that waves make of it.
var coupledPotentials = tuning{
	span:  2,
	fixed: 0.1, loose: 0.025, end: 0.03, flow: 0.1, tracks: 10, threshold: 0.05,
	beta1: 0.9, beta2: 0.9,
	residual: 1e-4, misfit: 1e-4, entropy: math.Inf(1),
	weigh: weighCoupledPotentials,
}

func weighCoupledPotentials(o *Objective, remaining float64) {
	const (
		first, last = 2e-3, 1e-7 // viscosities, over the range of the wave speeds
		perStage    = 3
		threshold   = 0.02 // of the residual's pseudo-Huber loss, as a state
	)
	o.law.Weight *= o.tuning.flow / (o.carrying * o.carrying)
	o.law.threshold = threshold * o.carrying
	if o.shape.Kinks == 0 {
		return
	}
	least := cmp.Or(o.settings.ShockViscosity, last)
	viscosity := max(o.speeds.Length(), plan.TopSpeed(o.speeds)) * least * math.Pow(first/least, remaining)
	for stage := range o.added {
		o.added[stage] = viscosity * math.Pow(perStage, float64(o.shape.Blocks-stage))
	}
}
