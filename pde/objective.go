package pde

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/stack"
)

const (
	// conditionWeight stands beside the equations' 1. An error in a condition spreads over the whole domain.
	conditionWeight = 30
	// focus is how far the points that are drawn toward large residuals also count for more, from 0 to 1.
	focus = 0.5
)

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

func (o *objective) Fill(count int, rng *rand.Rand) []field.Point { return o.Domain.inside(count, rng) }

func (o *objective) Residuals(params []float64, points []field.Point) []float64 {
	return o.terms[0].misses(params, places{points: points})
}

// Renew keeps the parameters, by which the next points are drawn, and sizes the residuals anew.
func (o *objective) Renew(params []float64, _ float64) {
	o.Params = slices.Clone(params)
	o.balance()
}

// Draw draws the points of the conditions toward their large residuals, as the trainer does the equations'.
func (o *objective) Draw(b training.Batch, _ *training.Points, rng *rand.Rand) {
	for _, t := range o.terms[1:] {
		if t.readings != nil {
			t.drawn = t.draw(b.Readings, rng)
		} else if candidates := t.draw(training.CandidatesPerPoint*b.Data, rng); len(candidates.points) > 0 {
			misses, kept := t.misses(o.Params, candidates), training.Evenly(candidates.points)
			kept.Thin(b.Data, misses, focus, rng)
			t.drawn, t.loss.Weights = t.at(kept.At), kept.Weights
		}
		t.loss.Points = t.drawn.points
	}
}

func (o *objective) Reached(params []float64, goal float64) bool {
	residual, misfit := o.judge(params)
	return max(residual, misfit) <= goal
}

// judge returns the root mean square of the scaled residuals on points that training has not seen, in
// the worst of the equations and conditions. It also returns that of the readings.
func (o *objective) judge(params []float64) (residual, misfit float64) {
	const points = 2048
	rng := o.fixedRandom()
	for _, t := range o.terms {
		switch at := t.draw(points, rng); {
		case t.readings != nil:
			misfit = max(misfit, numeric.RootMeanSquare(t.misses(params, at)))
		case len(at.points) > 0:
			residual = max(residual, numeric.RootMeanSquare(t.misses(params, at)))
		}
	}
	return residual, misfit
}

func (o *objective) fixedRandom() *rand.Rand { return rand.New(rand.NewPCG(o.settings.Seed, 0)) }
