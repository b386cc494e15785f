package pinn

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/fourdvar"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/internal/pinn/verdict"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/train"
)

// Hooks let a caller watch, save and continue a run. Each may be nil.
type Hooks struct {
	// Progress is called about 200 times for each window of time.
	Progress func(train.Progress)
	// Checkpoint is called at least every tenth of the run, at its end, and when
	// the context is cancelled. Its error ends the run.
	Checkpoint func([]byte) error
	// Resume is a checkpoint to continue from, with the same bits as an unbroken run. Another
	// problem or other settings give [ErrChanged]. The checkpoint of an earlier release goes
	// on from its weights, with the settings that it began with.
	Resume []byte
	// Assimilating is called after each step of 4D-Var, as [fourdvar.Settings] calls Progress.
	Assimilating func(cells int, misfit float64)
	// Classical is the result of [SolveClassically] for the same problem and settings, which is then not run again.
	Classical *Result
}

// run takes a surveyed problem through training to its verdict.
func run(ctx context.Context, survey *plan.Survey, s Settings, hooks Hooks) (*Result, error) {
	if m := len(survey.States); m > network.MostComponents {
		return nil, fmt.Errorf("%w: it has %d components, past the limit of %d", ErrUnsuited, m, network.MostComponents)
	}
	if survey.VaryingViscosity != nil {
		return nil, fmt.Errorf("%w: its viscosity varies", ErrUnsuited)
	}
	c, err := openCheckpoint(survey.Task, s, hooks)
	if err != nil {
		return nil, err
	}
	asked, guesses := s, survey.Named()
	s = c.Settings.withOptionsOf(asked)

	fit, failure := fitClassically(ctx, stated(survey), s, hooks)
	switch {
	case fit != nil:
		if survey, err = fit.forNetwork(ctx, survey); err != nil {
			return nil, err
		}
		if s.Lean && hooks.Resume == nil {
			c.Start = fit.start(guesses)
		}
		if c.Start != nil {
			c.Start.fit = fit
		}
	case needsClassical(stated(survey)):
		return nil, failure
	}
	m, err := newMarch(ctx, survey, s, c, hooks)
	if err != nil {
		return nil, err
	}
	result, diverged := m.run(ctx)
	if diverged != nil && !errors.Is(diverged, train.ErrDiverged) {
		return nil, diverged
	}

	result.Model.describe(survey.Problem, fit.functions())
	v, judged := &result.Verdict, caseOf(survey, result.Model, guesses)
	if result.Model.covers() {
		report, err := judged.Judge(ctx)
		if err != nil {
			return nil, err
		}
		v.Distance, v.ReferenceError, v.MassBalance = report.Distance, report.Uncertainty, judged.MassBalance()
		result.ofVariation = report.OfVariation
		v.Notices = append(report.Notices, v.Notices...)
	}
	if diverged != nil {
		return result, diverged
	}
	if failure != nil {
		v.Notices.Warnf(notice.NoClassical, "4D-Var could not be run, so there is no comparison, band or search "+
			"for the parameters: %v", failure)
	}
	if err := result.addClassical(ctx, survey, s, fit, c.Start != nil, m.enclosed); err != nil {
		return nil, err
	}
	v.Notices = judged.CheckStandardErrors(result.StandardErrors, v.Notices)
	if len(survey.Fit) > 0 && s.Lambda == 0 {
		v.Notices.Warnf(notice.UndeterminedParameter, "no parameter can be determined, since with lambda 0 the law is "+
			"not enforced; raise lambda")
	}
	if kept := s.differences(asked); kept != "" {
		v.Notices.Notef(notice.EarlierDefaults, "an earlier release began this run, which kept its %s", kept)
	}
	return result, nil
}

// fitClassically returns nil unless the readings have a part in the answer, and the settings or the task ask for a fit.
func fitClassically(ctx context.Context, whole inverse.Task, s Settings, hooks Hooks) (*classicalFit, error) {
	switch {
	case hooks.Classical != nil:
		return hooks.Classical.fit, nil
	case readingsDecide(whole) && (s.Compare || s.Lean || s.Bands || needsClassical(whole)):
		return assimilate(ctx, whole, s, hooks)
	}
	return nil, nil
}

// functions returns the fitted ones, of which a nil fit has none.
func (c *classicalFit) functions() []fourdvar.Function {
	if c == nil {
		return nil
	}
	return c.Functions
}

// newResult returns one of which nothing is known yet.
func newResult() *Result {
	nan := math.NaN()
	return &Result{NextSensor: nan, ofVariation: nan, Verdict: Verdict{
		Misfit: nan, HeldBackMisfit: nan, Distance: nan, ReferenceError: nan, MassBalance: nan,
	}}
}

// caseOf returns a model as it is judged.
func caseOf(survey *plan.Survey, m *Model, guesses map[string]float64) verdict.Case {
	return verdict.Case{Task: survey.With(m.parameters), Guesses: guesses, Ranges: survey.Ranges, Estimate: m.estimate}
}
