package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
)

const guard = 12345.678

// guarded returns n random values, off a cache line, between guard values that
// are checked when the test ends.
func guarded[T Float](t *testing.T, rng *rand.Rand, n int) []T {
	const margin = 41
	buffer := slices.Repeat([]T{guard}, n+2*margin)
	for i := range n {
		buffer[margin+i] = T(2*rng.Float64() - 1)
	}
	t.Cleanup(func() {
		for _, v := range slices.Concat(buffer[:margin], buffer[margin+n:]) {
			if v != guard {
				t.Fatalf("a kernel wrote outside a buffer of %d values", n)
			}
		}
	})
	return buffer[margin : margin+n : margin+n]
}

// either returns the first value for float64 and the second for float32.
func either[T Float](double, single float64) float64 {
	if sizeOf[T]() == 8 {
		return double
	}
	return single
}

func near[T Float](a, b []T) bool {
	return slices.EqualFunc(a, b, func(a, b T) bool {
		return scalar.EqualWithinAbsOrRel(float64(a), float64(b), either[T](1e-13, 5e-6), either[T](1e-13, 5e-6))
	})
}

// againstTwin runs body on the same random inputs under every implementation.
// All must agree with the portable one, and the two x86 ones bit for bit.
func againstTwin[T Float](t *testing.T, body func(t *testing.T, rng *rand.Rand) []T) {
	results := map[Set][]T{}
	for _, set := range slices.Backward(Available()) {
		t.Run(fmt.Sprintf("%T/%s", T(0), set), func(t *testing.T) {
			defer Use(set)()
			results[set] = body(t, rand.New(rand.NewPCG(1, 2)))
			if !near(results[Portable], results[set]) {
				t.Error("differs from the portable twin")
			}
		})
	}
	if wide, ok := results[AVX512]; ok && !slices.Equal(wide, results[AVX2]) {
		t.Error("AVX2 and AVX-512 give different bits")
	}
}

func TestGemm(t *testing.T) {
	testGemm[float64](t)
	testGemm[float32](t)
}

func testGemm[T Float](t *testing.T) {
	againstTwin(t, func(t *testing.T, rng *rand.Rand) (all []T) {
		for m := 1; m <= 21; m++ {
			for n := Lanes; n <= 13*Lanes*8/sizeOf[T](); n += Lanes {
				k := 1 + rng.IntN(41)
				a := StridedOf[T]{guarded[T](t, rng, m*k), k, 1}
				if rng.IntN(2) == 0 {
					a.Row, a.Column = 1, m
				}
				b := RowsOf[T]{guarded[T](t, rng, (k-1)*(n+3)+n), n + 3}
				c := RowsOf[T]{guarded[T](t, rng, (m-1)*(n+5)+n), n + 5}
				start := []RowsOf[T]{c, {guarded[T](t, rng, n), 0}}[rng.IntN(2)]
				want := slices.Clone(c.Data)
				for i := range m {
					for j := range n {
						sum := start.Data[i*start.Stride+j]
						for l := range k {
							sum += a.Data[i*a.Row+l*a.Column] * b.Data[l*b.Stride+j]
						}
						want[i*c.Stride+j] = sum
					}
				}
				Gemm(c, start, a, b, m, n, k)
				if !near(want, c.Data) {
					t.Fatalf("%d×%d×%d differs from the plain triple loop", m, n, k)
				}
				all = append(all, c.Data...)
			}
		}
		return all
	})
}

func TestGemv(t *testing.T) {
	testGemv[float64](t)
	testGemv[float32](t)
}

func testGemv[T Float](t *testing.T) {
	againstTwin(t, func(t *testing.T, rng *rand.Rand) (all []T) {
		for m := 4; m <= 20; m += 4 {
			for n := Lanes; n <= 7*Lanes; n += Lanes {
				y, a, x := guarded[T](t, rng, m), guarded[T](t, rng, m*n), guarded[T](t, rng, n)
				Gemv(y, a, x)
				for i, got := range y {
					var want T
					for j := range x {
						want += a[i*n+j] * x[j]
					}
					if !near([]T{got}, []T{want}) {
						t.Fatalf("%d×%d, row %d: got %v, want %v", m, n, i, got, want)
					}
				}
				all = append(all, y...)
			}
		}
		return all
	})
}

