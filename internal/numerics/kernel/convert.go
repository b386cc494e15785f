package kernel

// Narrow rounds src to the nearest float32. The slices may have any length, but
// both the same.
func Narrow(dst []float32, src []float64) {
	if len(dst) != len(src) {
		panic("kernel: lengths differ")
	}
	for i := narrow(dst, src); i < len(dst); i++ {
		dst[i] = float32(src[i])
	}
}

// Widen is the inverse of [Narrow].
func Widen(dst []float64, src []float32) {
	if len(dst) != len(src) {
		panic("kernel: lengths differ")
	}
	for i := widen(dst, src); i < len(dst); i++ {
		dst[i] = float64(src[i])
	}
}
