package law_test

import (
	"fmt"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// A flux is one function over dual numbers. Under u³/3, a jump from 1 to -1
// splits into a shock at x/t = 1/4 and a fan that ends at x/t = 1.
func Example() {
	cubic := law.FluxFunc(func(u dual.Number) dual.Number { return dual.Scale(1.0/3, dual.PowReal(u, 3)) })
	exact := law.NewRiemann(cubic, -1, 1)
	for _, xOverT := range []float64{0.2, 0.36, 0.81, 2} {
		fmt.Printf("u = %.1f at x/t = %v\n", exact.At(1, -1, xOverT), xOverT)
	}
	// Output:
	// u = 1.0 at x/t = 0.2
	// u = -0.6 at x/t = 0.36
	// u = -0.9 at x/t = 0.81
	// u = -1.0 at x/t = 2
}

// The fastest wave need not belong to either of the extreme states.
func ExampleFluxFunc_MaxSpeed() {
	flux := law.Bind(law.BuckleyLeverett{MobilityRatio: 0.5})
	fmt.Printf("%.4f\n", flux.MaxSpeed(0, 1))
	// Output: 2.0808
}
