// Package npy reads the files that NumPy's save, savez and savez_compressed write.
//
// Tensors are row-major, whatever the file's order. float32 and float64 keep their
// types, float16 becomes float32, uint8 and bool become uint8, and other integers become int.
package npy

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets/internal/packed"
)

// Read returns the array in a .npy file.
func Read(path string) (*tensor.Dense, error) {
	return packed.ReadFile(path, func(file *os.File, size int64) (*tensor.Dense, error) { return read(file, size) })
}

func read(r io.Reader, size int64) (*tensor.Dense, error) {
	header, headerSize, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	array, err := parseHeader(header)
	if err != nil {
		return nil, err
	}
	return array.Read(r, size-headerSize)
}

// ReadArchive returns the arrays in a .npz file, by the names that np.load gives them.
func ReadArchive(path string) (map[string]*tensor.Dense, error) {
	return packed.ReadFile(path, func(file *os.File, size int64) (map[string]*tensor.Dense, error) {
		archive, err := zip.NewReader(file, size)
		if err != nil {
			return nil, errors.New("it is not a whole .npz file: copy it again, or use npy.Read if it is a .npy file")
		}
		arrays := map[string]*tensor.Dense{}
		for _, member := range archive.File {
			name := strings.TrimSuffix(member.Name, ".npy")
			if arrays[name] != nil {
				return nil, fmt.Errorf("it has two arrays named %q: save them under different names", name)
			}
			if arrays[name], err = readMember(member, size); err != nil {
				return nil, fmt.Errorf("array %q: %w", name, err)
			}
		}
		return arrays, nil
	})
}

func readMember(member *zip.File, archiveSize int64) (*tensor.Dense, error) {
	r, err := member.Open()
	if err != nil {
		return nil, packed.ReadError(err)
	}
	defer r.Close()
	if member.Method != zip.Store {
		return read(r, packed.UnknownSize)
	}
	// The archive's directory may claim too much, just as the array's header may.
	return read(r, int64(min(member.UncompressedSize64, uint64(archiveSize))))
}
