package numeric

import (
	"math"
	"testing"
)

func TestFinite(t *testing.T) {
	if !Finite(0, -1e308) || Finite(1, math.NaN()) || Finite(math.Inf(-1)) {
		t.Error("only NaN and the infinities are not finite")
	}
}

func TestPseudoHuber(t *testing.T) {
	for _, c := range []struct{ r, threshold, loss, slope float64 }{
		{3, 4, 8, 4.8},
		{-3, math.Inf(1), 9, -6},
		{1e-20, 1, 1e-40, 2e-20},
	} {
		if loss, slope := PseudoHuber(c.r, c.threshold); math.Abs(loss/c.loss-1) > 1e-15 || math.Abs(slope/c.slope-1) > 1e-15 {
			t.Errorf("%+v: got %g and %g", c, loss, slope)
		}
	}
}

func TestPolyline(t *testing.T) {
	knots, values := []float64{0, 2, 2, 3}, []float64{1, 3, 7, 9}
	for v, want := range map[float64]float64{-1: 1, 1: 2, 2: 7, 2.5: 8, 4: 9} {
		if got := Polyline(knots, values, v); got != want {
			t.Errorf("at %g: got %g, want %g", v, got, want)
		}
	}
	if !math.IsNaN(Polyline(nil, nil, 0)) {
		t.Error("a line without points has a value")
	}
}
