// Package kernel holds the few loops in which training, kriging and the finite volumes spend
// their time, and all of the module's assembly.
//
// Each kernel is a Go wrapper that states the contract and checks the buffers,
// a portable twin, and vector versions chosen once at start-up. Padding is the
// caller's job. Every sum runs in an order fixed by the arguments, and the AVX2
// and AVX-512 versions give the same bits.
//
// The kernels of a network's layers work in float64 or float32, the others in
// float64.
//
// The assembly is written by the generator in _asm. The build tags purego and
// noasm leave it out.
package kernel

import "unsafe"

//go:generate go run -C _asm . -out ../kernel_amd64.s -stubs ../stubs_amd64.go -pkg kernel

// Float is the type of a kernel's values.
type Float interface{ float32 | float64 }

// The assembly takes values of either type by their address and size.

func address[T Float](value *T) *byte { return (*byte)(unsafe.Pointer(value)) }
func sizeOf[T Float]() int            { return int(unsafe.Sizeof(T(0))) }

// Lanes is the number of values that rows are padded to a multiple of.
const Lanes = 8

// cacheLine is the size of a cache line, in bytes.
const cacheLine = 64

// Set names one implementation of all the kernels.
type Set string

// The implementations.
const (
	Portable Set = "portable"
	AVX2     Set = "avx2"
	AVX512   Set = "avx512"
	NEON     Set = "neon"
)

var active = Available()[0]

// Active returns the implementation in use.
func Active() Set { return active }

// Use switches to s, which must be one of [Available], and returns a function
// that switches back. It is for tests and benchmarks, while no kernel runs.
func Use(s Set) (restore func()) {
	previous := active
	active = s
	return func() { active = previous }
}

// Pad rounds n up to a multiple of [Lanes].
func Pad(n int) int { return (n + Lanes - 1) / Lanes * Lanes }

// Stride returns the distance to keep between padded rows of n values. It avoids
// multiples of 512 bytes, whose rows crowd into a few sets of the cache and evict
// each other. That costs a network of width 128 a quarter of its speed.
func Stride[T Float](n int) int {
	line, crowded := cacheLine/sizeOf[T](), 512/sizeOf[T]()
	stride := Pad(n)
	if stride%crowded == 0 {
		stride += line
	}
	return stride
}

// AlignedOf returns n zeros that start on a cache line and share none with other
// data, so that no vector load straddles two lines.
func AlignedOf[T Float](n int) []T {
	buffer := make([]T, n+2*cacheLine/sizeOf[T]())
	skip := int(-uintptr(unsafe.Pointer(&buffer[0]))%cacheLine) / sizeOf[T]()
	return buffer[skip : skip+n : skip+n]
}

// Aligned is [AlignedOf] for float64.
func Aligned(n int) []float64 { return AlignedOf[float64](n) }

// Peak runs rounds of independent multiply-adds in registers and returns the
// number of floating-point operations done. Timing it gives the ceiling of the
// active implementation.
func Peak(rounds int) (flops int) {
	if rounds < 1 {
		return 0
	}
	return rounds * peak(rounds)
}

func peakPortable(rounds int) (flopsPerRound int) {
	a, b, c, d, e, f, g, h, i, j, k, l := 0.0, 1.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0
	for range rounds {
		a, b, c, d, e, f = a*0.5+1, b*0.5+1, c*0.5+1, d*0.5+1, e*0.5+1, f*0.5+1
		g, h, i, j, k, l = g*0.5+1, h*0.5+1, i*0.5+1, j*0.5+1, k*0.5+1, l*0.5+1
	}
	if a+b+c+d+e+f+g+h+i+j+k+l < 0 {
		return 0 // never reached, but the compiler must keep the loop
	}
	return 24
}
