//go:build !purego && !noasm

package kernel

// Available lists the implementations that this processor runs, fastest first.
// Every arm64 processor that Go supports has NEON.
func Available() []Set { return []Set{NEON, Portable} }

// gemmPanel computes the first few of the remaining columns and returns how
// many. One or two rows need a wide panel to keep the multipliers busy.
func gemmPanel(p *product, remaining, size int) (columns int) {
	columns = 8 // four vectors
	if size == 4 {
		columns = 16
	}
	if p.m <= 2 && remaining >= 2*columns {
		columns *= 2
	}
	columns = min(columns, remaining)
	gemmNEON(&p.c, columns, size)
	return columns
}

func gemv[T Float](y, a, x []T) {
	if active == NEON {
		gemvNEON(address(&y[0]), address(&a[0]), address(&x[0]), len(y), len(x), sizeOf[T]())
	} else {
		gemvPortable(y, a, x)
	}
}

func pack(dst []float64, src Rows, rows, n, k int) {
	if active == NEON {
		packNEON(&dst[0], &src.Data[0], src.Stride, rows, n, k)
	} else {
		packPortable(dst, src, rows, n, k)
	}
}

func update(c Rows, start, a, b []float64, m, n, k int) {
	if active == NEON {
		updateNEON(&c.Data[0], &start[0], &a[0], &b[0], c.Stride, m, n/4, k)
	} else {
		updatePortable(c, start, a, b, m, n, k)
	}
}

func tanh[T Float](x []T, constants *byte) {
	if active == NEON {
		tanhNEON(address(&x[0]), len(x), constants, sizeOf[T]())
	} else {
		tanhPortable(x)
	}
}

func chain[T Float](jets []T, n, channels int) {
	if active == NEON {
		chainNEON(address(&jets[0]), n, channels, sizeOf[T]())
	} else {
		chainPortable(jets, n, channels)
	}
}

func chainBack[T Float](adjoints, jets []T, n, channels int) {
	if active == NEON {
		chainBackNEON(address(&adjoints[0]), address(&jets[0]), n, channels, sizeOf[T]())
	} else {
		chainBackPortable(adjoints, jets, n, channels)
	}
}

func foldBack[T Float](adjoints, jets, weights []T, rows, width, stride, channels int) {
	if active == NEON {
		a, j, w := address(&adjoints[0]), address(&jets[0]), address(&weights[0])
		foldBackNEON(a, j, w, rows, width, stride, channels, sizeOf[T]())
	} else {
		foldBackPortable(adjoints, jets, weights, rows, width, stride, channels)
	}
}

// narrow and widen convert the leading groups of four values, and return how many values.
func narrow(dst []float32, src []float64) int {
	if active == Portable || len(dst) < 4 {
		return 0
	}
	narrowNEON(&dst[0], &src[0], len(dst))
	return len(dst) &^ 3
}

func widen(dst []float64, src []float32) int {
	if active == Portable || len(dst) < 4 {
		return 0
	}
	widenNEON(&dst[0], &src[0], len(dst))
	return len(dst) &^ 3
}

func adam(x, mean, square, gradient []float64, step *AdamStep) {
	if active == NEON {
		adamNEON(&x[0], &mean[0], &square[0], &gradient[0], len(x), &step.Keep1)
	} else {
		adamPortable(x, mean, square, gradient, step)
	}
}

func peak(rounds int) (flopsPerRound int) {
	if active == NEON {
		return peakNEON(rounds)
	}
	return peakPortable(rounds)
}

//go:noescape
func gemmNEON(product **byte, columns, size int)

//go:noescape
func gemvNEON(y, a, x *byte, m, n, size int)

//go:noescape
func packNEON(dst, src *float64, stride, rows, n, k int)

//go:noescape
func updateNEON(c, start, a, b *float64, stride, m, slivers, k int)

//go:noescape
func tanhNEON(x *byte, n int, constants *byte, size int)

//go:noescape
func chainNEON(jets *byte, n, channels, size int)

//go:noescape
func chainBackNEON(adjoints, jets *byte, n, channels, size int)

//go:noescape
func foldBackNEON(adjoints, jets, weights *byte, rows, width, stride, channels, size int)

//go:noescape
func narrowNEON(dst *float32, src *float64, n int)

//go:noescape
func widenNEON(dst *float64, src *float32, n int)

//go:noescape
func adamNEON(x, mean, square, gradient *float64, n int, step *float64)

func peakNEON(rounds int) int

func addProduct(dst, start, scale *byte, factors **byte, count, n, size int) {
	addProductNEON(dst, start, scale, factors, count, n, size)
}

func sincos(sin, cos, x, constants *byte, n, size int) { sincosNEON(sin, cos, x, constants, n, size) }

//go:noescape
func addProductNEON(dst, start, scale *byte, factors **byte, count, n, size int)

//go:noescape
func sincosNEON(sin, cos, x, constants *byte, n, size int)
