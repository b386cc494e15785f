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
	interval, frame, used := s.set.Interval, &s.set.Frame, false
	if shift := stampShifts[stamp]; shift != 0 {
		if interval == 0 {
			return advice.Errorf("{stamp} needs an interval, and these look like probe readings; leave it out or {kind=stations}")
		}
		for i := range s.rows {
			s.rows[i].t += shift * interval
		}
		used = true
	}
	for i, c := range s.columns[Flow] {
		if c.unit.Size == perInterval {
			if interval == 0 {
				return fmt.Errorf("%s needs an interval, and these look like probe readings; name it, as in veh/30s", c.unit.Name)
			}
			s.columns[Flow][i].unit = Unit{fmt.Sprintf("veh/%gs", interval), hour / interval}
			used = true
		}
	}
	if used {
		s.checkIntervals()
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

// checkIntervals warns of a station that keeps to another interval than the rest.
func (s *sheet) checkIntervals() {
	for _, d := range s.detectors() {
		own := make(gaps)
		for i := 1; i < len(d); i++ {
			own.add(s.rows[d[i]].t - s.rows[d[i-1]].t)
		}
		if n, usual := own.total(), own.usual(); n >= 5 && 10*own.near(usual) >= 9*n && own.near(s.set.Interval) == 0 {
			s.set.warnf(notice.MixedIntervals, "the station at %s reports every %g s, but {stamp} and veh/interval took the usual %g s; drop it or bring it to that interval",
				s.set.Frame.place(s.rows[d[0]].x), usual, s.set.Interval)
			return
		}
	}
}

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

// near counts the gaps within a fifth of a length.
func (g gaps) near(length float64) (n int) {
	for gap, count := range g {
		if math.Abs(gap-length) <= length/5 {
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
