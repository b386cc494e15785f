package congestion_test

import (
	"fmt"

	"github.com/stackpinn/stackpinn/congestion"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/traffic"
)

// Any grid of speeds will do. For a trained model, FromReadings fills in all of this.
func Example() {
	speed := field.New(field.Nodes(0, 3600, 121), field.Nodes(0, 5000, 51))
	for i, p := range speed.Points() {
		speed.U[i] = 100
		if 600 <= p.T && p.T <= 2400 && 2000 <= p.X && p.X <= 3000 {
			speed.U[i] = 20
		}
	}
	road := &congestion.Road{
		Fields:    traffic.Fields{Speed: speed},
		FreeSpeed: 100, QueueSpeed: 60, DelaySpeed: congestion.UsualDelaySpeed, WaveSpeed: 18,
	}
	for _, b := range road.Bottlenecks() {
		fmt.Printf("a queue of %.0f m behind %.0f m, for %.0f minutes\n",
			b.LongestQueue, b.Position, (b.End-b.Start)/60)
	}
	trip, err := road.Trip(0, 5000)
	if err != nil {
		panic(err)
	}
	fmt.Printf("planning time index %.1f\n", trip.Reliability().PlanningTimeIndex)
	// Output:
	// a queue of 1100 m behind 3050 m, for 30 minutes
	// planning time index 1.8
}
