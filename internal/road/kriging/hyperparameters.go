package kriging

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
)

const (
	patchSize   = 180 // samples whose joint likelihood is taken
	mostPatches = 12
	noReach     = 1e-9 // m, so that a station shares its bias with no other
)

// likelihood returns that of the hyperparameters of a quantity's covariance.
func likelihood(s *survey.Survey, q series.Quantity, wavePace float64) *gp.Likelihood {
	count := mostPatches
	if q != series.Speed {
		count /= 2
	}
	l := &gp.Likelihood{Prior: priorCovariance(s, q, wavePace), Threads: s.Threads}
	for _, patch := range choosePatches(patchesOf(s, q), q, count) {
		l.Patches = append(l.Patches, Observations(patch, q))
	}
	return l
}

// Observations returns a quantity's values in the samples that have it.
func Observations(samples []*series.Sample, q series.Quantity) []gp.Observation {
	var observed []gp.Observation
	for _, s := range series.Having(samples, q) {
		o := gp.Observation{T: s.T, X: s.X, Value: s.Value[q], NoiseInflation: 1}
		if q == series.Speed {
			o.Value, o.NoiseInflation = o.Value-s.Local, s.NoiseInflation
		}
		observed = append(observed, o)
	}
	return observed
}

// priorCovariance scales a typical freeway's covariance to the survey.
func priorCovariance(s *survey.Survey, q series.Quantity, wavePace float64) gp.Covariance {
	mean, spread := stat.PopMeanStdDev(series.Column(series.Having(s.Samples, q), q), nil)
	wave := max(s.Interval, 8)
	vehiclePace := series.Kmh / max(stat.Mean(series.Column(s.Samples, series.Speed), nil), 10)
	c := gp.Covariance{
		Mean: mean, Spread: max(spread, 1e-3*mean, 1e-3),
		Waves: gp.Kernel{Variance: 0.16, TimeScale: wave, LengthScale: 2 * s.Spacing, Pace: wavePace},
		Trend: gp.Kernel{Variance: 0.25, TimeScale: 8 * wave, LengthScale: 3 * s.Spacing, Pace: wavePace},
		// Stations that are far apart cannot tell how far platoons reach.
		Platoons: gp.Kernel{Variance: 0.02, TimeScale: s.Interval, LengthScale: min(s.Spacing, 0.75*wave/vehiclePace),
			Pace: vehiclePace},
		Bias:     gp.Kernel{Variance: 0.007, TimeScale: 20 * wave, LengthScale: noReach},
		Standing: gp.Kernel{Variance: 0.02, TimeScale: max(3600, 20*wave), LengthScale: 1 * s.Spacing},
		Noise:    0.02,
	}
	switch {
	case q != series.Speed:
		c.Bias.Variance = 0
	case s.Probes: // What moves along with a probe is its driver's way, and not the road's state.
		c.Bias, c.Platoons.Variance = c.Platoons, 0
	}
	return c
}

// patchesOf cuts the samples that have a quantity into runs along the waves.
func patchesOf(s *survey.Survey, q series.Quantity) [][]*series.Sample {
	var patches [][]*series.Sample
	for _, b := range cutBands(series.Having(s.Samples, q), bandCount(s)) {
		patches = slices.AppendSeq(patches, slices.Chunk(AlongWaves(b.core, series.TypicalPace), patchSize))
	}
	return patches
}

// choosePatches picks a few, favouring those that vary most: that is where an
// estimate can go wrong.
func choosePatches(all [][]*series.Sample, q series.Quantity, count int) [][]*series.Sample {
	if len(all) <= count {
		return all
	}
	spreads := make([]float64, len(all))
	for i, patch := range all {
		spreads[i] = float64(len(patch)) * (stat.PopStdDev(series.Column(patch, q), nil) + 1e-9)
	}
	floats.CumSum(spreads, spreads)
	picks := make([]int, count)
	for i := range picks {
		picks[i], _ = slices.BinarySearch(spreads, (float64(i)+0.5)/float64(count)*spreads[len(all)-1])
	}
	var chosen [][]*series.Sample
	for _, i := range slices.Compact(picks) {
		chosen = append(chosen, all[i])
	}
	return chosen
}

// inflateNoise raises the noise of stations whose leave-one-out residuals are
// larger than the covariance expects, and lowers that of the rest.
func inflateNoise(s *survey.Survey, c *gp.Covariance) {
	var posterior gp.Posterior
	total, count := map[float64]float64{}, map[float64]float64{}
	for _, patch := range patchesOf(s, series.Speed) {
		if posterior.Condition(c, Observations(patch, series.Speed)) == nil {
			for i, square := range posterior.LeaveOneOut() {
				total[patch[i].X] += square
				count[patch[i].X]++
			}
		}
	}
	// Each station starts with this many residuals of the expected size.
	const pseudoCount = 10
	for _, u := range s.Samples {
		// Noise is only a part of the expected error, so it must change by more.
		u.NoiseInflation = math.Pow((total[u.X]+pseudoCount)/(count[u.X]+pseudoCount), 2)
	}
}
