package traffic

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"
)

const (
	patchSize   = 180 // samples whose joint likelihood is taken
	mostPatches = 12
	// typicalPace is that of jam waves on most freeways, 18 km/h upstream.
	typicalPace = -kmh / 18
)

// The fit works on the logarithms of a covariance's values, relative to the
// prior's. Each pattern has four, in this order.
const (
	logDeviation = iota
	logDuration
	logReach
	logPace
	perPattern

	wavesAt, trendAt, platoonsAt, noiseAt = 0, perPattern, 2 * perPattern, 4 * perPattern

	// Each logarithm has a standard normal prior. Paces move by less than that.
	paceFreedom, trendFreedom = 0.25, 0.5
)

// likelihood is the posterior density of a covariance, given patches of
// samples that are treated as independent.
type likelihood struct {
	patches  [][]sample
	quantity quantity
	prior    covariance
	threads  int

	// timing frees the waves' pace and ties the trend to it. Otherwise the waves
	// keep the prior's pace, and the trend may follow the queues' ends either way.
	timing bool
}

func newLikelihood(s *survey, q quantity, wavePace float64, threads int) *likelihood {
	return &likelihood{patches: choosePatches(patchesOf(s, q), q), quantity: q, prior: priorCovariance(s, q, wavePace), threads: threads}
}

// fit returns the most probable covariance.
func (l *likelihood) fit(ctx context.Context) (covariance, error) {
	logs, err := l.mode(ctx)
	if err != nil {
		return covariance{}, err
	}
	return l.covariance(logs), nil
}

