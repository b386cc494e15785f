package sensor

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/notice"
)

// useInterval centres the time stamps and settles the units, which for counts need the interval.
func (s *sheet) useInterval(stamp string) error {
	interval, frame, shift := s.set.Interval, &s.set.Frame, stampShifts[stamp]
	if shift != 0 && interval == 0 {
		return advice.Errorf("{stamp} needs an interval, and these look like probe readings; " +
			"leave it out or {kind=stations}")
	}
	var counted []int // the lanes whose flows are counts
	for lane, c := range s.columns[Flow] {
		if c.unit.Size != perInterval {
			continue
		}
		if interval == 0 {
			return fmt.Errorf("%s needs an interval, and these look like probe readings; name it, as in veh/30s",
				c.unit.Name)
		}
		counted = append(counted, lane)
		s.columns[Flow][lane].unit = Unit{fmt.Sprintf("veh/%gs", interval), hour / interval}
	}
	if shift != 0 || counted != nil {
		s.useOwnIntervals(shift, counted)
	}
	for q, unit := range map[Quantity]*Unit{Speed: &frame.Speed, Density: &frame.Density, Flow: &frame.Flow} {
		if len(s.columns[q]) > 0 {
			*unit = s.columns[q][0].unit
		}
	}
	if s.columns[Density] == nil && frame.Speed.Size == speeds["mph"] {
		frame.Density, _ = measures[Density].unit("veh/mi")
	}
	return nil
}

// useOwnIntervals moves each row by a share of its own interval, and scales its counts to the usual one.
func (s *sheet) useOwnIntervals(shift float64, counted []int) {
	usual := s.set.Interval
	for _, d := range s.detectors() {
		for n, own := range s.ownIntervals(d, shift) {
			r := &s.rows[d[n]]
			if r.t+own > s.end && r.t < s.end {
				own, s.set.Until = s.end-r.t, new(s.end)
			}
			r.t += shift * own
			for _, lane := range counted {
				s.valuesOf(*r, Flow)[lane] *= usual / own
			}
		}
	}
	if !slices.IsSortedFunc(s.rows, s.compare) {
		slices.SortFunc(s.rows, s.compare)
	}
}

// ownIntervals returns the length of the interval of each of a detector's rows. It is the usual one, unless
// the detector keeps to another for longer than missing rows would explain.
func (s *sheet) ownIntervals(d detector, shift float64) []float64 {
	const steady = 8 // gaps; with half of all rows missing at random, so many double ones start at one row in 65,000
	usual := s.set.Interval
	own := slices.Repeat([]float64{usual}, len(d))
	time := func(n int) float64 { return s.rows[d[n]].t }
	for first, last, taken := 0, 0, -1; first+1 < len(d); first = last {
		gap, steps := time(first+1)-time(first), 1
		for last = first + 1; last+1 < len(d); last++ {
			if next := time(last+1) - time(last); isNear(next, gap) {
				steps++
			} else if next != 0 { // a repeated row
				break
			}
		}
		if steps < steady || gap == 0 {
			continue
		}
		length := tidy((time(last) - time(first)) / float64(steps))
		if isNear(length, usual) {
			length = usual
		} else if !s.set.Notices.Has(notice.MixedIntervals) {
			s.set.notef(notice.MixedIntervals, "the station at %s reports every %g s from %s, against the usual %g s; "+
				"such rows were taken to cover their own interval",
				s.set.Frame.place(s.rows[d[0]].x), length, s.set.Frame.FormatTime(time(first)), usual)
		}
		// The row between two runs starts the second, unless its stamp ends the first.
		if shift < 0 && first == taken {
			first++
		}
		for n := first; n <= last; n++ {
			own[n] = length
		}
		taken = last
	}
	return own
}

// isNear reports whether a gap is within a fifth of a length.
func isNear(gap, length float64) bool { return math.Abs(gap-length) <= length/5 }

// gaps counts the times between readings at one position, by their length.
type gaps map[float64]int

// add counts a gap, to the millisecond, unless that is zero.
func (g gaps) add(gap float64) {
	if ms := math.Round(1000 * gap); ms > 0 {
		g[ms/1000]++
	}
}

func (g gaps) total() (n int) {
	for _, count := range g {
		n += count
	}
	return n
}

// near counts the gaps that are near a length.
func (g gaps) near(length float64) (n int) {
	for gap, count := range g {
		if isNear(gap, length) {
			n += count
		}
	}
	return n
}

// usual returns the commonest gap, which missing rows do not change, or the
// median if stamps jitter so that none is common.
func (g gaps) usual() float64 {
	var commonest, median float64
	most, below, total := 0, 0, g.total()
	for _, gap := range slices.Sorted(maps.Keys(g)) {
		if g[gap] > most {
			commonest, most = gap, g[gap]
		}
		if 2*below < total {
			median = gap
		}
		below += g[gap]
	}
	if 4*most >= total {
		return commonest
	}
	return median
}
