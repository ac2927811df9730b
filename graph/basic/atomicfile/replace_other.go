//go:build !unix

package atomicfile

// replace writes in place, since Windows has no atomic rename.
func replace(target string, parts [][]byte) error { return writeInPlace(target, parts) }
