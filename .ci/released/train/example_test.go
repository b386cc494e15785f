package train_test

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/train"
)

// noisyMean is the squared distance to a draw from a normal around 3.
func noisyMean(gradient, params []float64, _ int, rng *rand.Rand) float64 {
	d := params[0] - (3 + 0.1*rng.NormFloat64())
	gradient[0] = 2 * d
	return d * d
}

func Example() {
	state := train.State{Params: []float64{0}}
	settings := train.Settings{Steps: 1000, Rate: train.Exponential(0.1, 0.001, 1000), Seed: 1}
	err := train.Run(context.Background(), &state, noisyMean, optim.NewAdam(1), settings)
	fmt.Printf("%.1f %v\n", state.Params[0], err)
	// Output: 3.0 <nil>
}
