package layout

import (
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/sensor"
)

const (
	maxLanes = 20
	badCount = "a count of %v lanes; give a whole number from 1 to %d"

	// An entry may lie this far beyond the readings, in m, or half their length if that is more.
	leastReach = 2000
)

// Check returns an error that names the first entry to contradict the layout
// itself or the readings, which may be nil. It looks only for gross
// contradictions: stations miscount, one may be broken, and a layout need not
// list every ramp.
func (r *Road) Check(set *sensor.Set) error {
	if r == nil {
		return nil
	}
	if err := r.checkLanes(); err != nil {
		return err
	}
	if err := r.checkRamps(); err != nil {
		return err
	}
	if set == nil || len(set.Readings) == 0 {
		return nil
	}
	if err := r.checkPlaces(set); err != nil {
		return err
	}
	if err := r.checkTimes(set); err != nil {
		return err
	}
	return r.checkFlows(set)
}

func (r *Road) checkLanes() error {
	for i, lanes := range r.Lanes {
		switch name := r.lanesName(i); {
		case !numeric.Finite(lanes.From):
			return r.errorf(name, "give a finite position")
		case lanes.Count < 1 || lanes.Count > maxLanes:
			return r.errorf(name, badCount, lanes.Count, maxLanes)
		case i > 0 && lanes.From == r.Lanes[i-1].From:
			return r.errorf(name, "%s starts at the same place; keep only one", r.lanesName(i-1))
		case i > 0 && lanes.From < r.Lanes[i-1].From:
			return r.errorf(name, "it lies before %s; list them in order of position", r.lanesName(i-1))
		}
	}
	return nil
}

func (r *Road) checkRamps() error {
	type place struct {
		at  float64
		off bool
	}
	places, sensors := map[place]string{}, map[string]string{} // to the entries that have them
	for i, ramp := range r.Ramps {
		name, here, counter := r.rampName(i), place{ramp.At, ramp.Off}, table.Fold(ramp.Sensor)
		switch {
		case !numeric.Finite(ramp.At):
			return r.errorf(name, "give a finite position")
		case i > 0 && ramp.At < r.Ramps[i-1].At:
			return r.errorf(name, "it lies before %s; list them in order of position", r.rampName(i-1))
		case places[here] != "":
			return r.errorf(name, "%s is the same ramp; keep only one", places[here])
		case counter != "" && sensors[counter] != "":
			return r.errorf(name, "sensor %s also counts %s; a sensor counts one ramp", table.Quote(ramp.Sensor),
				sensors[counter])
		case !slices.IsSortedFunc(ramp.Counts, byTime):
			return r.errorf(name, "its counts are not in order of time")
		}
		for _, c := range ramp.Counts {
			if !numeric.Finite(c.Time, c.Flow) || c.Flow < 0 {
				return r.errorf(name,
					"a count of %g veh/h at %g s; give finite counts, none of them negative, for an off-ramp too",
					c.Flow, c.Time)
			}
		}
		places[here], sensors[counter] = name, name
	}
	return nil
}

// checkPlaces finds positions that are in another unit, or of another road.
func (r *Road) checkPlaces(set *sensor.Set) error {
	first, last := math.Inf(1), math.Inf(-1)
	for _, reading := range set.Readings {
		first, last = min(first, reading.Position), max(last, reading.Position)
	}
	reach := max(leastReach, (last-first)/2)
	near := func(x float64) bool { return first-reach <= x && x <= last+reach }

	var names []string
	var places []float64
	for i, lanes := range r.Lanes {
		if i > 0 || lanes.From > first { // The first lanes may start anywhere upstream, as from milepost 0.
			names, places = append(names, r.lanesName(i)), append(places, lanes.From)
		}
	}
	for i, ramp := range r.Ramps {
		names, places = append(names, r.rampName(i)), append(places, ramp.At)
	}
	road := fmt.Sprintf("the readings run from %s to %s", position(set, first), position(set, last))
	if i := slices.IndexFunc(places, func(x float64) bool { return !near(x) }); i >= 0 {
		return r.errorf(names[i], "it is far outside the road: %s; check the position and the layout's unit", road)
	}
	// Kilometres or miles that are taken for metres all land next to the origin, which may be on the road.
	shrunk := !slices.ContainsFunc(places, func(x float64) bool { return !near(1000 * x) })
	if i := slices.IndexFunc(places, func(x float64) bool { return x != 0 && 1000*x > first }); i >= 0 && shrunk {
		return r.errorf(names[i], "every entry is within a few metres of position 0, but %s; check the layout's unit",
			road)
	}
	return nil
}

func (r *Road) checkTimes(set *sensor.Set) error {
	start, end := set.Readings[0].Time, set.Readings[len(set.Readings)-1].Time
	during := func(c sensor.Reading) bool { return start-set.Interval/2 <= c.Time && c.Time <= end+set.Interval/2 }
	for i, ramp := range r.Ramps {
		if n := len(ramp.Counts); n > 0 && !slices.ContainsFunc(ramp.Counts, during) {
			clock := set.Frame.FormatTime
			return r.errorf(r.rampName(i), "none of its counts, from %s to %s, falls in the time of the "+
				"readings, %s to %s; give both on one clock",
				clock(ramp.Counts[0].Time), clock(ramp.Counts[n-1].Time), clock(start), clock(end))
		}
	}
	return nil
}

// position writes a native position as the readings' file does.
func position(set *sensor.Set, x float64) string {
	return fmt.Sprintf("%.7g %s", set.Frame.Position.FromNative(x), set.Frame.Position.Name)
}
