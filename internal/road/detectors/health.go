package detectors

import (
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/notice"
)

// A station is broken if its count is below brokenShare of both its
// neighbours', or both of theirs are below that share of its own. Ramps on both
// sides of it would have to carry over a third of the road's traffic. At an end
// of the road one large ramp could explain as much, so the bound is lower,
// and so it is against the station beyond a neighbour that is just as low.
const brokenShare, brokenShareAtEnd, brokenShareInPair = 0.66, 0.35, 0.45

// A Distrust says which of a station's readings the estimate does not follow.
type Distrust struct {
	X      float64 `json:"x"`
	Counts bool    `json:"counts"`
	Speeds bool    `json:"speeds"`
}

// DistrustAt returns nil for a trusted station.
func DistrustAt(all []Distrust, x float64) *Distrust {
	if i := slices.IndexFunc(all, func(d Distrust) bool { return d.X == x }); i >= 0 {
		return &all[i]
	}
	return nil
}

// A Screening judges the stations that some samples come from.
type Screening struct {
	Samples    []series.Sample
	Interval   float64
	Layout     layout.Road // in the samples' positions
	PlaceName  func(x float64) string
	Distrusted []Distrust
	Notices    notice.List
}

// DistrustStations takes out of the samples what broken stations read, and
// names them. A queue is never broken: the flow through it is its neighbours' too.
func (s *Screening) DistrustStations() {
	flows, speeds := series.TracksOf(s.Samples, series.Flow, 0), series.TracksOf(s.Samples, series.Speed, 0)
	for len(flows) >= 3 {
		worst, share := s.worstCounter(flows)
		if worst < 0 {
			break
		}
		x := flows[worst].X
		flows = slices.Delete(flows, worst, worst+1)
		own := fastShare(speeds, x)
		wholly := own < 0.85 || own > 1/0.85
		s.Distrusted = append(s.Distrusted, Distrust{X: x, Counts: true, Speeds: wholly})
		why := fmt.Sprintf("the station at %s is distrusted: it counts %.0f %% of its neighbours' vehicles",
			s.PlaceName(x), 100*share)
		if wholly {
			s.Samples = series.Filter(s.Samples, func(u series.Sample) bool { return u.X != x })
			s.Notices.Warnf(notice.DistrustedStation, "%s, and its free speed is %.0f %% of theirs, so none of "+
				"its readings are used; if ramps explain that, list them in the road's layout", why, 100*own)
			continue
		}
		for i := range s.Samples {
			if u := &s.Samples[i]; u.X == x {
				u.Value[series.Density], u.Value[series.Flow] = math.NaN(), math.NaN()
			}
		}
		s.Notices.Warnf(notice.DistrustedStation,
			"%s, so only its speeds are used; if ramps explain that, list them in the road's layout", why)
	}
}

// worstCounter returns the index of the most clearly broken station, or -1, and
// its flow as a share of the more similar neighbour's.
func (s *Screening) worstCounter(flows []series.Track) (worst int, share float64) {
	worst, worstExcess := -1, 0.0
	for i := range flows {
		nearest, bound, sides := math.Inf(1), math.Log(brokenShareAtEnd), 0
		for _, j := range []int{i - 1, i + 1} {
			if j < 0 || j == len(flows) {
				continue
			}
			ratio := math.Log(series.FlowRatio(&flows[i], &flows[j], s.Interval))
			if beyond := 2*j - i; beyond >= 0 && beyond < len(flows) { // the neighbour may be broken too
				far := math.Log(series.FlowRatio(&flows[i], &flows[beyond], s.Interval))
				if far < math.Log(brokenShareInPair) && ratio < -math.Log(brokenShare) {
					ratio, j = min(ratio, far), beyond
				}
			}
			if s.layoutExplains(flows[i].X, flows[j].X, ratio > 0) || math.IsNaN(ratio) ||
				sides > 0 && ratio*nearest < 0 {
				ratio = 0
			}
			if math.Abs(ratio) < math.Abs(nearest) {
				nearest = ratio
			}
			sides++
			if sides == 2 {
				bound = math.Log(brokenShare)
			}
		}
		// An end station that counts more than its neighbour may be the sound one.
		if excess := math.Abs(nearest) + bound; excess > worstExcess && (sides == 2 || nearest < 0) {
			if nearest > 0 && worst >= 0 && share < 1 {
				continue // undercounting is by far the commoner fault
			}
			worst, worstExcess, share = i, excess, math.Exp(nearest)
		}
	}
	return worst, share
}

// layoutExplains reports whether a known ramp between two stations would make
// the flow at x higher than at the other, or lower.
func (s *Screening) layoutExplains(x, other float64, higher bool) bool {
	return slices.ContainsFunc(s.Layout.Ramps, func(r layout.Ramp) bool {
		return series.InGap(r.At, min(x, other), max(x, other)) && r.Off == (higher == (x < other))
	})
}

// fastShare returns the 85th percentile of the speeds at x, over that of the
// more similar neighbour.
func fastShare(speeds []series.Track, x float64) float64 {
	i, share := slices.IndexFunc(speeds, func(k series.Track) bool { return k.X == x }), math.Inf(1)
	for _, j := range []int{i - 1, i + 1} {
		if j >= 0 && j < len(speeds) {
			ratio := series.Quantile(0.85, speeds[i].Values) / series.Quantile(0.85, speeds[j].Values)
			if math.Abs(ratio-1) < math.Abs(share-1) {
				share = ratio
			}
		}
	}
	return share
}
