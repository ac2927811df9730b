package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/descent/descent/train/chart"
)

// checkOutputs finds, before any work is done, an output that could not be
// written or would replace an input or another output. Unused paths are empty.
func checkOutputs(inputs []string, plot string, others ...string) error {
	if plot != "" {
		if err := chart.CheckPath(plot); err != nil {
			return usageError{err}
		}
	}
	var taken []string
	for _, path := range append(others, plot) {
		if path == "" {
			continue
		}
		if info, err := os.Stat(path); path == "-" || err == nil && !info.Mode().IsRegular() {
			return usagef("cannot write to %s: give the name of an ordinary file", path)
		} else if err == nil && isAmong(info, inputs) {
			return usagef("%s is an input, and writing would destroy it: choose another name", path)
		}
		if err := checkWritable(filepath.Dir(path)); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		for _, other := range taken {
			if folder, err := os.Stat(filepath.Dir(path)); err == nil && filepath.Base(path) == filepath.Base(other) && isAmong(folder, []string{filepath.Dir(other)}) {
				return usagef("two outputs are both %s: give each its own name", path)
			}
		}
		taken = append(taken, path)
	}
	return nil
}

func isAmong(file fs.FileInfo, paths []string) bool {
	for _, path := range paths {
		other, err := os.Stat(path)
		if path == "-" {
			other, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(file, other) {
			return true
		}
	}
	return false
}

func checkWritable(dir string) error {
	probe, err := os.CreateTemp(dir, ".descent")
	if err != nil {
		return fmt.Errorf("folder %s: %w; create it or choose another", dir, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
