package loss

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/system"
)

// Readings form a track if at least fewestKnots of them lie in line, with no scaled gap above
// widestGap. Sparser ones would miss too much between them.
//
// The gap is a 30th of the side, and 1 % more. Without that margin an even grid can fall on
// it, or on the half and the quarter of it that other tests use, and rounding decides.
const (
	fewestKnots = 8
	widestGap   = 2.0 / 30 * 1.01
)

// findTracks makes tracks of the initial state and of the readings that lie in line, which are in
// order of position. It returns the readings that lie on a track, and the others.
func (s *single) findTracks(readings []inverse.Reading) (tracked, loose []inverse.Reading) {
	s.dense, s.base = nil, nil
	if s.initial != nil {
		s.dense = append(s.dense, s.initial)
	}
	byPosition := make([]int, len(readings))
	for i := range byPosition {
		byPosition[i] = i
	}
	byTime := slices.Clone(byPosition)
	slices.SortFunc(byTime, func(a, b int) int { return cmp.Or(cmp.Compare(readings[a].T, readings[b].T), a-b) })
	onTrack := make([]bool, len(readings))
	s.addTracks(readings, byTime, false, onTrack)
	s.addTracks(readings, byPosition, true, onTrack)
	for i, r := range readings {
		if onTrack[i] {
			tracked = append(tracked, r)
		} else {
			loose = append(loose, r)
		}
	}
	s.pinTracks()
	s.enclosed = s.covers(false, -1) && (s.Domain.Periodic || s.covers(true, -1) && s.covers(true, 1))
	s.confine()
	return tracked, loose
}

// addTracks adds the tracks in one direction, and marks their readings. The order is across and
// then along that direction.
func (s *single) addTracks(readings []inverse.Reading, order []int, overTime bool, onTrack []bool) {
	split := func(i int) (across, along float64) {
		at := s.Point(readings[i].Point)
		if overTime {
			return at.X, at.T
		}
		return at.T, at.X
	}
	for len(order) > 0 {
		at, last := split(order[0])
		n, distinct := 1, 1
		for ; n < len(order); n++ {
			across, along := split(order[n])
			if across != at || along-last > widestGap {
				break
			}
			if along > last {
				distinct++
			}
			last = along
		}
		run := order[:n]
		order = order[n:]
		if distinct < fewestKnots {
			continue
		}
		for _, i := range run {
			onTrack[i] = true
		}
		t, repeats := &track{overTime: overTime, at: at}, 0.0
		for _, i := range numeric.Thin(run, mostKnots) {
			if _, along := split(i); len(t.knots) == 0 || along > t.span().Max {
				t.knots, t.states, repeats = append(t.knots, along), append(t.states, 0), 0
			}
			repeats++
			mean := &t.states[len(t.states)-1]
			*mean += (s.Scale(0, readings[i].Value, 0) - *mean) / repeats
		}
		s.dense = append(s.dense, t)
	}
}

// pinTracks takes the longest track over x as the base, and ties to it the tracks over time that meet it.
func (s *single) pinTracks() {
	for _, t := range s.dense {
		if !t.overTime && (s.base == nil || t.span().Length() > s.base.span().Length()) {
			s.base = t
		}
	}
	base := s.base
	if base == nil {
		return
	}
	base.pinned = true
	base.integrate(nil)
	all := slices.Clone(s.dense)
	for _, e := range s.riemanns {
		all = append(all, &e.track)
	}
	for _, t := range all {
		if t.overTime && base.nearly(t.at) && t.nearly(base.at) {
			t.pinned, t.pinAt, t.pinValue = true, base.at, base.value(base.potential, t.at)
		}
	}
}

// nearly reports whether the track reaches a place, or comes within half a gap of it.
func (t *track) nearly(place float64) bool {
	return math.Abs(place-network.Clamp(place, t.span())) <= widestGap/2
}

// covers reports whether a track or a condition runs along an edge of the domain.
func (s *single) covers(overTime bool, at float64) bool {
	given := func(end system.Side) bool { return overTime && -end.Inward == at }
	along := func(t *track) bool {
		whole := t.span().Length() >= network.Side.Length()-widestGap
		return t.overTime == overTime && math.Abs(t.at-at) <= widestGap/4 && whole
	}
	return slices.ContainsFunc(s.ends(), given) || slices.ContainsFunc(s.dense, along)
}

// currentTracks returns those of the data, and those that the ends now give.
func (s *single) currentTracks() []*track {
	tracks := slices.Clone(s.dense)
	for _, e := range s.riemanns {
		tracks = append(tracks, e.stretches()...)
	}
	return tracks
}

// interpolates reports whether there are sensors, and no state over x to start from.
//
// A shock that never passes a sensor could then be anywhere between two. Of all the solutions that
// fit, the one nearest to interpolation has it midway. That is the background of data assimilation.
func (s *single) interpolates() bool { return s.base == nil && len(s.dense) > 1 }

// interpolated returns the state at a scaled point by linear interpolation between the nearest
// sensors, if there is one on each side.
func (s *single) interpolated(at field.Point) (target, bool) {
	next := sort.Search(len(s.dense), func(i int) bool { return s.dense[i].at > at.X })
	nearest := func(i, step int) *track {
		for ; i >= 0 && i < len(s.dense); i += step {
			if s.dense[i].span().Contains(at.T) {
				return s.dense[i]
			}
		}
		return nil
	}
	left, right := nearest(next-1, -1), nearest(next, 1)
	if left == nil || right == nil {
		return target{}, false
	}
	states := []float64{numeric.Polyline(left.knots, left.states, at.T), numeric.Polyline(right.knots, right.states, at.T)}
	w := between(states, (at.X-left.at)/(right.at-left.at))
	return target{Point: at, Value: s.Centres[0] + s.Units[0]*w}, true
}
