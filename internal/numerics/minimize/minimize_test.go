package minimize

import "testing"

func TestValueAndGradientShareOneEvaluation(t *testing.T) {
	calls := 0
	p := Problem(t.Context(), func(gradient, x []float64) float64 {
		calls++
		gradient[0] = 2 * x[0]
		return x[0] * x[0]
	})
	x, gradient := []float64{0}, []float64{1}
	for i, v := range []float64{0, 3} {
		x[0] = v // in place, as gonum does it
		p.Grad(gradient, x)
		if value := p.Func(x); value != v*v || gradient[0] != 2*v || calls != i+1 {
			t.Errorf("at %v: value %v and gradient %v after %d calls", v, value, gradient, calls)
		}
	}
}
