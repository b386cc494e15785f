package bench

import (
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/stackpinn/stackpinn/internal/kernel"
	"github.com/stackpinn/stackpinn/optim"
)

// measure times operation after one call that warms it up.
func measure(b *testing.B, flops float64, operation func()) {
	b.ReportAllocs()
	operation()
	for b.Loop() {
		operation()
	}
	if flops > 0 {
		b.ReportMetric(flops*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
	}
}

// BenchmarkPeak is the ceiling: multiply-adds in registers, on every thread.
func BenchmarkPeak(b *testing.B) {
	const rounds = 1 << 20
	threads := runtime.GOMAXPROCS(0)
	measure(b, float64(threads*kernel.Peak(rounds)), func() {
		var group sync.WaitGroup
		for range threads {
			group.Go(func() { kernel.Peak(rounds) })
		}
		group.Wait()
	})
}

// BenchmarkTrainStep is one whole Adam step: loss, gradient and update.
func BenchmarkTrainStep(b *testing.B) {
	for _, c := range []struct{ blocks, points int }{{0, 10_000}, {3, 512}, {3, 10_000}} {
		b.Run(fmt.Sprintf("blocks=%d/points=%d", c.blocks, c.points), func(b *testing.B) {
			t := newTraining(c.blocks, c.points)
			adam := optim.NewAdam(len(t.params))
			measure(b, t.flops, func() { t.step(adam) })
		})
	}
}

// BenchmarkOptimizer is the update alone, for the three-block model.
func BenchmarkOptimizer(b *testing.B) {
	t := newTraining(3, 512)
	t.loss.Eval(t.gradient, t.params)
	for name, optimizer := range map[string]optim.Optimizer{"adam": optim.NewAdam(len(t.params)), "soap": optim.NewSOAP(t.loss.Shapes())} {
		b.Run("method="+name, func(b *testing.B) {
			measure(b, 0, func() { optimizer.Step(t.params, t.gradient, 1e-3) })
		})
	}
}
