package kernel

// Rows is a row-major matrix whose row i starts at Data[i*Stride].
// With a Stride of zero every row is the same.
type Rows struct {
	Data   []float64
	Stride int
}

// Strided is a matrix whose element (i, k) is Data[i*Row+k*Column].
// Swapping the two strides transposes it.
type Strided struct {
	Data        []float64
	Row, Column int
}

// product describes one call of Gemm to the assembly, which reads its fields
// by offset. Strides are in bytes.
type product struct {
	c, start, a, b                               *float64
	cStride, startStride, aRow, aColumn, bStride int
	m, k                                         int
}

// Gemm sets C = start + A·B, where A is m×k and B is k×n. The sizes must be
// positive and n a multiple of [Lanes]. C may be start, but must not overlap
// A or B. Each element adds its products in order of rising k.
func Gemm(c, start Rows, a Strided, b Rows, m, n, k int) {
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
	p.a, p.m, p.k = &a.Data[0], m, k
	p.cStride, p.startStride, p.bStride = 8*c.Stride, 8*start.Stride, 8*b.Stride
	p.aRow, p.aColumn = 8*a.Row, 8*a.Column
	for j := 0; j < n; {
		p.c, p.start, p.b = &c.Data[j], &start.Data[j], &b.Data[j]
		j += gemmPanel(&p, n-j)
	}
}

// gemmPortable keeps eight sums in registers, which is as many as amd64 holds
// beside the operands.
func gemmPortable(c, start Rows, a Strided, b Rows, m, n, k int) {
	for j := 0; j < n; j += Lanes {
		for i := range m {
			strip((*[Lanes]float64)(c.Data[i*c.Stride+j:]), (*[Lanes]float64)(start.Data[i*start.Stride+j:]),
				a.Data[i*a.Row:], b.Data[j:], a.Column, b.Stride, k)
		}
	}
}

func strip(c, start *[Lanes]float64, a, b []float64, aStep, bStep, k int) {
	c0, c1, c2, c3, c4, c5, c6, c7 := start[0], start[1], start[2], start[3], start[4], start[5], start[6], start[7]
	for ai, bi := 0, 0; k > 0; ai, bi, k = ai+aStep, bi+bStep, k-1 {
		s, row := a[ai], (*[Lanes]float64)(b[bi:bi+Lanes:bi+Lanes])
		c0 += s * row[0]
		c1 += s * row[1]
		c2 += s * row[2]
		c3 += s * row[3]
		c4 += s * row[4]
		c5 += s * row[5]
		c6 += s * row[6]
		c7 += s * row[7]
	}
	c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7] = c0, c1, c2, c3, c4, c5, c6, c7
}

// Gemv sets y = A·x, where A is len(y)×len(x) with contiguous rows. The length
// of y must be a positive multiple of 4, and that of x of [Lanes].
func Gemv(y, a, x []float64) {
	m, n := len(y), len(x)
	if m == 0 || n == 0 || m%4 != 0 || n%Lanes != 0 || len(a) < m*n {
		panic("kernel: bad matrix shape")
	}
	gemv(y, a, x)
}

func gemvPortable(y, a, x []float64) {
	for i := range y {
		row := a[i*len(x):][:len(x)]
		var s0, s1, s2, s3 float64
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
func Transpose(dst, src Rows, m, n int) {
	i := 0
	for ; i+4 <= m; i += 4 {
		r0, r1 := src.Data[i*src.Stride:][:n], src.Data[(i+1)*src.Stride:][:n]
		r2, r3 := src.Data[(i+2)*src.Stride:][:n], src.Data[(i+3)*src.Stride:][:n]
		for j := range r0 {
			d := (*[4]float64)(dst.Data[j*dst.Stride+i:])
			d[0], d[1], d[2], d[3] = r0[j], r1[j], r2[j], r3[j]
		}
	}
	for ; i < m; i++ {
		for j, v := range src.Data[i*src.Stride:][:n] {
			dst.Data[j*dst.Stride+i] = v
		}
	}
}
