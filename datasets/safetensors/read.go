// Package safetensors reads and writes the files in which PyTorch, JAX and others
// exchange named tensors.
package safetensors

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/descent/descent/datasets/internal/packed"
)

// A File is open for reading. Several goroutines may read from it at once.
type File struct {
	Metadata map[string]string
	Entries  []Entry // in the order of their data

	file      *os.File
	dataStart int64
	byName    map[string]Entry
}

// An Entry describes one tensor of a [File].
type Entry struct {
	Name  string
	Type  string // as in the file: "F32", "BF16", "I64" and so on
	Shape []int  // empty for a scalar

	begin, end int64 // in bytes, from the start of the data
}

// Is reports whether the file begins as a safetensors file does, whatever its name.
func Is(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // to look into a pipe would use it up
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = headerLength(file)
	return err == nil
}

// Open reads only the header, and checks it against the file's size and the format's
// rules. So the file does hold as many numbers as the shapes of its entries say.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file, byName: map[string]Entry{}}
	if err := f.readHeader(); err != nil {
		file.Close()
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	for _, e := range f.Entries {
		f.byName[e.Name] = e
	}
	return f, nil
}

// Find returns the entry that has the name, if there is one.
func (f *File) Find(name string) (Entry, bool) {
	e, ok := f.byName[name]
	return e, ok
}

// Read overwrites into, a []float32, []float64 or []int64 of exactly the entry's size,
// with its numbers in row-major order. It converts any type to floats, but no float to int64.
func (f *File) Read(e Entry, into any) (err error) {
	switch into := into.(type) {
	case []float32:
		err = read(f, e.Name, into)
	case []float64:
		err = read(f, e.Name, into)
	case []int64:
		err = read(f, e.Name, into)
	default:
		err = fmt.Errorf("pass a []float32, []float64 or []int64, not %T", into)
	}
	if err != nil {
		return fmt.Errorf("cannot read tensor %q of %s: %w", e.Name, f.file.Name(), err)
	}
	return nil
}

func read[T float32 | float64 | int64](f *File, name string, into []T) error {
	e, found := f.byName[name]
	kind := kinds[e.Type]
	count := (e.end - e.begin) / int64(kind.Size())
	_, integers := any(into).([]int64)
	switch {
	case !found:
		return errors.New("there is no such tensor: choose one of the file's Entries")
	case integers && kind.IsFloat():
		return fmt.Errorf("int64 cannot hold its type %s: pass a []float32 or []float64", e.Type)
	case int64(len(into)) != count:
		return fmt.Errorf("it has shape %v: pass a slice of length %d, not %d", e.Shape, count, len(into))
	}
	return packed.Decode(io.NewSectionReader(f.file, f.dataStart+e.begin, e.end-e.begin), kind, false, into)
}

// Close releases the file.
func (f *File) Close() error { return f.file.Close() }
