package lstsq

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// The limits on how many rows are worked on at a time.
const shortestTile, tallestTile = 256, 4096

// tileRows returns how many rows of so many columns are worked on at a time: those that
// fit easily in the second-level cache, unless they are too few to repay calling a kernel.
func tileRows(cols int) int {
	const cached = 16384 // numbers
	return max(shortestTile, min(tallestTile, cached/cols&^63))
}

var ones = slices.Repeat([]float64{1}, tallestTile)

// tiles holds spare tiles, which would be most of the garbage of a small fit.
var tiles sync.Pool

// newTile returns room, not cleared, for a tile of the given rows. The padding
// keeps the columns from competing for the same few lines of the cache.
func newTile(rows, cols int) *kernel.Matrix {
	rows += 8
	tile, _ := tiles.Get().(*kernel.Matrix)
	if tile == nil || len(tile.Data) < rows*cols {
		return new(kernel.New(rows, cols))
	}
	tile.Rows, tile.Cols, tile.Stride = rows, cols, rows
	return tile
}

// inParts cuts rows of the given width into parts, runs do on them in parallel
// and returns the results in order. The cuts depend only on the shape, so that
// sums over the parts do not depend on the number of cores.
func inParts[T any](rows, width int, do func(lo, hi int) (T, error)) ([]T, error) {
	// A part must repay waking a core, and dwarf the triangle made from it.
	parts := max(1, min(32, rows*width>>15, rows/(4*width)))
	parts = 1 << (bits.Len(uint(parts)) - 1)
	size := basic.CeilDiv(rows, parts)

	parts = basic.CeilDiv(rows, size)
	results, errs := make([]T, parts), make([]error, parts)
	basic.InChunks(rows, size, func(lo, hi int) {
		results[lo/size], errs[lo/size] = do(lo, hi)
	})
	return results, cmp.Or(errs...)
}
