package layout

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/sensor"
)

const (
	// Flows are compared as means over periods of this length, in s.
	period = 900
	// No lane keeps up this flow for a period, in veh/h: it is a vehicle every 1.2 s.
	laneLimit = 3000
	// An entry may be this far from its true place, in m, and so on either side of a station.
	placeDoubt = 50
	// Two sound stations may differ by this share of their flow.
	miscount = 0.1
	// A ramp that the layout leaves out may carry this share of the road's flow.
	unlisted = 0.3
	// A queue may store this many vehicles in each metre between two stations.
	storage = 0.25
)

// A series holds a detector's mean flow in each period, by the period's number.
type series map[int]*mean

type mean struct{ sum, n float64 }

func (m *mean) value() float64 { return m.sum / m.n }

func (s series) add(r sensor.Reading, start float64) {
	i := int(math.Floor((r.Time - start) / period))
	if s[i] == nil {
		s[i] = new(mean)
	}
	s[i].sum += r.Flow
	s[i].n++
}

// peak returns the highest flow of a period that is at least half full of readings.
func (s series) peak(interval float64) (flow float64) {
	for _, m := range s {
		if m.n*interval >= period/2 {
			flow = max(flow, m.value())
		}
	}
	return flow
}

// A census holds the flows on a road and on its ramps.
type census struct {
	road     *Road
	set      *sensor.Set
	places   []float64 // of the stations that count, rising
	stations []series  // at those places
	ramps    []series  // empty where uncounted
}

func (r *Road) checkFlows(set *sensor.Set) error {
	if set.Probes {
		return nil
	}
	start, byPlace := set.Readings[0].Time, map[float64]series{}
	for _, reading := range set.Readings {
		if reading.Flow >= 0 {
			if byPlace[reading.Position] == nil {
				byPlace[reading.Position] = series{}
			}
			byPlace[reading.Position].add(reading, start)
		}
	}
	c := census{road: r, set: set, places: slices.Sorted(maps.Keys(byPlace))}
	for _, x := range c.places {
		c.stations = append(c.stations, byPlace[x])
	}
	for _, ramp := range r.Ramps {
		flows := series{}
		for _, count := range ramp.Counts {
			flows.add(count, start)
		}
		c.ramps = append(c.ramps, flows)
	}
	if err := c.checkCapacity(); err != nil {
		return err
	}
	for i := range r.Ramps {
		if err := c.checkRamp(i); err != nil {
			return err
		}
	}
	return nil
}

// checkCapacity finds a station with more flow than its lanes can carry. One
// that no neighbour bears out is broken, which is no fault of the layout.
func (c census) checkCapacity() error {
	peaks := make([]float64, len(c.places)+2) // with a zero at each end
	for s, flows := range c.stations {
		peaks[s+1] = flows.peak(c.set.Interval)
	}
	for s, x := range c.places {
		widest := -1
		for i, lanes := range c.road.Lanes {
			if lanes.From <= x-placeDoubt ||
				lanes.From <= x+placeDoubt && (widest < 0 || lanes.Count > c.road.Lanes[widest].Count) {
				widest = i
			}
		}
		if widest < 0 {
			continue
		}
		count := c.road.Lanes[widest].Count
		limit, peak, beside := float64(laneLimit*count), peaks[s+1], max(peaks[s], peaks[s+2])
		if peak > limit && (beside == 0 || beside > min(limit, (1-unlisted)*peak)) {
			return c.road.errorf(c.road.lanesName(widest), "the station at %s keeps up %.0f veh/h, which is "+
				"%.0f a lane with a count of %d, and no lane carries over %d; check the count and the unit of flow",
				position(c.set, x), peak, peak/float64(count), count, laneLimit)
		}
	}
	return nil
}

