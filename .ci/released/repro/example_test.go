package repro_test

import (
	"context"
	"fmt"
	"log"

	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/repro"
)

// One entry of Table I, cut short.
func Example() {
	ctx := context.Background()
	roads, err := repro.Roads(ctx)
	if err != nil {
		log.Fatal(err)
	}
	plan := repro.DefaultPlan(roads[0])
	plan.Protocols, plan.Blocks, plan.Steps = []repro.Protocol{repro.Interior}, []int{0}, 50
	runs, err := plan.Runs()
	if err != nil {
		log.Fatal(err)
	}
	for _, run := range runs {
		result, err := run.Train(ctx, 1, pinn.Hooks{})
		if err != nil {
			log.Fatal(err)
		}
		errors := run.Scenario.Score(result.Model)
		fmt.Printf("%s, n = %d, after %d steps: %.1f\n", run.Scenario.Name, run.Blocks, result.Steps, errors[run.Blocks])
	}
	// Output: road-1, n = 0, after 50 steps: 0.3
}
