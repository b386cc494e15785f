package detectors

import (
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/sensor"
)

// CheckOneRoad refuses stations that take turns between two roads, as those of both carriageways
// do. On one road a station is most like the next. On two, many are far more like a later one.
func CheckOneRoad(set *sensor.Set) error {
	const fewest, share, further = 4, 1.0 / 3, 3 // such stations, their share, and how many later ones are tried
	if set.Probes || !(set.Interval > 0) || len(set.Readings) == 0 {
		return nil
	}
	stations := stationsOf(set.Readings, func(float64) bool { return true })
	distances := make([][further]float64, len(stations)) // to the later stations, summed over the days
	for _, span := range days(set) {
		d := newDay(nil, span, set.Interval, nil)
		profiles := make([]profile, len(stations))
		for n, s := range stations {
			profiles[n] = d.profileOf(s, 0)
		}
		for n := range stations {
			addDistances(distances[n][:], profiles[n], profiles[n+1:])
		}
	}
	var skipping []int
	for n, to := range distances {
		if to[1] > 0 && to[1] < to[0]/2 || to[2] > 0 && to[2] < to[0]/2 {
			skipping = append(skipping, n)
		}
	}
	if len(skipping) < fewest || float64(len(skipping)) < share*float64(len(stations)) {
		return nil
	}
	name := func(n int) string { return series.PlaceNames(set.Frame, stations[n].x) }
	return fmt.Errorf("the stations seem to lie on two roads or carriageways: %d of %d read far less like the next "+
		"one than like a later one, as %s does with %s; keep the stations of one",
		len(skipping), len(stations), name(skipping[0]), name(skipping[0]+1))
}

// addDistances adds how unlike a station each of the later ones is, in its counts and its
// queues. A day counts only if it can tell that for all of them.
func addDistances(sums []float64, own profile, later []profile) {
	day := make([]float64, min(len(sums), len(later)))
	for k := range day {
		var blocks, apart float64
		for i, v := range own.speeds {
			if w := later[k].speeds[i]; !math.IsNaN(v + w) {
				blocks++
				if farApart(v, w) {
					apart++
				}
			}
		}
		if blocks < enoughBlocks {
			return
		}
		day[k] = leastMisfit + apart/blocks
		if misfit := compare(own, later[k]).misfit; !math.IsNaN(misfit) {
			day[k] += misfit
		}
	}
	for k, distance := range day {
		sums[k] += distance
	}
}
