package kernel

import "math"

// sincosConstants holds what the vector versions of Sincos need. They read its fields by offset.
//
// They split x into kπ + r, with |r| ≤ π/2, sum the Taylor series at r, and change the signs if k is odd.
type sincosConstants[T Float] struct {
	inversePi T
	rounder   T // adding it leaves round(x) in the low bits
	pi, rest  T // π as the sum of two values
	// The series of sin(r)/r and of cos r in r², highest power first. Those of float32 have seven terms.
	sin, cos [12]T
}

var (
	sincosTable   = newSincosConstants[float64](3<<51, math.Pi-0x1.921fb54442d18p1, 12)
	sincosTable32 = newSincosConstants[float32](3<<22, math.Pi-0x1.921fb6p1, 7)
)

func newSincosConstants[T Float](rounder, rest T, terms int) sincosConstants[T] {
	c := sincosConstants[T]{inversePi: 1 / math.Pi, rounder: rounder, pi: math.Pi, rest: rest}
	term := 1.0
	for k := range terms {
		c.cos[terms-1-k] = T(term)
		term /= float64(2*k + 1)
		c.sin[terms-1-k] = T(term)
		term /= -float64(2*k + 2)
	}
	return c
}

// Sincos stores the sine and the cosine of each value of x, whose length must be a multiple of
// [Lanes]. Up to a size of a million, the error is below 1e-15 in float64 and 3e-7 in float32.
func Sincos[T Float](sin, cos, x []T) {
	if len(x)%Lanes != 0 || len(sin) < len(x) || len(cos) < len(x) {
		panic("kernel: length is not padded")
	}
	if active == Portable || len(x) == 0 {
		sincosPortable(sin, cos, x)
		return
	}
	constants := address(&sincosTable.inversePi)
	if sizeOf[T]() == 4 {
		constants = address(&sincosTable32.inversePi)
	}
	sincos(address(&sin[0]), address(&cos[0]), address(&x[0]), constants, len(x), sizeOf[T]())
}

func sincosPortable[T Float](sin, cos, x []T) {
	for i, v := range x {
		s, c := math.Sincos(float64(v))
		sin[i], cos[i] = T(s), T(c)
	}
}
