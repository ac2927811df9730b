package packed

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"gorgonia.org/tensor"
)

// UnknownSize is the size of a pipe or of compressed data. Any negative size means the same.
const UnknownSize = -1

// ReadFile hands an open file and its size to read, and names the file in any error.
func ReadFile[T any](path string, read func(file *os.File, size int64) (T, error)) (result T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	size := int64(UnknownSize)
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		size = info.Size()
	}
	if result, err = read(file, size); err != nil {
		err = fmt.Errorf("cannot read %s: %w", path, err)
	}
	return result, err
}

// An Array is what a header says of the numbers that follow it.
type Array struct {
	Kind                   Kind
	Shape                  []int
	BigEndian, ColumnMajor bool
}

// Read makes a row-major tensor of all that is left in r, which is size bytes.
func (a Array) Read(r io.Reader, size int64) (*tensor.Dense, error) {
	switch a.Kind {
	case Bool, Uint8:
		return read[uint8](a, r, size)
	case Float16, BFloat16, Float32:
		return read[float32](a, r, size)
	case Float64:
		return read[float64](a, r, size)
	}
	return read[int](a, r, size)
}

func read[T number](a Array, r io.Reader, size int64) (*tensor.Dense, error) {
	count, err := Count(a.Shape)
	if err != nil {
		return nil, Damaged(err)
	}
	if size >= 0 && size < int64(count*a.Kind.Size()) {
		return nil, ErrShort
	}
	data := []T{}
	for len(data) < count {
		length := count
		if size < 0 { // Memory follows the data that has arrived, and not the header's claim.
			length = min(count, max(chunkLength, 4*len(data)))
		}
		grown := make([]T, length)
		if err := Decode(r, a.Kind, a.BigEndian, grown[copy(grown, data):]); err != nil {
			return nil, err
		}
		data = grown
	}
	// Compressed data has its checksum tested only by a read at its end.
	if _, err := io.ReadFull(r, []byte{0}); err == nil {
		return nil, fmt.Errorf("it goes on after an array of shape %v: save each array by itself", a.Shape)
	} else if !errors.Is(err, io.EOF) {
		return nil, ReadError(err)
	}
	if a.ColumnMajor && count > 1 {
		data = appendByRows(make([]T, 0, count), data, a.Shape, 1)
	}
	defer runtime.KeepAlive(data) // WithBacking holds it for a moment by a uintptr alone.
	return tensor.New(tensor.WithShape(a.Shape...), tensor.WithBacking(data)), nil
}

// appendByRows visits a column-major array, whose first axis has the given stride, in row-major order.
func appendByRows[T any](to, from []T, shape []int, stride int) []T {
	for i := range shape[0] {
		if len(shape) == 1 {
			to = append(to, from[i*stride])
		} else {
			to = appendByRows(to, from[i*stride:], shape[1:], stride*shape[0])
		}
	}
	return to
}