func TestUpdate(t *testing.T) {
	againstTwin(t, func(t *testing.T, rng *rand.Rand) (all []float64) {
		for k := 1; k <= 19; k++ {
			for n := Lanes; n <= 5*Lanes; n += Lanes {
				m := Lanes * (1 + rng.IntN(3))
				a, b := Strided{guarded[float64](t, rng, k*m), 1, k}, Strided{guarded[float64](t, rng, k*(n+3)), n + 3, 1}
				c := Rows{guarded[float64](t, rng, (m-1)*(n+5)+n), n + 5}
				want := Rows{slices.Clone(c.Data), c.Stride}
				start := [][]float64{c.Data, guarded[float64](t, rng, len(c.Data))}[k%2]
				gemmPortable(want, Rows{start, c.Stride}, Strided{a.Data, k, 1}, Rows{b.Data, b.Row}, m, n, k)
				packedA, packedB := guarded[float64](t, rng, k*m), guarded[float64](t, rng, k*n)
				Pack(packedA, a, k, m)
				Pack(packedB, b, k, n)
				for j, step := 0, UpdateSlivers*Sliver(); j < n; j += step {
					Update(Rows{c.Data[j:], c.Stride}, start[j:], packedA, packedB[j*k:], m, min(step, n-j), k)
				}
				if !near(want.Data, c.Data) {
					t.Fatalf("%d×%d×%d differs from Gemm", m, n, k)
				}
				all = append(all, c.Data...)
			}
		}
		return all
	})
}

func TestTanh(t *testing.T) {
	testTanh[float64](t)
	testTanh[float32](t)
}

func testTanh[T Float](t *testing.T) {
	againstTwin(t, func(t *testing.T, rng *rand.Rand) (all []T) {
		for n := 0; n <= 200*Lanes; n += Lanes {
			x := guarded[T](t, rng, n)
			for i := range x {
				x[i] *= T([]float64{either[T](1e-200, 1e-30), 1e-6, 0.3, 1, 5, 30, either[T](1e200, 1e30)}[n%7])
			}
			before := slices.Clone(x)
			Tanh(x)
			for i, got := range x {
				if want := math.Tanh(float64(before[i])); !(math.Abs(float64(got)-want) <= either[T](1e-15, 3e-7)*math.Abs(want)) {
					t.Fatalf("tanh(%v) = %v, want %v", before[i], got, want)
				}
			}
			all = append(all, x...)
		}
		// Enough copies to reach both the main loop and the one for the rest.
		const copies = 27
		negativeZero, nan, largest := T(math.Copysign(0, -1)), T(math.NaN()), T(either[T](math.MaxFloat64, math.MaxFloat32))
		special := slices.Repeat([]T{nan, T(math.Inf(1)), T(math.Inf(-1)), 0, negativeZero, -nan, 20, -largest}, copies)
		Tanh(special)
		want := slices.Repeat([]T{nan, 1, -1, 0, negativeZero, nan, 1, -1}, copies)
		sameBits := cmp.Comparer(func(x, y T) bool {
			a, b := float64(x), float64(y)
			return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
		})
		if diff := cmp.Diff(want, special, sameBits); diff != "" {
			t.Errorf("special values:\n%s", diff)
		}
		return all
	})
}

func TestChain(t *testing.T) {
	testChain[float64](t)
	testChain[float32](t)
}

func testChain[T Float](t *testing.T) {
	againstTwin(t, func(t *testing.T, rng *rand.Rand) (all []T) {
		for channels := 1; channels <= 4; channels++ {
			for n := Lanes; n <= 5*Lanes; n += Lanes {
				jets, adjoints := guarded[T](t, rng, n*channels), guarded[T](t, rng, n*channels)
				Chain(jets, n, channels)
				ChainBack(adjoints, jets, n, channels)
				all = slices.Concat(all, jets, adjoints)
			}
		}
		return all
	})
}

func TestFoldBackMatchesChainBack(t *testing.T) {
	testFoldBackMatchesChainBack[float64](t)
	testFoldBackMatchesChainBack[float32](t)
}

