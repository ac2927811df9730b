package lstsq

import (
	"cmp"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// tileRows is how many rows are worked on at a time.
const tileRows = 256

var ones = slices.Repeat([]float64{1}, tileRows)

// inParts cuts rows of the given width into parts, runs do on them in parallel
// and returns the results in order. The cuts depend only on the shape, so that
// sums over the parts do not depend on the number of cores.
func inParts[T any](rows, width int, do func(lo, hi int) (T, error)) ([]T, error) {
	// A part must repay waking a core, and dwarf the triangle made from it.
	parts := max(1, min(32, rows*width>>15, rows/(4*width)))
	parts = 1 << (bits.Len(uint(parts)) - 1)
	size := (rows + parts - 1) / parts

	results, errs := make([]T, parts), make([]error, parts)
	var next atomic.Int64
	var pending sync.WaitGroup
	pending.Add(parts)
	work := func() {
		for p := int(next.Add(1) - 1); p < parts; p = int(next.Add(1) - 1) {
			results[p], errs[p] = do(p*size, min(rows, (p+1)*size))
			pending.Done()
		}
	}
	// The caller works too, and waits only for parts, never for a core to wake.
	for range min(runtime.GOMAXPROCS(0), parts) - 1 {
		go work()
	}
	work()
	pending.Wait()
	return results, cmp.Or(errs...)
}
