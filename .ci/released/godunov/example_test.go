package godunov_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
)

// Light traffic runs into a queue, whose tail moves upstream at 3 m/s.
func Example() {
	road := law.Problem{
		Flux:    lwr.Greenshields{FreeSpeed: 30, JamDensity: 0.12}, // m/s and vehicles per m
		Domain:  law.Domain{T: law.Interval{Max: 200}, X: law.Interval{Max: 5000}},
		Initial: law.Piecewise{Breaks: []float64{3000}, Values: []float64{0.024, 0.108}},
		Left:    law.Constant(0.024),
		Right:   law.Constant(0.108),
	}
	result, err := godunov.Solve(context.Background(), road, godunov.DefaultSettings())
	if err != nil {
		log.Fatal(err)
	}
	density := result.Field
	for _, i := range []int{0, 100, 200} {
		tail := slices.IndexFunc(density.Row(i), func(u float64) bool { return u > 0.06 })
		fmt.Printf("after %3.0f s the first queued cell is at %.0f m\n", density.T[i], density.X[tail])
	}
	// Output:
	// after   0 s the first queued cell is at 3005 m
	// after 100 s the first queued cell is at 2705 m
	// after 200 s the first queued cell is at 2405 m
}
