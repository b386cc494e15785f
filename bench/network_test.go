package bench

import (
	"fmt"
	"testing"

	"github.com/stackpinn/stackpinn/mlp"
)

// BenchmarkNetwork takes one tile of full jets through three hidden layers, on
// one thread: forward alone, and forward and back.
func BenchmarkNetwork(b *testing.B) {
	for _, width := range []int{8, 16, 30, 40, 64, 100, 128, 256} {
		rng := newRand()
		network := mlp.New(3, []int{width, width, width}, 1)
		params, pass := make([]float64, network.Len()), network.NewPass()
		network.Init(params, 0, rng)
		pass.Load(params)
		in, adjoints := randomValues(3*tileRows, rng), randomValues(tileRows, rng)
		out, inAdjoints := mlp.NewTile(1), mlp.NewTile(1)
		flops := productFlops(network.Shapes()) * float64(tileRows)

		b.Run(fmt.Sprint("pass=forward/width=", width), func(b *testing.B) {
			measure(b, flops, func() { pass.Forward(out, in, mlp.Full) })
		})
		b.Run(fmt.Sprint("pass=both/width=", width), func(b *testing.B) {
			measure(b, 3*flops, func() {
				pass.Forward(out, in, mlp.Full)
				pass.Backward(inAdjoints, adjoints)
			})
		})
	}
}
