package verdict

import (
	"context"
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// Estimate stores a component at points of the domain.
type Estimate func(dst []float64, points []field.Point, component int)

func (e Estimate) at(points []field.Point, component int) []float64 {
	values := make([]float64, len(points))
	e(values, points, component)
	return values
}

// Case is an estimate with what it is judged by.
type Case struct {
	// Task has the estimate's own parameters, and Guesses the first guesses of the fitted ones.
	inverse.Task
	Guesses map[string]float64
	// Ranges holds that of each component, of which a misfit is a share.
	Ranges   []float64
	Estimate Estimate
}

// Report is what [Case.Judge] finds.
type Report struct {
	// The figures are NaN unless the conditions fix the solution.
	Comparison
	Notices notice.List
}

// Judge checks the estimate. Its only error is the context's.
func (c Case) Judge(ctx context.Context) (Report, error) {
	nan := math.NaN()
	r := Report{Comparison{Distance: nan, Uncertainty: nan, OfVariation: nan}, c.CheckReadings()}
	p := c.completed()
	found, err := c.compare(ctx, p)
	switch {
	case err != nil:
		r.Notices.Warnf(
			notice.Unconfirmed,
			"the model could not be checked, since finite volumes fail on this problem: %v",
			err,
		)
		return r, ctx.Err()
	case c.Conditioned():
		r.Comparison = found
		r.Notices = append(r.Notices, found.ofStated()...)
	default:
		r.Notices = append(r.Notices, found.ofCompleted()...)
	}
	r.Notices = append(r.Notices, c.CheckUnknowns(ctx)...)
	return r, ctx.Err()
}

// completed returns the problem with the estimate's states along each edge that is unknown.
func (c Case) completed() system.Problem {
	const nodes = 1025
	p, d := c.Problem, c.Domain
	if c.Conditioned() {
		return p
	}
	times, places := field.Nodes(d.T.Min, d.T.Max, nodes), field.Nodes(d.X.Min, d.X.Max, nodes)
	along := func(t, x, knots []float64) system.State {
		points, components := field.New(t, x).Points(), make([][]float64, len(c.Ranges))
		for k := range components {
			components[k] = c.Estimate.at(points, k)
		}
		return plan.Allowed(p, knots, components)
	}
	if len(p.Initial) == 0 {
		p.Initial = along(times[:1], places, places)
	}
	for _, end := range p.Ends() {
		if !end.Known() {
			p = withEnd(p, end, along(times, []float64{end.X}, times))
		}
	}
	return p
}

// withEnd returns p with a state given outside one end.
func withEnd(p system.Problem, end system.Side, state system.State) system.Problem {
	if end.Inward > 0 {
		p.Left = system.End{Kind: law.GivenState, State: state}
	} else {
		p.Right = system.End{Kind: law.GivenState, State: state}
	}
	return p
}
