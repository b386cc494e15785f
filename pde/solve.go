package pde

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// Settings say how far to train. The zero value has the defaults.
type Settings struct {
	// Tolerance is the [Solution.Residual] that suffices. Zero means 1e-4.
	Tolerance float64
	// Budget is about the most time that one core may take. Zero means twelve minutes. It is counted
	// in operations, and not by a clock, so that a result does not depend on the machine's load.
	Budget time.Duration

	// Blocks is the number of correction blocks after the first network, as in package stack.
	Blocks int
	// Tanh takes that for the units, in place of the sine.
	Tanh bool

	Seed    uint64
	Threads int // zero means all processors; the result does not depend on it
	// Progress, unless nil, is called after each round of iterations.
	Progress func(Progress)
}

// Progress tells how a round of iterations has left the network of one window.
type Progress struct {
	Window              Axis // of time
	Weights, Iterations int
	Residual            float64
	Spent               time.Duration // of the budget, in the whole run
}

// run is one call of [Solve].
type run struct {
	problem  *Problem
	settings Settings
	cancel   context.CancelCauseFunc

	readings []places  // by output
	least    []float64 // as in an objective
	trust    float64   // the weight of the readings
	spent    time.Duration
	rounds   uint64
}

// Solve trains until the residual is within the tolerance, or the budget is spent.
// [Solution.Converged] says which.
func Solve(ctx context.Context, p Problem, s Settings) (*Solution, error) {
	s.Tolerance, s.Budget = cmp.Or(s.Tolerance, 1e-4), cmp.Or(s.Budget, 12*time.Minute)
	if !(s.Tolerance > 0) || s.Budget < 0 || s.Blocks < 0 || s.Threads < 0 {
		return nil, errors.New("the tolerance, the budget, the blocks and the threads must not be negative")
	}
	if err := p.validate(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r := &run{problem: &p, settings: s, cancel: cancel, trust: 1}
	windows, err := r.solve(ctx)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	return r.solution(windows), nil
}

func (r *run) solve(ctx context.Context) ([]fit, error) {
	whole, err := r.prepare()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	if orders := whole.timeOrders(); r.problem.evolves() && slices.Max(orders) > 0 {
		return r.march(ctx, whole, orders)
	}
	only, err := r.fit(ctx, whole.network, r.problem.Conditions, r.settings.Budget)
	return []fit{only}, err
}

// prepare returns the objective on the whole domain, with a scaled network that has not trained.
func (r *run) prepare() (*objective, error) {
	const leastShare = 1.0 / 30 // of the unit, below which an output that is nearly constant is not scaled up
	p, s := r.problem, r.settings
	rng := rand.New(rand.NewPCG(s.Seed, 0))
	if len(p.Domain.inside(probes, rng)) < probes {
		return nil, errors.New("the domain is empty: its Distance is negative in none of the box, or hardly any")
	}
	for i, c := range p.Conditions {
		if len(p.Domain.on(c, probes, rng)) == 0 {
			return nil, fmt.Errorf("condition %d holds at no point of the domain's boundary", i)
		}
	}
	r.readings = make([]places, p.outputs())
	for _, reading := range p.Readings {
		at := &r.readings[reading.Output]
		at.points, at.targets = append(at.points, reading.Point), append(at.targets, reading.Value)
	}

	n := &network{
		Domain: p.Domain, Centres: make([]float64, p.outputs()), Units: slices.Repeat([]float64{1}, p.outputs()),
		Hidden: slices.Repeat(widths[:1], depth), Blocks: s.Blocks, Tanh: s.Tanh,
	}
	n.start(len(p.Unknowns), s.Seed)
	o := r.newObjective(n, p.Conditions)
	var err error
	if r.least, err = o.findUnits(); err != nil {
		return nil, err
	}
	for k, unit := range n.Units {
		r.least[k] = max(r.least[k], leastShare*unit)
	}
	o.judge(n.Params) // for any fault of a residual
	return o, o.checkUnknowns()
}
