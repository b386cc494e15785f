package traffic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/internal/numerics/gp"
)

const (
	patchSize   = 180 // samples whose joint likelihood is taken
	mostPatches = 12
	// typicalPace is that of jam waves on most freeways, 18 km/h upstream.
	typicalPace = -kmh / 18
)

// likelihood returns that of the hyperparameters of a quantity's covariance.
func (s *survey) likelihood(q quantity, wavePace float64) *gp.Likelihood {
	count := mostPatches
	if q != speed {
		count /= 2
	}
	l := &gp.Likelihood{Prior: priorCovariance(s, q, wavePace), Threads: s.threads}
	for _, patch := range choosePatches(patchesOf(s, q), q, count) {
		l.Patches = append(l.Patches, observations(patch, q))
	}
	return l
}

// observations returns a quantity's values in the samples that have it.
func observations(samples []sample, q quantity) []gp.Observation {
	var observed []gp.Observation
	for _, s := range having(samples, q) {
		o := gp.Observation{T: s.t, X: s.x, Value: s.value[q], NoiseInflation: 1}
		if q == speed {
			o.Value, o.NoiseInflation = o.Value-s.local, s.noiseInflation
		}
		observed = append(observed, o)
	}
	return observed
}

// priorCovariance scales a typical freeway's covariance to the survey.
func priorCovariance(s *survey, q quantity, wavePace float64) gp.Covariance {
	mean, spread := stat.PopMeanStdDev(column(having(s.samples, q), q), nil)
	wave := max(s.interval, 8)
	vehiclePace := kmh / max(stat.Mean(column(s.samples, speed), nil), 10)
	c := gp.Covariance{
		Mean: mean, Spread: max(spread, 1e-3*mean, 1e-3),
		Waves: gp.Kernel{Variance: 0.16, TimeScale: wave, LengthScale: 2 * s.spacing, Pace: wavePace},
		Trend: gp.Kernel{Variance: 0.25, TimeScale: 8 * wave, LengthScale: 3 * s.spacing, Pace: wavePace},
		// Stations that are far apart cannot tell how far platoons reach.
		Platoons: gp.Kernel{Variance: 0.02, TimeScale: s.interval, LengthScale: min(s.spacing, 0.75*wave/vehiclePace), Pace: vehiclePace},
		Bias:     gp.Kernel{Variance: 0.007, TimeScale: 20 * wave, LengthScale: 1, Pace: 0},
		Standing: gp.Kernel{Variance: 0.02, TimeScale: max(3600, 20*wave), LengthScale: 1 * s.spacing},
		Noise:    0.02,
	}
	if s.probes || q != speed {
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
func choosePatches(all [][]sample, q quantity, count int) [][]sample {
	if len(all) <= count {
		return all
	}
	spreads := make([]float64, len(all))
	for i, patch := range all {
		spreads[i] = float64(len(patch)) * (stat.PopStdDev(column(patch, q), nil) + 1e-9)
	}
	floats.CumSum(spreads, spreads)
	picks := make([]int, count)
	for i := range picks {
		picks[i], _ = slices.BinarySearch(spreads, (float64(i)+0.5)/float64(count)*spreads[len(all)-1])
	}
	var chosen [][]sample
	for _, i := range slices.Compact(picks) {
		chosen = append(chosen, all[i])
	}
	return chosen
}

// inflateNoise raises the noise of stations whose leave-one-out residuals are
// larger than the covariance expects, and lowers that of the rest.
func (s *survey) inflateNoise(c *gp.Covariance) {
	var posterior gp.Posterior
	total, count := map[float64]float64{}, map[float64]float64{}
	for _, patch := range patchesOf(s, speed) {
		if posterior.Condition(c, observations(patch, speed)) == nil {
			for i, square := range posterior.LeaveOneOut() {
				total[patch[i].x] += square
				count[patch[i].x]++
			}
		}
	}
	// Each station starts with this many residuals of the expected size.
	const pseudoCount = 10
	for i, u := range s.samples {
		// Noise is only a part of the expected error, so it must change by more.
		s.samples[i].noiseInflation = math.Pow((total[u.x]+pseudoCount)/(count[u.x]+pseudoCount), 2)
	}
}