// mode returns the logarithms of the most probable covariance.
func (l *likelihood) mode(ctx context.Context) ([]float64, error) {
	// gonum asks for the value and the gradient apart; they share their work.
	var at, gradient []float64
	var value float64
	evaluate := func(logs []float64) {
		if !slices.Equal(at, logs) {
			at = slices.Clone(logs)
			value, gradient = l.evaluate(logs)
		}
	}
	problem := optimize.Problem{
		Func:   func(logs []float64) float64 { evaluate(logs); return value },
		Grad:   func(dst, logs []float64) { evaluate(logs); copy(dst, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	settings := optimize.Settings{FuncEvaluations: 45, Converger: &optimize.FunctionConverge{Absolute: 2e-4, Iterations: 3}}
	// A line search that stalls near the optimum still leaves the best point.
	result, _ := optimize.Minimize(problem, make([]float64, noiseAt+1), &settings, &optimize.LBFGS{})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case result == nil || math.IsInf(result.F, 0):
		return nil, errSingular
	}
	return result.X, nil
}

// paceEvidence returns by how much the log posterior falls, on average, when the
// waves' pace moves a standard deviation from the mode. The prior alone gives ½.
func (l *likelihood) paceEvidence(mode []float64) float64 {
	count := 0
	for _, patch := range l.patches {
		count += len(patch)
	}
	at := func(shift float64) float64 {
		logs := slices.Clone(mode)
		logs[wavesAt+logPace] += shift
		value, _ := l.evaluate(logs)
		return value * float64(count)
	}
	return (at(-1)+at(1))/2 - at(0)
}

// priorCovariance scales a typical freeway's covariance to the survey.
func priorCovariance(s *survey, q quantity, wavePace float64) covariance {
	mean, spread := stat.PopMeanStdDev(column(having(s.samples, q), q), nil)
	wave := max(s.interval, 8)
	vehiclePace := kmh / max(stat.Mean(column(s.samples, speed), nil), 10)
	c := covariance{
		Mean: mean, Spread: max(spread, 1e-3*mean, 1e-3),
		Waves: pattern{0.16, wave, 2 * s.spacing, wavePace},
		Trend: pattern{0.25, 8 * wave, 3 * s.spacing, wavePace},
		// Stations that are far apart cannot tell how far platoons reach.
		Platoons: pattern{0.02, s.interval, min(s.spacing, 0.75*wave/vehiclePace), vehiclePace},
		Bias:     pattern{0.007, 20 * wave, 1, 0},
		Noise:    0.02,
	}
	if s.probes {
		c.Bias.Variance = 0
	}
	return c
}

// patchesOf cuts the samples that have a quantity into runs along the waves.
func patchesOf(s *survey, q quantity) [][]sample {
	var patches [][]sample
	for _, b := range cutBands(having(s.samples, q), s.bandCount()) {
		patches = slices.AppendSeq(patches, slices.Chunk(alongWaves(b.core, typicalPace), patchSize))
	}
	return patches
}

// choosePatches picks a few, favouring those that vary most: that is where an
// estimate can go wrong.
func choosePatches(all [][]sample, q quantity) [][]sample {
	if len(all) <= mostPatches {
		return all
	}
	spreads := make([]float64, len(all))
	for i, patch := range all {
		spreads[i] = float64(len(patch)) * (stat.PopStdDev(column(patch, q), nil) + 1e-9)
	}
	floats.CumSum(spreads, spreads)
	picks := make([]int, mostPatches)
	for i := range picks {
		picks[i], _ = slices.BinarySearch(spreads, (float64(i)+0.5)/mostPatches*spreads[len(all)-1])
	}
	var chosen [][]sample
	for _, i := range slices.Compact(picks) {
		chosen = append(chosen, all[i])
	}
	return chosen
}

// covariance returns the one that lies the given numbers of standard
// deviations from the prior.
func (l *likelihood) covariance(logs []float64) covariance {
	c := l.prior
	for k, p := range c.patterns() {
		own := logs[k*perPattern:]
		p.Variance *= math.Exp(2 * own[logDeviation])
		p.Duration *= math.Exp(own[logDuration])
		p.Reach *= math.Exp(own[logReach])
	}
	c.Platoons.Pace *= math.Exp(paceFreedom * logs[platoonsAt+logPace])
	if l.timing {
		c.Waves.Pace *= math.Exp(paceFreedom * logs[wavesAt+logPace])
		c.Trend.Pace = c.Waves.Pace
	} else {
		c.Trend.Pace *= 1 + trendFreedom*logs[trendAt+logPace]
	}
	c.Noise *= math.Exp(2 * logs[noiseAt])
	return c
}

// evaluate returns the negative log posterior per sample, and its gradient.
func (l *likelihood) evaluate(logs []float64) (value float64, gradient []float64) {
	c := l.covariance(logs)
	values, gradients := make([]float64, len(l.patches)), make([][]float64, len(l.patches))
	inParallel(len(l.patches), l.threads, func(i int) {
		values[i], gradients[i] = patchLikelihood(&c, l.patches[i], l.quantity)
	})
	gradient = make([]float64, len(logs))
	count := 0.0
	for i, patch := range l.patches {
		floats.Add(gradient, gradients[i])
		count += float64(len(patch))
	}
	byWaves, byTrend := &gradient[wavesAt+logPace], &gradient[trendAt+logPace]
	gradient[platoonsAt+logPace] *= paceFreedom * c.Platoons.Pace
	if l.timing {
		*byWaves, *byTrend = (*byWaves+*byTrend)*paceFreedom*c.Waves.Pace, 0
	} else {
		*byWaves, *byTrend = 0, *byTrend*trendFreedom*l.prior.Trend.Pace
	}
	floats.Add(gradient, logs)
	floats.Scale(1/count, gradient)
	return (floats.Sum(values) + floats.Dot(logs, logs)/2) / count, gradient
}

// patchLikelihood returns ½ yᵀK⁻¹y + ½ log |K| and its gradient, which is
// ½ Σ (K⁻¹ - wwᵀ) ∘ ∂K with w = K⁻¹y. The entries for paces are
// derivatives by the paces themselves. The value is +Inf if K is singular.
func patchLikelihood(c *covariance, patch []sample, q quantity) (value float64, gradient []float64) {
	gradient = make([]float64, noiseAt+1)
	system, err := krige(c, patch, q)
	if err != nil {
		return math.Inf(1), gradient
	}
	pulls := system.inverse()
	pulls.SymRankOne(pulls, -1, &system.weights)
	for i, u := range patch {
		row := pulls.RawSymmetric().Data[i*len(patch):][i:len(patch)]
		gradient[noiseAt] += row[0] * (c.noiseOf(u, q) - leastNoise)
		row[0] /= 2 // every other pair stands for two
		for k, p := range c.patterns() {
			shape, own := p.shape(), (*[perPattern]float64)(gradient[k*perPattern:])
			for j, pull := range row {
				if other := &patch[i+j]; p != &c.Bias || other.x == u.x {
					a, b := shape.separation(u.t-other.t, u.x-other.x)
					value, decay := shape.at(a, b)
					own[logDeviation] += 2 * pull * value
					own[logDuration] += pull * decay * a * a
					own[logReach] += pull * decay * b * b
					own[logPace] += pull * decay * a * (u.x - other.x) * shape.perSecond
				}
			}
		}
	}
	return (mat.Dot(system.values, &system.weights) + system.factor.LogDet()) / 2, gradient
}
