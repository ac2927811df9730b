package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"

	"github.com/descent/descent/train/chart"
)

// checkOutputs finds, before any work is done, an output that could not be
// written or would replace an input or another output. Unused paths are empty.
// It turns a link into the path of its file, which an atomic write would miss.
func checkOutputs(inputs []string, plot *string, others ...*string) error {
	taken := map[string]bool{}
	for _, path := range append(others, plot) {
		if *path == "" {
			continue
		}
		info, err := os.Stat(*path)
		switch {
		case *path == "-" || err == nil && (!info.Mode().IsRegular() || is(info, os.Stdout.Stat) || is(info, os.Stderr.Stat)):
			return usagef("cannot write to %s: give the name of an ordinary file of its own", *path)
		case err == nil && isAmong(info, inputs):
			return usagef("%s is an input, and writing would destroy it: choose another name", *path)
		case err == nil:
			if *path, err = filepath.EvalSymlinks(*path); err != nil {
				return err
			}
		}
		if err := checkWritable(filepath.Dir(*path)); err != nil {
			return fmt.Errorf("cannot write %s: %w", *path, err)
		}
		folder, _ := filepath.Abs(filepath.Dir(*path))
		folder, _ = filepath.EvalSymlinks(folder) // it exists, having just been written to
		place := filepath.Join(folder, filepath.Base(*path))
		if taken[place] {
			return usagef("two outputs are both %s: give each its own name", *path)
		}
		taken[place] = true
	}
	if *plot != "" {
		if err := chart.CheckPath(*plot); err != nil {
			return usageError{err}
		}
	}
	return nil
}

func isAmong(file fs.FileInfo, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		return path == "-" && is(file, os.Stdin.Stat) || is(file, func() (fs.FileInfo, error) { return os.Stat(path) })
	})
}

func is(file fs.FileInfo, stat func() (fs.FileInfo, error)) bool {
	other, err := stat()
	return err == nil && os.SameFile(file, other)
}

func checkWritable(dir string) error {
	probe, err := os.CreateTemp(dir, ".descent")
	if err != nil {
		return fmt.Errorf("folder %s: %w; create it or choose another", dir, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func writeFile(path string, data []byte) error {
	if err := maybe.WriteFile(path, data, 0o666); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}
