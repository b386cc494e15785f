package optim

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/stackpinn/stackpinn/dual"
)

// squares is the least-squares problem of a function that gives residual i.
type squares struct {
	count    int
	residual func(i int, x []dual.Number) dual.Number
	x        []dual.Number
	longest  int // of the requests
}

func (s *squares) Load(params []float64) int {
	s.x = s.x[:0]
	for _, v := range params {
		s.x = append(s.x, dual.Const(v))
	}
	return s.count
}

func (s *squares) Residuals(dst []float64, first int) {
	s.longest = max(s.longest, len(dst))
	for i := range dst {
		dst[i] = s.residual(first+i, s.x).Real
	}
}

func (s *squares) gradient(dst []float64, i int) []float64 {
	for k := range s.x {
		s.x[k].E1 = 1
		dst[k] = s.residual(i, s.x).E1
		s.x[k].E1 = 0
	}
	return dst
}

func (s *squares) Jacobian(rows [][]float64, residuals []float64, first int) {
	s.Residuals(residuals, first)
	for i, row := range rows {
		s.gradient(row, first+i)
	}
}

func (s *squares) Pullback(dst, weights []float64, first int) {
	clear(dst)
	row := make([]float64, len(dst))
	for i, weight := range weights {
		floats.AddScaled(dst, weight, s.gradient(row, first+i))
	}
}

func of(residuals ...func(x []dual.Number) dual.Number) *squares {
	return &squares{count: len(residuals), residual: func(i int, x []dual.Number) dual.Number { return residuals[i](x) }}
}

func curvedValley() *squares {
	return of(
		func(x []dual.Number) dual.Number { return dual.Scale(100, dual.Sub(x[1], dual.Mul(x[0], x[0]))) },
		func(x []dual.Number) dual.Number { return dual.Shift(-1, x[0]) })
}

func fit(t *testing.T, p LeastSquares, x []float64) (steps int, status Status) {
	lm, err := NewLevenbergMarquardt(len(x))
	for ; err == nil && status == Running && steps < 500; steps++ {
		_, status, err = lm.Step(t.Context(), p, x)
	}
	if err != nil {
		t.Fatal(err)
	}
	return steps, status
}

func TestLevenbergMarquardtFindsMinima(t *testing.T) {
	for name, c := range map[string]struct {
		problem     *squares
		start, want []float64
		status      Status
	}{
		"curved valley": {curvedValley(), []float64{-1.2, 1}, []float64{1, 1}, Converged},
		"badly scaled": {of(
			func(x []dual.Number) dual.Number { return dual.Scale(1e7, dual.Shift(-1, x[0])) },
			func(x []dual.Number) dual.Number { return dual.Shift(-2, x[1]) }), []float64{1, 0}, []float64{1, 2}, Converged},
		"undefined beyond zero": {of(func(x []dual.Number) dual.Number { return dual.Shift(20, dual.Log(x[0])) }), []float64{1}, []float64{math.Exp(-20)}, Converged},
		"kink":                  {of(func(x []dual.Number) dual.Number { return dual.Shift(1, dual.Abs(x[0])) }), []float64{0}, []float64{0}, Stalled},
		"flat":                  {of(func([]dual.Number) dual.Number { return dual.Const(1) }), []float64{3, 4}, []float64{3, 4}, Converged},
	} {
		steps, status := fit(t, c.problem, c.start)
		if status != c.status || steps > 60 || !floats.EqualFunc(c.start, c.want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*b }) {
			t.Errorf("%s: %v at %v after %d steps", name, status, c.start, steps)
		}
	}
}

// quadratic has the residuals a·x + (b·x)²/20 - 1, of which every third is constant.
func quadratic(count int) *squares {
	return &squares{count: count, residual: func(i int, x []dual.Number) dual.Number {
		var a, b dual.Number
		for k := range x {
			if i%3 != 1 {
				a, b = dual.Add(a, dual.Scale(float64((i*i+7*k*k+i*k)%11)/10, x[k])), dual.Add(b, dual.Scale(float64((i+k)%5)/10, x[k]))
			}
		}
		return dual.Shift(-1, dual.Add(a, dual.Scale(0.05, dual.Mul(b, b))))
	}}
}

