package mlp

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/num/hyperdual"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

var shapes = [][]int{{1}, {7, 9}, {30, 30, 30}, {40, 3, 65, 8}, {64, 60, 8}}

// everyKernel also varies the outputs, since a lone one has its own reverse pass.
func everyKernel(t *testing.T, body func(t *testing.T, hidden []int, outputs int)) {
	for _, set := range kernel.Available() {
		for _, hidden := range shapes {
			for outputs := 1; outputs <= 2; outputs++ {
				t.Run(fmt.Sprint(set, hidden, outputs), func(t *testing.T) {
					defer kernel.Use(set)()
					body(t, hidden, outputs)
				})
			}
		}
	}
}

func randomise(values []float64, rng *rand.Rand) []float64 {
	for i := range values {
		values[i] = rng.Float64() - 0.5
	}
	return values
}

// reference evaluates the documented parameter layout in gonum's hyper-dual numbers.
func reference(n *Network, params []float64, h []hyperdual.Number) []hyperdual.Number {
	activate := hyperdual.Tanh
	if n.activation == Sine {
		activate = hyperdual.Sin
	}
	for l, s := range n.Shapes() {
		next := make([]hyperdual.Number, s.Cols)
		for j := range next {
			next[j].Real = params[len(h)*s.Cols+j]
			for i := range h {
				next[j] = hyperdual.Add(next[j], hyperdual.Scale(params[i*s.Cols+j], h[i]))
			}
			if l < len(n.Shapes())-1 {
				next[j] = activate(next[j])
			}
		}
		h, params = next, params[s.Rows*s.Cols:]
	}
	return h
}

func TestJetsMatchHyperdual(t *testing.T) {
	everyKernel(t, func(t *testing.T, hidden []int, outputs int) {
		rng := rand.New(rand.NewPCG(1, 1))
		n := New(3, hidden, outputs)
		params, in, out := randomise(make([]float64, n.Len()), rng), Tile(randomise(NewTile(3), rng)), NewTile(outputs)
		pass := n.NewPass()
		pass.Load(params)
		pass.Forward(out, in, Full)
		for p := range TilePoints {
			var alongX, alongT []hyperdual.Number
			for k := range 3 {
				j := in.At(k, p)
				alongX = append(alongX, hyperdual.Number{Real: j.U, E1mag: j.X, E2mag: j.X, E1E2mag: j.XX})
				alongT = append(alongT, hyperdual.Number{Real: j.U, E1mag: j.T})
			}
			alongX, alongT = reference(n, params, alongX), reference(n, params, alongT)
			for k, x := range alongX {
				want := dual.Jet{U: x.Real, T: alongT[k].E1mag, X: x.E1mag, XX: x.E1E2mag}
				if diff := cmp.Diff(want, out.At(k, p), cmpopts.EquateApprox(1e-12, 1e-13)); diff != "" {
					t.Fatalf("output %d, point %d:\n%s", k, p, diff)
				}
			}
		}
		for channels := Value; channels < Full; channels++ {
			fewer := NewTile(outputs)
			pass.Forward(fewer, in, channels)
			if !floats.Equal(fewer.Flat(outputs-1, channels), out.Flat(outputs-1, channels)) {
				t.Errorf("%d channels differ from the same ones among four", channels)
			}
		}
	})
}

func TestOneUnitMatchesClosedForm(t *testing.T) {
	pass := New(1, []int{1}, 1).NewPass()
	pass.Load([]float64{2, 0, 3, 1}) // 3·tanh(2x) + 1
	in, out := NewTile(1), NewTile(1)
	for p := range TilePoints {
		in.Set(0, p, dual.Jet{U: float64(p-8) / 8, X: 1})
	}
	pass.Forward(out, in, Full)
	for p := range TilePoints {
		z := 2 * in.At(0, p).U
		sech2 := 1 / (math.Cosh(z) * math.Cosh(z))
		want := dual.Jet{U: 3*math.Tanh(z) + 1, X: 6 * sech2, XX: -24 * sech2 * math.Tanh(z)}
		if diff := cmp.Diff(want, out.At(0, p), cmpopts.EquateApprox(0, 1e-14)); diff != "" {
			t.Errorf("z = %v:\n%s", z, diff)
		}
	}
}

