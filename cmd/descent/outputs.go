package main

import (
	"io/fs"
	"os"
	"slices"

	"github.com/descent/descent/datasets/housing"
	"github.com/descent/descent/graph/basic/atomicfile"
	"github.com/descent/descent/train/chart"
)

// checkOutputs finds, before any work is done, an output that could not be
// written or would replace an input or another output. Unused paths are empty.
func checkOutputs(inputs, plots []string, others ...string) error {
	if archive, err := (housing.Source{}).Path(); err == nil {
		inputs = append(inputs, archive)
	}
	var taken []string
	for _, path := range append(others, plots...) {
		switch {
		case path == "":
			continue
		case !isOrdinary(path):
			return usagef("cannot write to %s: give the name of an ordinary file of its own", path)
		case isAmong(path, inputs):
			return usagef("%s is an input, and writing would destroy it: choose another name", path)
		case isAmong(path, taken):
			return usagef("two outputs are both %s: give each its own name", path)
		}
		if err := atomicfile.Check(path); err != nil {
			return err
		}
		taken = append(taken, path)
	}
	for _, plot := range plots {
		if err := chart.CheckPath(plot); plot != "" && err != nil {
			return usageError{err}
		}
	}
	return nil
}

// isOrdinary reports whether path is new, or a file that nothing is printed to.
func isOrdinary(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return path != "-"
	}
	return path != "-" && info.Mode().IsRegular() && !is(info, os.Stdout.Stat) && !is(info, os.Stderr.Stat)
}

// isAmong reports whether path leads to the same file as one of the others, or
// will once that exists.
func isAmong(path string, others []string) bool {
	target, _ := atomicfile.Target(path)
	info, _ := os.Stat(path)
	return slices.ContainsFunc(others, func(other string) bool {
		otherTarget, err := atomicfile.Target(other)
		return err == nil && otherTarget == target || is(info, statOf(other))
	})
}

// statOf returns the way to examine an input, which is standard input for "-".
func statOf(path string) func() (fs.FileInfo, error) {
	if path == "-" {
		return os.Stdin.Stat
	}
	return func() (fs.FileInfo, error) { return os.Stat(path) }
}

func is(file fs.FileInfo, stat func() (fs.FileInfo, error)) bool {
	other, err := stat()
	return err == nil && os.SameFile(file, other)
}
