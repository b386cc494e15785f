package stack

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
	"github.com/stackpinn/stackpinn/internal/numerics/pool"
	"github.com/stackpinn/stackpinn/mlp"
)

// request says what a sweep over the tiles is to give. Each slice may be nil.
type request struct {
	mixed    bool // whether the passes are those of mixed precision
	gradient []float64

	// These hold consecutive residuals of the least-squares problem, from first on.
	first     int
	residuals []float64
	rows      [][]float64
	cotangent []float64 // if set, the gradient is that of Σ cotangent·r, not of Σ r²
}

// batch is a term's share of one evaluation.
type batch struct {
	term               Term
	points             []field.Point
	perTile            int
	firstTile, endTile int            // those that the next sweep visits
	read               []mlp.Channels // of each stage, by the term
	computed           []mlp.Channels // of each stage, for the term and the later stages

	// The rest is for a ResidualTerm alone.
	residuals    *ResidualTerm
	unknowns     []int     // their places among the owned parameters
	values       []float64 // of the unknowns
	stageWeights []float64
	stages       []int // those that give residuals
	firstRow     int   // in the least-squares problem
}

func (b *batch) name() string {
	if b.residuals != nil {
		return b.residuals.Name
	}
	return fmt.Sprintf("%T", b.term)
}

// begin starts an evaluation, with every tile to be visited.
func (l *Loss) begin(params []float64) {
	if len(params) != l.Len() {
		panic("stack: wrong number of parameters")
	}
	l.params = params
	for i := range l.batches {
		l.batches[i].begin(params[l.stack.Len():])
	}
	for _, w := range l.workers {
		w.loaded = false
	}
}

func (b *batch) begin(owned []float64) {
	if b.residuals != nil {
		b.prepare(owned)
	}
	points, group := b.term.Begin(owned)
	if group < 1 || group > mlp.TilePoints || len(points)%group != 0 {
		panic(fmt.Sprintf("stack: the %d points of %s do not form groups of %d that fit a tile",
			len(points), b.name(), group))
	}
	b.points, b.perTile = points, mlp.TilePoints/group*group
	b.firstTile, b.endTile = 0, (len(points)+b.perTile-1)/b.perTile
	needed := mlp.None
	for stage := len(b.read) - 1; stage >= 0; stage-- {
		b.read[stage] = b.term.Channels(stage)
		needed = max(needed, b.read[stage])
		b.computed[stage] = needed
	}
}

// sweep serves a request, and returns the mean loss over stages of the tiles visited.
func (l *Loss) sweep(r request) float64 {
	tiles := 0
	for i := range l.batches {
		tiles += l.batches[i].endTile - l.batches[i].firstTile
	}
	chunks, stride := l.chunkCount(tiles), kernel.Pad(l.Len())
	if r.residuals != nil {
		chunks = max(tiles, 1) // nothing is summed, so small jobs cost nothing
	}
	if l.interrupted || r.mixed != l.request.mixed {
		l.workers = nil
	}
	l.request, l.values = r, slices.Grow(l.values[:0], chunks)[:chunks]
	if size := (chunks + 1) * stride; r.gradient != nil && len(l.gradients) < size {
		l.gradients = kernel.Aligned(size)
	}
	threads := min(pool.Threads(l.Threads), chunks)
	for len(l.workers) < threads {
		l.workers = append(l.workers, newWorker(l))
	}
	l.interrupted = true
	l.pool.Run(threads, chunks)
	l.interrupted = false

	share := 1 / float64(l.stack.Stages())
	if r.gradient != nil {
		total := kernel.Rows{Data: l.gradients[chunks*stride:][:stride]}
		clear(total.Data)
		parts := kernel.Rows{Data: l.gradients, Stride: stride}
		kernel.Gemm(total, total, kernel.Strided{Data: []float64{share}}, parts, 1, stride, chunks)
		copy(r.gradient, total.Data)
	}
	return share * floats.Sum(l.values)
}

// chunkCount returns a power of two, which shares out evenly. A chunk is large
// enough to pay for its own copy of the gradient, and the copies stay small.
func (l *Loss) chunkCount(tiles int) int {
	const fewestTiles, mostChunks, mostValues = 4, 64, 1 << 21
	most := min(int(math.Sqrt(float64(2*tiles))), tiles/fewestTiles, mostChunks, max(mostValues/l.Len(), 8))
	return 1 << (bits.Len(uint(max(most, 1))) - 1)
}

// work sums one chunk. It takes every nth tile, and so a fair share of each term.
func (l *Loss) work(thread, chunk int) {
	w := l.workers[thread]
	if !w.loaded {
		w.Load(l.params)
		w.loaded = true
	}
	w.view.Owned = l.params[l.stack.Len():]
	clear(w.view.OwnedGradient)
	value, tile := 0.0, chunk
	for i := range l.batches {
		b := &l.batches[i]
		for tile += b.firstTile; tile < b.endTile; tile += len(l.values) {
			value += w.tile(b, tile)
		}
		tile -= b.endTile
	}
	l.values[chunk] = value
	if l.request.gradient != nil {
		gradient := l.gradients[chunk*kernel.Pad(l.Len()):]
		for stage, pass := range w.passes {
			pass.Gradient(l.stack.part(gradient, stage))
		}
		copy(gradient[l.stack.Len():], w.view.OwnedGradient)
	}
}
