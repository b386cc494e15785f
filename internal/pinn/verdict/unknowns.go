package verdict

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// probe reads coarse solutions at the readings and over the domain.
type probe struct {
	Case
	readings []inverse.Reading
	points   []field.Point // those of the readings come first
	problem  system.Problem
	base     response
}

// response holds components as shares of their ranges.
type response struct{ read, elsewhere []float64 }

func (p *probe) solve(ctx context.Context, problem system.Problem) (r response, ok bool) {
	settings := godunov.DefaultSettings()
	settings.Cells, settings.Times, settings.Order = 100, 2, 2
	solution, err := godunov.SolveSystem(ctx, problem, settings, p.points)
	if err != nil {
		return r, false
	}
	for i, reading := range p.readings {
		r.read = append(r.read, solution.Values[reading.Component][i]/p.Ranges[reading.Component])
	}
	for _, w := range solution.Values[0][len(p.readings):] {
		r.elsewhere = append(r.elsewhere, w/p.Ranges[0])
	}
	return r, true
}

// change returns how the solution responds to a change in the problem, for each unit of a step.
func (p *probe) change(ctx context.Context, problem system.Problem, step float64) (response, bool) {
	r, ok := p.solve(ctx, problem)
	if ok {
		floats.Scale(1/step, floats.SubTo(r.read, r.read, p.base.read))
		floats.Scale(1/step, floats.SubTo(r.elsewhere, r.elsewhere, p.base.elsewhere))
	}
	return r, ok
}

// CheckUnknowns warns of each parameter and each end that the readings cannot tell.
func (c Case) CheckUnknowns(ctx context.Context) notice.List {
	if c.FullyStated() || len(c.Readings) == 0 {
		return nil
	}
	p := &probe{Case: c, readings: numeric.Thin(c.Readings, 4096), problem: c.completed()}
	p.points = append(inverse.Points(p.readings), latticeIn(c.Domain, 1024)...)
	var ok bool
	if p.base, ok = p.solve(ctx, p.problem); !ok {
		return nil // The comparison with finite volumes tells of that.
	}
	return append(p.checkEnds(ctx), p.checkParameters(ctx)...)
}

// checkEnds moves the state at each unknown end. That must show at a reading, or change little.
func (p *probe) checkEnds(ctx context.Context) (warnings notice.List) {
	const (
		step      = 0.1  // of the range
		noticed   = 0.1  // of the step
		tolerable = 0.03 // of the domain
	)
	times := field.Nodes(p.Domain.T.Min, p.Domain.T.Max, 257)
	for _, end := range p.Ends() {
		if end.Known() {
			continue
		}
		points, states := field.New(times, []float64{end.X}).Points(), make([][]float64, len(p.Ranges))
		for k := range states {
			states[k] = p.Estimate.at(points, k)
		}
		floats.AddConst(step*p.Ranges[0], states[0])
		r, ok := p.change(ctx, withEnd(p.problem, end, plan.Allowed(p.problem, times, states)), step)
		reached := numeric.MeanSize(r.elsewhere)
		if ok && reached > tolerable && floats.Norm(r.read, math.Inf(1)) < noticed {
			warnings.Warnf(notice.Underdetermined,
				"the problem is underdetermined: about %.0f %% of the domain depends on the %s boundary, which has "+
					"no condition; give it one, such as open or wall, or add readings near it",
				100*min(reached, 1), end.Name)
		}
	}
	return warnings
}

// checkParameters moves each fitted parameter. That must show at the readings beyond their misfit,
// and in a way that the other parameters cannot mimic.
func (p *probe) checkParameters(ctx context.Context) (warnings notice.List) {
	const (
		step        = 0.02
		independent = 25   // readings at most, since a model's errors at neighbours are alike
		leastMisfit = 1e-3 // which is about the error of the grid
		mimicked    = 0.02 // the share of an effect that is left
	)
	task, values := p.Task, p.Named()
	task.Problem = p.problem
	effects := make([][]float64, len(p.Fit)) // of a change by the parameter's own size
	for k, name := range p.Fit {
		size := cmp.Or(math.Abs(values[name]), math.Abs(p.Guesses[name]), 1)
		r, ok := p.change(ctx, task.With(map[string]float64{name: values[name] + step*size}).Problem, step)
		if !ok {
			return nil
		}
		effects[k] = r.read
	}
	misfit := max(numeric.RootMeanSquare(p.Misses(p.readings)), leastMisfit)
	noticed := 2 * misfit / math.Sqrt(float64(min(len(p.readings), independent)))
	for k, name := range p.Fit {
		others := slices.Delete(slices.Clone(effects), k, k+1)
		var reason string
		switch {
		case !p.spansTimeAndSpace():
			reason = "they must cover more than one time and more than one place"
		case !(numeric.RootMeanSquare(effects[k]) > noticed):
			reason = "the solution at the readings hardly depends on it beyond the misfit; " +
				"mend any poor fit, or add readings that it acts on"
		case distanceToSpan(effects[k], others) < mimicked*floats.Norm(effects[k], 2):
			reason = "the other fitted parameters can make up for it; fit fewer"
		default:
			continue
		}
		warnings.Warnf(notice.UndeterminedParameter, "%s cannot be determined from the data: %s", name, reason)
	}
	return warnings
}

// spansTimeAndSpace reports whether the data hold more than any law could explain: a single time,
// or a single sensor, fits them all.
func (c Case) spansTimeAndSpace() bool {
	first := c.Readings[0]
	if len(c.Initial) > 0 {
		first.T = c.Domain.T.Min
	}
	times := slices.ContainsFunc(c.Readings, func(r inverse.Reading) bool { return r.T != first.T })
	places := slices.ContainsFunc(c.Readings, func(r inverse.Reading) bool { return r.X != first.X })
	return times && (places || len(c.Initial) > 0 || slices.ContainsFunc(c.Ends(), system.Side.Known))
}

// distanceToSpan returns the distance from v to the span of the others.
func distanceToSpan(v []float64, others [][]float64) float64 {
	var basis [][]float64
	rest := func(v []float64) []float64 {
		v = slices.Clone(v)
		for _, unit := range basis {
			floats.AddScaled(v, -floats.Dot(v, unit), unit)
		}
		return v
	}
	for _, other := range others {
		unit := rest(other)
		if size := floats.Norm(unit, 2); size > 1e-9*floats.Norm(other, 2) {
			floats.Scale(1/size, unit)
			basis = append(basis, unit)
		}
	}
	return floats.Norm(rest(v), 2)
}

// CheckStandardErrors warns of each fitted parameter whose standard error is of its own size,
// unless the notices already do.
func (c Case) CheckStandardErrors(errors map[string]float64, notices notice.List) notice.List {
	if notices.Has(notice.UndeterminedParameter) {
		return notices
	}
	values := c.Named()
	for _, name := range c.Fit {
		if spread, known := errors[name]; known && !(spread < math.Abs(values[name])/2) {
			notices.Warnf(notice.UndeterminedParameter, "%s cannot be determined from the data: its standard error is %.2g; "+
				"add readings that it acts on, or fit fewer parameters", name, spread)
		}
	}
	return notices
}
