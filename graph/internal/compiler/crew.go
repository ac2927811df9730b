package compiler

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"
)

// A Crew shares jobs between the calling goroutine and some helpers.
//
// Waking a goroutine costs as much as a small step, so between jobs a helper
// spins. If no job comes soon it exits, and the next job starts it again. The
// caller takes whatever chunks nobody has begun, so it never waits for a helper
// that has yet to get a core.
type Crew struct {
	helpers []helper
	running sync.WaitGroup
	wake    chan struct{}
	started time.Time // when a helper last was

	_      cpu.CacheLinePad
	job    atomic.Pointer[job]
	posted atomic.Int64 // counts jobs, and dismissals
	_      cpu.CacheLinePad
}

type helper struct {
	alive atomic.Bool
	serve func()
}

// A job is a fixed set of chunks that is run again and again.
type job struct {
	workers int
	brief   bool // shorter than a helper's patience
	do      func(worker, chunk int)
	claims  []claim
	round   atomic.Int64

	_       cpu.CacheLinePad
	pending atomic.Int64 // chunks not finished, plus asleep if the caller is
	_       cpu.CacheLinePad
}

// A claim holds the last round in which somebody took its chunk.
type claim struct {
	round atomic.Int64
	_     cpu.CacheLinePad
}

const (
	asleep   = 1 << 32
	patience = 100 * time.Microsecond
	respite  = 50 * patience
)

// NewCrew returns a crew of so many threads, the caller among them.
func NewCrew(size int) *Crew {
	c := &Crew{helpers: make([]helper, size-1), wake: make(chan struct{}, 1)}
	for i := range c.helpers {
		c.helpers[i].serve = func() { c.serve(i + 1) } // made once, so that runs do not allocate
	}
	return c
}

// Size returns the number of threads.
func (c *Crew) Size() int { return len(c.helpers) + 1 }

// OnEach returns a function that calls do with each number below Size. Each call goes to
// that thread if it is ready, and otherwise to another.
func (c *Crew) OnEach(do func(thread int)) (run func()) {
	j := &job{workers: c.Size(), claims: make([]claim, c.Size()), do: func(_, chunk int) { do(chunk) }}
	return func() { c.run(j) }
}

func (c *Crew) run(j *job) {
	if j.workers == 1 {
		for chunk := range j.claims {
			j.do(0, chunk)
		}
		return
	}
	j.pending.Store(int64(len(j.claims)))
	j.round.Add(1)
	c.job.Store(j)
	c.posted.Add(1)
	c.recruit(j)
	for left := j.pending.Add(-j.work(0)); left != 0; left = j.pending.Load() {
		if !awaitChange(&j.pending, left) {
			if j.pending.Add(asleep) != asleep {
				<-c.wake
			}
			return
		}
	}
}

// recruit starts the helpers that j lacks. On a busy machine a helper may spin
// on the caller's own core and then exit, so brief jobs try only now and then.
func (c *Crew) recruit(j *job) {
	last := c.started
	for i := range j.workers - 1 {
		if h := &c.helpers[i]; !h.alive.Load() {
			if j.brief && time.Since(last) < respite {
				return
			}
			c.started = time.Now()
			h.alive.Store(true)
			c.running.Add(1)
			go h.serve()
		}
	}
}

func (c *Crew) serve(worker int) {
	defer c.running.Done()
	defer c.helpers[worker-1].alive.Store(false)
	for {
		seen, j := c.posted.Load(), c.job.Load()
		if j == nil {
			return
		}
		if worker < j.workers {
			if did := j.work(worker); did > 0 && j.pending.Add(-did) == asleep {
				c.wake <- struct{}{}
			}
		}
		if !awaitChange(&c.posted, seen) {
			return
		}
	}
}

// work does the worker's own share, whose data its cache holds from the last
// round, and then the far ends of the others'. It returns the chunks done.
func (j *job) work(worker int) (did int64) {
	round := j.round.Load()
	take := func(chunk int) bool {
		c := &j.claims[chunk].round
		if c.Load() != round-1 || !c.CompareAndSwap(round-1, round) {
			return false
		}
		j.do(worker, chunk)
		did++
		return true
	}
	for i := range j.workers {
		owner := (worker + i) % j.workers
		first, last := owner*len(j.claims)/j.workers, (owner+1)*len(j.claims)/j.workers-1
		for i == 0 && first <= last && take(first) {
			first++
		}
		for i > 0 && first <= last && take(last) {
			last--
		}
	}
	return did
}

// awaitChange spins until n differs from old, or its patience runs out.
func awaitChange(n *atomic.Int64, old int64) bool {
	var start time.Time
	for {
		for range 2000 {
			if n.Load() != old {
				return true
			}
		}
		if start.IsZero() {
			start = time.Now()
		} else if waited := time.Since(start); waited > patience {
			return false
		} else if waited > patience/10 {
			runtime.Gosched() // another machine's helper may want this core
		}
	}
}

// Dismiss returns once no helper is left.
func (c *Crew) Dismiss() {
	c.job.Store(nil)
	c.posted.Add(1)
	c.running.Wait()
}
