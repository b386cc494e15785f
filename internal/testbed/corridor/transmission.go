package corridor

import (
	"math"
	"math/rand/v2"
)

// The traffic follows Daganzo's cell transmission model (1994), in m, s and
// vehicles: what crosses an edge is the lesser of what the cell behind sends and
// the cell ahead receives, so vehicles are conserved. To that it adds bounded
// braking and acceleration, a capacity drop, and a lag in the receiving flow.
const (
	cellLength = 50
	step       = 1.25
	topSpeed   = cellLength / step // no vehicle skips a cell
	warmUp     = 600               // s before the first reading
	hour       = 3600
	kmh        = 3.6 // one m/s
	// Traffic leaves a queue from at least this speed, in m/s. From a standstill,
	// bounded acceleration alone would cost more capacity than real queues lose.
	pullAway = 9
)

func steps(seconds float64) int { return int(math.Round(seconds / step)) }

func edgeAt(x float64) int { return int(math.Round(x / cellLength)) }

// A stretch is one cell of a road.
type stretch struct {
	lanes, freeSpeed, capacity, critical, jam float64

	density   float64
	perceived float64 // the density that drivers behind react to
	speed     float64
	// Flows in this step, with those of ramps. A ramp joins or leaves at an edge.
	in, out float64

	ramp     *junction // at the upstream edge
	open     float64   // the share of the capacity that blocks leave at that edge
	narrows  bool      // lanes end at that edge
	friction drift     // varies a queue's discharge through a bottleneck
}

// bottleneck reports whether the cell's upstream edge is one.
func (c *stretch) bottleneck() bool { return c.narrows || c.open < 1 || c.ramp != nil && !c.ramp.Off }

// A junction is a ramp as it runs.
type junction struct {
	Ramp
	platoons, trend drift
	waiting         float64 // vehicles on an on-ramp
	flow            float64 // in this step
}

// A road is a Freeway as it runs.
type road struct {
	Freeway
	rng             *rand.Rand
	cells           []stretch
	junctions       []*junction
	platoons, trend drift
	waiting         float64   // vehicles before the entry
	paces           []float64 // a factor on the free speed of those who enter at each step
}

// A drift is a random factor near 1: an Ornstein–Uhlenbeck process, cut off at 0.
type drift struct{ deviation, memory, value float64 }

func (d *drift) next(rng *rand.Rand) float64 {
	d.value += -d.value*step/d.memory + d.deviation*math.Sqrt(2*step/d.memory)*rng.NormFloat64()
	return max(0, 1+d.value)
}

func newRoad(f Freeway, rng *rand.Rand) *road {
	r := &road{
		Freeway: f, rng: rng, cells: make([]stretch, edgeAt(f.Length)),
		platoons: drift{deviation: 0.2 / math.Sqrt(f.lanesAt(0)), memory: 12},
		trend:    drift{deviation: 0.03, memory: 300},
	}
	for i := range r.cells {
		x := (float64(i) + 0.5) * cellLength
		capacity, critical := f.capacityAt(x)
		r.cells[i] = stretch{
			lanes: f.lanesAt(x), freeSpeed: f.freeSpeedAt(x) / kmh, open: 1,
			capacity: capacity / hour, critical: critical / 1000, jam: f.lanesAt(x) * f.Drivers.JamDensity / 1000,
			narrows:  f.lanesAt(x) < f.lanesAt(x-cellLength),
			friction: drift{deviation: 0.02 + 0.15*f.Drivers.Lag, memory: 70},
		}
	}
	for _, ramp := range f.Ramps {
		j := &junction{
			Ramp: ramp, platoons: drift{deviation: 0.35, memory: 15}, trend: drift{deviation: 0.12, memory: 900},
		}
		r.cells[edgeAt(ramp.At)].ramp, r.junctions = j, append(r.junctions, j)
	}
	pace := drift{deviation: 0.02, memory: 40}
	r.paces = make([]float64, steps(warmUp+r.Duration))
	for i := range r.paces {
		r.paces[i] = pace.next(r.rng)
	}
	return r
}

