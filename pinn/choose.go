package pinn

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/internal/pinn/verdict"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// classicalError is the estimated error at which finite volumes are delivered, unless the network
// was closer than that.
const classicalError = 0.002

// Choose returns whichever estimate the checks trust more: network, which is the result of training
// on p with s, or that of [SolveClassically].
//
// Where the conditions fix the solution, the network stands only if finite volumes cannot tell it
// from the solution, however fine their grid. Where readings decide it, one that passes its checks goes before
// one that does not. Otherwise a network that leans on 4D-Var stands, being a blend of both, and for any other the
// held-back readings decide.
func Choose(ctx context.Context, p SystemProblem, s Settings, network *Result) (*Result, error) {
	const (
		within = 3 // times the finite volumes' own error, which is known to about that factor
		margin = 5 // by which they are refined below the network's distance
	)
	if p.ReadingsDecide() {
		return chooseByReadings(ctx, p, s, network)
	}
	survey, err := p.survey(ctx)
	if err != nil {
		return nil, err
	}
	v, wanted := network.Verdict, classicalError
	indistinct := v.Distance <= within*v.ReferenceError && network.ofVariation <= classicalError
	if !stated(survey).FullyStated() || v.Passed() && indistinct {
		return network, nil
	}
	if network.ofVariation/margin < wanted {
		wanted = network.ofVariation / margin
	}
	classical, err := simulate(ctx, survey, s, wanted)
	if err != nil || v.Passed() && network.ofVariation < classical.ofVariation {
		return network, ctx.Err()
	}
	return classical, nil
}

func chooseByReadings(ctx context.Context, p SystemProblem, s Settings, network *Result) (*Result, error) {
	v, blend := network.Verdict, network.Classical != nil && network.Classical.Leaned
	if v.Passed() && blend {
		return network, nil
	}
	var classical *Result
	var err error
	if network.fit == nil {
		classical, err = SolveClassically(ctx, p, s)
	} else {
		classical, err = network.fit.result(ctx, s)
	}
	if err != nil {
		return network, ctx.Err()
	}
	var better bool // whether the network is
	switch c := classical.Verdict; {
	case v.Passed() != c.Passed():
		better = v.Passed()
	case v.HeldBack > 0 && c.HeldBack > 0:
		// Within the noise, a few readings cannot tell two estimates apart, and the one that obeys the law exactly
		// stands.
		better = v.HeldBackMisfit < c.HeldBackMisfit && !classical.fit.AtNoise
	default:
		better = v.Misfit < c.Misfit && !classical.fit.AtNoise
	}
	if better {
		return network, nil
	}
	return classical, nil
}

// SolveClassically estimates the solution without a network: by finite volumes if the conditions fix it, and
// by 4D-Var if the readings decide it. Of the settings it takes Bands, HoldBack, Seed, Threads and the effort that
// Steps asks for.
//
// The model holds the solution on a grid. For finite volumes, the verdict's Distance is what that grid loses.
func SolveClassically(ctx context.Context, p SystemProblem, s Settings) (*Result, error) {
	return SolveClassicallyWith(ctx, p, s, Hooks{})
}

// SolveClassicallyWith is [SolveClassically] with hooks, of which it calls Assimilating.
func SolveClassicallyWith(ctx context.Context, p SystemProblem, s Settings, hooks Hooks) (*Result, error) {
	task, err := inverse.Problem(p).State()
	switch {
	case err != nil:
		return nil, err
	case readingsDecide(task):
		fit, err := assimilate(ctx, task, s, hooks)
		if err != nil {
			return nil, err
		}
		return fit.result(ctx, s)
	case !task.FullyStated():
		return nil, errors.New("no classical method applies: it needs an initial state, or readings")
	}
	survey, err := p.survey(ctx)
	if err != nil {
		return nil, err
	}
	return simulate(ctx, survey, s, classicalError)
}

