package congestion

import (
	"math"
	"time"

	"github.com/stackpinn/stackpinn/law"
)

// A history holds what bottlenecks are judged by, over all of a road's time.
type history struct {
	*Road
	spans     []span
	midnights []time.Time
	peakFlows []float64 // each column's highest mean over ten minutes; nil without flows
}

func (r *Road) newHistory() *history {
	const window = 10 * minute
	h := &history{Road: r, spans: spans(r.Speed)}
	h.midnights = r.midnights(h.spans)
	if r.Flow == nil {
		return h
	}
	h.peakFlows = make([]float64, len(r.Speed.X))
	for _, s := range h.spans {
		n := min(int(math.Ceil(window/(r.Speed.T[s.from+1]-r.Speed.T[s.from]))), s.to-s.from)
		sums := make([]float64, len(h.peakFlows))
		for i := s.from; i < s.to; i++ {
			for j := range sums {
				sums[j] += r.Flow.At(i, j)
				if i-n >= s.from {
					sums[j] -= r.Flow.At(i-n, j)
				}
				h.peakFlows[j] = max(h.peakFlows[j], sums[j]/float64(n))
			}
		}
	}
	return h
}

// covers reports whether at least half of a time has an estimate.
func (h *history) covers(when law.Interval) bool {
	seconds := 0.0
	for _, s := range h.meeting(h.spans, when) {
		seconds += overlap(h.extent(s), when)
	}
	return 2*seconds >= when.Length()
}
