package detectors

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

// A loop's occupancy is the share of the time that a vehicle stands over it, so
//
//	density = occupancy × lanes / effective vehicle length.
//
// Flow over that density is the space-mean speed, which the conservation law and
// travel times need. A loop's own speed is the time-mean one. It is higher by
// variance over mean (Wardrop, 1952): hardly at all in free flow, and up to
// twice in a jam whose lanes differ.

const (
	// AssumedFreeSpeed, in km/h, calibrates single loops on a road without any speed.
	AssumedFreeSpeed = 105
	// lightOccupancy, in %, is that below which a freeway flows freely.
	lightOccupancy = 15
	// usualScatter is that at which a loop's occupancy and its speeds are trusted equally.
	usualScatter = 0.08
	// mostRatio is the most that a time-mean speed is over the space-mean one.
	mostRatio = 2.5
)

// A loop is the calibration of one station's occupancy.
type loop struct {
	readings []*sensor.Reading // those with a flow and an occupancy
	single   bool              // whether it gives no speeds
	interval float64           // of its readings, in s
	factor   float64           // veh/km for each % of occupancy; 0 if unknown
	scatter  float64           // of the logarithm of the two speeds' ratio, in free flow
}

// calibratedBy reports whether so many readings in free flow are enough: eight, or three that last 15 minutes.
func (l *loop) calibratedBy(readings int) bool {
	return readings >= 8 || readings >= 3 && float64(readings)*l.interval >= 900
}

// WithOccupancy returns the readings with the densities and space-mean speeds that
// occupancy gives. It judges no counts, so it is for the baselines and for scoring.
func WithOccupancy(set *sensor.Set, road *layout.Road, vehicleLength float64) *sensor.Set {
	completed := *set
	completed.Readings = slices.Clone(set.Readings)
	return withOccupancy(&completed, road, vehicleLength).Set
}

