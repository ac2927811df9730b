// Package atomicfile writes a file whole or not at all, and otherwise as a plain
// write would: through links, and within the user's permissions.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file that path leads to, by way of a temporary file beside
// it. An existing file keeps its mode, owner and group, and is written in place if
// nothing else would keep them. A new file's mode follows the umask.
// The parts are written one after another, so large ones need not be joined first.
func Write(path string, parts ...[]byte) error {
	target, err := writable(path)
	if err == nil {
		err = replace(target, parts)
	}
	return failure(path, err)
}

// Check returns the error that [Write] would, as far as that can be foreseen.
func Check(path string) error {
	target, err := writable(path)
	if err != nil {
		return failure(path, err)
	}
	probe, err := os.CreateTemp(filepath.Dir(target), ".descent")
	if err != nil {
		return failure(path, folderError(filepath.Dir(target), err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Target returns the absolute path, free of links, of the file that path leads
// to. Its folder must exist, but the file need not.
func Target(path string) (string, error) {
	const maxLinks = 40 // as on Linux
	for range maxLinks {
		// Not Dir or Join, which would cancel a ".." against a link before it.
		dir, name := filepath.Split(path)
		folder, err := realFolder(dir)
		if err != nil {
			return "", folderError(dir, err)
		}
		path = filepath.Join(folder, name)
		next, _ := os.Readlink(path) // it fails on anything but a link
		switch {
		case next == "":
			return path, nil
		case filepath.IsAbs(next):
			path = next
		default:
			path = folder + string(filepath.Separator) + next
		}
	}
	return "", errors.New("its links go round in a circle: choose another name")
}

func realFolder(dir string) (string, error) {
	if !filepath.IsAbs(dir) {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		dir = working + string(filepath.Separator) + dir
	}
	return filepath.EvalSymlinks(dir)
}

// writable returns the target of path, unless that is a file not to be replaced.
// Renaming would take no notice of the file's own permissions.
func writable(path string) (target string, err error) {
	if target, err = Target(path); err != nil {
		return "", err
	}
	const ownerMayWrite = 0o200
	info, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return target, nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not an ordinary file: choose another name")
	case info.Mode()&ownerMayWrite == 0: // the system would let root write
		return "", errors.New("it is read-only: make it writable, or choose another name")
	}
	file, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return "", err
	}
	return target, file.Close()
}

func writeInPlace(target string, parts [][]byte) error {
	file, err := os.Create(target)
	if err != nil {
		return err
	}
	return cmp.Or(writeParts(file, parts), file.Close())
}

func writeParts(file *os.File, parts [][]byte) error {
	for _, part := range parts {
		if _, err := file.Write(part); err != nil {
			return err
		}
	}
	return nil
}

func folderError(dir string, err error) error {
	return fmt.Errorf("folder %s: %w; create it or choose another", filepath.Clean(dir), cause(err))
}

func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, cause(err))
}

// cause drops the name of a temporary file, which means nothing to the user.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