func testFoldBackMatchesChainBack[T Float](t *testing.T) {
	againstTwin(t, func(t *testing.T, rng *rand.Rand) (all []T) {
		for channels := 3; channels <= 4; channels++ {
			for width := Lanes; width <= 5*Lanes; width += Lanes {
				rows, stride := 1+rng.IntN(5), width+rng.IntN(2)*Lanes
				n, top := rows*stride, (channels-2)*rows*stride
				jets, adjoints, weights := guarded[T](t, rng, n*channels), guarded[T](t, rng, n*(channels-1)), guarded[T](t, rng, 2*rows)
				unfolded := slices.Concat(adjoints, adjoints[top:])
				for i := range 2 * n {
					unfolded[top+i] *= weights[i/stride]
				}
				ChainBack(unfolded, jets, n, channels)
				wantJets, want := slices.Clone(jets), slices.Clone(adjoints)
				for i := range n {
					if a, b := weights[i/stride], weights[rows+i/stride]; i%stride < width {
						wantJets[top+i] = a*jets[top+i] + b*jets[top+n+i]
						want[i], want[top-n+i], want[top+i] = unfolded[i], unfolded[top-n+i], unfolded[top+i]/a
					}
				}
				FoldBack(adjoints, jets, weights, width, stride, channels)
				if !near(want, adjoints) || !near(wantJets, jets) {
					t.Fatalf("%d channels, %d rows of %d in %d: differs from ChainBack", channels, rows, width, stride)
				}
				all = slices.Concat(all, jets, adjoints)
			}
		}
		return all
	})
}

func TestConversions(t *testing.T) {
	againstTwin(t, func(t *testing.T, rng *rand.Rand) (all []float64) {
		for n := range 20 {
			from, narrow, back := guarded[float64](t, rng, n), guarded[float32](t, rng, n), guarded[float64](t, rng, n)
			Narrow(narrow, from)
			Widen(back, narrow)
			for i, v := range from {
				if narrow[i] != float32(v) || back[i] != float64(narrow[i]) {
					t.Fatalf("value %d of %d: %v became %v and then %v", i, n, v, narrow[i], back[i])
				}
			}
			all = append(all, back...)
		}
		return all
	})
}

func TestAdam(t *testing.T) {
	againstTwin(t, func(t *testing.T, rng *rand.Rand) (all []float64) {
		for n := range 40 {
			x, mean, square, gradient := guarded[float64](t, rng, n), guarded[float64](t, rng, n), guarded[float64](t, rng, n), guarded[float64](t, rng, n)
			floats.AddConst(1, square)
			Adam(x, mean, square, gradient, &AdamStep{0.9, 0.1, 0.99, 0.01, 0.3, 1e-3})
			all = slices.Concat(all, x, mean, square)
		}
		return all
	})
}

func TestShortBuffersPanic(t *testing.T) {
	full, short := make([]float64, 64), make([]float64, 63)
	rows := func(data []float64) Rows { return Rows{data, 8} }
	for name, call := range map[string]func(){
		"C":         func() { Gemm(rows(short), rows(full), Strided{full, 8, 1}, rows(full), 8, 8, 8) },
		"start":     func() { Gemm(rows(full), rows(short), Strided{full, 8, 1}, rows(full), 8, 8, 8) },
		"A":         func() { Gemm(rows(full), rows(full), Strided{short, 8, 1}, rows(full), 8, 8, 8) },
		"B":         func() { Gemm(rows(full), rows(full), Strided{full, 8, 1}, rows(short), 8, 8, 8) },
		"Gemv":      func() { Gemv(full[:8], short, full[:8]) },
		"Pack":      func() { Pack(short, Strided{full, 8, 1}, 8, 8) },
		"Update":    func() { Update(rows(full), full, full, short, 8, 8, 8) },
		"Narrow":    func() { Narrow(make([]float32, 64), short) },
		"Widen":     func() { Widen(short, make([]float32, 64)) },
		"Tanh":      func() { Tanh(short) },
		"Chain":     func() { Chain(short, 16, 4) },
		"ChainBack": func() { ChainBack(full, short, 16, 4) },
		"FoldBack":  func() { FoldBack(full, short, full[:4], 8, 8, 4) },
		"Adam":      func() { Adam(full, full, short, full, &AdamStep{}) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

func TestAligned(t *testing.T) {
	for n := 1; n < 100; n++ {
		if x := Aligned(n); len(x) != n || uintptr(unsafe.Pointer(&x[0]))%64 != 0 {
			t.Fatalf("Aligned(%d) has length %d at %p", n, len(x), x)
		}
		if x := AlignedOf[float32](n); len(x) != n || uintptr(unsafe.Pointer(&x[0]))%64 != 0 {
			t.Fatalf("AlignedOf[float32](%d) has length %d at %p", n, len(x), x)
		}
	}
}

// TestDispatch lets a run on an emulated processor say what it expects.
func TestDispatch(t *testing.T) {
	want := os.Getenv("STACKPINN_EXPECT_KERNELS")
	if want == "" {
		t.Skip("STACKPINN_EXPECT_KERNELS is not set")
	}
	if got := Active(); got != Set(want) {
		t.Errorf("chose %s, want %s", got, want)
	}
}