// findFlows sets the flows and speeds of the step that starts at t.
func (r *road) findFlows(t float64) {
	for _, b := range r.Blocks {
		r.cells[edgeAt(b.At)].open = 1
	}
	for _, b := range r.Blocks {
		if b.Start <= t && t < b.End {
			r.cells[edgeAt(b.At)].open *= b.Open
		}
	}
	demand := r.Demand.at(t) / hour
	r.waiting += step * demand * r.platoons.next(r.rng) * r.trend.next(r.rng)
	r.cells[0].in = min(r.waiting/step, r.receiving(0))
	r.waiting -= step * r.cells[0].in

	for i := range r.cells {
		c := &r.cells[i]
		wanted := r.wantedSpeed(i, t)
		c.out = min(c.density*wanted, c.capacity)
		if i+1 < len(r.cells) {
			next := &r.cells[i+1]
			c.out, next.in = next.ramp.cross(c.out, r.receiving(i+1), demand, next.lanes, r.rng)
		}
		c.speed = wanted
		if c.density > 0 {
			c.speed = c.out / c.density
		}
	}
}

// wantedSpeed is that of cell i if the next had room: the diagram's free
// branch, as far as drivers can reach it from behind and brake for what is ahead.
func (r *road) wantedSpeed(i int, t float64) float64 {
	c, d := &r.cells[i], &r.Drivers
	entered := t + warmUp - float64(i)*cellLength*kmh/d.FreeSpeed
	speed := c.freeSpeed * r.paces[max(0, int(entered/step))] * (1 - d.Slowing*min(1, c.density/c.critical))
	squared := min(speed*speed, topSpeed*topSpeed)
	if i > 0 {
		behind := max(r.cells[i-1].speed, pullAway)
		squared = min(squared, behind*behind+2*d.Acceleration*cellLength)
	}
	if i+1 < len(r.cells) {
		ahead := r.cells[i+1].speed
		squared = min(squared, ahead*ahead+2*d.Braking*cellLength)
	}
	return math.Sqrt(squared)
}

// receiving returns the most that can flow into cell i.
func (r *road) receiving(i int) float64 {
	c := &r.cells[i]
	flow := min(c.capacity*c.open, r.Drivers.WaveSpeed/kmh*(c.jam-c.perceived))
	if c.bottleneck() {
		behind := &r.cells[i-1]
		queued := min(1, max(0, 2*(behind.density/behind.critical-1)))
		flow = min(flow, c.capacity*c.open*(1-queued*r.Drivers.CapacityDrop))
		flow *= 1 + queued*(c.friction.next(r.rng)-1)
	}
	return max(0, min(flow, c.capacity, (c.jam-c.density)*cellLength/step))
}

// cross returns the flows that leave the cell before an edge and enter the one
// after it. The junction is nil where there is no ramp.
func (j *junction) cross(sending, receiving, demand, lanes float64, rng *rand.Rand) (out, in float64) {
	if j == nil {
		return min(sending, receiving), min(sending, receiving)
	}
	share := j.Share * j.platoons.next(rng) * j.trend.next(rng)
	if j.Off { // First in, first out: those who would leave wait in the same queue.
		share = min(share, 0.9)
		out = min(sending, receiving/(1-share))
		j.flow = share * out
		return out, out - j.flow
	}
	// In a queue the ramp takes turns with the outer lane, and a little more as that lane's drivers move over.
	j.waiting += step * share * demand
	j.flow = min(j.waiting/step, receiving/lanes, max(receiving-sending, 0.7*receiving/lanes))
	j.waiting -= step * j.flow
	out = min(sending, receiving-j.flow)
	return out, out + j.flow
}

// move applies the step's flows, and lets drivers notice the queue ahead, as far as its next bottleneck.
func (r *road) move() {
	d := r.Drivers
	weight := d.Foresight / (d.Foresight + cellLength) // of what lies beyond a cell
	notice := min(1, step*d.WaveSpeed/kmh/(d.Lag*(cellLength+2*d.Foresight)))
	var ahead float64 // as a share of the jam density; 0 where the view ends
	for i := len(r.cells) - 1; i >= 0; i-- {
		c := &r.cells[i]
		seen := c.density / c.jam
		if ahead > 0 {
			seen += weight * (ahead - seen)
		}
		ahead = seen
		if c.bottleneck() || c.density < c.critical {
			ahead = 0
		}
		c.perceived += notice * (seen*c.jam - c.perceived)
		c.density += (c.in - c.out) * step / cellLength
	}
}
