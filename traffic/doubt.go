package traffic

import "math"

// doubtStations raises the doubt of stations whose speeds the other samples
// predict worse than the covariance expects, and lowers that of the rest.
func doubtStations(s *survey, c *covariance, threads int) {
	patches := patchesOf(s, speed)
	surprises := make([][]float64, len(patches))
	inParallel(len(patches), threads, func(i int) {
		if system, err := krige(c, patches[i], speed); err == nil {
			inverse := system.inverse()
			for j, w := range system.weights.RawVector().Data {
				// The square of the error when this sample is left out, over its variance.
				surprises[i] = append(surprises[i], w*w/inverse.At(j, j))
			}
		}
	})
	total, count := map[float64]float64{}, map[float64]float64{}
	for i := range patches {
		for j, surprise := range surprises[i] {
			total[patches[i][j].x] += surprise
			count[patches[i][j].x]++
		}
	}
	// Each station starts with this many samples of ordinary surprise.
	const benefit = 10
	for i, u := range s.samples {
		// Noise is only a part of the expected error, so it must change by more.
		s.samples[i].doubt = math.Pow((total[u.x]+benefit)/(count[u.x]+benefit), 2)
	}
}
