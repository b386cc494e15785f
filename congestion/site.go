package congestion

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/law"
)

// A Site is a place that held the head of a queue, once or many times.
type Site struct {
	Position float64
	Beyond   bool // as for a Bottleneck
	// Upstream and Downstream are the working stations around it, or NaN where there is none.
	Upstream, Downstream float64

	// DaysActive counts the days on which one of its bottlenecks began. Days counts
	// those, and the others that have an estimate at its usual time.
	DaysActive, Days int
	// Start and End, in s after midnight, are its usual time. End may lie in the next day.
	Start, End float64
	// Again is a second such time, as in the other peak, if it is active then at least half as often. Else it is zero.
	Again law.Interval

	Totals // of its queues
	// DelayHoursPerWeekday is the mean over those of its Days that are Monday to
	// Friday. It is NaN without any, without dates and without flows.
	DelayHoursPerWeekday float64

	Bottlenecks []Bottleneck // in order of time
}

// Sites returns the road's, the worst first.
func (r *Road) Sites() []Site {
	h := r.newHistory()
	var sheets []*sheet
	var sources []*trace
	for _, rows := range h.spans {
		s := r.newSheet(rows)
		sheets = append(sheets, s)
		sources = append(sources, slices.Concat(s.traces...)...)
	}
	sources = slices.DeleteFunc(sources, func(c *trace) bool { return c.early })
	slices.SortStableFunc(sources, func(a, b *trace) int { return cmp.Compare(a.t, b.t) })

	var places [][]*activation
	for len(sources) > 0 {
		var own []*trace
		own, sources = r.busiestPlace(sources)
		if found := activations(own); found != nil {
			places = append(places, found)
		}
	}
	for _, s := range sheets {
		s.adoptStrays()
	}

	var sites []Site
	for _, found := range places {
		for _, a := range found {
			a.measure(h)
		}
		h.classify(found)
		sites = append(sites, h.siteOf(found))
	}
	slices.SortStableFunc(sites, func(a, b Site) int { return Severity(a.Totals, b.Totals) })
	for n, s := range sites {
		for k := range s.Bottlenecks {
			s.Bottlenecks[k].Site = n
		}
	}
	return sites
}

// busiestPlace parts from the rest the sources near the mode of their positions,
// and those between the same two stations.
func (r *Road) busiestPlace(sources []*trace) (near, rest []*trace) {
	x, reach := r.Speed.X, max(leastReach, 0.6*r.Spacing)
	if r.Stations != nil {
		reach = leastReach
	}
	weights, density := make([]float64, len(x)), make([]float64, len(x))
	for _, c := range sources {
		weights[r.column(c.x)] += c.weight() + math.SmallestNonzeroFloat32
	}
	for j := range x {
		for k, w := range weights {
			density[j] += w * max(1-math.Abs(x[k]-x[j])/reach, 0)
		}
	}
	mode := x[floats.MaxIdx(density)]
	upstream, downstream := r.stationsAround(mode)
	for _, c := range sources {
		if math.Abs(x[r.column(c.x)]-mode) <= reach || upstream <= c.x && c.x < downstream {
			near = append(near, c)
		} else {
			rest = append(rest, c)
		}
	}
	return near, rest
}

// stationsAround returns the working stations at or before a position and after it, or NaN.
func (r *Road) stationsAround(x float64) (upstream, downstream float64) {
	upstream, downstream = math.NaN(), math.NaN()
	next := sort.Search(len(r.Stations), func(n int) bool { return r.Stations[n] > x })
	if next > 0 {
		upstream = r.Stations[next-1]
	}
	if next < len(r.Stations) {
		downstream = r.Stations[next]
	}
	return upstream, downstream
}

func (h *history) siteOf(found []*activation) Site {
	var s Site
	var sources []*trace
	delays := map[int64]float64{} // by midnight
	for _, a := range found {
		s.add(1, a.Totals)
		s.Bottlenecks = append(s.Bottlenecks, a.Bottleneck)
		sources = append(sources, a.sources...)
		midnight, _ := h.wallClock(a.sources[0].t)
		delays[midnight.Unix()] += a.DelayHours
	}
	s.Position, s.Beyond = medianPlace(sources)
	s.Upstream, s.Downstream = h.stationsAround(s.Position)
	usual := h.activityOf(found)
	first, often := usual.takePeak()
	s.Start, s.End = first.Min, first.Max
	if second, alsoOften := usual.takePeak(); 2*alsoOften >= often {
		s.Again = second
	}
	s.DaysActive = len(delays)

	weekdays, weekdayDelay := 0.0, 0.0
	for _, midnight := range h.midnights {
		delay, active := delays[midnight.Unix()]
		if !active && !h.covers(law.Interval{Min: onClock(midnight, s.Start), Max: onClock(midnight, s.End)}) {
			continue
		}
		s.Days++
		if h.kindOf(midnight) == Weekday {
			weekdays++
			weekdayDelay += delay
		}
	}
	s.DelayHoursPerWeekday = weekdayDelay / weekdays
	if h.Flow == nil {
		s.DelayHoursPerWeekday = math.NaN()
	}
	return s
}

// DelayOn returns the DelayHours of the site's bottlenecks that began on a day.
func (s Site) DelayOn(d Day) float64 {
	first := sort.Search(len(s.Bottlenecks), func(k int) bool { return s.Bottlenecks[k].Start >= d.Start })
	delay := 0.0
	for _, b := range s.Bottlenecks[first:] {
		if b.Start >= d.End {
			break
		}
		delay += b.DelayHours
	}
	return delay
}
