package congestion

import (
	"math"
	"sort"

	"github.com/stackpinn/stackpinn/law"
)

// classify gives a site's bottlenecks their kinds. Other days decide where there are any, and flows where not.
func (h *history) classify(site []*activation) {
	// A queue discharges 80 to 95 % of the flow before its breakdown, and a blocked lane takes a third or more.
	const nearCapacity, farBelow = 0.8, 0.65
	for _, a := range site {
		seen, active := h.otherDays(a, site)
		switch use := h.use(a); {
		case use < farBelow && !a.Beyond && 2*active < max(seen, 1):
			a.Kind = OneOff
		case active > 0:
			a.Kind = Recurring
		case seen >= 2:
			a.Kind = OneOff
		case use >= nearCapacity && !a.Beyond:
			a.Kind = Recurring
		default:
			a.Kind = Unknown
		}
	}
}

// otherDays counts the days nearby that have an estimate at a bottleneck's time of day,
// and those of them on which its site was active within an hour of its times.
func (h *history) otherDays(a *activation, site []*activation) (seen, active int) {
	const nearby = 28 // days to each side, over which a road and its demand stay much the same
	own, _ := h.wallClock(a.Start)
	for days := -nearby; days <= nearby; days++ {
		shift := own.AddDate(0, 0, days).Sub(own).Seconds()
		when := law.Interval{Min: a.Start + shift, Max: a.End + shift}
		if days == 0 || len(h.meeting(h.spans, when)) == 0 {
			continue
		}
		seen++
		next := sort.Search(len(site), func(n int) bool { return site[n].End > when.Min-hour })
		if next < len(site) && site[next] == a {
			next++
		}
		if next < len(site) && site[next].Start < when.Max+hour {
			active++
		}
	}
	return seen, active
}

// use returns the flow past a bottleneck as a share of the highest that the road there ever
// carried, where that share is greatest on the way to the next sensor. It is NaN without flows.
func (h *history) use(a *activation) float64 {
	if h.Flow == nil {
		return math.NaN()
	}
	most := 0.0
	for j := h.column(a.Position); j <= h.column(a.Position+max(leastReach, h.Spacing)); j++ {
		most = max(most, meanFlow(a.sources, j)/h.peakFlows[j])
	}
	return most
}
