package kernel

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages spares fresh memory most of its page faults, which otherwise
// take longer than filling it does.
func preferHugePages(data []float64) {
	const worthwhile = 1 << 20 // numbers: four huge pages
	if len(data) < worthwhile {
		return
	}
	// The runtime starts so large an object on a page. Advice that is refused does no harm.
	_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), 8*len(data)), unix.MADV_HUGEPAGE)
}
