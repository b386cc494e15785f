package gp

import (
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/stackpinn/stackpinn/internal/numerics/minimize"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// The fit works on the logarithms of the hyperparameters, relative to the
// prior's. Each kernel has four, in this order.
const (
	logDeviation = iota
	logTimeScale
	logLengthScale
	logPace
	perKernel

	wavesAt, trendAt, platoonsAt = 0, perKernel, 2 * perKernel
	standingAt, biasAt, noiseAt  = 3 * perKernel, 4 * perKernel, 5 * perKernel

	// Each logarithm has a standard normal prior. Paces move by less than that.
	paceFreedom, trendFreedom = 0.25, 0.5
)

// A Likelihood is the marginal likelihood of hyperparameters, times a log-normal
// prior. It is a composite one: its patches are treated as independent.
type Likelihood struct {
	Patches [][]Observation
	Prior   Covariance // the prior's median
	Threads int        // at least 1; the results do not depend on it

	// Timing frees the waves' pace and ties the trend to it. Otherwise the waves
	// keep the prior's pace, and the trend may follow the queues' ends either way.
	Timing bool

	posteriors []Posterior // scratch space, by patch
}

// A Fit is the most probable covariance.
type Fit struct {
	Covariance

	likelihood *Likelihood
	logs       []float64
}

// Maximize returns the maximum a posteriori hyperparameters.
func (l *Likelihood) Maximize(ctx context.Context) (Fit, error) {
	problem := minimize.Problem(ctx, l.evaluate)
	settings := optimize.Settings{
		FuncEvaluations: 45,
		Converger:       &optimize.FunctionConverge{Absolute: 2e-4, Iterations: 3},
	}
	// A line search that stalls near the optimum still leaves the best point.
	result, _ := optimize.Minimize(problem, make([]float64, noiseAt+1), &settings, &optimize.LBFGS{})
	switch {
	case ctx.Err() != nil:
		return Fit{}, ctx.Err()
	case result == nil || !numeric.Finite(result.F) || !numeric.Finite(result.X...):
		return Fit{}, ErrSingular
	}
	return Fit{l.covariance(result.X), l, result.X}, nil
}

// PaceEvidence returns by how much the log posterior falls, on average, when the
// waves' pace moves a standard deviation from the mode. The prior alone gives ½.
func (f Fit) PaceEvidence() float64 {
	l, mode := f.likelihood, f.logs
	count := 0
	for _, patch := range l.Patches {
		count += len(patch)
	}
	at := func(shift float64) float64 {
		logs := slices.Clone(mode)
		logs[wavesAt+logPace] += shift
		return l.evaluate(make([]float64, len(logs)), logs) * float64(count)
	}
	return (at(-1)+at(1))/2 - at(0)
}

// covariance returns the one that lies the given numbers of standard
// deviations from the prior.
func (l *Likelihood) covariance(logs []float64) Covariance {
	c := l.Prior
	for k, p := range c.kernels() {
		own := logs[k*perKernel:]
		p.Variance *= math.Exp(2 * own[logDeviation])
		p.TimeScale *= math.Exp(own[logTimeScale])
		p.LengthScale *= math.Exp(own[logLengthScale])
	}
	c.Platoons.Pace *= math.Exp(paceFreedom * logs[platoonsAt+logPace])
	c.Bias.Pace *= math.Exp(paceFreedom * logs[biasAt+logPace])
	if l.Timing {
		c.Waves.Pace *= math.Exp(paceFreedom * logs[wavesAt+logPace])
		c.Trend.Pace = c.Waves.Pace
	} else {
		c.Trend.Pace *= 1 + trendFreedom*logs[trendAt+logPace]
	}
	c.Noise *= math.Exp(2 * logs[noiseAt])
	return c
}

// evaluate returns the negative log posterior per observation, and stores its gradient.
func (l *Likelihood) evaluate(gradient, logs []float64) float64 {
	c := l.covariance(logs)
	values, gradients := make([]float64, len(l.Patches)), make([][]float64, len(l.Patches))
	if l.posteriors == nil {
		l.posteriors = make([]Posterior, len(l.Patches))
	}
	var workers errgroup.Group
	workers.SetLimit(l.Threads)
	for i, patch := range l.Patches {
		workers.Go(func() error {
			values[i], gradients[i] = l.posteriors[i].likelihood(&c, patch)
			return nil
		})
	}
	workers.Wait()
	clear(gradient)
	count := 0.0
	for i, patch := range l.Patches {
		floats.Add(gradient, gradients[i])
		count += float64(len(patch))
	}
	byWaves, byTrend := &gradient[wavesAt+logPace], &gradient[trendAt+logPace]
	gradient[platoonsAt+logPace] *= paceFreedom * c.Platoons.Pace
	gradient[biasAt+logPace] *= paceFreedom * c.Bias.Pace
	if l.Timing {
		*byWaves, *byTrend = (*byWaves+*byTrend)*paceFreedom*c.Waves.Pace, 0
	} else {
		*byWaves, *byTrend = 0, *byTrend*trendFreedom*l.Prior.Trend.Pace
	}
	gradient[standingAt+logPace] = 0
	floats.Add(gradient, logs)
	floats.Scale(1/count, gradient)
	return (floats.Sum(values) + floats.Dot(logs, logs)/2) / count
}

// likelihood conditions p on a patch, and returns ½ yᵀK⁻¹y + ½ log |K| and its gradient, which is
// ½ Σ (K⁻¹ - wwᵀ) ∘ ∂K with w = K⁻¹y. The entries for paces are
// derivatives by the paces themselves. The value is +Inf if K is singular.
func (p *Posterior) likelihood(c *Covariance, patch []Observation) (value float64, gradient []float64) {
	gradient = make([]float64, noiseAt+1)
	if p.Condition(c, patch) != nil {
		return math.Inf(1), gradient
	}
	precision := p.precision()
	for i, u := range patch {
		row := precision.Row(i)[i:]
		floats.AddScaled(row, -p.Weights[i], p.Weights[i:])
		gradient[noiseAt] += row[0] * (c.NoiseOf(u) - jitter)
		row[0] /= 2 // every other pair stands for two
		for k, kernel := range c.kernels() {
			if kernel.Variance == 0 {
				continue
			}
			around, own := kernel.around(u.T, u.X), gradient[k*perKernel:]
			sums := around.Sums(row, p.T[i:], p.X[i:])
			own[logDeviation] += 2 * sums.Value
			own[logTimeScale] += sums.AA
			own[logLengthScale] += sums.BB
			own[logPace] += sums.AB * kernel.LengthScale / kernel.TimeScale
		}
	}
	return (floats.Dot(p.values, p.Weights) + p.factor.LogDet()) / 2, gradient
}
