package fourdvar

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/exp/stats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/system"
)

// firstFit returns the unknowns at their first guesses, on the coarsest grid.
func (a *assimilation) firstFit(ctx context.Context) (*fit, error) {
	f := &fit{assimilation: a, cells: min(firstCells, a.settings.Cells/2), horizon: a.Domain.T.Max}
	f.order = 2
	if a.jumps { // The limiters of the second order put corners into the cost, at which a descent stalls.
		f.order = 1
	}
	f.outliers = make([]bool, len(a.readings))
	for _, r := range a.readings {
		f.targets = append(f.targets, r.Value)
	}
	data := slices.Clone(a.allowed)
	a.allowStates(data)
	for _, param := range a.Parameters() {
		if slices.Contains(a.Fit, param.Name) {
			u := &unknown{kind: constant, name: param.Name, positive: param.Positive, unit: 1}
			u.setNumber(param.Value)
			f.unknowns = append(f.unknowns, u)
		}
	}
	// A pilot run shows the components that nothing gives, and how many waves enter at each end.
	if err := f.runFrom(ctx, a.guessStates(nil)); err != nil {
		return nil, err
	}
	view := f.overview(ctx)
	if view == nil {
		return nil, ctx.Err()
	}
	a.takePilot(view)
	a.crossings = f.tape.Crossings
	a.allowStates(data)
	if 4*f.runWork() < cheapRun {
		f.cells = min(2*f.cells, a.settings.Cells/2)
	}
	for _, name := range a.Fit {
		if guess, ok := a.Stated.Function(name); ok {
			u := &unknown{kind: function, name: name, positive: guess.Positive, guess: guess, unit: 1}
			u.span, u.values = f.spanOfFunction(ctx, u), make([]float64, splineOrder)
			u.centre, u.level, u.smoothing, u.usual = slices.Clone(u.values), vague, usualSmoothing, usualSmoothing
			f.unknowns = append(f.unknowns, u)
		}
	}
	if err := f.runFrom(ctx, a.guessStates(view)); err != nil {
		return nil, err
	}
	f.findSpikes()
	f.assumeErrors(jumpError)
	f.measureUnits(ctx)
	f.trySteadyStart(ctx)
	return f, ctx.Err()
}

// runFrom replaces the unknown states, and runs.
func (f *fit) runFrom(ctx context.Context, states []*unknown) error {
	f.unknowns = append(slices.DeleteFunc(f.unknowns, (*unknown).isState), states...)
	f.reshape(ctx)
	return f.run(ctx)
}

// takePilot completes the sizes of the components, and sets those of the quantities.
func (a *assimilation) takePilot(view system.Rows) {
	const least = 0.1 // of its size, which is the range of one that hardly varies
	for k, values := range view {
		read := slices.ContainsFunc(a.readings, func(r reading) bool { return r.component == k })
		if !read {
			a.units[k], a.means[k] = max(a.units[k], spanOf(values).Length()), stats.Mean(values)
		}
		if a.m > 1 || a.units[k] == 0 {
			a.units[k] = max(a.units[k], least*math.Abs(a.means[k]))
		}
	}
	e, u, jacobian := a.Evaluator(), make([]float64, a.m), make([]float64, a.m*a.m)
	middle := field.Point{T: a.Domain.T.Min, X: a.Domain.X.Min + a.Domain.X.Length()/math.Phi}
	e.Conserved(u, a.means)
	e.Jacobian(jacobian, a.Law.Flux, u, middle.T, middle.X)
	if e.Speeds(u, u, middle.T, middle.X) == nil && system.ConservesComponents(a.Law) {
		// The waves of one component bring a change in the others.
		speed := max(-u[0], u[a.m-1])
		for i, slope := range jacobian {
			if k, j := i/a.m, i%a.m; k != j && speed > 0 &&
				!slices.ContainsFunc(a.readings, func(r reading) bool { return r.component == k }) {
				a.units[k] = max(a.units[k], math.Abs(slope)*a.units[j]/(2*speed))
			}
		}
	}
	for k := range a.units {
		a.units[k] = cmp.Or(a.units[k], slices.Max(a.units), 1)
	}
	a.scales = make([]float64, len(a.meter.Names()))
	for q := range a.scales {
		for k, unit := range a.units {
			if _, slope := a.meter.Slope(q, k, a.means, middle); numeric.Finite(slope) {
				a.scales[q] = max(a.scales[q], math.Abs(slope)*unit)
			}
		}
		a.scales[q] = cmp.Or(a.scales[q], 1)
	}
}

// refined returns the fit on a grid of twice the cells.
func (f *fit) refined(ctx context.Context) (*fit, error) {
	finer := f.clone()
	finer.cells, finer.damping = min(2*f.cells, f.settings.Cells), min(f.damping, 1)
	finer.findOutliers()
	finer.reshape(ctx)
	err := finer.run(ctx)
	if err != nil && f.settled {
		finer.outcome = f.outcome
		err = cmp.Or(finer.unsettle(ctx), finer.run(ctx))
	}
	if err != nil {
		return nil, err
	}
	return finer, finer.weighGrid(ctx, f)
}