func TestAStepFollowsItsDefinitionInBothForms(t *testing.T) {
	const damping = 0.7
	for _, c := range []struct{ count, params int }{{14, 20}, {30, 20}, {window + 1000, 3}} {
		p, x := quadratic(c.count), make([]float64, c.params)
		j, r := mat.NewDense(c.count, c.params, nil), make([]float64, c.count)
		p.Load(x)
		p.Jacobian(slices.Collect(slices.Chunk(j.RawMatrix().Data, c.params)), r, 0)
		var normal mat.Dense
		normal.Mul(j.T(), j)
		normal.Add(&normal, mat.NewDiagDense(c.params, slices.Repeat([]float64{damping}, c.params)))
		solve := func(r []float64) []float64 {
			var g, v mat.VecDense
			g.MulVec(j.T(), mat.NewVecDense(c.count, r))
			g.ScaleVec(-1, &g)
			if err := v.SolveVec(&normal, &g); err != nil {
				t.Fatal(err)
			}
			return v.RawVector().Data
		}
		velocity := solve(r)
		for k, v := range velocity {
			p.x[k] = dual.Number{E1: v, E2: v}
		}
		for i := range r {
			r[i] = p.residual(i, p.x).E12
		}
		want := floats.AddScaledTo(velocity, velocity, 0.5, solve(r))

		p.longest = 0
		lm := LevenbergMarquardt{Damping: damping}
		if _, _, err := lm.Step(t.Context(), p, x); err != nil || !floats.EqualApprox(x, want, 1e-10) || lm.Damping != damping/2 {
			t.Errorf("%v: stepped to %v with damping %v, want %v; %v", c, x, lm.Damping, want, err)
		}
		if rows, _ := lm.equations.block.Dims(); lm.equations.dual != (c.count == 14) || rows > blockRows || p.longest > window {
			t.Errorf("%v: dual is %v, with %d rows and %d residuals at once", c, lm.equations.dual, rows, p.longest)
		}
	}
}

func TestCovarianceOfAStraightLine(t *testing.T) {
	line := &squares{count: 5, residual: func(i int, x []dual.Number) dual.Number { return dual.Add(x[0], dual.Scale(float64(i), x[1])) }}
	var lm LevenbergMarquardt
	got, err := lm.Covariance(t.Context(), line, make([]float64, 2), 0, []int{1, 0})
	if want := mat.NewSymDense(2, []float64{0.1, -0.2, -0.2, 0.6}); err != nil || !mat.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, %v", got, err)
	}
	idle := make([]float64, 9) // which no residual reads
	if got, err = lm.Covariance(t.Context(), line, idle, 0.25, []int{8}); err != nil || got.At(0, 0) != 4 {
		t.Errorf("an idle parameter has not its prior's variance: %v, %v", got, err)
	}
	if _, err = lm.Covariance(t.Context(), line, idle, 0, []int{0}); err == nil {
		t.Error("no error for idle parameters without a ridge")
	}
	for _, factor := range []float64{0.1, 0.3, 0.7, 1.1} { // rounding leaves some of these positive definite
		sum := &squares{count: 5, residual: func(i int, x []dual.Number) dual.Number {
			return dual.Scale(float64(i), dual.Add(x[0], dual.Scale(factor, x[1])))
		}}
		if got, err = lm.Covariance(t.Context(), sum, make([]float64, 2), 0, []int{0}); err == nil {
			t.Errorf("a parameter known only in a sum has the variance %v", got.At(0, 0))
		}
	}
}

func TestLevenbergMarquardtsErrors(t *testing.T) {
	if _, err := NewLevenbergMarquardt(maxLeastSquaresParams + 1); err == nil || !strings.Contains(err.Error(), "the limit is 8192") {
		t.Errorf("too large: %v", err)
	}
	var lm LevenbergMarquardt
	if _, _, err := lm.Step(t.Context(), curvedValley(), []float64{math.NaN(), 0}); !errors.Is(err, ErrNotFinite) {
		t.Errorf("NaN: %v", err)
	}
	if _, _, err := lm.Step(t.Context(), of(), []float64{0}); err == nil {
		t.Error("no error without residuals")
	}
	ctx, cancel := context.WithCancel(t.Context())
	x := []float64{1}
	cancelling := of(func(x []dual.Number) dual.Number { cancel(); return x[0] })
	if _, _, err := lm.Step(ctx, cancelling, x); !errors.Is(err, context.Canceled) || x[0] != 1 || lm.Damping != 0 {
		t.Errorf("cancelled at %v with damping %v: %v", x, lm.Damping, err)
	}
}
