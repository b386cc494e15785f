package kernel

// A large product runs on packed operands, as in BLIS. A packed k×n matrix is a
// sequence of slivers, each k contiguous rows of [Sliver] columns, so column j
// of a sliver's edge starts at j*k. The same copy serves as either operand.

// UpdateSlivers is how many slivers of B fill the registers in [Update].
const UpdateSlivers = 3

// Sliver returns the width of a sliver, which divides [Lanes].
func Sliver() int {
	if active == AVX512 {
		return 8
	}
	return 4
}

// Pack copies the k×n matrix src into slivers. The sizes must be positive,
// n a multiple of [Lanes], and one of the strides 1.
func Pack(dst []float64, src Strided, k, n int) {
	if k < 1 || n < 1 || n%Lanes != 0 || src.Row|src.Column < 0 || len(dst) < k*n || src.Row != 1 && src.Column != 1 {
		panic("kernel: bad matrix shape")
	}
	width := Sliver()
	if src.Column != 1 {
		for j := 0; j < n; j += width {
			Transpose(Rows{dst[j*k:], width}, Rows{src.Data[j*src.Column:], src.Column}, width, k)
		}
		return
	}
	_ = src.Data[(k-1)*src.Row+n-1]
	const together = 8 // rows, few enough for the prefetcher to follow
	for first := 0; first < k; first += together {
		pack(dst[first*width:], Rows{src.Data[first*src.Row:], src.Row}, min(together, k-first), n, k)
	}
}

// packPortable copies some rows into slivers of k rows.
func packPortable(dst []float64, src Rows, rows, n, k int) {
	for j := 0; j < n; j += 4 {
		for l := range rows {
			*(*[4]float64)(dst[j*k+4*l:]) = [4]float64(src.row(l, n)[j:])
		}
	}
}

// Update sets C = start + Aᵀ·B, where A is k×m and B is k×n, both packed. The start
// has C's stride, and may be C. The sizes must be positive, m and n multiples of
// [Sliver], and n at most [UpdateSlivers] of them. Each element sums its products
// in order of rising k, and then adds its start.
func Update(c Rows, start, a, b []float64, m, n, k int) {
	width := Sliver()
	if m < 1 || n < 1 || k < 1 || (m|n)&(width-1) != 0 || n > UpdateSlivers*width || c.Stride < n {
		panic("kernel: bad matrix shape")
	}
	last := (m-1)*c.Stride + n - 1
	_, _, _, _ = c.Data[last], start[last], a[m*k-1], b[n*k-1]
	update(c, start, a, b, m, n, k)
}

func updatePortable(c Rows, start, a, b []float64, m, n, k int) {
	for i := 0; i < m; i += 2 {
		for j := 0; j < n; j += 4 {
			x, y := a[i/4*4*k+i%4:], b[j*k:][:4*k]
			var s0, s1, s2, s3, t0, t1, t2, t3 float64
			for l := 0; l < len(y)-3; l += 4 {
				q, p := x[l+1], x[l]
				s0, t0 = s0+p*y[l], t0+q*y[l]
				s1, t1 = s1+p*y[l+1], t1+q*y[l+1]
				s2, t2 = s2+p*y[l+2], t2+q*y[l+2]
				s3, t3 = s3+p*y[l+3], t3+q*y[l+3]
			}
			for row, sums := range [...][4]float64{{s0, s1, s2, s3}, {t0, t1, t2, t3}} {
				at := (i+row)*c.Stride + j
				for column, sum := range sums {
					c.Data[at+column] = start[at+column] + sum
				}
			}
		}
	}
}
