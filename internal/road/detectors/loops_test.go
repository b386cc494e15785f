package detectors

import (
	"testing"

	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/sensor"
)

func TestALoneTruckIsNoJam(t *testing.T) {
	set := new(sensor.Set)
	for i := range 80 {
		r := SpeedReading(float64(i/2*30), float64(i%2*500), NaN)
		r.Flow, r.Occupancy = 120, 0.7
		if i%10 < 2 {
			r.Occupancy = 2.3
		}
		set.Readings = append(set.Readings, r)
	}
	completed := WithOccupancy(set, nil, 0)
	for _, r := range completed.Readings {
		CheckClose(t, "speed", r.Speed, AssumedFreeSpeed, 5)
	}
}

// Half of the last interval is free, at 100 km/h and 20 veh/km, and half is queued, at 10 km/h and 100 veh/km.
func TestALongIntervalThatIsPartlyQueuedGetsItsSpaceMeanSpeed(t *testing.T) {
	const flow, timeMean, spaceMean = 1500, 70, 1500.0 / 60
	set := &sensor.Set{Interval: 300}
	for i := range 10 {
		r := SpeedReading(float64(i/2*300), float64(i%2*500), 100)
		r.Flow, r.Occupancy = 2000, 10
		if i >= 8 {
			r.Speed, r.Flow, r.Occupancy = timeMean, flow, 30
		}
		set.Readings = append(set.Readings, r)
	}
	CheckClose(t, "speed", WithOccupancy(set, nil, 0).Readings[9].Speed, spaceMean, 4)
}
