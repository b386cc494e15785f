package mlp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

func TestJacobianRowsAreEachPointsGradient(t *testing.T) {
	for _, set := range kernel.Available() {
		t.Run(string(set), func(t *testing.T) {
			defer kernel.Use(set)()
			for _, n := range []*Network{New(2, []int{3}, 1), New(3, []int{20, 8, 13}, 9), New(3, []int{64, 70}, 2)} {
				for channels := Value; channels <= Full; channels++ {
					compareRows(t, n, channels)
				}
			}
		})
	}
}

func compareRows(t *testing.T, n *Network, channels Channels) {
	rng := rand.New(rand.NewPCG(1, 2))
	params, in, out, adjoints := make([]float64, n.Len()), NewTile(n.Inputs()), NewTile(n.Outputs()), NewTile(n.Outputs())
	for _, values := range [][]float64{params, in, adjoints} {
		for i := range values {
			values[i] = 0.3 * rng.NormFloat64()
		}
	}
	p, inAdjoints := n.NewPass(), NewTile(2)
	p.Load(params)
	p.Forward(out, in, channels)
	rows := slices.Collect(slices.Chunk(slices.Repeat([]float64{math.Pi}, 11*(n.Len()+1)), n.Len()+1))
	p.Jacobian(rows, inAdjoints, out) // an earlier call must leave no trace
	p.Jacobian(rows, inAdjoints, adjoints)

	want := make([]float64, n.Len())
	for i, row := range rows {
		masked, wantIn := NewTile(n.Outputs()), NewTile(2)
		for k := range n.Outputs() {
			masked.Set(k, i, adjoints.At(k, i))
		}
		p.Forward(out, in, channels)
		p.Backward(wantIn, masked)
		p.Gradient(want)
		if !floats.EqualApprox(row, append(slices.Clip(want), math.Pi), 1e-12) {
			t.Fatalf("widths %v, %d channels: row %d is not its point's gradient", n.widths, channels, i)
		}
		for at := i; at < len(wantIn); at += TilePoints {
			if !(math.Abs(inAdjoints[at]-wantIn[at]) < 1e-12) {
				t.Fatalf("widths %v, %d channels: input adjoint %d is %v, want %v", n.widths, channels, at, inAdjoints[at], wantIn[at])
			}
		}
	}
}
