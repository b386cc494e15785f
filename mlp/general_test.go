package mlp

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/num/hyperdual"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// everyDerivative returns the longest layout.
func everyDerivative() dual.Layout {
	wanted := []dual.Derivative{dual.Laplacian}
	for _, a := range dual.Coordinates {
		for _, b := range dual.Coordinates {
			wanted = append(wanted, a+b, 4*a)
		}
	}
	layout, _ := dual.NewLayout(wanted...)
	return layout
}

func everyActivation(t *testing.T, body func(t *testing.T, n *Network, params []float64, rng *rand.Rand)) {
	for _, set := range kernel.Available() {
		for _, activation := range []Activation{Tanh, Sine} {
			t.Run(fmt.Sprint(set, activation), func(t *testing.T) {
				defer kernel.Use(set)()
				n, rng := New(4, []int{9, 17}, 2).With(activation, everyDerivative()), rand.New(rand.NewPCG(5, 5))
				body(t, n, randomise(make([]float64, n.Len()), rng), rng)
			})
		}
	}
}

// along returns the first output's second derivative in two coordinates, which are the inputs.
func along(n *Network, params []float64, at [4]float64, first, second int) hyperdual.Number {
	h := make([]hyperdual.Number, len(at))
	for i, v := range at {
		h[i].Real = v
	}
	h[first].E1mag, h[second].E2mag = 1, 1
	return reference(n, params, h)[0]
}

// wantDerivative takes hyper-dual numbers to the second order, and differences of those beyond.
func wantDerivative(n *Network, params []float64, at [4]float64, d dual.Derivative) float64 {
	var in []int
	for i, coordinate := range dual.Coordinates {
		in = append(in, slices.Repeat([]int{i}, d.In(coordinate))...)
	}
	switch {
	case d == dual.U:
		return along(n, params, at, 0, 0).Real
	case d == dual.Laplacian:
		second := func(i int) float64 { return along(n, params, at, i, i).E1E2mag }
		return second(1) + second(2) + second(3)
	case len(in) == 1:
		return along(n, params, at, in[0], 0).E1mag
	case len(in) == 2:
		return along(n, params, at, in[0], in[1]).E1E2mag
	}
	formula := map[int]fd.Formula{3: fd.Central, 4: fd.Central2nd}[len(in)]
	return fd.Derivative(func(v float64) float64 {
		at := at
		at[in[0]] = v
		return along(n, params, at, in[0], in[0]).E1E2mag
	}, at[in[0]], &fd.Settings{Formula: formula, Step: 2e-4})
}

func TestAnyLayoutMatchesHyperdual(t *testing.T) {
	if got := len(everyDerivative()); got != mostPlanes {
		t.Fatalf("the longest layout has %d planes", got)
	}
	everyActivation(t, func(t *testing.T, n *Network, params []float64, rng *rand.Rand) {
		const point = 11
		layout, planes := n.Layout(), n.Planes()
		all, in, out := Channels(planes), planes.NewTile(4), planes.NewTile(2)
		at := [4]float64(randomise(make([]float64, 4), rng))
		for k, coordinate := range dual.Coordinates {
			jets := planes.Flat(in, k, all)
			jets[point], jets[slices.Index(layout, coordinate)*TilePoints+point] = at[k], 1
		}
		for pass, rounding := range map[*Pass]float64{n.NewPass(): 1e-14, n.NewMixedPass(): 1e-6} {
			pass.Load(params)
			pass.Forward(out, in, all)
			for p, d := range layout {
				tolerance := rounding
				if d.Order() > 2 {
					tolerance += 1e-8
				}
				got, want := out[p*TilePoints+point], wantDerivative(n, params, at, d)
				if !(math.Abs(got-want) < tolerance) || math.Abs(want) < 1e-5 {
					t.Errorf("%v is %v, not %v", d, got, want)
				}
			}
		}
	})
}

func TestAnyLayoutsGradientAndRowsMatchFiniteDifferences(t *testing.T) {
	everyActivation(t, func(t *testing.T, n *Network, params []float64, rng *rand.Rand) {
		planes, pass := n.Planes(), n.NewPass()
		in, weights := Tile(randomise(planes.NewTile(4), rng)), Tile(randomise(planes.NewTile(2), rng))
		for _, channels := range []Channels{1, 3, 7, 16, 18, mostPlanes} {
			loss := func(params, in []float64) (sum float64) {
				out := planes.NewTile(2)
				pass.Load(params)
				pass.Forward(out, in, channels)
				return floats.Dot(out, weights)
			}
			loss(params, in)
			rows := Rows(slices.Collect(slices.Chunk(make([]float64, TilePoints*n.Len()), n.Len())))
			gradient, inAdjoints := make([]float64, n.Len()), planes.NewTile(4)
			pass.Jacobian(rows, nil, weights)
			pass.Backward(inAdjoints, weights)
			pass.Gradient(gradient)

			byParams, byInputs := randomise(make([]float64, n.Len()), rng), randomise(planes.NewTile(4), rng)
			want := fd.Derivative(func(h float64) float64 {
				moved := floats.AddScaledTo(make([]float64, n.Len()), params, h, byParams)
				return loss(moved, floats.AddScaledTo(planes.NewTile(4), in, h, byInputs))
			}, 0, &fd.Settings{Formula: fd.Central, Step: 1e-6})
			got := floats.Dot(gradient, byParams) + floats.Dot(inAdjoints, byInputs)
			if !(math.Abs(got-want) < 1e-7*(1+math.Abs(want))) {
				t.Errorf("%d channels: slope %v, finite differences %v", channels, got, want)
			}
			for _, row := range rows {
				floats.Sub(gradient, row)
			}
			if miss := floats.Norm(gradient, math.Inf(1)); !(miss < 1e-12) {
				t.Errorf("%d channels: the rows' sum is %.2g from the gradient", channels, miss)
			}
		}
	})
}
