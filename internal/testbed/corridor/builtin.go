package corridor

import (
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/sensor"
)

// Builtin returns the freeway that `stackpinn reconstruct` runs without a file:
// an hour of 4 km and 6 stations. Three lanes drop to two, and at the peak a
// queue with stop-and-go waves grows from there past an on-ramp, and clears again.
func Builtin() Freeway {
	return Freeway{
		Length: 4600, Duration: 3600, Seed: 1,
		Lanes: []layout.Lanes{{From: 0, Count: 3}, {From: 3800, Count: 2}},
		Ramps: []Ramp{{At: 2300, Share: 0.2, Counted: true}},
		Drivers: Drivers{
			FreeSpeed: 110, WaveSpeed: 22, JamDensity: 114, Slowing: 0.15,
			CapacityDrop: 0.08, Braking: 1.2, Acceleration: 1, Foresight: 60, Lag: 0.8,
		},
		Demand: Demand{Base: 1700, Peaks: []Peak{{Time: 1100, Width: 850, Flow: 3920}}},
		Loops: Loops{
			Stations:   []Station{{At: 300}, {At: 1100}, {At: 1900}, {At: 2700}, {At: 3500}, {At: 4300}},
			Quantities: []sensor.Quantity{sensor.Speed, sensor.Flow, sensor.Occupancy},
			Interval:   30, TimeMean: true, VehicleLength: 6.5, Noise: 0.03,
		},
	}
}
