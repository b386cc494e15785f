package residual_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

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

func TestClosedBlockPassesThroughButCanOpen(t *testing.T) {
	block := residual.New(1, []int{5}, 1)
	params := make([]float64, block.Len())
	block.Init(params, 0, 2, rand.New(rand.NewPCG(1, 1)))
	pass := block.NewPass()
	pass.Load(params)
	in, out, adjoints, before := mlp.NewTile(2), mlp.NewTile(1), mlp.NewTile(1), mlp.NewTile(1)
	estimate := dual.Jet{U: 1, T: 2, X: 3, XX: 4}
	in.Set(1, 0, estimate)
	adjoints.Set(0, 0, estimate)
	pass.Forward(out, in, mlp.Full)
	pass.Backward(before, adjoints)
	if out.At(0, 0) != estimate || before.At(0, 0) != estimate {
		t.Errorf("forward %v and backward %v, want %v for both", out.At(0, 0), before.At(0, 0), estimate)
	}
	pass.Gradient(params)
	if slope := params[len(params)-1]; !(math.Abs(slope) > 0) {
		t.Errorf("the slope in α is %v", slope)
	}
}
