// Package idx reads the IDX files in which MNIST and its relatives are published.
package idx

import (
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"os"

	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets/internal/packed"
)

// kinds has the first three bytes of a file of each type. The fourth is the number of axes.
var kinds = map[[3]byte]packed.Kind{
	{0, 0, 0x08}: packed.Uint8, {0, 0, 0x09}: packed.Int8, {0, 0, 0x0b}: packed.Int16,
	{0, 0, 0x0c}: packed.Int32, {0, 0, 0x0d}: packed.Float32, {0, 0, 0x0e}: packed.Float64,
}

// Read returns the array in an IDX file, which may be gzipped whatever its name.
// uint8, float32 and float64 keep their types, and other integers become int.
func Read(path string) (*tensor.Dense, error) {
	return packed.ReadFile(path, func(file *os.File, size int64) (*tensor.Dense, error) {
		r := bufio.NewReader(file)
		if magic, _ := r.Peek(2); string(magic) != "\x1f\x8b" {
			return read(r, size)
		}
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return nil, packed.ReadError(err)
		}
		return read(unzipped, packed.UnknownSize)
	})
}

func read(r io.Reader, size int64) (*tensor.Dense, error) {
	var magic [4]byte
	if _, err := io.ReadFull(r, magic[:]); err != nil {
		return nil, packed.ReadError(err)
	}
	kind, known := kinds[[3]byte(magic[:])]
	if !known {
		return nil, errors.New("it is not an IDX file: choose one such as MNIST's train-images-idx3-ubyte.gz")
	}
	lengths := make([]uint32, magic[3])
	if err := binary.Read(r, binary.BigEndian, lengths); err != nil {
		return nil, packed.ReadError(err)
	}
	array := packed.Array{Kind: kind, BigEndian: true}
	for _, length := range lengths {
		array.Shape = append(array.Shape, int(length))
	}
	return array.Read(r, size-int64(len(magic)+4*len(lengths)))
}
