//go:build unix

package atomicfile

import (
	"cmp"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// replace stages in the target's folder, whose group and default permissions the
// file then inherits, and not in a temporary one that other users can list.
func replace(target string, parts [][]byte) error {
	mode := fs.FileMode(0o666)
	old, _ := os.Stat(target)
	if old != nil {
		mode = 0o600 // until it has the old file's group
	}
	// The name is not made from the target's, which may be as long as a name can be.
	name := filepath.Join(filepath.Dir(target), ".descent"+rand.Text())
	staged, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(name) // it fails, as it should, once the file is renamed
	defer staged.Close()
	if old != nil {
		owner := old.Sys().(*syscall.Stat_t)
		if staged.Chown(int(owner.Uid), int(owner.Gid)) != nil {
			// Only root may give a file away, so others keep its owner by writing in place.
			return writeInPlace(target, parts)
		}
		if err := staged.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := cmp.Or(writeParts(staged, parts), staged.Sync(), staged.Close()); err != nil {
		return err
	}
	return os.Rename(name, target)
}
