package optim_test

import (
	"fmt"

	"github.com/stackpinn/stackpinn/optim"
)

func ExampleAdam() {
	x, adam := []float64{0}, optim.NewAdam(1)
	for range 500 {
		adam.Step(x, []float64{2 * (x[0] - 3)}, 0.1) // the gradient of (x-3)²
	}
	fmt.Printf("%.3f\n", x[0])
	// Output: 3.000
}
