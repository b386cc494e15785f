package sensor

import (
	"cmp"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table"
)

// A unit that is wrong throughout leaves each value possible on its own. It shows in
// what they say together: how long vehicles are, how many pass, and for how long.

// A clockDoubt is the way in which a file leaves the unit of its times open.
type clockDoubt int

const (
	noDoubt     clockDoubt = iota
	bareNumbers            // read as seconds
	twoFields              // 12:30, read as hours and minutes
)

// fewestJudged is the least number of readings or intervals that a unit is judged by.
const fewestJudged = 20

// checkPlausible refuses stations' readings that no road could give.
func (s *sheet) checkPlausible() error {
	if s.set.Probes {
		return nil
	}
	if s.set.Interval >= day-hour {
		return advice.Errorf("the stations report every %.3g h, "+
			"as in a file of daily totals such as PeMS's Station Day, "+
			"which has no speeds; give readings of an hour or less", s.set.Interval/hour)
	}
	flows := s.set.sample(func(r Reading) float64 { return r.Flow })
	return cmp.Or(s.checkClock(countStep(flows)), s.checkFlows(flows))
}

// checkClock refuses times without a unit that another unit explains better. Flows
// that were counted rise in steps of one vehicle in an interval, and so tell its length.
func (s *sheet) checkClock(flowStep float64) error {
	const longestClock = 30 * hour // a timetable's hours count on to the early morning
	set := s.set
	counting := hour / flowStep // s
	first, last := set.Readings[0].Time, set.Readings[len(set.Readings)-1].Time
	road := set.Stations[len(set.Stations)-1].Position - set.Stations[0].Position
	fastest := quantile(set.sample(func(r Reading) float64 { return r.Speed }), 1) / speeds["m/s"]
	var finding error
	switch {
	case s.clock == noDoubt, isNear(counting, set.Interval), last-first < fewestJudged*set.Interval:
		return nil
	// A step of 1 veh/h is only rounding.
	case flowStep > 1 && s.clock == bareNumbers && isNear(counting, 60*set.Interval),
		flowStep > 1 && s.clock == twoFields && isNear(counting, set.Interval/60):
		finding = advice.Errorf("the flows are counts over %.3g s, but the rows come every %g s",
			counting, set.Interval)
	case s.clock == bareNumbers && last-first < road/fastest:
		finding = advice.Errorf("the readings last %.3g s, in which no vehicle could drive the road", last-first)
	case s.clock == twoFields && last > longestClock:
		finding = advice.Errorf("the clock times run to %.0f hours", last/hour)
	default:
		return nil
	}
	name := set.Columns[0].Names[0] // the time is found first
	read, other := "s", "min"
	if s.clock == twoFields {
		read, other = "hhmm", "mmss"
	}
	return advice.Errorf("the column %s names no unit, and read as %s, %v; {time=%s} or %s",
		table.Quote(name), read, finding, table.Quote(name+":"+other), table.Quote(name+":"+read))
}

// checkFlows refuses flows that are far too low, as counts are if they are taken for veh/h.
func (s *sheet) checkFlows(flows []float64) error {
	const (
		longestVehicle = 30  // m, on average
		covered        = 3   // % of occupancy, above what rounding gives
		quietRoad      = 200 // veh/h
	)
	// Occupancy is density times length, in each lane. More lanes would make the vehicles longer still.
	vehicles := s.set.sample(func(r Reading) float64 {
		if r.Occupancy < covered || r.Flow == 0 {
			return math.NaN()
		}
		return 1000 * (r.Occupancy / 100) / (r.Flow / r.Speed)
	})
	var finding error
	switch busiest := quantile(flows, 0.98); {
	case len(vehicles) >= fewestJudged && quantile(vehicles, 0.5) > longestVehicle:
		finding = advice.Errorf("with the speeds and occupancies, they make vehicles %.0f m long",
			quantile(vehicles, 0.5))
	case len(flows) >= fewestJudged && countStep(flows) == 1 && busiest < min(quietRoad, 2*hour/s.set.Interval):
		finding = advice.Errorf("they step by 1 veh/h up to %g, but one vehicle in %g s is %.3g veh/h",
			busiest, s.set.Interval, hour/s.set.Interval)
	default:
		return nil
	}
	c := s.columns[Flow][0]
	return advice.Errorf("the flows in %s cannot be in %s: %v; if they are counts, {flow=%s}",
		table.Quote(c.name), c.unit.Name, finding, table.Quote(c.name+":veh/interval"))
}

// countStep returns the step between sorted flows if they are all multiples of one, and otherwise NaN.
func countStep(flows []float64) float64 {
	const fewestLevels = 8 // fewer may be multiples by chance
	levels := slices.Compact(slices.Clone(flows))
	step := math.Inf(1)
	for i := 1; i < len(levels); i++ {
		step = min(step, levels[i]-levels[i-1])
	}
	between := func(q float64) bool { return math.Abs(math.Remainder(q, step)) > step/10 }
	if len(levels) < fewestLevels || slices.ContainsFunc(levels, between) {
		return math.NaN()
	}
	return step
}

func (s *Set) sample(value func(Reading) float64) []float64 {
	return sample(len(s.Readings), func(i int) float64 { return value(s.Readings[i]) })
}

// sample returns, sorted and without NaN, all of n values, or enough of them for a quantile.
func sample(n int, value func(i int) float64) (sorted []float64) {
	const most = 20_000
	for i := range min(n, most) {
		if n > most { // the golden ratio spreads them evenly, and in step with no period
			i = int(float64(n) * math.Mod(float64(i)*math.Phi, 1))
		}
		if v := value(i); !math.IsNaN(v) {
			sorted = append(sorted, v)
		}
	}
	slices.Sort(sorted)
	return sorted
}

// quantile returns that of sorted values, or NaN if there are none.
func quantile(sorted []float64, p float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	return sorted[int(p*float64(len(sorted)-1))]
}
