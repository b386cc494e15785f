package stack

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/optim"
)

// ownStage stands for a user's stage, whose pass is made by a function.
type ownStage struct {
	Stage
	wrap func(Pass) Pass
}

func (s ownStage) NewPass() Pass { return s.wrap(s.Stage.NewPass()) }

func withoutRows(s Stage) Stage {
	return ownStage{s, func(p Pass) Pass { return struct{ Pass }{p} }}
}

// doubled embeds a pass that has a Jacobian, and computes something else.
type doubled struct{ *mlp.Pass }

func (p doubled) Forward(out, in mlp.Tile, channels mlp.Channels) {
	p.Pass.Forward(out, in, channels)
	floats.Scale(2, out)
}

func (p doubled) Backward(before, out mlp.Tile) {
	p.Pass.Backward(before, floats.ScaleTo(make([]float64, len(out)), 2, out))
}

func twoOutputs() []Stage {
	return []Stage{Network(2, []int{9, 3}, 2), Residual(2, []int{4}, 2), Howard(2, []int{3}, 2)}
}

func cubicFlux(u dual.Number, params []dual.Number) dual.Number {
	return dual.Mul(params[0], dual.PowReal(u, 3))
}

// everything returns a loss that uses all that a ResidualTerm offers, on ragged
// tiles, and its parameters.
func everything(size int, stages []Stage) (*Loss, []float64) {
	var square float64
	var ofSquare [2]float64
	law := NewResidualTerm("law", scatter(19*size), mlp.Full, func(r []dual.Number, s *Sample) {
		u, v := s.Jets[0], s.Jets[1]
		r[0] = dual.Add(u.T, dual.Mul(s.Slope(cubicFlux, u.U, s.Unknowns[1]), v.X))
		if s.Stage == 0 {
			r[0] = dual.Sub(r[0], dual.Mul(s.Unknowns[0], u.XX))
		}
		r[1] = dual.Max(dual.Const(0), dual.Mul(s.Lift(square, ofSquare[:]), dual.Shift(s.Points[0].X, v.U)))
	})
	law.Count, law.Unknowns, law.Threshold = 2, []string{"viscosity", "speed"}, 0.4
	law.Prepare = func(unknowns []float64) { square, ofSquare[1] = unknowns[1]*unknowns[1], 2*unknowns[1] }
	law.PerStage = func(stage int) (float64, mlp.Channels) {
		return []float64{0.5, 0, 2}[stage], []mlp.Channels{mlp.Full, mlp.Full, mlp.Gradient}[stage]
	}

	differences := NewResidualTerm("differences", scatter(21*size), mlp.Slope, func(r []dual.Number, s *Sample) {
		r[0] = dual.Sub(s.Jets[0].U, dual.Mul(s.Unknowns[0], s.Jets[5].X))
		r[1] = dual.Mul(s.Jets[2].U, s.Jets[4].U)
	})
	differences.Group, differences.Count, differences.Unknowns = 3, 2, []string{"speed"}
	for i := range 7 * size {
		differences.Weights = append(differences.Weights, float64(i%3))
	}

	prior := NewResidualTerm("prior", nil, mlp.None, func(r []dual.Number, s *Sample) { r[0] = dual.Shift(-2, s.Unknowns[0]) })
	prior.Unknowns, prior.Weight = []string{"speed"}, 0.25

	s := New(Waves{{T: 1}, {T: -0.5, X: 2, Sine: true}}, 2, stages...)
	loss := NewLoss(s, 1, law, differences, prior, Data("data", scatter(5), 1, []float64{1, 2, 3, 4, 5}))
	loss.Penalty = Penalty{Weight: 0.7, Power: 3}
	params := make([]float64, loss.Len())
	s.Init(params, Start{Alpha: -0.4, Widen: 1.5}, 7)
	params[loss.Index("viscosity")], params[loss.Index("speed")] = 0.3, 1.2
	return loss, params
}

func leastSquaresOf(t *testing.T, loss *Loss) optim.LeastSquares {
	problem, err := loss.LeastSquares()
	if err != nil {
		t.Fatal(err)
	}
	return problem
}

