package layout_test

import (
	"fmt"
	"log"

	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/sensor"
)

func Example() {
	road, err := layout.Read("testdata/road.toml", sensor.NativeFrame())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(road.LanesAt(1000), "lanes, then", road.LanesAt(2800))

	unused, err := road.Attach(map[string][]sensor.Reading{
		"Mill Lane": {{Time: 30, Flow: 600}, {Time: 90, Flow: 720}},
		"Quarry":    {{Time: 30, Flow: 120}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("no ramp names", unused)

	road.Ramps[0].Counts[0].Flow = -600
	fmt.Println(road.Check(nil))
	// Output:
	// 3 lanes, then 2
	// no ramp names [Quarry]
	// testdata/road.toml: ramps entry 1 (at 1.2 km): a count of -600 veh/h at 30 s; give finite counts, none of them negative, for an off-ramp too
}
