package bench

import (
	"fmt"
	"math"
	"runtime"
	"sync"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
	"github.com/stackpinn/stackpinn/mlp"
)

// The kernels are timed on what one layer does to one tile.
const (
	tileRows   = int(mlp.Full) * mlp.TilePoints
	blockWidth = 40
	planeLen   = mlp.TilePoints * blockWidth
)

// BenchmarkPeak is the ceiling: multiply-adds in registers, on every thread.
func BenchmarkPeak(b *testing.B) {
	const rounds = 1 << 23
	everyKernelSet(b, func(b *testing.B) {
		threads := runtime.GOMAXPROCS(0)
		measure(b, float64(threads*kernel.Peak(1))*rounds, func() {
			var group sync.WaitGroup
			for range threads {
				group.Go(func() { kernel.Peak(rounds) })
			}
			group.Wait()
		})
	})
}

func BenchmarkGemm(b *testing.B) {
	for _, width := range []int{8, blockWidth, 256} {
		b.Run(fmt.Sprint("width=", width), func(b *testing.B) {
			rng, flops := newRand(), float64(2*tileRows*width*width)
			in, weights, out := randomValues(tileRows*width, rng), randomValues(width*width, rng), kernel.Aligned(tileRows*width)
			zeros := kernel.Rows{Data: kernel.Aligned(width)}
			everyKernelSet(b, func(b *testing.B) {
				measure(b, flops, func() {
					kernel.Gemm(kernel.Rows{Data: out, Stride: width}, zeros, kernel.Strided{Data: in, Row: width, Column: 1},
						kernel.Rows{Data: weights, Stride: width}, tileRows, width, width)
				})
			})
			b.Run("kernels=gonum", func(b *testing.B) {
				measure(b, flops, func() {
					gonum.Implementation{}.Dgemm(blas.NoTrans, blas.NoTrans, tileRows, width, width, 1, in, width, weights, width, 0, out, width)
				})
			})
		})
	}
}

func BenchmarkTanh(b *testing.B) {
	in, out := randomValues(planeLen, newRand()), kernel.Aligned(planeLen)
	for i := range in {
		in[i] *= 3
	}
	everyKernelSet(b, func(b *testing.B) {
		measureValues(b, func() {
			copy(out, in)
			kernel.Tanh(out)
		})
	})
	b.Run("kernels=math", func(b *testing.B) {
		measureValues(b, func() {
			for i, v := range in {
				out[i] = math.Tanh(v)
			}
		})
	})
}

// BenchmarkChain takes jets through tanh's chain rule and adjoints back. It
// includes two copies, without which the values would decay to subnormals.
func BenchmarkChain(b *testing.B) {
	const channels = int(mlp.Full)
	in := randomValues(channels*planeLen, newRand())
	jets, adjoints := kernel.Aligned(len(in)), kernel.Aligned(len(in))
	everyKernelSet(b, func(b *testing.B) {
		measureValues(b, func() {
			copy(jets, in)
			copy(adjoints, in)
			kernel.Chain(jets, planeLen, channels)
			kernel.ChainBack(adjoints, jets, planeLen, channels)
		})
	})
}

func measureValues(b *testing.B, operation func()) {
	measure(b, 0, operation)
	b.ReportMetric(nanosecondsEach(b)/planeLen, "ns/value")
}
