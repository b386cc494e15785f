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
