package pinn

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/fourdvar"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/pinn/loss"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// Classical is how 4D-Var did.
type Classical struct {
	// Misfit and HeldBackMisfit are root mean square errors, as in [Verdict].
	Misfit, HeldBackMisfit float64
	// Parameters holds the constants that it fitted.
	Parameters map[string]float64
	// Noise is the estimated standard deviation of the readings' errors.
	Noise float64
	// Outliers are the readings that it left out. A network gets its estimates in their place.
	Outliers []system.Reading
	// Conclusive says that no network could be shown to be better. Either the held-back readings are predicted
	// within their noise, and show no jumps, or the waves cross the domain more often than one network can follow.
	Conclusive bool
	// Started says that the network began from those parameters, and Leaned that the model
	// draws on an ensemble of 4D-Var where the law and the readings leave the state open.
	Started, Leaned bool
}

// classicalFit is what 4D-Var finds before any network trains.
type classicalFit struct {
	*fourdvar.Analysis
	report Classical
	// survey is that of the task at the estimate, as a network takes it.
	survey   *plan.Survey
	ensemble *fourdvar.Ensemble // once it is drawn
}

// A classicalStart is what the network takes from a classical fit. A checkpoint keeps it.
type classicalStart struct {
	Parameters map[string]float64 `json:"parameters"`
	Noise      float64            `json:"noise"` // as a share of the data's range

	fit *classicalFit // or nil
}

// readingsDecide reports whether they have a part in the answer.
func readingsDecide(t inverse.Task) bool { return !t.FullyStated() && len(t.Measured) > 0 }

// ReadingsDecide reports whether a valid problem leaves something unknown that its readings must tell.
func (p SystemProblem) ReadingsDecide() bool {
	resolved, _ := p.Resolved()
	unknownEnd := slices.ContainsFunc(resolved.Ends(), func(e system.Side) bool { return !e.Known() })
	return len(p.Readings) > 0 && (len(p.Fit) > 0 || len(resolved.Initial) == 0 || unknownEnd)
}

// ofFourDVar returns its settings. A run that is cut to a trial gets a trial of it.
func (s Settings) ofFourDVar() fourdvar.Settings {
	const fullSteps, fullIterations = 2000, 100
	c, effort := fourdvar.DefaultSettings(), float64(s.Steps)/fullSteps
	if s.optimizer() == LevenbergMarquardt {
		effort = float64(min(s.Steps, s.GaussNewton.Iterations)) / fullIterations
	}
	c.Seed, c.Threads, c.HoldBack = s.Seed, s.Threads, s.HoldBack
	if effort < 1 {
		c.Updates *= effort * effort / 4
		c.Members = max(int(effort*float64(c.Members)), 8)
	}
	return c
}

// assimilate fits 4D-Var to a task's readings.
func assimilate(ctx context.Context, whole inverse.Task, s Settings, hooks Hooks) (*classicalFit, error) {
	const mostCrossings = 12 // that one network follows
	p := fourdvar.SystemProblem{Problem: whole.Stated, Readings: whole.Measured, Fit: whole.Fit}
	settings := s.ofFourDVar()
	settings.Progress = hooks.Assimilating
	a, err := fourdvar.SolveSystem(ctx, p, settings)
	if err != nil {
		return nil, err
	}
	fit := &classicalFit{Analysis: a}
	if whole.Measured, err = fit.withoutOutliers(ctx, whole.Measured); err != nil {
		return nil, err
	}
	task, err := restate(whole, a.Problem, func(points []field.Point) ([][]float64, error) {
		return a.Components(ctx, points)
	})
	if err != nil {
		return nil, err
	}
	if fit.survey, err = plan.New(ctx, task); err != nil {
		return nil, err
	}
	fit.report = Classical{
		Misfit: a.Misfit, HeldBackMisfit: fit.heldBackMisfit(), Parameters: a.Parameters, Noise: a.Noise,
		Outliers:   a.Outliers,
		Conclusive: a.AtNoise && !a.Jumps || a.Crossings > mostCrossings,
	}
	return fit, nil
}

// withoutOutliers returns the readings with the estimate in place of each.
func (c *classicalFit) withoutOutliers(ctx context.Context, readings []system.Reading) ([]system.Reading, error) {
	if len(c.Outliers) == 0 {
		return readings, nil
	}
	var points []field.Point
	for _, r := range c.Outliers {
		points = append(points, field.Point{T: r.T, X: r.X})
	}
	components, err := c.Components(ctx, points)
	if err != nil {
		return nil, err
	}
	meter, estimates, w := c.Problem.Meter(), map[system.Reading]float64{}, make([]float64, len(components))
	for i, r := range c.Outliers {
		for k := range w {
			w[k] = components[k][i]
		}
		quantity, _ := meter.Index(r.Component) // The task is valid.
		estimates[r] = meter.Read(quantity, w, points[i])
	}
	readings = slices.Clone(readings)
	for i, r := range readings {
		if estimate, ok := estimates[r]; ok {
			readings[i].Value = estimate
		}
	}
	return readings, nil
}

