package congestion

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A Bottleneck is a place that held the head of a queue, for one stretch of time.
type Bottleneck struct {
	Position float64
	// Beyond says that the queue came in past the last reading, or over the road's
	// downstream end. That place then stands for its Position.
	Beyond     bool
	Start, End float64 // its queue may outlast it
	// LongestQueue, in m, is a lower bound if the queue Spills over the road's upstream end.
	LongestQueue float64
	Spills       bool
	Discharge    float64 // the mean flow just past it, in veh/h; NaN without flows
	Totals               // of its queue

	Kind Kind
	// Site is the same for the bottlenecks at one place. Sites count from 0, the worst first.
	Site int
}

// A Kind says whether a bottleneck is to be expected again.
type Kind string

const (
	// Recurring ones were active on several days, or discharged about the most that their place ever carried.
	Recurring Kind = "recurring"
	// OneOff ones discharged far less than that, as past an incident, or came on
	// only one of three or more days.
	OneOff Kind = "one-off"
	// Unknown is the kind where neither the days nor the flows tell.
	Unknown Kind = "unknown"
)

const (
	shortestActivation = 300 // s for which a head must stand
	// One slow reading may be a passing wave, or a fault. It takes two to show a queue that stands.
	fewestReadings = 2
	longestPause   = 900 // s without a head, within one activation
	leastReach     = 400 // m by which a head may stray from its site
	pastHead       = 200 // m over which vehicles gather speed
)

// An activation is a Bottleneck with the traces that it is found from.
type activation struct {
	Bottleneck
	sources []*trace // those that start at it, in order of time
	traces  []*trace // those and the strays that it adopted
}

// Bottlenecks returns the road's, the worst first: by DelayHours, or without flows by LostHours.
func (r *Road) Bottlenecks() []Bottleneck { return Ranked(r.Sites()) }

// Ranked returns the bottlenecks of some sites, the worst first.
func Ranked(sites []Site) []Bottleneck {
	var all []Bottleneck
	for _, s := range sites {
		all = append(all, s.Bottlenecks...)
	}
	slices.SortStableFunc(all, func(a, b Bottleneck) int { return Severity(a.Totals, b.Totals) })
	return all
}

// Severity orders totals, the worst first: by delay, or without flows by that of a steady
// flow. Queues that are faster than the delay speed go by their size.
func Severity(a, b Totals) int {
	return cmp.Or(
		cmp.Compare(b.DelayHours, a.DelayHours),
		cmp.Compare(b.LostHours, a.LostHours),
		cmp.Compare(b.QueueKmHours, a.QueueKmHours))
}

// activations cuts one place's sources at their pauses, and keeps the runs that are bottlenecks.
func activations(sources []*trace) []*activation {
	var site []*activation
	for len(sources) > 0 {
		s, n := sources[0].sheet, 1
		for n < len(sources) && sources[n].sheet == s && sources[n].t-sources[n-1].t <= longestPause+s.step {
			n++
		}
		own := sources[:n:n]
		sources = sources[n:]
		if !stands(own) || !shown(own) {
			continue
		}
		a := &activation{sources: own, traces: own}
		for _, c := range own {
			c.cause = a
		}
		site = append(site, a)
	}
	return site
}

// stands reports whether a head lasts. One that does sends out wave after wave,
// and one that travels upstream stays on its own.
func stands(sources []*trace) bool {
	s, waves := sources[0].sheet, map[int]bool{}
	for _, c := range sources {
		waves[c.wave] = true
	}
	seconds := min(float64(len(waves))*s.step, sources[len(sources)-1].t-sources[0].t+s.step)
	return seconds >= s.shortest()
}

// shortest returns the seconds for which a head must stand.
func (r *Road) shortest() float64 { return max(shortestActivation, fewestReadings*r.Interval) }

// measure sets all but the kind and the site.
func (a *activation) measure(h *history) {
	s, x := a.sources[0].sheet, a.sources[0].Speed.X
	a.Position, _ = medianPlace(a.sources)
	a.sources = a.sources[:a.clearance(h)]
	a.Position, a.Beyond = medianPlace(a.sources)
	a.Start = max(a.sources[0].t-s.step/2, s.extent(s.span).Min)
	a.End = min(a.sources[len(a.sources)-1].t+s.step/2, s.extent(s.span).Max)

	queued := map[int]float64{} // m, by row
	for _, c := range a.traces {
		a.add(1, c.totals)
		a.Spills = a.Spills || c.tail == 0
		for j := c.tail; j <= c.head; j++ {
			row := s.row(c.wave, j)
			queued[row] += cell(x, j).Length()
			a.LongestQueue = max(a.LongestQueue, queued[row])
		}
	}
	a.Discharge = meanFlow(a.sources, s.column(a.Position+pastHead))
}

// medianPlace returns the sources' weighted median position, and whether their cause lies beyond it.
func medianPlace(sources []*trace) (position float64, beyond bool) {
	var places, weights []float64
	for _, c := range sources {
		places, weights = append(places, c.x), append(weights, c.weight())
	}
	stat.SortWeighted(places, weights)
	position = stat.Quantile(0.5, stat.Empirical, places, weights)
	return position, slices.ContainsFunc(sources, func(c *trace) bool { return c.beyond && c.x == position })
}

// clearance returns how many of the sources came before a blockage was cleared: all, unless the
// flow past it steps up from far below the road's peak shortly before the end. The head of the
// queue that is left moves off upstream, but between two sensors it seems to stand for a while.
func (a *activation) clearance(h *history) int {
	const longestAfter, leastRise, blocked = 1200, 1.25, 0.8
	s, n := a.sources[0].sheet, len(a.sources)
	if s.Flow == nil {
		return n
	}
	column := s.column(a.Position + pastHead)
	cut, sharpest := n, 0.0
	for k := n - 1; k > 0; k-- {
		lasted := a.sources[k-1].t - a.sources[0].t + s.step
		if a.sources[n-1].t-a.sources[k].t >= longestAfter || lasted < s.shortest() {
			break
		}
		before, after := meanFlow(a.sources[:k], column), meanFlow(a.sources[k:], column)
		// This is the statistic of the likelihood-ratio test for a change of mean.
		step := (after - before) * math.Sqrt(float64(k*(n-k)))
		if step > sharpest && after > leastRise*before && before < blocked*h.peakFlows[column] {
			cut, sharpest = k, step
		}
	}
	return cut
}

// meanFlow returns that in a column at the times of some sources, or NaN without flows.
func meanFlow(sources []*trace, column int) float64 {
	s := sources[0].sheet
	if s.Flow == nil {
		return math.NaN()
	}
	flows, weights := make([]float64, len(sources)), make([]float64, len(sources))
	for i, c := range sources {
		flows[i], weights[i] = s.Flow.At(s.row(c.wave, c.head), column), c.weight()
	}
	return stat.Mean(flows, weights)
}
