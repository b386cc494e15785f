package kriging

import (
	"cmp"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
)

// Windows are sized in samples, so that each has the same work to do however
// dense the readings are.
const (
	windowStride = 250 // samples from one window to the next
	windowMargin = 125 // on each side of a seam, that both windows learn from
	windowBlend  = 40  // on each side of a seam, where two windows are blended

	// The same across the road, as shares of a band's positions.
	bandBlend, bandMargin = 0.12, 0.25
	// bandShape is a window's length over its duration, in m/s. Waves keep their
	// form for roughly that many metres for each second that they last.
	bandShape = 12
)

// far stands for infinity at the outer edges of a taper, since JSON has none.
const far = 1e30

// taperOf returns the taper of part i of n equal parts of the sorted values.
// It blends over the given share of a part on each side of a seam.
func taperOf(sorted []float64, i, n int, blend float64) estimate.Taper {
	p := estimate.Taper{-far, -far, far, far}
	if i > 0 {
		p[0], p[1] = atPart(sorted, float64(i)-blend, n), atPart(sorted, float64(i)+blend, n)
	}
	if i < n-1 {
		p[2], p[3] = atPart(sorted, float64(i+1)-blend, n), atPart(sorted, float64(i+1)+blend, n)
	}
	return p
}

// atPart returns the value that lies the given number of n-ths through sorted.
func atPart(sorted []float64, parts float64, n int) float64 {
	i := int(math.Round(parts / float64(n) * float64(len(sorted)-1)))
	return sorted[min(max(i, 0), len(sorted)-1)]
}

// A band is a stretch of the road, for all time.
type band struct {
	across     estimate.Taper
	core, wide []*series.Sample // its own samples, and those with its margins
}

// bandCount returns the number of stretches that the road is cut into.
func bandCount(s *survey.Survey) int {
	length := s.Domain.X.Length()
	perArea := float64(len(s.Samples)) / (length * s.Domain.T.Length())
	bandLength := max(math.Sqrt(windowStride*bandShape/perArea), 8*s.Spacing)
	return max(1, int(math.Round(length/bandLength)))
}

func cutBands(samples []*series.Sample, n int) []band {
	places := series.Positions(samples)
	bands := make([]band, n)
	for i := range bands {
		within := func(margin float64) []*series.Sample {
			lo, hi := atPart(places, float64(i)-margin, n), atPart(places, float64(i+1)+margin, n)
			return series.Filter(samples, func(s *series.Sample) bool { return lo <= s.X && s.X <= hi })
		}
		bands[i] = band{taperOf(places, i, n, bandBlend), within(0), within(bandMargin)}
	}
	return bands
}

// AlongWaves returns the samples in order of phase.
func AlongWaves(samples []*series.Sample, pace float64) []*series.Sample {
	return slices.SortedStableFunc(slices.Values(samples), func(a, b *series.Sample) int {
		return cmp.Compare(a.Phase(pace), b.Phase(pace))
	})
}

// A subdomain is the ground that one window answers for, and the samples that it
// learns from.
type subdomain struct {
	Along, Across estimate.Taper // over phase and position
	Samples       []*series.Sample
}

// partition covers the survey with subdomains that lean with the waves: band by band,
// and in order of phase within each.
func partition(s *survey.Survey, pace float64) []subdomain {
	var subdomains []subdomain
	for _, b := range cutBands(s.Samples, bandCount(s)) {
		run := AlongWaves(b.wide, pace)
		phases := make([]float64, len(run))
		for i, u := range run {
			phases[i] = u.Phase(pace)
		}
		n := (len(run) + windowStride - 1) / windowStride
		for i := range n {
			from, to := max(i*len(run)/n-windowMargin, 0), min((i+1)*len(run)/n+windowMargin, len(run))
			subdomains = append(subdomains,
				subdomain{taperOf(phases, i, n, float64(windowBlend)/windowStride), b.across, run[from:to]})
		}
	}
	return subdomains
}

// frameOf returns the frame of some samples, which reaches at least a metre and
// the given number of seconds beyond them.
func frameOf(samples []*series.Sample, pace, seconds float64) estimate.Frame {
	nothing := [2]float64{math.Inf(1), math.Inf(-1)}
	f := estimate.Frame{Pace: pace, Phase: nothing, X: nothing}
	for _, s := range samples {
		f.Phase = [2]float64{min(f.Phase[0], s.Phase(pace)-seconds), max(f.Phase[1], s.Phase(pace)+seconds)}
		f.X = [2]float64{min(f.X[0], s.X-1), max(f.X[1], s.X+1)}
	}
	return f
}
