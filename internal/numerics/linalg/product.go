package linalg

import (
	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
	"github.com/stackpinn/stackpinn/internal/numerics/pool"
)

// Sizes of blocks. The slivers of B in one call of the kernel stay in the
// first-level cache, and those of A for one strip of C in the second.
const (
	maxDepth = 256 // terms of a sum that are packed at once
	strip    = 96  // rows or columns in one thread's job
)

// packed is an operand in the layout of [kernel.Pack].
type packed struct {
	data        []float64
	depth, cols int // cols is padded
}

func (p *packed) reshape(depth, cols int) {
	p.depth, p.cols = depth, kernel.Pad(cols)
	p.data = resized(p.data, p.depth*p.cols)
}

// fill packs columns from to to-1 of src.
func (p *packed) fill(src kernel.Strided, from, to int) {
	src.Data = src.Data[from*src.Column:]
	kernel.Pack(p.data[from*p.depth:], src, p.depth, to-from)
}

// team runs the steps of one computation on some threads.
type team struct {
	pool    pool.Pool
	threads int
}

// strips cuts n rows or columns into strips, and calls work for each, the first first.
func (t *team) strips(n int, work func(from, to int)) {
	jobs := (n + strip - 1) / strip
	if t.threads <= 1 || jobs <= 1 {
		for from := 0; from < n; from += strip {
			work(from, min(from+strip, n))
		}
		return
	}
	t.pool.Work = func(_, job int) {
		from := (jobs - 1 - job) * strip
		work(from, min(from+strip, n))
	}
	t.pool.Run(t.threads, jobs)
}

func (t *team) pack(p *packed, src kernel.Strided, depth, cols int) {
	p.reshape(depth, cols)
	t.strips(p.cols, func(from, to int) { p.fill(src, from, to) })
}

// addProduct adds Aᵀ·B to C.
func (t *team) addProduct(c kernel.Rows, a, b *packed) {
	t.strips(a.cols, func(from, to int) { addStrip(c, c.Data, a, b, from, to, false) })
}

// addUpper sets the upper triangle of a square C to that of start + Aᵀ·B. The start
// has C's stride, and may be C.
func (t *team) addUpper(c, start kernel.Rows, a, b *packed) {
	t.strips(a.cols, func(from, to int) { addStrip(c, start.Data, a, b, from, to, true) })
}

func addStrip(c kernel.Rows, start []float64, a, b *packed, from, to int, upper bool) {
	first, step := 0, kernel.UpdateSlivers*kernel.Sliver()
	if upper {
		first = from
	}
	for j := first; j < b.cols; j += step {
		end := to
		if upper {
			end = min(to, j+step)
		}
		at := from*c.Stride + j
		kernel.Update(
			kernel.Rows{Data: c.Data[at:], Stride: c.Stride},
			start[at:],
			a.data[from*a.depth:],
			b.data[j*b.depth:],
			end-from,
			min(step, b.cols-j),
			a.depth,
		)
	}
}
