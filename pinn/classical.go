package pinn

import (
	"context"
	"maps"

	"github.com/stackpinn/stackpinn/fourdvar"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/pinn/loss"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

// Classical is how 4D-Var did, on the readings that trained the network.
type Classical struct {
	// Misfit and HeldBackMisfit are root mean square errors, as in [Verdict].
	Misfit, HeldBackMisfit float64
	// Parameters holds those that it fitted.
	Parameters map[string]float64
	// Noise is the estimated standard deviation of the readings' errors.
	Noise float64
	// Started says that the network began from those parameters, and Leaned that the model
	// draws on an ensemble of 4D-Var where the law and the readings leave the state open.
	Started, Leaned bool
}

// classicalFit is what a classical method finds before the network trains.
type classicalFit struct {
	report *Classical      // nil but for 4D-Var
	start  *classicalStart // nil unless it has parameters to give
}

// A classicalStart is what the network takes from a classical fit. A checkpoint keeps it.
type classicalStart struct {
	Parameters map[string]float64 `json:"parameters"`
	Noise      float64            `json:"noise"` // as a share of the data's range
}

// fitClassically returns nil unless the settings ask for a fit, and the readings have a part in the answer.
func fitClassically(ctx context.Context, survey *plan.Survey, s Settings) (*classicalFit, error) {
	switch {
	case survey.FullyStated() || len(survey.Readings) == 0:
	case survey.Single() && (s.Compare || s.Lean || s.Bands):
		return assimilate(ctx, survey, s)
	case !survey.Single() && s.Lean && survey.Conditioned():
		return &classicalFit{start: searchParameters(ctx, survey)}, nil
	}
	return nil, nil
}

// ofFourDVar returns its settings. A run that is cut to a trial gets a trial of it.
func (s Settings) ofFourDVar() fourdvar.Settings {
	const fullSteps, fullIterations = 2000, 100
	c, effort := fourdvar.DefaultSettings(), float64(s.Steps)/fullSteps
	if s.optimizer() == LevenbergMarquardt {
		effort = float64(min(s.Steps, s.GaussNewton.Iterations)) / fullIterations
	}
	c.Seed, c.Threads = s.Seed, s.Threads
	if effort < 1 {
		c.Cells, c.Members = max(int(effort*float64(c.Cells)), 64), max(int(effort*float64(c.Members)), 8)
	}
	return c
}

// forFourDVar returns a task of one equation with the given readings.
func forFourDVar(t inverse.Task, readings []inverse.Reading) fourdvar.Problem {
	p := fourdvar.Problem{Fit: t.Fit, Readings: make([]law.Reading, len(readings))}
	p.Problem, _ = t.Scalar()
	for i, r := range readings {
		p.Readings[i] = law.Reading{T: r.T, X: r.X, U: r.Value}
	}
	return p
}

// assimilate fits 4D-Var to the readings that will train the network, and scores it on the others.
func assimilate(ctx context.Context, survey *plan.Survey, s Settings) (*classicalFit, error) {
	kept, heldBack := survey.HoldBack(s.HoldBack)
	a, err := fourdvar.Solve(ctx, forFourDVar(survey.Task, kept), s.ofFourDVar())
	if err != nil {
		return nil, err
	}
	misses := make([]float64, len(heldBack))
	a.Predict(misses, inverse.Points(heldBack))
	for i, r := range heldBack {
		misses[i] -= r.Value
	}
	fit := &classicalFit{report: &Classical{
		Misfit: a.Misfit, HeldBackMisfit: numeric.RootMeanSquare(misses), Parameters: a.Parameters, Noise: a.Noise,
	}}
	if len(survey.Fit) == 0 || !fitsWell(a, survey) {
		return fit, nil
	}
	fit.start = &classicalStart{Parameters: maps.Clone(a.Parameters), Noise: a.Noise / survey.Ranges[0]}
	if !survey.FitsViscosity() {
		return fit, nil
	}
	// Below the scheme's own diffusion, a fitted viscosity means little.
	fitted, err := plan.New(ctx, survey.With(a.Parameters))
	if err != nil {
		return nil, err
	}
	diffusion := plan.TopSpeed(fitted.Speeds) * survey.Domain.X.Length() / float64(2*a.Cells)
	if fitted.Viscosity < diffusion {
		fit.start.Parameters[inverse.Viscosity] = min(survey.Viscosity, diffusion)
	}
	return fit, nil
}

// fitsWell reports whether an analysis misses the readings by little more than their noise.
func fitsWell(a *fourdvar.Analysis, survey *plan.Survey) bool {
	span := survey.States[0].Length()
	noise, scheme := 1.5*min(a.Noise, 0.1*span), 0.06*span
	return a.Misfit*a.Misfit <= noise*noise+scheme*scheme
}

// apply returns the survey with the start's parameters as its first guesses, and what the loss takes
// from the start. Coupled equations are also drawn toward its finite-volume solution.
func (c *classicalStart) apply(ctx context.Context, survey *plan.Survey) (*plan.Survey, *loss.Classical, error) {
	survey, err := plan.New(ctx, survey.With(c.Parameters))
	if err != nil {
		return nil, nil, err
	}
	classical := &loss.Classical{Noise: c.Noise}
	if survey.Single() {
		return survey, classical, nil
	}
	settings := godunov.DefaultSettings()
	settings.Times, settings.Order = 401, 2
	solution, err := godunov.SolveSystem(ctx, survey.Problem, settings, nil)
	if err != nil {
		return nil, nil, err
	}
	classical.Solution = solution.Fields
	return survey, classical, nil
}

// addClassical tells how a classical fit did, and adds what an ensemble of them or the finite
// volumes give. Enclosed says that the data fix the state. Its only error is the context's.
func (r *Result) addClassical(ctx context.Context, survey *plan.Survey, s Settings, fit *classicalFit, started, enclosed bool) error {
	const slightNoise = 0.005 // of the range, below which readings along every edge fix the state
	v := &r.Verdict
	switch {
	case !survey.Single():
		if started {
			v.Notices.Notef(notice.Leaned, "the network started from the parameters that a wide search by finite volumes "+
				"found, and leans on their solution")
		}
		if !survey.FullyStated() {
			v.Notices.Notef(notice.NoClassical, "4D-Var and its bands do not yet apply to systems, so there is no "+
				"classical rival to compare with")
		}
		if s.Bands {
			v.Notices.Warnf(notice.NoBand, "there is no band: bands do not yet apply to systems")
		}
		return nil
	case fit == nil && s.Bands:
		return r.bandOfReference(ctx, survey)
	case fit == nil:
		return nil
	}

	c := fit.report
	r.Classical, c.Started = c, started
	if started {
		v.Notices.Notef(notice.Leaned, "the network started from the parameters that a wide search by 4D-Var found")
	}
	if c.HeldBackMisfit < v.HeldBackMisfit {
		v.Notices.Notef(notice.ClassicalBetter, "4D-Var predicted the held-back readings better than the network: "+
			"within %.3g, against %.3g", c.HeldBackMisfit, v.HeldBackMisfit)
	}
	open := !enclosed || c.Noise > slightNoise*survey.Ranges[0]
	return r.addEnsemble(ctx, survey, s, s.Lean && open && s.Form == Potential)
}