func TestEachTermHasTheLossOfItsDefinition(t *testing.T) {
	loss, params := everything(1, twoOutputs())
	jets := func(points, stage int) []dual.Jet {
		dst := make([]dual.Jet, 2*points)
		loss.stack.NewEvaluator(params).Jets(dst, scatter(points), stage, mlp.Full)
		return dst
	}
	var law, differences, data float64
	for stage, weight := range []float64{0.5, 0, 2} {
		j := jets(19, stage)
		for i, p := range scatter(19) {
			u, v := j[2*i], j[2*i+1]
			first, _ := numeric.PseudoHuber(u.T+3*1.2*u.U*u.U*v.X-[]float64{0.3, 0, 0}[stage]*u.XX, 0.4)
			second, _ := numeric.PseudoHuber(max(0, 1.44*(p.X+v.U)), 0.4)
			law += weight * (first + second) / 19 / 3
		}
		for i, j := range slices.Collect(slices.Chunk(jets(21, stage), 6)) {
			differences += float64(i%3) * (math.Pow(j[0].U-1.2*j[5].X, 2) + math.Pow(j[2].U*j[4].U, 2)) / 3
		}
		for i, j := range slices.Collect(slices.Chunk(jets(5, stage), 2)) {
			data += math.Pow(j[1].U-float64(i+1), 2) / 5 / 3
		}
	}
	want := []TermLoss{{"law", law}, {"differences", differences}, {"prior", 0.16}, {"data", data}, {"penalty", 0.7 * 2 * 0.064}}
	if diff := cmp.Diff(want, loss.Terms(params), cmpopts.EquateApprox(1e-12, 0)); diff != "" {
		t.Error(diff)
	}
	if got, want := loss.Func(params), law+differences+0.16+data+0.7*2*0.064; math.Abs(got-want) > 1e-12*want {
		t.Errorf("the loss is %v, want %v", got, want)
	}
	if got := loss.Index("viscosity"); got != loss.stack.Len()+1 {
		t.Errorf("the first unknown is at %d, not after the owned parameter", got)
	}
}

func TestDerivedGradientAndRowsMatchFiniteDifferences(t *testing.T) {
	own := twoOutputs()
	for name, stages := range map[string][]Stage{
		"built in": own,
		"no rows":  {withoutRows(own[0]), own[1], withoutRows(own[2])},
		"embedded": {ownStage{own[0], func(p Pass) Pass { return doubled{p.(*mlp.Pass)} }}, withoutRows(own[1]), own[2]},
	} {
		loss, params := everything(1, stages)
		gradient := make([]float64, len(params))
		value := loss.Eval(gradient, params)
		if want := fd.Gradient(nil, loss.Func, params, &fd.Settings{Formula: fd.Central}); !floats.EqualApprox(gradient, want, 1e-7) {
			t.Errorf("%s: the gradient is wrong", name)
		}
		if err := loss.CheckGradient(params); err != nil {
			t.Errorf("%s: %v", name, err)
		}

		problem := leastSquaresOf(t, loss)
		count := problem.Load(params)
		want := mat.NewDense(count, len(params), nil)
		fd.Jacobian(want, func(r, x []float64) { problem.Load(x); problem.Residuals(r, 0) }, params, &fd.JacobianSettings{Formula: fd.Central})
		problem.Load(params)
		for _, block := range []int{1, 7, count} { // most cut through tiles and samples
			all := slices.Repeat([]float64{math.NaN()}, count*len(params))
			rows, r := slices.Collect(slices.Chunk(all, len(params))), make([]float64, count)
			pulled, part := make([]float64, len(params)), make([]float64, len(params))
			for first := 0; first < count; first += block {
				end := min(first+block, count)
				problem.Jacobian(rows[first:end], r[first:end], first)
				problem.Pullback(part, r[first:end], first)
				floats.AddScaled(pulled, 2, part)
			}
			if !floats.EqualApprox(all, want.RawMatrix().Data, 1e-7) {
				t.Errorf("%s, blocks of %d: the rows are wrong", name, block)
			}
			if got := floats.Dot(r, r); math.Abs(got-value) > 1e-12*value || !floats.EqualApprox(pulled, gradient, 1e-12) {
				t.Errorf("%s, blocks of %d: the residuals give another loss (%v, not %v) or gradient", name, block, got, value)
			}
		}
	}
}

func TestThreadsDoNotChangeAGaussNewtonRun(t *testing.T) {
	for _, size := range []int{1, 20} {
		var want []float64
		for _, threads := range []int{1, 3} {
			stages := twoOutputs()
			stages[0] = Network(2, []int{12, 10}, 2) // enough for the dual form at size 1
			loss, params := everything(size, stages)
			before, lm := loss.Func(params), optim.LevenbergMarquardt{Threads: threads}
			loss.Threads = threads
			for range 5 {
				if _, status, err := lm.Step(t.Context(), leastSquaresOf(t, loss), params); status != optim.Running || err != nil {
					t.Fatal(status, err)
				}
			}
			if want == nil {
				want = params
			}
			if after := loss.Func(params); !slices.Equal(params, want) || !(after < before) {
				t.Errorf("size %d, %d threads: other bits, or the loss went from %v to %v", size, threads, before, after)
			}
		}
	}
}

