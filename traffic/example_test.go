package traffic_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/sensor"
	"github.com/stackpinn/stackpinn/traffic"
)

// Three stations, 400 m apart, watch stop-and-go waves that move upstream at 20 km/h.
// A file of readings would come from sensor.Read.
func Example() {
	speed := func(t, x float64) float64 { return 30 + 20*math.Sin((t+x*3.6/20)/40) }
	var readings []sensor.Reading
	for t := 0.0; t < 600; t += 30 {
		for x := 0.0; x <= 800; x += 400 {
			unknown := math.NaN()
			readings = append(readings, sensor.Reading{Time: t, Position: x, Speed: speed(t, x), Density: unknown,
				Flow: unknown, Occupancy: unknown})
		}
	}
	set, err := sensor.NewSet(readings)
	if err != nil {
		log.Fatal(err)
	}

	model, err := traffic.Reconstruct(context.Background(), set)
	if err != nil {
		log.Fatal(err)
	}
	states := make([]traffic.State, 1)
	model.Predict(states, []field.Point{{T: 260, X: 200}})
	fmt.Printf("waves: %.0f km/h\n", model.Diagram().WaveSpeed)
	fmt.Printf("between the stations: %.0f km/h, truly %.0f\n", states[0].Speed, speed(260, 200))
	// Output:
	// waves: 20 km/h
	// between the stations: 48 km/h, truly 48
}
