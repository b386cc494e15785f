package pinn

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/fourdvar"
	"github.com/stackpinn/stackpinn/godunov"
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
// from the solution, however fine their grid. Where readings decide it, the network stands unless
// it fails its checks and the classical estimate passes.
func Choose(ctx context.Context, p SystemProblem, s Settings, network *Result) (*Result, error) {
	const (
		within = 3 // times the finite volumes' own error, which is known to about that factor
		margin = 5 // by which they are refined below the network's distance
	)
	survey, err := p.survey(ctx)
	if err != nil {
		return nil, err
	}
	v, wanted := network.Verdict, classicalError
	indistinct := v.Distance <= within*v.ReferenceError && network.ofVariation <= classicalError
	if v.Passed() && (!survey.FullyStated() || indistinct) {
		return network, nil
	}
	if network.ofVariation/margin < wanted {
		wanted = network.ofVariation / margin
	}
	classical, err := solveClassically(ctx, survey, s, wanted)
	if err != nil {
		return network, ctx.Err()
	}
	switch {
	case !survey.FullyStated() && !classical.Verdict.Passed():
		return network, nil
	case v.Passed() && network.ofVariation < classical.ofVariation:
		return network, nil
	}
	return classical, nil
}

// SolveClassically estimates the solution without a network: by finite volumes if the conditions fix
// it, and by 4D-Var for one equation whose readings decide it. The unknown parameters of a system are
// found by a search. Of the settings it takes Bands, Seed, Threads and the effort that Steps asks for.
//
// The model holds the solution on a grid. In its verdict, Distance is what that grid loses.
func SolveClassically(ctx context.Context, p SystemProblem, s Settings) (*Result, error) {
	survey, err := p.survey(ctx)
	if err != nil {
		return nil, err
	}
	return solveClassically(ctx, survey, s, classicalError)
}

func solveClassically(ctx context.Context, survey *plan.Survey, s Settings, wanted float64) (r *Result, err error) {
	guesses := survey.Named()
	switch {
	case survey.FullyStated():
		r, err = simulate(ctx, survey, wanted)
	case survey.Single() && len(survey.Readings) > 0:
		r, err = analyse(ctx, survey, s)
	case survey.Conditioned():
		r, err = simulateFitted(ctx, survey, wanted)
	default:
		err = errors.New("no classical method applies: it needs an initial state and the boundary conditions, " +
			"or the readings of one equation")
	}
	if err != nil {
		return nil, err
	}

	v, judged := &r.Verdict, caseOf(survey, r.Model, guesses)
	v.Misfit = numeric.RootMeanSquare(judged.Misses(survey.Readings)) * survey.Ranges[0]
	v.Notices = slices.Concat(judged.CheckReadings(), v.Notices, judged.CheckUnknowns(ctx))
	v.Notices = judged.CheckStandardErrors(r.StandardErrors, v.Notices)
	switch {
	case !s.Bands || r.Model.method == FourDVar:
	case survey.Single():
		err = r.bandOfReference(ctx, survey)
	default:
		v.Notices.Warnf(notice.NoBand, "there is no band: bands do not yet apply to systems")
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	return r, nil
}

// simulate solves by finite volumes to the wanted error, or for about a minute.
func simulate(ctx context.Context, survey *plan.Survey, wanted float64) (*Result, error) {
	const tolerable = 0.02 // of the variation, with what the stored grid loses
	d := survey.Domain
	accuracy := godunov.Accuracy{Error: wanted, Updates: godunov.MinuteOfUpdates}
	reference, err := godunov.Refine(ctx, survey.Problem, accuracy, verdict.Points(d))
	if err != nil {
		return nil, err
	}
	like, settings := gridFor(d, survey.Crossings()), godunov.DefaultSettings()
	settings.Cells, settings.Order = reference.Cells, 2
	solution, err := godunov.SolveSystem(ctx, survey.Problem, settings, like.Points())
	if err != nil {
		return nil, err
	}

	r, names := newResult(), system.Names(survey.Law)
	r.Model = &Model{
		method: FiniteVolumes, domain: d, names: names, parameters: survey.Named(),
		grid: newGrid(names, like, solution.Values, survey.Viscosity),
	}
	v := &r.Verdict
	found := verdict.Compare(survey.Problem, r.Model.estimate, reference)
	v.Distance, v.ReferenceError, v.MassBalance = found.Distance, found.Uncertainty, reference.MassBalance
	r.ofVariation = math.Hypot(found.OfVariation, reference.Error)
	v.Notices = slices.DeleteFunc(reference.Notices, func(n notice.Notice) bool { return n.Kind == notice.GridTooCoarse })
	if !(r.ofVariation <= tolerable) {
		v.Notices.Warnf(notice.GridTooCoarse, "the finite volumes are about %.2g %% off on the finest grid that can be afforded "+
			"and stored; solve a shorter time", 100*r.ofVariation)
	}
	return r, nil
}

// simulateFitted is simulate at the parameters that a search finds.
func simulateFitted(ctx context.Context, survey *plan.Survey, wanted float64) (*Result, error) {
	start := searchParameters(ctx, survey)
	if start == nil {
		return nil, errors.Join(ctx.Err(), errors.New("finite volumes fail at every value of the parameters that was tried"))
	}
	fitted, err := plan.New(ctx, survey.With(start.Parameters))
	if err != nil {
		return nil, err
	}
	return simulate(ctx, fitted, wanted)
}

// analyse fits 4D-Var to all the readings.
func analyse(ctx context.Context, survey *plan.Survey, s Settings) (*Result, error) {
	a, err := fourdvar.Solve(ctx, forFourDVar(survey.Task, survey.Readings), s.ofFourDVar())
	if err != nil {
		return nil, err
	}
	fitted, err := plan.New(ctx, survey.With(a.Parameters))
	if err != nil {
		return nil, err
	}
	r, like, names := newResult(), gridFor(survey.Domain, fitted.Crossings()), system.Names(survey.Law)
	r.Model = &Model{
		method: FourDVar, domain: survey.Domain, names: names, parameters: fitted.Named(),
		grid: newGrid(names, like, [][]float64{a.Field(like.T, like.X).U}, fitted.Viscosity),
	}
	r.Classical = &Classical{Misfit: a.Misfit, HeldBackMisfit: math.NaN(), Parameters: a.Parameters, Noise: a.Noise}
	r.Verdict.MassBalance = caseOf(survey, r.Model, nil).MassBalance()
	return r, r.addEnsemble(ctx, survey, s, false)
}