func TestMixedPrecisionIsForEvalAlone(t *testing.T) {
	for only := range 3 { // the other stages have no mixed pass
		stages := twoOutputs()
		stages[(only+1)%3], stages[(only+2)%3] = withoutRows(stages[(only+1)%3]), withoutRows(stages[(only+2)%3])
		loss, params := everything(20, stages)
		gradient := func(mixed bool, threads int) []float64 {
			g := make([]float64, len(params))
			loss.Mixed, loss.Threads = mixed, threads
			loss.Grad(g, params)
			return g
		}
		residuals := func() []float64 {
			problem := leastSquaresOf(t, loss)
			r := make([]float64, problem.Load(params))
			problem.Residuals(r, 0)
			return r
		}
		double, want, terms, mixed := gradient(false, 1), residuals(), loss.Terms(params), gradient(true, 1)
		if miss := floats.Distance(mixed, double, 2) / floats.Norm(double, 2); !(0 < miss && miss < 1e-5) {
			t.Errorf("stage %d: the mixed gradient is off by %.2g", only, miss)
		}
		if !slices.Equal(residuals(), want) || !slices.Equal(loss.Terms(params), terms) {
			t.Errorf("stage %d: Mixed changes the residuals or the terms", only)
		}
		if !slices.Equal(gradient(true, 2), mixed) || !slices.Equal(gradient(false, 2), double) {
			t.Errorf("stage %d: threads or a switch of precision change the bits", only)
		}
	}
}

func TestResidualTermsAllocateNothingPerPoint(t *testing.T) {
	loss, params := everything(30, twoOutputs())
	loss.Threads = 1
	gradient := make([]float64, len(params))
	if n := testing.AllocsPerRun(3, func() { loss.Grad(gradient, params) }); n > 0 {
		t.Errorf("%v allocations in an evaluation", n)
	}
}

// wrongRows forgets the row's last column.
type wrongRows struct{ RowPass }

func (p wrongRows) BackwardRows(rows mlp.Rows, before, out mlp.Tile) {
	p.RowPass.BackwardRows(rows, before, out)
	rows[0][len(rows[0])-1] = 0
}

func TestCheckGradientNamesTheFault(t *testing.T) {
	stages := twoOutputs()
	stages[2] = ownStage{stages[2], func(p Pass) Pass { return wrongRows{p.(RowPass)} }}
	rows, params := everything(1, stages)
	byHand := NewLoss(rows.stack, 3, funcTerm{scatter(3), mlp.Value, func(v *View) float64 {
		u := v.Jets.At(0, 0).U
		v.Adjoints.Add(0, 0, dual.Jet{U: 2.002 * u})
		return u * u
	}})
	dropped := NewResidualTerm("dropped", nil, mlp.None, func(r []dual.Number, s *Sample) { r[0] = dual.Const(s.Unknowns[0].Real) })
	dropped.Unknowns = []string{"D"}
	for want, loss := range map[string]*Loss{
		"rows of the Jacobian disagree with the gradient in stage 2": rows,
		"stack.funcTerm in stage 0":                                  byHand,
		"dropped in the unknown D":                                   NewLoss(rows.stack, 2, dropped),
	} {
		if err := loss.CheckGradient(params); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := byHand.LeastSquares(); err == nil || !strings.Contains(err.Error(), "funcTerm") {
		t.Errorf("a term without residuals gives %v", err)
	}
}

func TestMisusedResidualTermsPanic(t *testing.T) {
	s := New(plain, 1, Network(2, []int{4}, 1))
	params := make([]float64, s.Len())
	for i := range params {
		params[i] = rand.New(rand.NewPCG(uint64(i), 1)).NormFloat64()
	}
	for want, change := range map[string]func(*ResidualTerm) Term{
		"does not ask for":       func(r *ResidualTerm) Term { r.Reads = mlp.Gradient; return r },
		"2 weights for 6":        func(r *ResidualTerm) Term { r.Weights = []float64{1, 1}; return r },
		"groups of 4":            func(r *ResidualTerm) Term { r.Group = 4; return r },
		"negative weight":        func(r *ResidualTerm) Term { r.Weight = -1; return r },
		"not inside another":     func(r *ResidualTerm) Term { return struct{ *ResidualTerm }{r} },
		"with NewResidualTerm":   func(*ResidualTerm) Term { return new(ResidualTerm) },
		"6 points and 1 values":  func(r *ResidualTerm) Term { return Data("data", r.Points, 0, []float64{1}) },
		"no term has the unknow": func(r *ResidualTerm) Term { NewLoss(s, 0, r).Index("D"); return r },
	} {
		term := NewResidualTerm("bend", scatter(6), mlp.Full, func(r []dual.Number, s *Sample) { r[0] = s.Jets[0].XX })
		wantPanic(t, want, func() { NewLoss(s, 0, change(term)).Func(params) })
	}
}
