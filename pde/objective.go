package pde

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/stack"
)

// conditionWeight stands beside the equations' 1. An error in a condition spreads over the whole domain.
const conditionWeight = 3

// objective is the loss of one network. It is a [training.Objective] and a [training.Region].
type objective struct {
	*network
	problem  *Problem
	settings Settings
	cancel   context.CancelCauseFunc

	layout   dual.Layout
	unknowns []string
	terms    []*term // the equations first
	// least holds the least variation that each output is taken to have.
	least []float64
}

// newObjective takes a valid problem, and the conditions that hold on the network's window.
func (r *run) newObjective(n *network, conditions []Condition) *objective {
	p := r.problem
	o := &objective{
		network: n, problem: p, settings: r.settings, cancel: r.cancel, least: r.least,
		unknowns: slices.Sorted(maps.Keys(p.Unknowns)),
	}
	var wanted []dual.Derivative
	add := func(t *term, derivatives ...dual.Derivative) {
		t.objective = o
		t.asked, _ = p.Domain.layout(derivatives...)
		o.terms, wanted = append(o.terms, t), append(wanted, t.asked...)
	}

	equations, derivatives := &term{name: "an equation"}, []dual.Derivative(nil)
	for _, equation := range p.Equations {
		equations.funcs = append(equations.funcs, equation.Func)
		derivatives = append(derivatives, equation.Derivatives...)
	}
	add(equations, derivatives...)
	for i, c := range conditions {
		t := &term{name: fmt.Sprint("condition ", i), condition: &c, funcs: []residualFunc{c.Func}}
		if c.given == nil {
			add(t, append(p.Domain.slopes(), c.Derivatives...)...)
			continue
		}
		t.funcs[0] = missOf(c.given.output, c.given.derivative)
		add(t, c.given.derivative)
	}
	for output, readings := range r.readings {
		if len(readings.points) > 0 {
			add(&term{name: "a reading", readings: &readings, funcs: []residualFunc{missOf(output, dual.U)}})
		}
	}

	o.layout, _ = dual.NewLayout(wanted...)
	for _, t := range o.terms {
		t.attach()
		switch {
		case t.condition != nil:
			t.loss.Weight = conditionWeight
		case t.readings != nil:
			t.loss.Weight = r.trust
		}
	}
	return o
}

func (o *objective) Stack() *stack.Stack { return o.build(o.layout) }

func (o *objective) Terms() (terms []*stack.ResidualTerm) {
	for _, t := range o.terms {
		terms = append(terms, t.loss)
	}
	return terms
}

func (o *objective) Start() []float64 { return slices.Clone(o.Params) }

func (o *objective) Collocate(count int, rng *rand.Rand) training.Points {
	return o.terms[0].choose(count, rng)
}

// Renew keeps the parameters, by which the next points are drawn, and sizes the residuals anew.
func (o *objective) Renew(params []float64, _ float64) {
	o.Params = slices.Clone(params)
	o.balance()
}

func (o *objective) Draw(b training.Batch, _ *training.Points, rng *rand.Rand) {
	for _, t := range o.terms[1:] {
		if t.readings != nil {
			t.drawn = t.draw(b.Readings, rng)
		} else if kept := t.choose(b.Data, rng); len(kept.At) > 0 {
			t.drawn, t.loss.Weights = t.at(kept.At), kept.Weights
		}
		t.loss.Points = t.drawn.points
	}
}

func (o *objective) Reached(params []float64, goal float64) bool {
	residual, misfit := o.judge(params)
	return max(residual, misfit) <= goal
}

const judgedPoints = 2048

// judge returns the root mean square of the scaled residuals on points that training has not seen, in
// the worst of the equations and conditions. It also returns that of the readings.
func (o *objective) judge(params []float64) (residual, misfit float64) {
	rng := o.fixedRandom()
	for _, t := range o.terms {
		switch at := t.draw(judgedPoints, rng); {
		case t.readings != nil:
			misfit = max(misfit, numeric.RootMeanSquare(t.misses(params, at)))
		case len(at.points) > 0:
			residual = max(residual, t.Domain.rootMeanSquare(t.misses(params, at), at.points))
		}
	}
	return residual, misfit
}

// needsLayer reports whether a residual has gathered in a small part of the domain, as at a corner. A
// derivative above the second of a thin layer would swamp all others, so such equations never get one.
func (o *objective) needsLayer() bool {
	const gathered = 4 // times the mean size, which the root mean square is 1.25 times for noise
	if slices.ContainsFunc(o.layout, func(d dual.Derivative) bool { return d.Order() > 2 }) {
		return false
	}
	rng := o.fixedRandom()
	return slices.ContainsFunc(o.terms, func(t *term) bool {
		at := t.draw(judgedPoints, rng)
		if t.readings != nil || len(at.points) == 0 {
			return false
		}
		misses := t.misses(o.Params, at)
		return t.Domain.rootMeanSquare(misses, at.points) > gathered*stat.Mean(misses, t.Domain.shares(at.points))
	})
}

func (o *objective) fixedRandom() *rand.Rand { return rand.New(rand.NewPCG(o.settings.Seed, 0)) }