// withOccupancy completes the readings in place. It tells what it had to assume,
// and which stations' own quantities belie their speeds.
func withOccupancy(set *sensor.Set, road *layout.Road, vehicleLength float64) Screened {
	if set.Probes || !slices.Contains(set.Quantities(), sensor.Occupancy) {
		return Screened{Set: set}
	}
	loops := map[float64]*loop{}
	for i := range set.Readings {
		if r := &set.Readings[i]; r.Occupancy > 0 && r.Flow >= 0 && math.IsNaN(r.Density) {
			if loops[r.Position] == nil {
				loops[r.Position] = &loop{single: true, interval: set.Interval}
			}
			l := loops[r.Position]
			l.readings, l.single = append(l.readings, r), l.single && math.IsNaN(r.Speed)
		}
	}
	free, samples := float64(AssumedFreeSpeed), series.SamplesOf(set.Readings, 0, 0)
	if len(samples) > 0 {
		free = max(series.FreeSpeedOf(samples), series.SlowestRoad)
	}
	var notices notice.List
	var verdicts []Verdict
	var corrected, assumed, guessed []float64
	places := slices.Sorted(maps.Keys(loops))
	fitted := make(map[float64]float64, len(places))
	for _, x := range places {
		loops[x].fit(free)
		fitted[x] = loops[x].factor
	}
	for i, x := range places {
		l := loops[x]
		near := nearestTwo(i, len(places))
		if len(places) >= 3 && l.readsSlow(loops[places[near[0]]]) && l.readsSlow(loops[places[near[1]]]) {
			first, last := set.Readings[0].Time, set.Readings[len(set.Readings)-1].Time
			verdicts = append(verdicts, Verdict{
				X: x, Speeds: true, Fault: ReadsSlow,
				Spans: [][2]float64{{first - set.Interval/2, last + set.Interval/2}},
				Reason: fmt.Sprintf("it reads at most %.0f %% of its neighbours' speeds, yet its flow and occupancy "+
					"are like theirs, so its speeds are taken from those; check its unit",
					100*l.fastest()/loops[places[near[0]]].fastest()),
			})
			l.single, fitted[x] = true, 0
			l.fit(free)
		}
	}
	for _, x := range places {
		l, lanes := loops[x], float64(road.LanesAt(x))
		if l.factor == 0 && (l.single || lanes > 0) { // it never saw free flow
			l.factor, l.scatter = nearestFactor(fitted, places, x, road), usualScatter
		}
		if length := vehicleLength; length > 0 && (lanes > 0 || l.factor > 0) {
			if l.single && lanes == 0 {
				guessed = append(guessed, x)
			}
			l.factor = 10 * cmp.Or(lanes, max(math.Round(l.factor*length/10), 1)) / length
		} else if l.single && l.factor > 0 {
			assumed = append(assumed, x)
		}
		if l.factor > 0 && l.single {
			l.giveSpeeds(free)
		} else if l.factor > 0 && l.toSpaceMean(free) {
			corrected = append(corrected, x)
		}
	}
	switch {
	case guessed != nil && len(samples) == 0:
		notices.Warnf(notice.AssumedFreeSpeed, "no station gives speeds, so the lanes at %s were taken to be as "+
			"many as bring light traffic nearest to %g km/h; give them in the road's layout",
			series.PlaceNames(set.Frame, guessed...), free)
	case assumed != nil && len(samples) == 0:
		notices.Warnf(notice.AssumedFreeSpeed, "no station gives speeds, so light traffic was taken to move at "+
			"%g km/h, and every speed and density scales with that; give the vehicles' effective length and the "+
			"lanes", free)
	case assumed != nil:
		notices.Notef(notice.AssumedFreeSpeed,
			"no speeds were read at %s, so light traffic there was taken to move at the other stations' free speed",
			series.PlaceNames(set.Frame, assumed...))
	}
	if corrected != nil {
		notices.Notef(notice.TimeMeanSpeeds, "the speeds read in jams at %s are distrusted: they exceed flow "+
			"over the density that occupancy gives, as loops' time-mean speeds do, and were lowered to "+
			"space-mean ones", series.PlaceNames(set.Frame, corrected...))
	}
	return Screened{set, verdicts, notices}
}

// nearestFactor returns that of the nearest calibrated loop, for the lanes at x. It is 0 without one.
func nearestFactor(fitted map[float64]float64, places []float64, x float64, road *layout.Road) (factor float64) {
	nearest := math.Inf(1)
	for _, other := range places {
		if distance := math.Abs(other - x); fitted[other] > 0 && distance < nearest {
			factor, nearest = fitted[other], distance
			if here, there := road.LanesAt(x), road.LanesAt(other); here > 0 && there > 0 {
				factor *= float64(here) / float64(there)
			}
		}
	}
	return factor
}

// fit finds the factor from readings in free flow, where both mean speeds agree.
// A single loop is taken to see the free speed whenever its flow over occupancy
// is near the highest (Coifman, 2001).
func (l *loop) fit(free float64) {
	speedOf := func(r *sensor.Reading) float64 { return r.Speed }
	if l.single {
		var ratios []float64
		for _, r := range l.readings {
			if r.Occupancy < lightOccupancy && r.Flow > 0 {
				ratios = append(ratios, r.Flow/r.Occupancy)
			}
		}
		if !l.calibratedBy(len(ratios)) {
			return
		}
		usual := series.Quantile(0.5, ratios)
		speedOf = func(r *sensor.Reading) float64 {
			if r.Occupancy < lightOccupancy && r.Flow/r.Occupancy > series.JamLimit*usual {
				return free
			}
			return math.NaN()
		}
	}
	var densities, occupancies float64
	var logs []float64
	for _, r := range l.readings {
		if v := speedOf(r); v > series.JamLimit*free && r.Flow > 0 {
			densities, occupancies = densities+r.Flow/v, occupancies+r.Occupancy
			logs = append(logs, math.Log(r.Flow/v/r.Occupancy))
		}
	}
	if l.calibratedBy(len(logs)) {
		l.factor = densities / occupancies
		_, l.scatter = series.MedianAndDeviation(logs)
	}
}

