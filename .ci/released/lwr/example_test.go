package lwr_test

import (
	"fmt"

	"github.com/stackpinn/stackpinn/lwr"
)

// A motorway lane, in km/h and vehicles per km.
func Example() {
	lane := lwr.Triangular{FreeSpeed: 100, WaveSpeed: 20, JamDensity: 120}
	fmt.Printf("capacity: %.0f veh/h at %.0f veh/km\n", lane.Capacity(), lane.CriticalDensity())
	fmt.Printf("speed at 80 veh/km: %.0f km/h\n", lane.Speed(80))
	// Output:
	// capacity: 2000 veh/h at 20 veh/km
	// speed at 80 veh/km: 10 km/h
}