// simulate solves by finite volumes to the wanted error, or for about a minute.
func simulate(ctx context.Context, survey *plan.Survey, s Settings, wanted float64) (*Result, error) {
	const tolerable = 0.02 // of the variation, with what the stored grid loses
	task, d := stated(survey), survey.Domain
	accuracy := godunov.Accuracy{Error: wanted, Updates: godunov.MinuteOfUpdates}
	reference, err := godunov.Refine(ctx, task.Problem, accuracy, verdict.Points(d))
	if err != nil {
		return nil, err
	}
	like, settings := gridFor(d, survey.Crossings()), godunov.DefaultSettings()
	settings.Cells, settings.Order = reference.Cells, 2
	solution, err := godunov.SolveSystem(ctx, task.Problem, settings, like.Points())
	if err != nil {
		return nil, err
	}

	r, names := newResult(), system.Names(survey.Law)
	r.Model = &Model{
		method: FiniteVolumes, domain: d, names: names, parameters: survey.Named(),
		grid: newGrid(names, like, solution.Values, survey.Viscosity),
	}
	r.Model.describe(task.Problem, nil)
	v, judged := &r.Verdict, caseOf(survey, r.Model, nil)
	found := verdict.Compare(task.Problem, r.Model.estimate, reference)
	v.Distance, v.ReferenceError, v.MassBalance = found.Distance, found.Uncertainty, reference.MassBalance
	v.Misfit = numeric.RootMeanSquare(judged.Misses(survey.Readings)) * survey.Ranges[0]
	r.ofVariation = math.Hypot(found.OfVariation, reference.Error)
	v.Notices = slices.DeleteFunc(reference.Notices, func(n notice.Notice) bool { return n.Kind == notice.GridTooCoarse })
	v.Notices = append(judged.CheckReadings(), v.Notices...)
	if !(r.ofVariation <= tolerable) {
		v.Notices.Warnf(
			notice.GridTooCoarse,
			"the finite volumes are about %.2g %% off on the finest grid that can be afforded "+
				"and stored; solve a shorter time",
			100*r.ofVariation,
		)
	}
	if s.Bands {
		err = r.bandOfReference(ctx, task)
	}
	return r, errors.Join(err, ctx.Err())
}

// result returns the fit as one. Where the states jump, its model moves toward the mean of an ensemble.
func (c *classicalFit) result(ctx context.Context, s Settings) (*Result, error) {
	survey := c.survey
	r, like, names := newResult(), gridForReadings(survey.Domain, c.Crossings), system.Names(survey.Law)
	values, err := c.Components(ctx, like.Points())
	if err != nil {
		return nil, err
	}
	if c.Jumps && c.fitsWell() && c.draw(ctx) == nil {
		share := c.shareOfMean()
		for k := 0; k < len(values) && share > 0; k++ {
			mean := c.ensemble.Of(k).Mean()
			floats.Scale(1-share, values[k])
			for i, at := range like.Points() {
				values[k][i] += share * mean.Interpolate(at)
			}
		}
	}
	r.fit, r.Classical, r.StandardErrors = c, new(c.report), c.StandardErrors
	r.Model = &Model{
		method: FourDVar, domain: survey.Domain, names: names, parameters: survey.Named(),
		grid: newGrid(names, like, values, survey.Viscosity),
	}
	r.Model.describe(c.Problem, c.Functions)

	v, judged := &r.Verdict, caseOf(survey, r.Model, nil)
	v.Misfit, v.HeldBack, v.HeldBackMisfit = c.Misfit, len(c.HeldBack), c.report.HeldBackMisfit
	judged.Fit = nil // The analysis tells of those.
	v.Notices = slices.Concat(judged.CheckReadings(), c.Notices, judged.CheckUnknowns(ctx))
	if err := r.addEnsemble(ctx, s, false); err != nil {
		return nil, err
	}
	return r, ctx.Err()
}
