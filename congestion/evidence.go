package congestion

import (
	"math"
	"slices"
	"sort"
)

// An estimate has values everywhere, but a bottleneck is a claim about the road. It
// stands only on trusted readings, and only as far downstream as they go.

// weighEvidence notes which readings show each trace, and takes a head that
// lies past the last of them back to that reading.
func (s *sheet) weighEvidence() {
	when := s.extent(s.span)
	first := sort.Search(len(s.Readings), func(k int) bool { return s.Readings[k].Time >= when.Min })
	lastRead := slices.Repeat([]int{-1}, s.to-s.from) // column, by row
	for _, u := range s.Readings[first:] {
		if u.Time > when.Max {
			break
		}
		i := min(max(int(math.Round((u.Time-s.Speed.T[s.from])/s.step)), 0), len(lastRead)-1)
		j := s.column(u.Position)
		lastRead[i] = max(lastRead[i], j)
		// A reading without a speed does not deny a queue: stopped vehicles give none.
		if u.Speed >= recovery*s.queueSpeed(j) {
			continue
		}
		for _, c := range s.traces[i+s.lags[j]] {
			if c.tail <= j && j <= c.head {
				c.shownIn = append(c.shownIn, i)
			}
		}
	}

	rows := int(longestPause / s.step) // for which a silent sensor still counts
	for _, wave := range s.traces {
		for _, c := range wave {
			i := s.row(c.wave, c.head) - s.from
			last := slices.Max(lastRead[max(i-rows, 0):min(i+rows+1, len(lastRead))])
			if c.tail <= last && last <= c.head {
				c.t, c.x = s.Speed.T[s.row(c.wave, last)], s.Speed.X[last]
				c.beyond, c.early = true, false
			}
		}
	}
}

// shown reports whether enough readings, at different times, show the queue of some sources.
func shown(sources []*trace) bool {
	if sources[0].Readings == nil {
		return true
	}
	rows := map[int]bool{}
	for _, c := range sources {
		for _, i := range c.shownIn {
			rows[i] = true
		}
	}
	return len(rows) >= fewestReadings
}
