//go:build !windows

package atomicfile

import (
	"path/filepath"

	"github.com/google/renameio/v2"
)

// replace stages in the target's folder, whose group and default permissions the
// file then inherits, and not in a temporary one that other users can list.
func replace(target string, data []byte) error {
	return renameio.WriteFile(target, data, 0o666, renameio.WithTempDir(filepath.Dir(target)))
}
