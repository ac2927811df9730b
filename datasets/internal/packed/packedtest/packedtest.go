// Package packedtest holds what the tests of the binary formats share.
package packedtest

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic/memtest"
)

// Folder holds files.py and the files that it writes, as seen from a format's package.
const Folder = "../testdata/"

// Samples are the 2×3 arrays that files.py stores, by the name of their type.
var Samples = map[string]any{
	"bool":    []uint8{0, 1, 1, 0, 0, 1},
	"uint8":   []uint8{0, 1, 2, 100, 0, math.MaxUint8},
	"uint16":  []int{0, 1, 2, 100, 0, math.MaxUint16},
	"uint32":  []int{0, 1, 2, 100, 0, math.MaxUint32},
	"uint64":  []int{0, 1, 2, 100, 0, math.MaxInt64},
	"int8":    []int{0, 1, 2, 100, math.MinInt8, math.MaxInt8},
	"int16":   []int{0, 1, 2, 100, math.MinInt16, math.MaxInt16},
	"int32":   []int{0, 1, 2, 100, math.MinInt32, math.MaxInt32},
	"int64":   []int{0, 1, 2, 100, math.MinInt64, math.MaxInt64},
	"float16": []float32{0, 1, -2.5, 0x1p-24, 49152, float32(math.Inf(-1))},
	"float32": []float32{0, 1, -2.5, 0x1p-24, 49152, float32(math.Inf(-1))},
	"float64": []float64{0, 1, -2.5, 0x1p-24, 49152, math.Inf(-1)},
}

// Must stops the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Stored returns the contents of a file in [Folder].
func Stored(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(Folder + name)
	Must(t, err)
	return data
}

// File returns the path of a temporary file that holds data.
func File(t testing.TB, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	Must(t, os.WriteFile(path, data, 0o600))
	return path
}

// Refused fails the test unless the error names the file and has the wanted words.
func Refused(t testing.TB, err error, path, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(strings.ReplaceAll(err.Error(), path, ""), want) {
		t.Errorf("got the error %v, want one with the path and %q", err, want)
	}
}

// Truncations confirms that read refuses data, with the wanted words, wherever it is cut.
func Truncations[T any](t *testing.T, data []byte, want string, read func(path string) (T, error)) {
	t.Helper()
	path := File(t, data)
	for length := range slices.Backward(data) {
		Must(t, os.Truncate(path, int64(length)))
		_, err := read(path)
		if Refused(t, err, path, want); t.Failed() {
			t.Fatalf("it was cut to %d bytes of %d", length, len(data))
		}
	}
}

// Equal fails the test unless the tensor is row-major, with the shape, type and numbers.
func Equal(t testing.TB, name string, got *tensor.Dense, want any, shape ...int) {
	t.Helper()
	if got == nil {
		t.Fatalf("%s is missing", name)
	}
	if !slices.Equal(got.Shape(), shape) || got.RequiresIterator() || !reflect.DeepEqual(got.Data(), want) {
		t.Errorf("%s is %#v of shape %v, want %#v of shape %v", name, got.Data(), got.Shape(), want, shape)
	}
}

// Fuzz confirms that read never panics, and names the file when it refuses one.
// It starts from the stored files that match the pattern.
func Fuzz[T any](f *testing.F, pattern string, read func(path string) (T, error)) {
	names, err := filepath.Glob(Folder + pattern)
	Must(f, err)
	for _, name := range names {
		f.Add(Stored(f, filepath.Base(name)))
	}
	path := File(f, nil)
	f.Fuzz(func(t *testing.T, data []byte) {
		Must(t, os.WriteFile(path, data, 0o600))
		if _, err := read(path); err != nil {
			Refused(t, err, path, "")
		}
	})
}

// RefusedCheaply confirms that read refuses data with the wanted words, and allocates under a megabyte.
func RefusedCheaply[T any](t *testing.T, data []byte, want string, read func(path string) (T, error)) {
	t.Helper()
	path := File(t, data)
	_, err := read(path)
	Refused(t, err, path, want)
	if !memtest.Distorted() && memtest.Bytes(t, func() { _, _ = read(path) }) > 1<<20 {
		t.Errorf("it takes over a megabyte to say: %v", err)
	}
}
