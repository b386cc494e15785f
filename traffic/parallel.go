package traffic

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls do for 0 ≤ i < n, on all cores if threads is zero.
func inParallel(n, threads int, do func(i int)) {
	if threads == 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(threads, n) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
}
