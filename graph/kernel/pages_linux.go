package kernel

import "golang.org/x/sys/unix"

// preferHugePages spares fresh memory most of its page faults, which otherwise
// take longer than filling it does.
func preferHugePages(memory []byte) {
	const worthwhile = 8 << 20 // four huge pages
	if len(memory) < worthwhile {
		return
	}
	// The runtime starts so large an object on a page. Advice that is refused does no harm.
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE)
}
