// Package pool shares short jobs between threads that wait by spinning.
package pool

import (
	"runtime"
	"sync/atomic"
	"time"
)

// idleTimeout is how long an idle helper waits for more work before it exits. Waking
// a sleeping thread can cost a tenth of a small training step, so helpers stay
// awake while the optimizer runs. As they exit by themselves, nothing needs closing.
const idleTimeout = 400 * time.Microsecond

// Pool shares numbered jobs between the calling goroutine and some helpers.
type Pool struct {
	// Work does one job. It may change between runs.
	Work func(thread, job int)

	present []*atomic.Bool // whether helper i+1 is running
	threads atomic.Int64   // how many may take jobs
	waiting atomic.Int64   // jobs not yet taken
	pending atomic.Int64   // jobs not yet finished

	panicked atomic.Pointer[any] // the value of a helper's panic
}

// Threads returns how many threads to use when asked for some, or for all by
// zero. Idle helpers spin, so any beyond the processors would take their time
// from those that work.
func Threads(asked int) int {
	processors := min(runtime.GOMAXPROCS(0), runtime.NumCPU())
	if asked < 1 {
		return processors
	}
	return min(asked, processors)
}

// Run calls Work for each job, highest first, and returns when all are done. If one
// panics on any thread, Run panics with the same value once the others are done.
func (p *Pool) Run(threads, jobs int) {
	p.threads.Store(int64(threads))
	p.pending.Store(int64(jobs))
	p.waiting.Store(int64(jobs))
	for thread := 1; thread < threads; thread++ {
		if len(p.present) < thread {
			p.present = append(p.present, new(atomic.Bool))
		}
		if present := p.present[thread-1]; !present.Swap(true) {
			go p.help(thread, present)
		}
	}
	defer p.wait()
	for p.take(0) {
	}
}

// wait drops the jobs that a panic left untaken, and waits for the others.
func (p *Pool) wait() {
	p.pending.Add(-p.waiting.Swap(0))
	for spins := 1; p.pending.Load() > 0; spins++ {
		backOff(spins)
	}
	if value := p.panicked.Swap(nil); value != nil {
		panic(*value)
	}
}

// take does one job, if any is left.
func (p *Pool) take(thread int) bool {
	for {
		left := p.waiting.Load()
		if left == 0 {
			return false
		}
		if p.waiting.CompareAndSwap(left, left-1) {
			p.do(thread, int(left-1))
			return true
		}
	}
}

func (p *Pool) do(thread, job int) {
	defer p.pending.Add(-1)
	if thread > 0 { // the caller's own panic keeps its trace
		defer func() {
			if value := recover(); value != nil {
				p.panicked.Store(new(value))
			}
		}()
	}
	p.Work(thread, job)
}

func (p *Pool) help(thread int, present *atomic.Bool) {
	defer present.Store(false)
	idleSince := time.Now()
	for spins := 1; int64(thread) < p.threads.Load(); spins++ {
		if p.take(thread) {
			idleSince = time.Now()
		} else if backOff(spins) {
			if p.pending.Load() > 0 {
				idleSince = time.Now() // the last job may take longer than idleTimeout
			} else if time.Since(idleSince) > idleTimeout {
				return
			}
		}
	}
}

// backOff lets other goroutines run now and then, and reports whether it did.
func backOff(spins int) bool {
	if spins%4096 != 0 {
		return false
	}
	runtime.Gosched()
	return true
}
