package bench

import (
	"math/rand/v2"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// measure times operation after one call that warms it up. It counts to b.N
// because b.Loop times the first value of -cpu on the threads of the last.
func measure(b *testing.B, flops float64, operation func()) {
	b.ReportAllocs()
	operation()
	b.ResetTimer()
	for range b.N {
		operation()
	}
	b.StopTimer()
	if flops > 0 {
		b.ReportMetric(flops/nanosecondsEach(b), "GFLOP/s")
	}
}

func nanosecondsEach(b *testing.B) float64 {
	return float64(b.Elapsed().Nanoseconds()) / float64(b.N)
}

// everyKernelSet runs body under each implementation that the processor has.
func everyKernelSet(b *testing.B, body func(*testing.B)) {
	for _, set := range kernel.Available() {
		b.Run("kernels="+string(set), func(b *testing.B) {
			defer kernel.Use(set)()
			body(b)
		})
	}
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// randomValues lie in [-1, 1).
func randomValues(n int, rng *rand.Rand) []float64 {
	values := kernel.Aligned(n)
	for i := range values {
		values[i] = 2*rng.Float64() - 1
	}
	return values
}

// randomPoints lie in the unit square.
func randomPoints(n int, rng *rand.Rand) []field.Point {
	points := make([]field.Point, n)
	for i := range points {
		points[i] = field.Point{T: rng.Float64(), X: rng.Float64()}
	}
	return points
}
