package stack

import (
	"runtime"
	"sync/atomic"
	"time"
)

// linger is how long an idle helper waits for more work before it exits. Waking
// a sleeping thread can cost a tenth of a small training step, so helpers stay
// awake while the optimizer runs. As they exit by themselves, nothing needs closing.
const linger = 400 * time.Microsecond

// crew shares numbered jobs between the calling goroutine and some helpers.
type crew struct {
	work func(thread, job int)

	present []*atomic.Bool // whether helper i+1 is running
	threads atomic.Int64   // how many may take jobs
	waiting atomic.Int64   // jobs not yet taken
	pending atomic.Int64   // jobs not yet finished
}

// run calls work for each job, and returns when all have finished.
func (c *crew) run(threads, jobs int) {
	c.threads.Store(int64(threads))
	c.pending.Store(int64(jobs))
	c.waiting.Store(int64(jobs))
	for thread := 1; thread < threads; thread++ {
		if len(c.present) < thread {
			c.present = append(c.present, new(atomic.Bool))
		}
		if present := c.present[thread-1]; !present.Swap(true) {
			go c.help(thread, present)
		}
	}
	for c.take(0) {
	}
	for spins := 1; c.pending.Load() > 0; spins++ {
		relax(spins)
	}
}

// take does one job, if any is left.
func (c *crew) take(thread int) bool {
	for {
		left := c.waiting.Load()
		if left == 0 {
			return false
		}
		if c.waiting.CompareAndSwap(left, left-1) {
			c.work(thread, int(left-1))
			c.pending.Add(-1)
			return true
		}
	}
}

func (c *crew) help(thread int, present *atomic.Bool) {
	defer present.Store(false)
	idleSince := time.Now()
	for spins := 1; int64(thread) < c.threads.Load(); spins++ {
		if c.take(thread) {
			idleSince = time.Now()
		} else if relax(spins) {
			if c.pending.Load() > 0 {
				idleSince = time.Now() // the last job may take longer than linger
			} else if time.Since(idleSince) > linger {
				return
			}
		}
	}
}

// relax lets other goroutines run now and then, and reports whether it did.
func relax(spins int) bool {
	if spins%4096 != 0 {
		return false
	}
	runtime.Gosched()
	return true
}