// checkRamp compares a ramp's counts with the stations around it. One of those
// may be broken, so the next station out on each side must tell the same.
func (c census) checkRamp(i int) error {
	at := c.road.Ramps[i].At
	up, _ := slices.BinarySearch(c.places, at-placeDoubt)
	up--
	down, _ := slices.BinarySearch(c.places, at+placeDoubt)
	if len(c.ramps[i]) == 0 || up < 0 {
		return nil
	}
	if fault := c.overdrawn(i, up); fault != "" && (up == 0 || c.overdrawn(i, up-1) != "") {
		return c.road.errorf(c.road.rampName(i), "%s", fault)
	}
	if down == len(c.places) {
		return nil
	}
	fault := c.unbalanced(i, up, down)
	if fault == "" || up > 0 && c.unbalanced(i, up-1, down) == "" ||
		down+1 < len(c.places) && c.unbalanced(i, up, down+1) == "" {
		return nil
	}
	return c.road.errorf(c.road.rampName(i), "%s, or list the other ramps between them", fault)
}

// A balance holds mean flows along a stretch, over the periods that all its detectors have.
type balance struct {
	in, out   float64 // at its stations
	ramp      float64 // what the ramp in question adds, negative for an off-ramp
	on, off   float64 // the sums of the other counted ramps
	hours     float64 // 0 if the detectors share no period
	uncounted struct{ on, off bool }
}

// balance covers the stretch from station up to the position end, where out is counted.
func (c census) balance(ramp, up int, end float64, out series) balance {
	var b balance
	sums, flows := []*float64{&b.in, &b.out, &b.ramp}, []series{c.stations[up], out, c.ramps[ramp]}
	for i, other := range c.road.Ramps {
		if i == ramp || other.At < c.places[up] || other.At > end {
			continue
		}
		sum, uncounted := &b.on, &b.uncounted.on
		if other.Off {
			sum, uncounted = &b.off, &b.uncounted.off
		}
		if len(c.ramps[i]) == 0 {
			*uncounted = true
		} else {
			sums, flows = append(sums, sum), append(flows, c.ramps[i])
		}
	}
	shared := slices.DeleteFunc(slices.Sorted(maps.Keys(out)), func(p int) bool {
		return slices.ContainsFunc(flows, func(s series) bool { return s[p] == nil })
	})
	for _, p := range shared {
		for i, s := range flows {
			*sums[i] += s[p].value() / float64(len(shared))
		}
	}
	if c.road.Ramps[ramp].Off {
		b.ramp = -b.ramp
	}
	b.hours = float64(len(shared)) * period / 3600
	return b
}

// overdrawn says how an off-ramp takes more than arrives from station up, or returns "".
func (c census) overdrawn(ramp, up int) string {
	b := c.balance(ramp, up, c.road.Ramps[ramp].At, c.stations[up])
	arriving := b.in + b.on
	if b.uncounted.on || arriving == 0 || -b.ramp <= (1+unlisted)*arriving {
		return ""
	}
	return fmt.Sprintf("this off-ramp takes %.0f veh/h, but only %.0f arrive from the station at %s; check its "+
		"sensor and the unit of its counts",
		-b.ramp, arriving, position(c.set, c.places[up]))
}

// unbalanced says how a ramp's counts are at odds with two stations, or returns "".
// It blames the ramp only where another sign or size would restore the balance.
func (c census) unbalanced(ramp, up, down int) string {
	b := c.balance(ramp, up, c.places[down], c.stations[down])
	if b.hours == 0 || b.ramp == 0 {
		return ""
	}
	shown := b.out - b.in - b.on + b.off // what the stations leave for this ramp to add
	if shown > b.ramp && b.uncounted.on || shown < b.ramp && b.uncounted.off {
		return ""
	}
	flow := max(b.in, b.out)
	slack := miscount*flow + storage*(c.places[down]-c.places[up])/b.hours
	counted := math.Abs(b.ramp)
	shown *= math.Copysign(1, b.ramp)
	var advice string
	switch excess := counted - shown; {
	case excess > slack && math.Abs(counted+shown) < min(slack, counted/2):
		advice = "check its kind"
	case excess > slack+unlisted*flow && shown > -slack, // far too many
		-excess > slack && counted < shown/20: // far too few, as when vehicles per interval are taken for veh/h
		advice = "check its sensor and the unit of its counts"
	default:
		return ""
	}
	verb := "adds"
	if b.ramp < 0 {
		verb = "takes"
	}
	return fmt.Sprintf("by its counts it %s %.0f veh/h, but the flow goes from %.0f veh/h at %s to %.0f at %s; %s",
		verb, counted, b.in, position(c.set, c.places[up]), b.out, position(c.set, c.places[down]), advice)
}
