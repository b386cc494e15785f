package residual_test

import (
	"fmt"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/residual"
)

// A block with α = -0.5 and N = tanh(û) corrects the estimate û = 1.
func Example() {
	pass := residual.New(1, []int{1}, 1).NewPass()
	pass.Load([]float64{0, 1, 0, 1, 0, -0.5})

	in, out := mlp.NewTile(2), mlp.NewTile(1)
	in.Set(1, 0, dual.Jet{U: 1})
	pass.Forward(out, in, mlp.Value)
	fmt.Printf("%.4f\n", out.At(0, 0).U)
	// Output: 1.3808
}
