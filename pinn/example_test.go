package pinn_test

import (
	"context"
	"fmt"
	"log"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/pinn"
)

// A shock of Burgers' equation starts at x = -0.5 and moves at speed 0.5.
func Example() {
	problem := pinn.Problem{Problem: law.Problem{
		Flux:    law.FluxFunc(func(u dual.Number) dual.Number { return dual.Scale(0.5, dual.Mul(u, u)) }),
		Domain:  law.Domain{T: law.Interval{Min: 0, Max: 1}, X: law.Interval{Min: -1, Max: 1}},
		Initial: law.Piecewise{Breaks: []float64{-0.5}, Values: []float64{1, 0}},
		Left:    law.Constant(1),
		Right:   law.Constant(0),
	}}

	// pinn.Solve(ctx, problem) takes the defaults. These settings are for a quick look.
	settings := pinn.Sharp(problem)
	settings.Blocks, settings.BaseWidths = 0, []int{16}
	settings.Steps, settings.PhysicsPoints, settings.DataPoints = 900, 64, 64
	result, err := pinn.Train(context.Background(), problem, settings, pinn.Hooks{})
	if err != nil {
		log.Fatal(err)
	}

	u := make([]float64, 2)
	result.Model.Predict(u, []field.Point{{T: 1, X: -0.25}, {T: 1, X: 0.25}})
	fmt.Printf("behind the shock %.0f, ahead of it %.0f\n", u[0], u[1])
	// Output: behind the shock 1, ahead of it 0
}
