package bench

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/mlp"
)

// BenchmarkGeneralStep takes one tile through three layers of 24 and back, for the derivatives of
// some equations. It does so for a gradient, and for the rows of a Jacobian.
func BenchmarkGeneralStep(b *testing.B) {
	for _, c := range []struct {
		name       string
		activation mlp.Activation
		wanted     []dual.Derivative
	}{
		{"burgers/units=tanh", mlp.Tanh, []dual.Derivative{dual.T, dual.XX}},
		{"burgers/units=sine", mlp.Sine, []dual.Derivative{dual.T, dual.XX}},
		{"kdv/units=sine", mlp.Sine, []dual.Derivative{dual.T, dual.XXX}},
		{"ks/units=tanh", mlp.Tanh, []dual.Derivative{dual.T, dual.XXXX}},
		{"heat/units=sine", mlp.Sine, []dual.Derivative{dual.T, dual.X, dual.Y, dual.Laplacian}},
	} {
		layout, err := dual.NewLayout(c.wanted...)
		if err != nil {
			b.Fatal(err)
		}
		n, rng := mlp.New(3, []int{24, 24, 24}, 1).With(c.activation, layout), rand.New(rand.NewPCG(1, 1))
		params, pass, channels := make([]float64, n.Len()), n.NewPass(), mlp.Channels(len(layout))
		n.Init(params, 0, rng)
		pass.Load(params)
		in, out := n.Planes().NewTile(3), n.Planes().NewTile(1)
		for i := range in {
			in[i] = rng.NormFloat64()
		}
		rows := slices.Collect(slices.Chunk(make([]float64, mlp.TilePoints*n.Len()), n.Len()))
		b.Run("equation="+c.name+"/for=gradient", func(b *testing.B) {
			measure(b, 0, func() {
				pass.Forward(out, in, channels)
				pass.Backward(nil, out)
			})
		})
		b.Run("equation="+c.name+"/for=rows", func(b *testing.B) {
			measure(b, 0, func() {
				pass.Forward(out, in, channels)
				pass.Jacobian(rows, nil, out)
			})
		})
	}
}
