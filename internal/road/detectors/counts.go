package detectors

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/layout"
)

// The costs of an account of the counts, as negative log probabilities.
const (
	// faultCost is that of leaving a station out. At an end of the road nothing lies
	// beyond to speak against it, and an interchange may bring or take half the traffic.
	faultCost, endCost = 6, 8
	// rampShare is the standard deviation of the logarithm of the ratio of two neighbours'
	// counts. A station is then at fault below two thirds of both neighbours' vehicles.
	rampShare = 0.165
	// listedRamp is its factor where the layout has a ramp that works the right way.
	listedRamp = 4
	// misfitSpread is that of the logarithm of a pair's misfit, over the road's usual one.
	misfitSpread = 0.45
	// apartFactor multiplies a misfit's cost where the speeds are also apart, for mostlyApart
	// of the time. Ramps change the counts, and a bottleneck the speeds, but seldom both.
	apartFactor, mostlyApart = 3.5, 0.3
	// enoughBlocks make a misfit count in full.
	enoughBlocks = 12
	// leastMisfit is what vehicles on their way between two stations make of it on any road.
	leastMisfit = 0.025
	// mostInARow is the most neighbouring stations that are left out together.
	mostInARow = 3
	// leastBlocks is the fewest that two stations are compared on.
	leastBlocks = 4
)

// A day is the time over which the stations' counts are judged.
type day struct {
	span     [2]float64
	interval float64
	block    float64 // s over which counts are compared, so that a vehicle's way between stations is short
	road     *layout.Road
	stations []*station // those that count
	profiles []profile  // by station
	usual    float64    // the misfit of two neighbours
}

// A profile holds a station's mean flow and speed in each block, or NaN.
type profile struct{ flows, speeds []float64 }

func newDay(stations []*station, span [2]float64, interval float64, road *layout.Road) *day {
	const block = 300 // s
	d := &day{span: span, interval: interval, block: interval * math.Ceil(block/interval), road: road}
	for _, s := range stations {
		if p := d.profileOf(s, 0); compare(p, p).blocks >= leastBlocks {
			d.stations, d.profiles = append(d.stations, s), append(d.profiles, p)
		}
	}
	misfits := []float64{leastMisfit}
	for n := 1; n < len(d.profiles); n++ {
		if c := compare(d.profiles[n], d.profiles[n-1]); !math.IsNaN(c.misfit) {
			misfits = append(misfits, c.misfit)
		}
	}
	d.usual = max(series.Quantile(0.5, misfits), leastMisfit)
	return d
}

// profileOf returns a station's, if its clock is ahead by so many seconds.
func (d *day) profileOf(s *station, ahead float64) (p profile) {
	for from := d.span[0]; from < d.span[1]; from += d.block {
		p.flows = append(p.flows, s.flows.Mean(from+ahead, from+ahead+d.block))
		p.speeds = append(p.speeds, s.speeds.Mean(from+ahead, from+ahead+d.block))
	}
	return p
}

// A comparison says how well one station predicts another.
type comparison struct {
	blocks int     // that both have counts in; of too few, the next two are NaN
	level  float64 // the logarithm of the ratio of their vehicles
	misfit float64 // the typical distance between their flows, each over its own mean
	apart  float64 // the share of the blocks in which one is far slower than the other
}

func compare(a, b profile) (c comparison) {
	const trickle = 1 // veh/h, so that a station without vehicles has a level
	sumA, sumB := float64(trickle), float64(trickle)
	for i, q := range a.flows {
		if math.IsNaN(q + b.flows[i]) {
			continue
		}
		sumA += q
		sumB += b.flows[i]
		c.blocks++
		if farApart(a.speeds[i], b.speeds[i]) {
			c.apart++
		}
	}
	if c.blocks < leastBlocks {
		return comparison{level: math.NaN(), misfit: math.NaN()}
	}
	// Roots keep the few blocks in which a queue fills or drains the gap from ruling.
	roots := 0.0
	for i, q := range a.flows {
		if distance := math.Abs(q/sumA - b.flows[i]/sumB); !math.IsNaN(distance) {
			roots += math.Sqrt(distance)
		}
	}
	c.level, c.misfit = math.Log(sumA/sumB), roots*roots/float64(c.blocks)
	c.apart /= float64(c.blocks)
	return c
}

// farApart reports whether one of two speeds is a queue's beside the other.
func farApart(a, b float64) bool { return min(a, b) < series.JamShare*max(a, b) }

// levelCost returns the cost of the ramps that would make the counts at station b so much higher than at a.
func (d *day) levelCost(a, b int, level float64) float64 {
	if a > b {
		a, b, level = b, a, -level
	}
	deviation := listedRamp * rampShare
	for n := a; n < b; n++ {
		if d.road == nil || !slices.ContainsFunc(d.road.Ramps, func(r layout.Ramp) bool {
			return series.InGap(r.At, d.stations[n].x, d.stations[n+1].x) && r.Off == (level < 0)
		}) {
			deviation = rampShare
		}
	}
	return halfSquare(level / deviation)
}

// misfitCost returns the cost of the ramps and queues that would give two stations their misfit.
func (d *day) misfitCost(c comparison) float64 {
	weight := min(float64(c.blocks)/enoughBlocks, 1) * apartWeight(c.apart)
	return weight * halfSquare(max(math.Log(c.misfit/d.usual), 0)/misfitSpread)
}

func apartWeight(apart float64) float64 { return 1 + (apartFactor-1)*min(max(apart/mostlyApart, 0), 1) }

// halfSquare returns the cost of a standard score. That of NaN is zero.
func halfSquare(score float64) float64 {
	if math.IsNaN(score) {
		return 0
	}
	return score * score / 2
}

// linkCost returns the cost of taking stations a and b for sound neighbours.
func (d *day) linkCost(a, b int) float64 {
	c := compare(d.profiles[b], d.profiles[a])
	return d.levelCost(a, b, c.level) + d.misfitCost(c)
}

// sound returns the stations of the cheapest account, in order, by dynamic programming along
// the road. Two stations cannot outvote each other, so at least two are kept.
func (d *day) sound() (kept []int) {
	n := len(d.stations)
	atEnd := func(left int) float64 { return float64(left) * (faultCost + endCost) }
	// cost is that of the best account of the road up to a sound station that is not the first such.
	cost, before, opens := make([]float64, n), make([]int, n), make([]bool, n)
	last := n - 1
	for b := range n {
		cost[b] = math.Inf(1)
		for a := max(b-mostInARow-1, 0); a < b; a++ {
			own := min(cost[a], atEnd(a)) + float64(b-a-1)*faultCost + d.linkCost(a, b)
			if own < cost[b] {
				cost[b], before[b], opens[b] = own, a, atEnd(a) < cost[a]
			}
		}
	}
	for b := range n {
		if cost[b]+atEnd(n-1-b) < cost[last]+atEnd(n-1-last) {
			last = b
		}
	}
	for kept = []int{last, before[last]}; !opens[last]; kept = append(kept, before[last]) {
		last = before[last]
	}
	slices.Reverse(kept)
	return kept
}
