package kernel

// RowsOf is a row-major matrix whose row i starts at Data[i*Stride].
// With a Stride of zero every row is the same.
type RowsOf[T Float] struct {
	Data   []T
	Stride int
}

func (r RowsOf[T]) row(i, n int) []T { return r.Data[i*r.Stride:][:n] }

// StridedOf is a matrix whose element (i, k) is Data[i*Row+k*Column].
// Swapping the two strides transposes it.
type StridedOf[T Float] struct {
	Data        []T
	Row, Column int
}

// The matrices of float64.
type (
	Rows    = RowsOf[float64]
	Strided = StridedOf[float64]
)

// product describes one call of Gemm to the assembly, which reads its fields
// by offset. Strides are in bytes.
type product struct {
	c, start, a, b                               *byte
	cStride, startStride, aRow, aColumn, bStride int
	m, k                                         int
}

// Gemm sets C = start + A·B, where A is m×k and B is k×n. The sizes must be
// positive and n a multiple of [Lanes]. C may be start, but must not overlap
// A or B. Each element adds its products in order of rising k.
func Gemm[T Float](c, start RowsOf[T], a StridedOf[T], b RowsOf[T], m, n, k int) {
	if m < 1 || n < 1 || k < 1 || n%Lanes != 0 || c.Stride|start.Stride|a.Row|a.Column|b.Stride < 0 {
		panic("kernel: bad matrix shape")
	}
	_ = c.Data[(m-1)*c.Stride+n-1]
	_ = start.Data[(m-1)*start.Stride+n-1]
	_ = a.Data[(m-1)*a.Row+(k-1)*a.Column]
	_ = b.Data[(k-1)*b.Stride+n-1]
	if active == Portable {
		gemmPortable(c, start, a, b, m, n, k)
		return
	}
	var p product
	size := sizeOf[T]()
	p.a, p.m, p.k = address(&a.Data[0]), m, k
	p.cStride, p.startStride, p.bStride = size*c.Stride, size*start.Stride, size*b.Stride
	p.aRow, p.aColumn = size*a.Row, size*a.Column
	for j := 0; j < n; {
		p.c, p.start, p.b = address(&c.Data[j]), address(&start.Data[j]), address(&b.Data[j])
		j += gemmPanel(&p, n-j, size)
	}
}

// gemmPortable holds eight values of A in registers and streams rows of B and C
// past them. Holding sums instead is slower, because the compiler spills them.
func gemmPortable[T Float](c, start RowsOf[T], a StridedOf[T], b RowsOf[T], m, n, k int) {
	at := func(i, l int) T { return a.Data[i*a.Row+l*a.Column] }
	for i := range m {
		copy(c.row(i, n), start.row(i, n))
	}
	i := 0
	for ; i+2 <= m; i += 2 {
		upper, lower, l := c.row(i, n), c.row(i+1, n), 0
		for ; l+4 <= k; l += 4 {
			addFourRows(upper, lower, b.Data[l*b.Stride:], b.Stride,
				at(i, l), at(i, l+1), at(i, l+2), at(i, l+3),
				at(i+1, l), at(i+1, l+1), at(i+1, l+2), at(i+1, l+3))
		}
		for ; l < k; l++ {
			addRow(upper, b.row(l, n), at(i, l))
			addRow(lower, b.row(l, n), at(i+1, l))
		}
	}
	if i < m {
		for l := range k {
			addRow(c.row(i, n), b.row(l, n), at(i, l))
		}
	}
}

// addFourRows adds four rows of b to upper with weights x, and to lower with weights y.
func addFourRows[T Float](upper, lower, b []T, stride int, x0, x1, x2, x3, y0, y1, y2, y3 T) {
	n := len(upper)
	lower, b0, b1, b2, b3 := lower[:n], b[:n], b[stride:][:n], b[2*stride:][:n], b[3*stride:][:n]
	for j := range upper {
		p, q, r, s := b0[j], b1[j], b2[j], b3[j]
		upper[j] = upper[j] + x0*p + x1*q + x2*r + x3*s
		lower[j] = lower[j] + y0*p + y1*q + y2*r + y3*s
	}
}

func addRow[T Float](sums, row []T, weight T) {
	for j, v := range row[:len(sums)] {
		sums[j] += weight * v
	}
}

// Gemv sets y = A·x, where A is len(y)×len(x) with contiguous rows. The length
// of y must be a positive multiple of 4, and that of x of [Lanes].
func Gemv[T Float](y, a, x []T) {
	m, n := len(y), len(x)
	if m == 0 || n == 0 || m%4 != 0 || n%Lanes != 0 || len(a) < m*n {
		panic("kernel: bad matrix shape")
	}
	gemv(y, a, x)
}

func gemvPortable[T Float](y, a, x []T) {
	for i := range y {
		row := a[i*len(x):][:len(x)]
		var s0, s1, s2, s3 T
		for j := 0; j < len(x)-3; j += 4 {
			s0 += row[j] * x[j]
			s1 += row[j+1] * x[j+1]
			s2 += row[j+2] * x[j+2]
			s3 += row[j+3] * x[j+3]
		}
		y[i] = (s0 + s1) + (s2 + s3)
	}
}

// Transpose sets dst to the transpose of the m×n matrix src.
func Transpose[T Float](dst, src RowsOf[T], m, n int) {
	i := 0
	for ; i+4 <= m; i += 4 {
		r0, r1 := src.Data[i*src.Stride:][:n], src.Data[(i+1)*src.Stride:][:n]
		r2, r3 := src.Data[(i+2)*src.Stride:][:n], src.Data[(i+3)*src.Stride:][:n]
		for j := range r0 {
			d := (*[4]T)(dst.Data[j*dst.Stride+i:])
			d[0], d[1], d[2], d[3] = r0[j], r1[j], r2[j], r3[j]
		}
	}
	for ; i < m; i++ {
		for j, v := range src.Data[i*src.Stride:][:n] {
			dst.Data[j*dst.Stride+i] = v
		}
	}
}
