package repro

import (
	"context"
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/roads"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/pinn"
)

// Scenario is a problem with the solution that runs are sampled from and scored
// against. Make one with [NewScenario] or [Roads].
type Scenario struct {
	Name    string
	Problem law.Problem
	Truth   *field.Field

	topSpeed float64 // of the waves at the first time and the ends
}

// NewScenario solves p, which needs an initial state, as the paper does: by
// Godunov's method on 500 cells. It keeps 201 times.
func NewScenario(ctx context.Context, name string, p law.Problem) (*Scenario, error) {
	truth, err := roads.Truth(ctx, p)
	if err != nil {
		return nil, err
	}
	s, flux := &Scenario{Name: name, Problem: p, Truth: truth}, law.Bind(p.Flux)
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, r := range roads.Boundary(truth) {
		lo, hi = min(lo, r.U), max(hi, r.U)
	}
	for _, u := range field.Nodes(lo, hi, 65) {
		if speed := math.Abs(flux(dual.Var(u)).E1); speed > s.topSpeed {
			s.topSpeed = speed
		}
	}
	return s, nil
}

// viscosities returns the paper's schedule γ (1 - (i/n)²) for n blocks. Its
// γ = 0.1 is a 75th of its top speed times its road's length.
func (s *Scenario) viscosities(blocks int) []float64 {
	viscosities := make([]float64, blocks+1)
	for i := range blocks {
		depth := float64(i) / float64(blocks)
		viscosities[i] = s.topSpeed * s.Problem.Domain.X.Length() / 75 * (1 - depth*depth)
	}
	return viscosities
}

// Roads returns the built-in scenarios, road-1 to road-4. The paper's own road
// was random and unseeded; these were drawn by its authors' recipe.
func Roads(ctx context.Context) ([]*Scenario, error) {
	scenarios := make([]*Scenario, roads.Count)
	for i := range scenarios {
		var err error
		if scenarios[i], err = NewScenario(ctx, roads.Name(i+1), roads.Problem(i+1)); err != nil {
			return nil, err
		}
	}
	return scenarios, nil
}

// Estimate returns one stage of m at the points of the truth.
func (s *Scenario) Estimate(m *pinn.Model, stage int) *field.Field {
	return m.Field(stage, s.Truth.T, s.Truth.X)
}

// Score returns the relative L2 error of each stage of m over the whole truth.
// The last is the paper's measure.
func (s *Scenario) Score(m *pinn.Model) []float64 {
	scores := make([]float64, m.Stages())
	for stage := range scores {
		scores[stage] = field.RelativeL2(s.Estimate(m, stage).U, s.Truth.U)
	}
	return scores
}
