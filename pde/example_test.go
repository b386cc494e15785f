package pde_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/pde"
)

// A string with fixed ends is let go from a sine: u_tt = u_xx. Half a period later it is upside down.
func Example_wave() {
	wave := pde.Residual{
		Derivatives: []dual.Derivative{dual.TT, dual.XX},
		Func:        func(s *pde.Sample) dual.Number { return dual.Sub(s.D(0, dual.TT), s.D(0, dual.XX)) },
	}
	solution, err := pde.Solve(context.Background(), pde.Problem{
		Domain:    pde.Domain{T: pde.Axis{Max: 1}, X: pde.Axis{Max: 1}},
		Equations: []pde.Residual{wave},
		Conditions: []pde.Condition{
			pde.Value(pde.Start, 0, func(p field.Point) float64 { return math.Sin(math.Pi * p.X) }),
			pde.Derivative(pde.Start, 0, dual.T, nil),
			pde.Value(pde.Left|pde.Right, 0, nil),
		},
	}, pde.Settings{Tolerance: 1e-3})
	if err != nil {
		log.Fatal(err)
	}
	u, err := solution.Predict(0, field.Point{T: 1, X: 0.5})
	fmt.Printf("%.2f %v %v\n", u, solution.Converged, err)
	// Output: [-1.00] true <nil>
}

// A steel plate of 20 by 10 cm gives off 1 MW/m³: -k Δu = q. Its short edges are held at 20 °C, and its
// long ones are insulated. The middle is then q L²/8k = 100 K warmer.
func Example_plate() {
	const conductivity, power = 50, 1e6
	heat := pde.Residual{
		Derivatives: []dual.Derivative{dual.Laplacian},
		Func:        func(s *pde.Sample) dual.Number { return dual.Shift(power/conductivity, s.D(0, dual.Laplacian)) },
	}
	solution, err := pde.Solve(context.Background(), pde.Problem{
		Domain:    pde.Domain{X: pde.Axis{Max: 0.2}, Y: pde.Axis{Max: 0.1}},
		Equations: []pde.Residual{heat},
		Conditions: []pde.Condition{
			pde.Value(pde.Left|pde.Right, 0, func(field.Point) float64 { return 20 }),
			pde.NormalDerivative(pde.Bottom|pde.Top, 0, nil),
		},
	}, pde.Settings{Tolerance: 1e-3})
	if err != nil {
		log.Fatal(err)
	}
	u, err := solution.Predict(0, field.Point{X: 0.1, Y: 0.05})
	fmt.Printf("%.1f %v %v\n", u, solution.Converged, err)
	// Output: [120.0] true <nil>
}
