package pinn_test

import (
	"context"
	"fmt"
	"log"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/system"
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

// A dam breaks at x = 0.5. The discharge just past it is 0.29 from then on.
func ExampleSolveSystem() {
	open := system.End{Kind: law.Open}
	problem := pinn.SystemProblem{Problem: system.Problem{
		Law:     system.ShallowWater{Gravity: 1},
		Domain:  law.Domain{T: law.Interval{Max: 0.2}, X: law.Interval{Max: 1}},
		Initial: system.State{"h": law.Piecewise{Breaks: []float64{0.5}, Values: []float64{1, 0.2}}, "q": law.Constant(0)},
		Left:    open, Right: open,
	}}

	// pinn.SolveSystem(ctx, problem) takes the defaults. These settings are for a quick look.
	settings := pinn.SharpSystem(problem)
	settings.BaseWidths, settings.GaussNewton.Iterations, settings.GaussNewton.Points = []int{8}, 60, 400
	result, err := pinn.TrainSystem(context.Background(), problem, settings, pinn.Hooks{})
	if err != nil {
		log.Fatal(err)
	}

	q := make([]float64, 1)
	result.Model.Component(1).Predict(q, []field.Point{{T: 0.15, X: 0.52}})
	fmt.Printf("%s = %.1f\n", result.Model.Components()[1], q[0])
	// Output: q = 0.3
}
