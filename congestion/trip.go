package congestion

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/traffic"
)

// A Trip holds the times, in s, that it takes to drive between two places.
type Trip struct {
	From, To   float64
	Departures []float64 // the grid's times
	// Times are NaN for a trip that meets a gap or the end of the grid.
	Times []float64
	// Low and High are the edges of a 90 % band for them, or nil if the speeds have none.
	Low, High []float64
	// FreeTime is that at the free speed, or NaN if that is unknown.
	FreeTime float64

	road *Road
}

// Trip drives from one place to another, through speeds that change on the way.
// It is an error unless both lie on the road, in that order.
func (r *Road) Trip(from, to float64) (*Trip, error) {
	const slack = 0.1 // m, for rounding
	x := r.Speed.X
	if !(x[0]-slack <= from && from < to && to <= x[len(x)-1]+slack) {
		return nil, fmt.Errorf("a trip from %g to %g m does not run along the road, which goes from %g to %g m", from, to, x[0], x[len(x)-1])
	}
	speed := between(r.Speed, from, to)
	t := &Trip{From: from, To: to, Departures: speed.T, Times: traffic.TravelTimes(speed), FreeTime: (to - from) * kmh / r.FreeSpeed, road: r}
	if r.High != nil {
		t.addBand(speed, between(r.High, from, to))
	}
	return t, nil
}

// addBand follows each departure, and sums what the speeds' band makes of the time on each stretch between
// sensors. The errors of one stretch go together. Those of two share a part, as sensors' biases and queues do.
func (t *Trip) addBand(speed, high *field.Field) {
	const correlation = 0.2
	stretch := max(t.road.Spacing, leastReach)
	t.Low, t.High = slices.Clone(t.Times), slices.Clone(t.Times)
	for i, total := range t.Times {
		if math.IsNaN(total) {
			continue
		}
		parts, now := make([]float64, 1+int((t.To-t.From)/stretch)), t.Departures[i]
		for j := 1; j < len(speed.X); j++ {
			row := min(sort.SearchFloat64s(speed.T, now), len(speed.T)-1)
			for math.IsNaN(speed.At(row, j)) {
				row-- // the steps here are coarser than the trip's, and may overrun into a gap
			}
			v := max((speed.At(row, j-1)+speed.At(row, j))/2, creep)
			seconds := (speed.X[j] - speed.X[j-1]) * kmh / v
			parts[int((speed.X[j-1]-t.From)/stretch)] += seconds * math.Log(max((high.At(row, j-1)+high.At(row, j))/2/v, 1))
			now += seconds
		}
		sum := floats.Sum(parts)
		factor := math.Exp(math.Sqrt(correlation*sum*sum+(1-correlation)*floats.Dot(parts, parts)) / (now - t.Departures[i]))
		t.Low[i], t.High[i] = total/factor, total*factor
	}
}

// between returns the part of a field from one position to another.
func between(f *field.Field, from, to float64) *field.Field {
	inner := slices.DeleteFunc(slices.Clone(f.X), func(x float64) bool { return x <= from || x >= to })
	part := field.New(f.T, slices.Concat([]float64{from}, inner, []float64{to}))
	for i := range part.T {
		for j, x := range part.X {
			part.Set(i, j, numeric.Polyline(f.X, f.Row(i), x))
		}
	}
	return part
}

// Reliability sums up some departures' travel times, in s.
type Reliability struct {
	Days           int // on which they were
	Mean, Planning float64
	// The travel time index and the planning time index are the mean and the
	// planning time, which is the 95th percentile, over the trip's free time.
	TravelTimeIndex, PlanningTimeIndex float64
}

// A Period is a part of every day.
type Period struct {
	Start float64 // s after midnight
	Reliability
}

// Reliability returns that of all departures. Without any, it has no days and is NaN.
func (t *Trip) Reliability() Reliability {
	if periods := t.ByTimeOfDay(day); periods != nil {
		return periods[0].Reliability
	}
	return Reliability{0, math.NaN(), math.NaN(), math.NaN(), math.NaN()}
}

// ByTimeOfDay returns the reliability in each period of the given seconds that has departures, in order.
func (t *Trip) ByTimeOfDay(seconds float64) []Period {
	times, days := map[float64][]float64{}, map[float64][]int64{}
	for i, departure := range t.Departures {
		if midnight, clock := t.road.wallClock(departure); !math.IsNaN(t.Times[i]) {
			start := seconds * math.Floor(clock/seconds)
			times[start], days[start] = append(times[start], t.Times[i]), append(days[start], midnight.Unix())
		}
	}
	var periods []Period
	for _, start := range slices.Sorted(maps.Keys(times)) {
		slices.Sort(times[start])
		mean, planning := stat.Mean(times[start], nil), stat.Quantile(0.95, stat.Empirical, times[start], nil)
		periods = append(periods, Period{start, Reliability{len(slices.Compact(days[start])), mean, planning, mean / t.FreeTime, planning / t.FreeTime}})
	}
	return periods
}
