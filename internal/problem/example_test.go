package problem_test

import (
	"fmt"
	"log"

	"github.com/stackpinn/stackpinn/internal/problem"
	"github.com/stackpinn/stackpinn/internal/table"
)

func ExampleLoad() {
	f, err := problem.Load("../../examples/sensors.toml", table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.Law, "with", len(f.Problem.Readings), "readings, to fit", f.Problem.Fit)
	// Output: greenshields with 84 readings, to fit [free_speed]
}
