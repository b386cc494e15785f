// Package layout holds what is known of a road apart from its readings: its
// lanes, its ramps and the ramps' counts.
//
// Units are those of package sensor: m, s and veh/h, with positions that rise
// in the direction of travel.
package layout

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/sensor"
)

// A Road lists lanes and ramps, each in order of position. Either list may be
// empty, and a nil Road is an empty one.
type Road struct {
	Lanes []Lanes
	Ramps []Ramp

	path string // of its file, for errors
}

// Lanes is the number of lanes from a position up to that of the next entry.
type Lanes struct {
	From  float64 // m
	Count int

	entry string // how errors name it, if it came from a file
}

// A Ramp is a place where vehicles join or leave the road.
type Ramp struct {
	At     float64 // m
	Off    bool    // vehicles leave here
	Sensor string  // the name of its counts, or empty
	// Counts hold a Time and a Flow, in order of time. They are nil if the ramp is uncounted.
	Counts []sensor.Reading

	entry string // how errors name it, if it came from a file
}

// LanesAt returns the number of lanes at x, or 0 if that is unknown, as it is
// before the first entry.
func (r *Road) LanesAt(x float64) int {
	if r == nil {
		return 0
	}
	count := 0
	for _, lanes := range r.Lanes {
		if lanes.From <= x {
			count = lanes.Count
		}
	}
	return count
}

// Attach gives each ramp that names a sensor a sorted copy of that sensor's
// counts, without the blank ones. A name may differ in case and spaces if only
// one sensor answers to it. Attach returns, sorted, the sensors that no ramp
// names. It is an error for a named sensor to have no counts, and the road is
// then unchanged.
func (r *Road) Attach(counts map[string][]sensor.Reading) (unused []string, err error) {
	names := slices.Sorted(maps.Keys(counts))
	if r == nil {
		return names, nil
	}
	unused = slices.Clone(names)
	ramps := slices.Clone(r.Ramps)
	for i, ramp := range ramps {
		if ramp.Sensor == "" {
			continue
		}
		name, ok := match(ramp.Sensor, names)
		if !ok {
			return nil, r.errorf(r.rampName(i), "there are no counts of sensor %s; %s", table.Quote(ramp.Sensor),
				offer(names))
		}
		flows := slices.DeleteFunc(slices.Clone(counts[name]), func(c sensor.Reading) bool {
			return math.IsNaN(c.Flow)
		})
		if len(flows) == 0 {
			return nil, r.errorf(r.rampName(i),
				"every count of sensor %s is blank; leave the sensor out for an uncounted ramp", table.Quote(name))
		}
		slices.SortStableFunc(flows, byTime)
		ramps[i].Counts = flows
		unused = slices.DeleteFunc(unused, func(n string) bool { return n == name })
	}
	r.Ramps = ramps
	return unused, nil
}

func byTime(a, b sensor.Reading) int { return cmp.Compare(a.Time, b.Time) }

// match finds a name as it is written, or else the only one that folds to the same.
func match(name string, names []string) (string, bool) {
	if slices.Contains(names, name) {
		return name, true
	}
	alike := slices.DeleteFunc(slices.Clone(names), func(n string) bool { return table.Fold(n) != table.Fold(name) })
	if len(alike) != 1 {
		return "", false
	}
	return alike[0], true
}

func offer(sensors []string) string {
	if len(sensors) == 0 {
		return "the counts are empty"
	}
	return "the counts are of " + table.List(sensors)
}

func (r *Road) lanesName(i int) string {
	return cmp.Or(r.Lanes[i].entry, entryName("lanes", i, "from", r.Lanes[i].From, "m"))
}

func (r *Road) rampName(i int) string {
	return cmp.Or(r.Ramps[i].entry, entryName("ramps", i, "at", r.Ramps[i].At, "m"))
}

func entryName(list string, i int, key string, position float64, unit string) string {
	return fmt.Sprintf("%s entry %d (%s %.10g %s)", list, i+1, key, position, unit)
}

func (r *Road) errorf(entry, format string, args ...any) error {
	return fmt.Errorf("%s: %s: %s", cmp.Or(r.path, "the layout"), entry, fmt.Sprintf(format, args...))
}
