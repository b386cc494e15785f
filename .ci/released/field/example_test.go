package field_test

import (
	"fmt"

	"github.com/stackpinn/stackpinn/field"
)

// Fill two fields on one grid, and score one against the other.
func Example() {
	t, x := field.Nodes(0, 1, 3), field.Centres(0, 1, 4)
	truth, estimate := field.New(t, x), field.New(t, x)
	for k, p := range truth.Points() {
		truth.U[k] = p.T + p.X
		estimate.U[k] = 1.1 * truth.U[k]
	}
	fmt.Println(truth.Row(1))
	fmt.Printf("%.2f\n", field.RelativeL2(estimate.U, truth.U))
	// Output:
	// [0.625 0.875 1.125 1.375]
	// 0.10
}
