package pinn

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// reviewSystem compares the model with a finite-volume solution. What the problem leaves unstated
// is taken from the model, which then shows only whether that is a solution. Its only error is the context's.
func (r *Result) reviewSystem(ctx context.Context, p SystemProblem) error {
	v, stated := &r.Verdict, p.stated()
	for _, name := range slices.Sorted(maps.Keys(r.StandardErrors)) {
		if spread := r.StandardErrors[name]; !(spread < 0.5*math.Abs(r.Model.content.Parameters[name])) {
			v.Notices.Warnf(notice.UndeterminedParameter, "%s cannot be determined from the data: its standard error is %.2g; add readings that it acts on, or fit fewer parameters", name, spread)
		}
	}
	p.Values = r.Model.content.Parameters
	if !stated {
		p.Problem = r.Model.completing(p.Problem)
	}
	c, err := compareSystem(ctx, p.Problem, r.Model)
	switch {
	case err != nil:
		v.Notices.Warnf(notice.Unconfirmed, "the model could not be checked, since finite volumes fail on this problem: %v", err)
	case stated:
		v.weigh(c, len(p.Readings) > 0)
	case c.distance > 2*wrongDistance+c.uncertainty:
		v.Notices.Warnf(notice.ReferenceMismatch, "the model is %.3g %% from the finite-volume solution that starts from its own edges, so it does not obey the law; train for longer, or give more readings", 100*c.distance)
	}
	return ctx.Err()
}

// completing returns p with the model's states along each edge of which p says nothing.
func (m *Model) completing(p system.Problem) system.Problem {
	const nodes = 1025
	times, places := field.Nodes(p.Domain.T.Min, p.Domain.T.Max, nodes), field.Nodes(p.Domain.X.Min, p.Domain.X.Max, nodes)
	along := func(t, x, knots []float64) system.State {
		state, floor := system.State{}, m.content.System.Floor
		var first []float64
		for k, c := range p.Law.Components() {
			values := m.Component(k).Field(m.Stages()-1, t, x).U
			if k == 0 {
				first = slices.Clone(values)
			}
			for i, largest := 0, slices.Max(values); i < len(values); i++ { // Bring them to states that the law allows.
				if c.Positive {
					values[i] = max(values[i], 1e-6*largest)
				} else if floor > 0 && first[i] < floor {
					values[i] *= max(first[i], 0) / floor
				}
				if traffic, ok := p.Law.(system.ARZ); ok && k == 0 {
					values[i] = min(values[i], traffic.JamDensity)
				}
			}
			state[c.Name] = law.Sampled{Knots: knots, Values: values}
		}
		return state
	}
	if len(p.Initial) == 0 {
		p.Initial = along(times[:1], places, places)
	}
	for i, end := range p.Ends() {
		if !end.Known() {
			[]*system.End{&p.Left, &p.Right}[i].State = along(times, []float64{end.X}, times)
		}
	}
	return p
}

// compareSystem is compare for a system, whose distance is that of its worst component.
func compareSystem(ctx context.Context, p system.Problem, m *Model) (c comparison, err error) {
	const count, mostUpdates = 1 << 14, 1.5e7
	points, estimates := latticeIn(p.Domain, count), make([]float64, count)
	settings := godunov.Settings{Cells: 400, Times: 41, CFL: 0.8, Order: 2}
	for {
		reference, err := godunov.AssessSystem(ctx, p, settings, points)
		if err != nil {
			return c, err
		}
		c = comparison{notices: reference.Notices}
		for k, values := range reference.Values {
			m.Component(k).Predict(estimates, points)
			// Under a large offset, an error counts against the range.
			scale := max(reference.Scales[k], min(floats.Norm(values, 1)/count, floats.Max(values)-floats.Min(values)))
			if floor := m.content.System.Floor; k > 0 && m.content.System.Law != "shallow-water" && floor > 0 {
				for i, density := range reference.Values[0] {
					if density < floor { // A vacuum has no velocity.
						estimates[i] = values[i]
					}
				}
			}
			c.distance = max(c.distance, floats.Distance(estimates, values, 1)/count/scale)
			c.uncertainty = max(c.uncertainty, reference.Errors[k]*reference.Scales[k]/scale)
		}
		if c.agrees() || c.differs() || 4*float64(settings.Cells*reference.Steps) > mostUpdates {
			return c, nil
		}
		settings.Cells *= 2
	}
}
