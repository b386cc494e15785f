package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestWendlandFollowsItsFormula(t *testing.T) {
	const n = 203
	random := rand.New(rand.NewPCG(1, 1))
	k := Wendland{T: 40, X: 700, Pace: -0.2, PerTime: 1.0 / 60, PerLength: 1.0 / 300, Variance: 0.7}
	var weights, times, places, values []float64
	want := make([]float64, 6)
	for range n {
		w, at, x := random.NormFloat64(), 400*random.NormFloat64(), 2000*random.Float64()
		a, b := (k.T-at-k.Pace*(k.X-x))*k.PerTime, (k.X-x)*k.PerLength
		r := math.Hypot(a, b)
		u := max(1-r/8, 0)
		value, d := k.Variance*(1+r)*math.Pow(u, 8), k.Variance*9/8*math.Pow(u, 7)
		weights, times, places = append(weights, w), append(times, at), append(places, x)
		values = append(values, value)
		floats.AddScaled(want, w, []float64{value, d * a, d * b, d * a * a, d * a * b, d * b * b})
	}
	for _, set := range Available() {
		restore := Use(set)
		added, s := make([]float64, n), k.Sums(weights, times, places)
		k.AddTo(added, times, places)
		restore()
		if got := []float64{s.Value, s.A, s.B, s.AA, s.AB, s.BB}; !floats.EqualApprox(got, want, 1e-13) {
			t.Errorf("%s: the sums are %v, want %v", set, got, want)
		}
		if !floats.EqualApprox(added, values, 1e-14) {
			t.Errorf("%s: AddTo is off by %g", set, floats.Distance(added, values, math.Inf(1)))
		}
	}
}
