package traffic

import (
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/series"
)

// TravelTimes returns, for a departure at each of a field's times, the seconds
// that it takes to drive from its first position to its last through speeds
// that change on the way. It is NaN for a trip that ends after the last time, or meets a speed of NaN.
// The field holds km/h, and its times and positions rise.
func TravelTimes(speed *field.Field) []float64 {
	const (
		longestStep = 5   // s, over which a vehicle keeps one speed
		creep       = 0.1 // m/s; nobody stands for ever
	)
	last := speed.T[len(speed.T)-1]
	durations := make([]float64, len(speed.T))
	for i, departure := range speed.T {
		t := departure
		for j := 1; j < len(speed.X) && t <= last; j++ {
			for left := speed.X[j] - speed.X[j-1]; left > 0 && t <= last; {
				middle := field.Point{T: t, X: (speed.X[j-1] + speed.X[j]) / 2}
				v := max(creep, speed.Interpolate(middle)/series.Kmh)
				step := min(left, v*longestStep)
				t, left = t+step/v, left-step
			}
		}
		durations[i] = t - departure
		if t > last {
			durations[i] = math.NaN()
		}
	}
	return durations
}

// QueueLengths returns, for each of a field's times, the total length of road
// on which the speed is below the limit. Speed is linear between the
// positions. The length is NaN at a time whose speeds are.
func QueueLengths(speed *field.Field, limit float64) []float64 {
	lengths := make([]float64, len(speed.T))
	for i := range lengths {
		row := speed.Row(i)
		for j := 1; j < len(row); j++ {
			slow, fast := min(row[j-1], row[j]), max(row[j-1], row[j])
			if math.IsNaN(slow) {
				lengths[i] = slow
			} else if slow < limit {
				lengths[i] += (speed.X[j] - speed.X[j-1]) * min((limit-slow)/(fast-slow), 1)
			}
		}
	}
	return lengths
}
