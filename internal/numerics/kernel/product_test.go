package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAddProduct(t *testing.T) {
	testAddProduct[float64](t)
	testAddProduct[float32](t)
}

func testAddProduct[T Float](t *testing.T) {
	againstTwin(t, func(t *testing.T, rng *rand.Rand) (all []T) {
		for n := Lanes; n <= 5*Lanes; n += Lanes {
			var factors [][]T
			for range MostFactors {
				factors = append(factors, guarded[T](t, rng, n))
				dst, start := guarded[T](t, rng, n), guarded[T](t, rng, n)
				want := T(-3)
				for _, factor := range factors {
					want *= factor[n-1]
				}
				AddProduct(dst, start, -3, factors...)
				if !near(dst[n-1:], []T{start[n-1] + want}) {
					t.Errorf("%d factors of %d values: got %v, want %v", len(factors), n, dst[n-1], start[n-1]+want)
				}
				AddProduct(dst, dst, 1, dst, start)
				all = append(all, dst...)
			}
		}
		return all
	})
}

func TestSincos(t *testing.T) {
	testSincos[float64](t)
	testSincos[float32](t)
}

func testSincos[T Float](t *testing.T) {
	againstTwin(t, func(t *testing.T, rng *rand.Rand) (all []T) {
		const n = 25 * Lanes
		for _, size := range []T{1e-9, 2, 40, 1e6} {
			x, sin, cos := guarded[T](t, rng, n), guarded[T](t, rng, n), guarded[T](t, rng, n)
			for i := range x {
				x[i] *= size
			}
			Sincos(sin, cos, x)
			for i, v := range x {
				s, c := math.Sincos(float64(v))
				if miss := max(math.Abs(s-float64(sin[i])), math.Abs(c-float64(cos[i]))); !(miss < either[T](1e-15, 3e-7)) {
					t.Fatalf("at %v: %v and %v, which are %.2g off", v, sin[i], cos[i], miss)
				}
			}
			all = append(append(all, sin...), cos...)
		}
		return all
	})
}
