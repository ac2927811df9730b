//go:build !unix

package atomicfile

import "os"

// replace writes in place, since Windows has no atomic rename.
func replace(target string, data []byte) error { return os.WriteFile(target, data, 0o666) }
