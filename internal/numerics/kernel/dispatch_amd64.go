//go:build !purego && !noasm

package kernel

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

// Available lists the implementations that this processor runs, fastest first.
func Available() []Set {
	var sets []Set
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
			sets = append(sets, AVX512)
		}
		sets = append(sets, AVX2)
	}
	return append(sets, Portable)
}

// gemmPanel computes the first few of the remaining columns and returns how many.
func gemmPanel(p *product, remaining, size int) (columns int) {
	shift := bits.TrailingZeros(32) - bits.TrailingZeros(uint(size)) // from values to vectors of 32 bytes
	if active == AVX2 {
		columns = panelAVX2(p.m, remaining>>shift) << shift
		gemmAVX2(&p.c, columns, size)
		return columns
	}
	vectors := (remaining>>shift + 1) / 2 // a row of float32 may end in half of one
	columns = min(2*panelAVX512(vectors)<<shift, remaining)
	gemmAVX512(&p.c, columns, size)
	return columns
}

// panelAVX512 and panelAVX2 say how many of the remaining vectors of a row make
// the next panel. They avoid leaving one too narrow to keep the multipliers busy.
func panelAVX512(vectors int) int {
	switch {
	case vectors <= 5:
		return vectors
	case vectors == 6:
		return 3
	case vectors%5 == 0:
		return 5
	}
	return 4
}

func panelAVX2(rows, vectors int) int {
	switch {
	case rows == 1 && vectors%10 == 0:
		return 10
	case rows == 1 && vectors >= 8:
		return 8
	case vectors <= 6:
		return vectors
	case vectors == 8:
		return 5
	case vectors == 12:
		return 6
	}
	return 4
}

func gemv[T Float](y, a, x []T) {
	switch active {
	case AVX512:
		gemvAVX512(address(&y[0]), address(&a[0]), address(&x[0]), len(y), len(x), sizeOf[T]())
	case AVX2:
		gemvAVX2(address(&y[0]), address(&a[0]), address(&x[0]), len(y), len(x), sizeOf[T]())
	default:
		gemvPortable(y, a, x)
	}
}

func pack(dst []float64, src Rows, rows, n, k int) {
	switch active {
	case AVX512:
		packAVX512(&dst[0], &src.Data[0], src.Stride, rows, n, k)
	case AVX2:
		packAVX2(&dst[0], &src.Data[0], src.Stride, rows, n, k)
	default:
		packPortable(dst, src, rows, n, k)
	}
}

func update(c Rows, start, a, b []float64, m, n, k int) {
	switch active {
	case AVX512:
		updateAVX512(&c.Data[0], &start[0], &a[0], &b[0], c.Stride, m, n/8, k)
	case AVX2:
		updateAVX2(&c.Data[0], &start[0], &a[0], &b[0], c.Stride, m, n/4, k)
	default:
		updatePortable(c, start, a, b, m, n, k)
	}
}

func tanh[T Float](x []T, constants *byte) {
	switch active {
	case AVX512:
		tanhAVX512(address(&x[0]), len(x), constants, sizeOf[T]())
	case AVX2:
		tanhAVX2(address(&x[0]), len(x), constants, sizeOf[T]())
	default:
		tanhPortable(x)
	}
}

func chain[T Float](jets []T, n, channels int) {
	switch active {
	case AVX512:
		chainAVX512(address(&jets[0]), n, channels, sizeOf[T]())
	case AVX2:
		chainAVX2(address(&jets[0]), n, channels, sizeOf[T]())
	default:
		chainPortable(jets, n, channels)
	}
}

func chainBack[T Float](adjoints, jets []T, n, channels int) {
	switch active {
	case AVX512:
		chainBackAVX512(address(&adjoints[0]), address(&jets[0]), n, channels, sizeOf[T]())
	case AVX2:
		chainBackAVX2(address(&adjoints[0]), address(&jets[0]), n, channels, sizeOf[T]())
	default:
		chainBackPortable(adjoints, jets, n, channels)
	}
}

func foldBack[T Float](adjoints, jets, weights []T, rows, width, stride, channels int) {
	a, j, w := address(&adjoints[0]), address(&jets[0]), address(&weights[0])
	switch active {
	case AVX512:
		foldBackAVX512(a, j, w, rows, width, stride, channels, sizeOf[T]())
	case AVX2:
		foldBackAVX2(a, j, w, rows, width, stride, channels, sizeOf[T]())
	default:
		foldBackPortable(adjoints, jets, weights, rows, width, stride, channels)
	}
}

// narrow and widen convert the leading groups of four values, and return how many values.
func narrow(dst []float32, src []float64) int {
	if active == Portable || len(dst) < 4 {
		return 0
	}
	narrowAVX2(&dst[0], &src[0], len(dst))
	return len(dst) &^ 3
}

func widen(dst []float64, src []float32) int {
	if active == Portable || len(dst) < 4 {
		return 0
	}
	widenAVX2(&dst[0], &src[0], len(dst))
	return len(dst) &^ 3
}

func adam(x, mean, square, gradient []float64, step *AdamStep) {
	switch active {
	case AVX512:
		adamAVX512(&x[0], &mean[0], &square[0], &gradient[0], len(x), &step.Keep1)
	case AVX2:
		adamAVX2(&x[0], &mean[0], &square[0], &gradient[0], len(x), &step.Keep1)
	default:
		adamPortable(x, mean, square, gradient, step)
	}
}

func peak(rounds int) (flopsPerRound int) {
	switch active {
	case AVX512:
		return peakAVX512(rounds)
	case AVX2:
		return peakAVX2(rounds)
	}
	return peakPortable(rounds)
}

func hasVolumes() bool { return active != Portable }

func addProduct(dst, start, scale *byte, factors **byte, count, n, size int) {
	if active == AVX512 {
		addProductAVX512(dst, start, scale, factors, count, n, size)
	} else {
		addProductAVX2(dst, start, scale, factors, count, n, size)
	}
}

func sincos(sin, cos, x, constants *byte, n, size int) {
	if active == AVX512 {
		sincosAVX512(sin, cos, x, constants, n, size)
	} else {
		sincosAVX2(sin, cos, x, constants, n, size)
	}
}
