package congestion

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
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
	// FreeTime is that at the free speeds, or NaN if those are unknown.
	FreeTime float64

	road *Road
}

// Trip drives from one place to another, through speeds that change on the way.
// It is an error unless both lie on the road, in that order.
func (r *Road) Trip(from, to float64) (*Trip, error) {
	const slack = 0.1 // m, for rounding
	x := r.Speed.X
	if !(x[0]-slack <= from && from < to && to <= x[len(x)-1]+slack) {
		return nil, fmt.Errorf("a trip from %g to %g m does not run along the road, which goes from %g to %g m",
			from, to, x[0], x[len(x)-1])
	}
	speed := between(r.Speed, from, to)
	t := &Trip{From: from, To: to, Departures: speed.T, Times: traffic.TravelTimes(speed), road: r}
	for j := range x {
		t.FreeTime += overlap(cell(x, j), law.Interval{Min: from, Max: to}) * kmh / r.freeSpeed(j)
	}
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
			fastest := (high.At(row, j-1) + high.At(row, j)) / 2
			parts[int((speed.X[j-1]-t.From)/stretch)] += seconds * math.Log(max(fastest/v, 1))
			now += seconds
		}
		sum := floats.Sum(parts)
		spread := math.Sqrt(correlation*sum*sum + (1-correlation)*floats.Dot(parts, parts))
		factor := math.Exp(spread / (now - t.Departures[i]))
		t.Low[i], t.High[i] = total/factor, total*factor
	}
}

// between returns the part of a field from one position to another.
func between(f *field.Field, from, to float64) *field.Field {
	if from == f.X[0] && to == f.X[len(f.X)-1] {
		return f
	}
	inner := slices.DeleteFunc(slices.Clone(f.X), func(x float64) bool { return x <= from || x >= to })
	part := field.New(f.T, slices.Concat([]float64{from}, inner, []float64{to}))
	for i := range part.T {
		for j, x := range part.X {
			part.Set(i, j, numeric.Polyline(f.X, f.Row(i), x))
		}
	}
	return part
}