// fastest returns the usual speed among the loop's fastest readings.
func (l *loop) fastest() float64 {
	return l.top(func(r *sensor.Reading) float64 { return r.Speed })
}

func (l *loop) top(value func(*sensor.Reading) float64) float64 {
	values := []float64{0}
	for _, r := range l.readings {
		if v := value(r); !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	return series.Quantile(0.85, values)
}

// readsSlow reports whether l reads much lower speeds than another loop, while
// its flow over occupancy, which falls with the real speed, does not.
func (l *loop) readsSlow(other *loop) bool {
	pace := func(r *sensor.Reading) float64 { return r.Flow / r.Occupancy }
	speeds := l.fastest() / other.fastest()
	return !l.single && speeds < series.JamLimit && l.top(pace)/other.top(pace) > max(1.25*speeds, series.JamLimit)
}

// giveSpeeds sets a single loop's densities and speeds.
func (l *loop) giveSpeeds(free float64) {
	var fast []float64
	for _, r := range l.readings {
		r.Density = l.factor * r.Occupancy
		r.Speed = r.Flow / r.Density
		if r.Speed > series.JamLimit*free {
			fast = append(fast, r.Speed)
		}
	}
	if fast == nil {
		return
	}
	// In light traffic the ratio mostly shows the vehicles' lengths and rounding.
	const freeScatter = 0.05 // of real speeds
	usual, noise := series.Quantile(0.5, fast), 1-min(math.Pow(freeScatter/l.scatter, 2), 1)
	for _, r := range l.readings {
		// A lone truck, or a vehicle that straddles two intervals, is no jam.
		const sparse, light = 4, 8 // % occupancy
		pull := max(noise*series.Smoothstep(series.JamShare*usual, series.JamLimit*usual, r.Speed),
			(1-series.Smoothstep(sparse, light, r.Occupancy))*(1-series.Smoothstep(series.JamLimit*usual, usual,
				r.Speed)))
		r.Speed += pull * (usual - r.Speed)
		if r.Speed > 0 {
			r.Density = r.Flow / r.Speed
		}
	}
}

// toSpaceMean lowers the speeds in jams to flow over density, as far as the loop's
// two measures agree in free flow: one whose counts or occupancies scatter there
// is no better in a jam.
func (l *loop) toSpaceMean(free float64) (corrected bool) {
	trust := 1 / (1 + math.Pow(l.scatter/usualScatter, 4))
	// A long interval may hold both a queue and free flow. Its time-mean speed is then high, and the other tells.
	mixed := l.interval >= series.WavelessInterval
	var before, after float64
	for _, r := range l.readings {
		switch density := l.factor * r.Occupancy; {
		case math.IsNaN(r.Speed) && r.Flow/density < series.JamShare*free && r.Occupancy > 30:
			r.Speed, r.Density = r.Flow/density, density
		case r.Speed < series.JamLimit*free || mixed && r.Speed > 0 && r.Occupancy > lightOccupancy:
			ratio, telling := math.Pow(min(max(r.Flow/density/r.Speed, 1/mostRatio), 1), trust), r.Speed
			if mixed {
				telling *= ratio
			}
			before += r.Speed
			if r.Speed > 0 {
				r.Speed *= math.Pow(ratio, queuedShare(telling, free))
			}
			after += r.Speed
			if r.Speed < series.Crawl {
				r.Density = density
			}
		}
	}
	return after < (1-series.Agreement/2)*before
}

// queuedShare is 1 for the speed of a queue, and falls to 0 toward free flow.
func queuedShare(speed, free float64) float64 {
	return 1 - series.Smoothstep(series.JamShare*free, series.JamLimit*free, speed)
}