func TestBackwardMatchesFiniteDifferences(t *testing.T) {
	everyKernel(t, func(t *testing.T, hidden []int, outputs int) {
		rng := rand.New(rand.NewPCG(2, 2))
		n := New(3, hidden, outputs)
		params, in := randomise(make([]float64, n.Len()), rng), Tile(randomise(NewTile(3), rng))
		weights, out, pass := Tile(randomise(NewTile(outputs), rng)), NewTile(outputs), n.NewPass()
		for channels := Value; channels <= Full; channels++ {
			loss := func(params, in []float64) (sum float64) {
				pass.Load(params)
				pass.Forward(out, in, channels)
				for k := range outputs {
					sum += floats.Dot(out.Flat(k, channels), weights.Flat(k, channels))
				}
				return sum
			}
			loss(params, in)
			gradient, inAdjoints := make([]float64, n.Len()), NewTile(3)
			pass.Backward(inAdjoints.Slice(1, 3), weights)
			pass.Gradient(gradient)
			for range 3 {
				byParams, byInputs := randomise(make([]float64, n.Len()), rng), Tile(randomise(NewTile(3), rng))
				clear(byInputs.Slice(0, 1))
				want := fd.Derivative(func(h float64) float64 {
					return loss(floats.AddScaledTo(make([]float64, n.Len()), params, h, byParams), floats.AddScaledTo(NewTile(3), in, h, byInputs))
				}, 0, &fd.Settings{Formula: fd.Central, Step: 1e-6})
				if got := floats.Dot(gradient, byParams) + floats.Dot(inAdjoints, byInputs); math.Abs(got-want) > 1e-7*(1+math.Abs(want)) {
					t.Errorf("%d channels: slope %v, finite differences %v", channels, got, want)
				}
			}
		}
	})
}

// A line search may try parameters that overflow, and then step back.
func TestNaNDoesNotOutliveItsPass(t *testing.T) {
	everyKernel(t, func(t *testing.T, hidden []int, outputs int) {
		rng := rand.New(rand.NewPCG(4, 4))
		n := New(3, hidden, outputs)
		params, in, adjoints := randomise(make([]float64, n.Len()), rng), Tile(randomise(NewTile(3), rng)), Tile(randomise(NewTile(outputs), rng))
		run := func(pass *Pass, params []float64, in, adjoints Tile, channels Channels) []float64 {
			out, inAdjoints, gradient := NewTile(outputs), NewTile(3), make([]float64, n.Len())
			pass.Load(params)
			pass.Forward(out, in, channels)
			pass.Backward(inAdjoints, adjoints)
			pass.Gradient(gradient)
			return slices.Concat(out, inAdjoints, gradient)
		}
		nan := []float64{math.NaN()}
		for _, pass := range []*Pass{n.NewPass(), n.NewMixedPass()} {
			for channels := Value; channels <= Full; channels++ {
				want := run(pass, params, in, adjoints, channels)
				run(pass, slices.Repeat(nan, len(params)), slices.Repeat(nan, len(in)), slices.Repeat(nan, len(adjoints)), Full)
				if !slices.Equal(run(pass, params, in, adjoints, channels), want) {
					t.Errorf("%d channels: the pass after one with NaN differs from the one before", channels)
				}
			}
		}
	})
}

func TestWidenedUnitsCrossZeroInTheDomain(t *testing.T) {
	n := New(2, []int{50}, 1)
	params := make([]float64, n.Len())
	n.Init(params, 4, rand.New(rand.NewPCG(3, 3)))
	for j := range 50 {
		if bias := math.Abs(params[100+j]); bias == 0 || bias > math.Abs(params[j])+math.Abs(params[50+j]) {
			t.Errorf("unit %d has bias %v for weights %v and %v", j, params[100+j], params[j], params[50+j])
		}
	}
}
