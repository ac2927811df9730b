package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/descent/descent/datasets/internal/packed"
)

// maxHeader is far more than any array of numbers needs.
const maxHeader = 1 << 16

var kinds = map[string]packed.Kind{
	"f2": packed.Float16, "f4": packed.Float32, "f8": packed.Float64, "b1": packed.Bool,
	"i1": packed.Int8, "i2": packed.Int16, "i4": packed.Int32, "i8": packed.Int64,
	"u1": packed.Uint8, "u2": packed.Uint16, "u4": packed.Uint32, "u8": packed.Uint64,
}

// The header is a Python dict, such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
// A structured type has a list for its descr, and Python 2 wrote an L after a length. NumPy has up to 64 axes.
var (
	typeField  = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([^'"]+)['"]|\[)`)
	orderField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeField = regexp.MustCompile(`['"]shape['"]\s*:\s*\(((?:\s*\d+L?\s*,){0,64}(?:\s*\d+L?)?)\s*\)`)
	digits     = regexp.MustCompile(`\d+`)
)

// readHeader returns the header's text, and how many bytes come before the numbers.
func readHeader(r io.Reader) (header string, size int64, err error) {
	var start [12]byte // The magic string and the version are followed by the header's length.
	if _, err := io.ReadFull(r, start[:10]); err != nil {
		return "", 0, packed.ReadError(err)
	}
	switch string(start[:8]) {
	case "\x93NUMPY\x01\x00":
		size = 10
	case "\x93NUMPY\x02\x00", "\x93NUMPY\x03\x00":
		size = 12
	default:
		return "", 0, errors.New("it is not a .npy file of version 1 to 3: write it with np.save, or use npy.ReadArchive if it is a .npz file")
	}
	if _, err := io.ReadFull(r, start[10:size]); err != nil {
		return "", 0, packed.ReadError(err)
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxHeader {
		return "", 0, errors.New("its header is too long for an array of numbers: save each field as an array of its own")
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return "", 0, packed.ReadError(err)
	}
	return string(text), size + int64(length), nil
}

func parseHeader(header string) (a packed.Array, err error) {
	dtype, order, shape := typeField.FindStringSubmatch(header), orderField.FindStringSubmatch(header), shapeField.FindStringSubmatch(header)
	if dtype == nil || order == nil || shape == nil {
		return a, packed.Damaged(errors.New("the header lacks a type, an order or a shape"))
	}
	kind, known := kinds[dtype[2]]
	if !known {
		return a, unsupported(dtype[2])
	}
	a = packed.Array{Kind: kind, BigEndian: dtype[1] == ">", ColumnMajor: order[1] == "True"}
	for _, text := range digits.FindAllString(shape[1], -1) {
		length, _ := strconv.Atoi(text) // An overflow gives the largest int, which Array.Read refuses.
		a.Shape = append(a.Shape, length)
	}
	return a, nil
}

func unsupported(dtype string) error {
	switch {
	case dtype == "":
		return errors.New("it has a structured type: save each field as an array of its own, as in np.savez(path, x=a['x'])")
	case dtype[0] == 'O':
		return errors.New("it holds Python objects: save arrays of numbers, as in a.astype('float32'), with rows of equal length")
	case dtype[0] == 'U' || dtype[0] == 'S':
		return errors.New("it holds strings: save their codes, as in np.unique(a, return_inverse=True)[1]")
	}
	return fmt.Errorf("it has the unsupported type %q: save real numbers, as in a.astype('float64')", dtype)
}