// heldBackMisfit returns it as a network's is measured: as errors in the components, converted by their ranges.
func (c *classicalFit) heldBackMisfit() float64 {
	meter, ranges := c.Problem.Meter(), c.survey.Ranges
	var misses []float64
	for _, r := range c.HeldBack {
		quantity, _ := meter.Index(r.Component) // The task is valid.
		k := slices.Max(append(meter.DependsOn(quantity), 0))
		value, slope := meter.Slope(quantity, k, r.Components, field.Point{T: r.T, X: r.X})
		if slope != 0 {
			misses = append(misses, (value-r.Value)/slope*ranges[0]/ranges[k])
		}
	}
	return numeric.RootMeanSquare(misses)
}

// fitsWell reports whether the analysis misses the readings by little more than their noise, and what a grid or a law
// leaves out of a real flow.
func (c *classicalFit) fitsWell() bool {
	span := c.survey.Ranges[0]
	noise, scheme := 1.5*min(c.Noise, 0.1*span), 0.1*span
	return c.Misfit*c.Misfit <= noise*noise+scheme*scheme
}

// start returns what a network should take from the fit, or nil.
func (c *classicalFit) start(guesses map[string]float64) *classicalStart {
	if len(stated(c.survey).Fit) == 0 || !c.fitsWell() {
		return nil
	}
	start := &classicalStart{Parameters: maps.Clone(c.Parameters), Noise: c.Noise / c.survey.Ranges[0]}
	// Below the scheme's own diffusion, a fitted viscosity means little.
	diffusion := plan.TopSpeed(c.survey.Speeds) * c.survey.Domain.X.Length() / float64(8*c.Cells)
	if c.survey.FitsViscosity() && c.survey.Viscosity < diffusion {
		start.Parameters[system.Viscosity] = min(guesses[system.Viscosity], diffusion)
	}
	return start
}

// forNetwork returns the survey that a network trains on. Its own unknowns are at the given first guesses.
func (c *classicalFit) forNetwork(ctx context.Context, guessed *plan.Survey) (*plan.Survey, error) {
	if !needsClassical(stated(guessed)) && len(c.Outliers) == 0 {
		return guessed, nil
	}
	guesses := guessed.Named()
	maps.DeleteFunc(guesses, func(name string, _ float64) bool { return !slices.Contains(guessed.Fit, name) })
	return plan.New(ctx, c.survey.With(guesses))
}

// apply returns the survey with the start's parameters as its first guesses, and what the loss takes
// from the start. Coupled equations are also drawn toward its finite-volume solution.
func (c *classicalStart) apply(ctx context.Context, survey *plan.Survey) (*plan.Survey, *loss.Classical, error) {
	const times, cells = 401, 500
	survey, err := plan.New(ctx, survey.With(c.Parameters))
	if err != nil {
		return nil, nil, err
	}
	classical := &loss.Classical{Noise: c.Noise}
	if survey.Single() || c.fit == nil {
		return survey, classical, nil
	}
	d := survey.Domain
	grid := field.New(field.Nodes(d.T.Min, d.T.Max, times), field.Centres(d.X.Min, d.X.Max, cells))
	components, err := c.fit.Components(ctx, grid.Points())
	for _, u := range components {
		classical.Solution = append(classical.Solution, &field.Field{T: grid.T, X: grid.X, U: u})
	}
	return survey, classical, err
}

// addClassical tells a network's result how a classical fit did, and adds what an ensemble of them or the finite
// volumes give. Enclosed says that the data fix the state. Its only error is the context's.
func (r *Result) addClassical(
	ctx context.Context,
	survey *plan.Survey,
	s Settings,
	fit *classicalFit,
	started, enclosed bool,
) error {
	const slightNoise = 0.005 // of the range, below which readings along every edge fix the state
	v := &r.Verdict
	switch {
	case fit == nil && s.Bands:
		return r.bandOfReference(ctx, stated(survey))
	case fit == nil:
		return nil
	}
	r.fit, r.Classical = fit, new(fit.report)
	c := r.Classical
	c.Started = started
	if started {
		v.Notices.Notef(notice.Leaned, "the network started from the parameters that a wide search by 4D-Var found")
	}
	if c.HeldBackMisfit < v.HeldBackMisfit {
		v.Notices.Notef(notice.ClassicalBetter, "4D-Var predicted the held-back readings better than the network: "+
			"within %.3g, against %.3g", c.HeldBackMisfit, v.HeldBackMisfit)
	}
	// What the readings cannot tell is the same for any method, and a network's own standard errors must not hide it.
	open := fit.Notices.Has(notice.UndeterminedParameter)
	v.Notices = slices.DeleteFunc(v.Notices, func(n notice.Notice) bool {
		return open && n.Kind == notice.UndeterminedParameter
	})
	for _, n := range fit.Notices {
		if n.Kind != notice.GridTooCoarse {
			v.Notices = append(v.Notices, n)
		}
	}
	for name, spread := range fit.StandardErrors {
		if r.StandardErrors == nil {
			r.StandardErrors = map[string]float64{}
		}
		if _, own := r.StandardErrors[name]; !own || open {
			r.StandardErrors[name] = math.Hypot(spread, r.Model.parameters[name]-fit.Parameters[name])
		}
	}
	leaves := !enclosed || c.Noise > slightNoise*survey.Ranges[0]
	return r.addEnsemble(ctx, s, s.Lean && leaves && s.Form == Potential && survey.Single() && fit.Jumps)
}
