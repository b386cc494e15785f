package mlp_test

import (
	"fmt"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/mlp"
)

// One pass gives u = tanh(t + 2x) and its derivatives.
func Example() {
	network := mlp.New(2, []int{1}, 1)
	pass := network.NewPass()
	pass.Load([]float64{1, 2, 0, 1, 0})

	in, out := mlp.NewTile(2), mlp.NewTile(1)
	in.Set(0, 0, dual.Jet{U: 0.1, T: 1}) // t
	in.Set(1, 0, dual.Jet{U: 0.2, X: 1}) // x
	pass.Forward(out, in, mlp.Full)

	u := out.At(0, 0)
	fmt.Printf("u %.4f, u_t %.4f, u_x %.4f, u_xx %.4f\n", u.U, u.T, u.X, u.XX)
	// Output: u 0.4621, u_t 0.7864, u_x 1.5729, u_xx -2.9074
}
