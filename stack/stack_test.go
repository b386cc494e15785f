package stack

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/diff/fd"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
)

// groupTerm is the square of a weighted sum over each group of points, both
// outputs and every channel that it reads, times its own parameter.
type groupTerm struct {
	points   []field.Point
	group    int
	channels []mlp.Channels
}

func (g *groupTerm) Begin([]float64) ([]field.Point, int) { return g.points, g.group }
func (g *groupTerm) Channels(stage int) mlp.Channels      { return g.channels[stage] }

func (g *groupTerm) Eval(v *View) (loss float64) {
	each := func(first int, visit func(output, index int, weight float64)) {
		for i := first; i < first+g.group; i++ {
			for c := range int(g.channels[v.Stage]) {
				visit(0, c*mlp.TilePoints+i, 0.1*math.Cos(float64(v.First+i+c)))
				visit(1, c*mlp.TilePoints+i, 0.05)
			}
		}
	}
	for first := 0; first < len(v.Points); first += g.group {
		var sum float64
		each(first, func(k, i int, w float64) { sum += w * v.Jets.Flat(k, mlp.Full)[i] })
		each(first, func(k, i int, w float64) { v.Adjoints.Flat(k, mlp.Full)[i] += 2 * v.Owned[0] * sum * w })
		v.OwnedGradient[0] += sum * sum
		loss += v.Owned[0] * sum * sum
	}
	return loss
}

func scatter(n int) []field.Point {
	rng := rand.New(rand.NewPCG(uint64(n), 1))
	points := make([]field.Point, n)
	for i := range points {
		points[i] = field.Point{T: 2*rng.Float64() - 1, X: 2*rng.Float64() - 1}
	}
	return points
}

// mixed returns a loss that uses every joint, on ragged tiles, and its parameters.
func mixed(size int) (*Loss, []float64) {
	s := New(Waves{{T: 1}, {T: -0.5, X: 2, Offset: 0.3, Sine: true}}, 2,
		Network(2, []int{5, 3}, 2), Residual(2, []int{9}, 2), Howard(2, []int{4, 4}, 2), Residual(2, []int{3, 6}, 2))
	loss := NewLoss(s, 1,
		&groupTerm{scatter(37 * size), 1, []mlp.Channels{mlp.Full, mlp.Slope, mlp.Full, mlp.Gradient}},
		&groupTerm{scatter(21 * size), 3, []mlp.Channels{mlp.None, mlp.Value, mlp.Value, mlp.None}})
	loss.Penalty = Penalty{Weight: 0.7, Power: 4}
	params := make([]float64, loss.Len())
	s.Init(params, Start{Alpha: 0.4, Widen: 1.5}, 7)
	params[s.Len()] = 1.3
	return loss, params
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	for _, sign := range []float64{1, -1} {
		loss, params := mixed(1)
		for stage := 1; stage < loss.stack.Stages(); stage++ {
			params[loss.stack.alphaIndex(stage)] *= sign
		}
		got := make([]float64, len(params))
		loss.Grad(got, params)
		want := fd.Gradient(nil, loss.Func, params, &fd.Settings{Formula: fd.Central})
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-6, 1e-9)); diff != "" {
			t.Errorf("α of sign %v:\n%s", sign, diff)
		}
	}
}

func TestLossIsTheMeanOverStagesPlusThePenalty(t *testing.T) {
	loss, params := mixed(9)
	s, want := loss.stack, 0.7*3*math.Pow(0.4, 4)
	for _, b := range loss.batches {
		term := b.term.(*groupTerm)
		for stage, channels := range term.channels {
			if channels == mlp.None {
				continue
			}
			jets := make([]dual.Jet, 2*len(term.points))
			s.NewEvaluator(params).Jets(jets, term.points, stage, channels)
			var sum float64
			for i := range term.points {
				a, b := jets[2*i], jets[2*i+1]
				for c, value := range []float64{a.U, a.X, a.T, a.XX} {
					sum += 0.1 * math.Cos(float64(i+c)) * value
				}
				sum += 0.05 * (b.U + b.X + b.T + b.XX)
				if (i+1)%term.group == 0 {
					want, sum = want+1.3*sum*sum/4, 0
				}
			}
		}
	}
	if got := loss.Func(params); math.Abs(got-want) > 1e-12*want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestJetsAreTheDerivativesOfTheValues(t *testing.T) {
	loss, params := mixed(1)
	e, points := loss.stack.NewEvaluator(params), scatter(19)
	for stage := range loss.stack.Stages() {
		jets := make([]dual.Jet, 2*len(points))
		e.Jets(jets, points, stage, mlp.Full)
		value := func(t, x float64) float64 {
			var out [2]dual.Jet
			e.Jets(out[:], []field.Point{{T: t, X: x}}, stage, mlp.Value)
			return out[1].U
		}
		for i, p := range points {
			overT, overX := func(t float64) float64 { return value(t, p.X) }, func(x float64) float64 { return value(p.T, x) }
			want := dual.Jet{
				U: value(p.T, p.X), T: fd.Derivative(overT, p.T, &fd.Settings{Formula: fd.Central}),
				X: fd.Derivative(overX, p.X, &fd.Settings{Formula: fd.Central}), XX: fd.Derivative(overX, p.X, &fd.Settings{Formula: fd.Central2nd}),
			}
			if diff := cmp.Diff(want, jets[2*i+1], cmpopts.EquateApprox(1e-5, 1e-6)); diff != "" {
				t.Fatalf("stage %d at %v:\n%s", stage, p, diff)
			}
		}
	}
}

func TestThreadsDoNotChangeTheBits(t *testing.T) {
	loss, params := mixed(40)
	var want []float64
	for _, threads := range []int{1, 2, 5, 2, 2, 1} {
		loss.Threads = threads
		got := make([]float64, len(params))
		got = append(got, loss.Eval(got, params))
		if want == nil {
			want = got
		}
		if !slices.Equal(want, got) {
			t.Errorf("%d threads change the result", threads)
		}
	}
}

func TestNothingIsAllocatedPerTile(t *testing.T) {
	s := New(Waves{{T: 1}, {X: 1}}, 2, Network(2, []int{8}, 2), Residual(2, []int{8}, 2))
	loss := NewLoss(s, 1, &groupTerm{scatter(1000), 1, []mlp.Channels{mlp.Full, mlp.Full}})
	params, gradient := make([]float64, loss.Len()), make([]float64, loss.Len())
	if n := testing.AllocsPerRun(5, func() { loss.Grad(gradient, params) }); n > 0 {
		t.Errorf("%v allocations in an evaluation", n)
	}
}

func TestDeeperStacksStartAlike(t *testing.T) {
	var starts []string
	for _, blocks := range []int{1, 3} {
		s := New(Waves{{T: 1}, {X: 1}}, 1, append([]Stage{Network(2, []int{4}, 1)}, slices.Repeat([]Stage{Residual(2, []int{4}, 1)}, blocks)...)...)
		params := make([]float64, s.Len())
		s.Init(params, Start{Alpha: 0.1}, 5)
		starts = append(starts, fmt.Sprint(params[:s.offsets[2]]))
	}
	if starts[0] != starts[1] {
		t.Error("the first stages depend on the depth")
	}
}
