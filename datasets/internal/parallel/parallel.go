// Package parallel spreads a loop over the processor's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Chunks cuts [0, n) into ranges of the given size and calls do on each, from
// several goroutines. The cuts do not depend on the number of cores, so neither
// does a result that is combined in the order of lo.
func Chunks(n, size int, do func(lo, hi int)) {
	var next atomic.Int64
	work := func() {
		for {
			lo := int(next.Add(1)-1) * size
			if lo >= n {
				return
			}
			do(lo, min(lo+size, n))
		}
	}
	var wg sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), Count(n, size)) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
}

// Count returns the number of ranges that Chunks makes.
func Count(n, size int) int { return (n + size - 1) / size }
