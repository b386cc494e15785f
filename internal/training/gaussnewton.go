package training

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/train"
)

// CandidatesPerPoint is how many collocation points are drawn for each that
// Gauss–Newton iterations keep.
const CandidatesPerPoint = 4

// gaussNewton advances state by Levenberg–Marquardt iterations, alone or as a finish.
// It reports whether they reached their goal.
func (t *Trainer) gaussNewton(ctx context.Context, state *train.State, run train.Settings) (bool, error) {
	judgeEvery := cmp.Or(t.settings.JudgeEvery, 20)
	g := t.settings.GaussNewton
	problem, err := t.loss.LeastSquares()
	if err != nil {
		return false, err
	}
	method, err := optim.NewLevenbergMarquardt(t.loss.Len())
	if err != nil {
		return false, err
	}
	method.Threads, method.Damping = t.settings.Threads, t.settings.Damping
	run.Steps = g.Iterations
	run.Done = func(state *train.State) bool {
		due := t.settings.StopEarly && state.Step > 0 && state.Step%judgeEvery == 0
		return due && t.objective.Reached(state.Params, g.Goal)
	}
	resampling := train.Resampling{Every: g.RedrawEvery, Draw: t.redraw}
	status, err := train.RunLeastSquares(ctx, state, problem, method, resampling, run)
	return status == optim.Stopped, err
}

// finish follows Adam or SOAP with Gauss–Newton iterations, and adds them to the course.
func (t *Trainer) finish(ctx context.Context, run train.Settings, course *Course) error {
	if t.state.Finish == nil {
		t.state.Finish = &train.State{Params: slices.Clone(t.state.Main.Params)}
	}
	before := course.Steps
	inWholeRun := func(p train.Progress) train.Progress {
		return train.Progress{Step: before + p.Step, Steps: before + p.Steps, Loss: p.Loss}
	}
	if progress := run.Progress; progress != nil {
		run.Progress = func(p train.Progress) { progress(inWholeRun(p)) }
	}
	reached, err := t.gaussNewton(ctx, t.state.Finish, run)
	course.Iterations = t.state.Finish.Step
	course.Steps += course.Iterations
	course.Converged = course.Converged || reached
	for _, p := range t.state.Finish.History {
		course.History = append(course.History, inWholeRun(p))
	}
	return err
}

// redraw renews the lagged coefficients and the points before an iteration. The
// held-back readings are scored, and join, half way.
func (t *Trainer) redraw(params []float64, iteration int, rng *rand.Rand) {
	s, g := t.settings, t.settings.GaussNewton
	if 2*iteration >= g.Iterations {
		t.join(params)
	}
	if s.Method == LevenbergMarquardt {
		t.renew(params, iteration)
	} else {
		t.renew(params, s.Steps)
	}
	done := min(float64(iteration+g.RedrawEvery)/float64(g.Iterations), 1)
	growth := math.Pow(float64(g.Points)/float64(g.FirstPoints), done)
	t.drawForGaussNewton(params, int(math.Round(float64(g.FirstPoints)*growth)), rng)
}

// drawForGaussNewton replaces the points, with the given number for the equation.
func (t *Trainer) drawForGaussNewton(params []float64, count int, rng *rand.Rand) {
	s, g := t.settings, t.settings.GaussNewton
	b := Batch{Collocation: count, Data: g.ConditionPoints, Exhaustive: true, Readings: 2 * count}
	switch {
	case s.CollocationPoints == 0:
		b.Collocation = 0
		t.sampler.draw(0, rng)
	case s.Adaptive:
		t.adapt(params)
		t.sampler.draw(CandidatesPerPoint*count, rng)
		t.sampler.Thin(count, t.objective.(Fronted).Residuals(params, t.sampler.At), g.Focus, rng)
	default:
		t.sampler.draw(count, rng)
	}
	t.drawData(b, rng)
}

// StandardErrors returns those of the parameters with the given indices, in the Laplace
// approximation, or nil if it has none. It takes the loss to be the variance that the given
// number of readings share.
func (t *Trainer) StandardErrors(ctx context.Context, params []float64, indices []int, readings int) []float64 {
	const leastRidge = 1e-12
	problem, err := t.loss.LeastSquares()
	if err != nil {
		return nil
	}
	points := t.settings.GaussNewton.Points
	t.drawForGaussNewton(params, points, t.fixedRandom())
	variance := t.loss.Eval(make([]float64, len(params)), params) / float64(min(readings, 2*points))
	method := optim.LevenbergMarquardt{Threads: t.settings.Threads}
	for ridge := max(variance, leastRidge); ridge < 1; ridge *= 100 {
		covariance, err := method.Covariance(ctx, problem, params, ridge, indices)
		if err != nil {
			continue
		}
		errors := make([]float64, len(indices))
		for i := range errors {
			errors[i] = math.Sqrt(variance * covariance.At(i, i))
		}
		return errors
	}
	return nil
}
