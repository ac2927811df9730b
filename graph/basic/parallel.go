package basic

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// InChunks cuts [0, n) into ranges of the given size and calls do on each, from
// several goroutines. The cuts do not depend on the number of cores, so neither
// does a result that is combined in the order of lo.
func InChunks(n, size int, do func(lo, hi int)) {
	chunks := CeilDiv(n, size)
	var next atomic.Int64
	var pending sync.WaitGroup
	pending.Add(chunks)
	work := func() {
		for {
			lo := int(next.Add(1)-1) * size
			if lo >= n {
				return
			}
			do(lo, min(lo+size, n))
			pending.Done()
		}
	}
	// The caller works too, and waits only for chunks, never for a core to wake.
	for range min(runtime.GOMAXPROCS(0), chunks) - 1 {
		go work()
	}
	work()
	pending.Wait()
}
