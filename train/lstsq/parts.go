package lstsq

import (
	"math/bits"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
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

	results := make([]T, parts)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	size := (rows + parts - 1) / parts
	for p := range parts {
		group.Go(func() (err error) {
			results[p], err = do(p*size, min(rows, (p+1)*size))
			return err
		})
	}
	return results, group.Wait()
}
