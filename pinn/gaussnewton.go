package pinn

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/train"
)

// GaussNewton holds the settings of the Levenberg–Marquardt method, whose
// iterations each cost about the points times the square of the weights.
type GaussNewton struct {
	// Iterations is the most to take. If the method is the optimizer, each counts
	// as a step, so Settings.Steps limits them too.
	Iterations int
	// Finish lets the method follow Adam or SOAP.
	Finish bool

	// The collocation points grow by a constant factor, from FirstPoints to Points.
	// ConditionPoints are shared by the initial state and the ends, and the tracks
	// get as many. Readings are all taken, up to twice the collocation points.
	FirstPoints, Points, ConditionPoints int
	// RedrawEvery is the number of iterations on one set of points and of lagged coefficients.
	RedrawEvery int
	// Focus, from 0 to 1, is for Settings.Adaptive, which draws more points where the slope
	// or the residual is large. At 0 their weights undo that, and at 1 all weigh the same.
	Focus float64
	// Goal ends a run under Settings.StopEarly, once the mean residual and the mean
	// misfit, as shares of the data's range, are both below it.
	Goal float64
}

// mostAutoWeights is the largest network that [Auto] gives to Levenberg–Marquardt.
// An iteration then costs about as much as a hundred steps of SOAP.
const mostAutoWeights = 2500

// candidatesPerPoint is how many points are drawn for each that is kept.
const candidatesPerPoint = 4

// resolved returns valid settings with [Auto] decided, and with Steps the most
// that the optimizer takes.
func (s Settings) resolved() Settings {
	if s.Optimizer == Auto {
		if s.Optimizer = SOAP; s.Form == Strong && s.weights() <= mostAutoWeights {
			s.Optimizer = LevenbergMarquardt
		}
	}
	if s.Optimizer == LevenbergMarquardt {
		s.Steps = min(s.Steps, s.GaussNewton.Iterations)
		s.GaussNewton.Iterations = s.Steps
	}
	return s
}

// weights counts those of a valid network, off a ring.
func (s Settings) weights() int { return newNetwork(s, false, 0, 0).build().Len() }

func (s Settings) usesGaussNewton() bool {
	return s.GaussNewton.Finish || s.resolved().Optimizer == LevenbergMarquardt
}

func (g GaussNewton) validate(weights int) error {
	switch {
	case g.Iterations < 1:
		return fmt.Errorf("there are %d Gauss–Newton iterations; give at least 1", g.Iterations)
	case min(g.FirstPoints, g.Points, g.ConditionPoints) < 1 || max(g.FirstPoints, g.Points, g.ConditionPoints) > maxPoints:
		return fmt.Errorf("the Gauss–Newton iterations have %d to %d collocation points and %d on the conditions; give from 1 to %d",
			g.FirstPoints, g.Points, g.ConditionPoints, maxPoints)
	case g.RedrawEvery < 1:
		return fmt.Errorf("the points are redrawn every %d iterations; give at least 1", g.RedrawEvery)
	case !(g.Focus >= 0 && g.Focus <= 1):
		return fmt.Errorf("the focus is %g; give from 0 to 1", g.Focus)
	case g.Goal < 0 || !numeric.Finite(g.Goal):
		return fmt.Errorf("the goal is %g; give zero or a positive number", g.Goal)
	}
	_, err := optim.NewLevenbergMarquardt(weights)
	return err
}

// gaussNewton advances state by Levenberg–Marquardt iterations, alone or as a finish.
func (t *trainer) gaussNewton(ctx context.Context, state *train.State, run train.Settings) (optim.Status, error) {
	const judgeEvery = 20
	g := t.settings.GaussNewton
	problem, err := t.loss.LeastSquares()
	if err != nil {
		return optim.Running, err
	}
	method, err := optim.NewLevenbergMarquardt(t.loss.Len())
	if err != nil {
		return optim.Running, err
	}
	method.Threads = t.settings.Threads
	run.Steps = g.Iterations
	run.Done = func(state *train.State) bool {
		return t.settings.StopEarly && state.Step > 0 && state.Step%judgeEvery == 0 && t.physics.reached(state.Params, g.Goal)
	}
	return train.RunLeastSquares(ctx, state, problem, method, train.Resampling{Every: g.RedrawEvery, Draw: t.redraw}, run)
}

// redraw renews the lagged coefficients and the points before an iteration. The
// held-back readings are scored, and join, half way.
func (t *trainer) redraw(params []float64, iteration int, rng *rand.Rand) {
	s, g := t.settings, t.settings.GaussNewton
	if 2*iteration >= g.Iterations && t.physics.holdsBack() {
		t.join(new(t.physics.testHeldBack(params)))
	}
	if s.Optimizer == LevenbergMarquardt {
		t.updateLagged(params, iteration)
	} else {
		t.updateLagged(params, s.Steps)
	}
	done := min(float64(iteration+g.RedrawEvery)/float64(g.Iterations), 1)
	count := int(math.Round(float64(g.FirstPoints) * math.Pow(float64(g.Points)/float64(g.FirstPoints), done)))
	t.drawForGaussNewton(params, count, rng)
}

// drawForGaussNewton replaces the points, with the given number for the law.
func (t *trainer) drawForGaussNewton(params []float64, count int, rng *rand.Rand) {
	s, g := t.settings, t.settings.GaussNewton
	switch {
	case s.Lambda == 0:
	case s.Adaptive:
		t.adapt(params)
		t.sampler.draw(candidatesPerPoint*count, rng)
		t.sampler.thin(count, t.physics.residualSizes(params, t.sampler.points), g.Focus, rng)
	default:
		t.sampler.draw(count, rng)
	}
	t.physics.drawDataApart(g.ConditionPoints, 2*count, rng)
	t.terms[0].Points, t.terms[0].Weights = t.sampler.points, t.sampler.weights
}
