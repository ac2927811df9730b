// Package packed converts numbers to and from the bytes that binary files hold.
package packed

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"unsafe"
)

// A Kind is a type of number in a file.
type Kind int

// The kinds. BFloat16 is the upper half of a float32.
const (
	Bool Kind = iota
	Uint8
	Int8
	Uint16
	Int16
	Uint32
	Int32
	Uint64
	Int64
	Float16
	BFloat16
	Float32
	Float64
)

var sizes = [...]int{
	Bool: 1, Uint8: 1, Int8: 1,
	Uint16: 2, Int16: 2, Float16: 2, BFloat16: 2,
	Uint32: 4, Int32: 4, Float32: 4,
	Uint64: 8, Int64: 8, Float64: 8,
}

// Size returns how many bytes a number takes.
func (k Kind) Size() int { return sizes[k] }

// IsFloat reports whether the numbers may have fractions.
func (k Kind) IsFloat() bool { return k >= Float16 }

// Count returns how many numbers a shape holds. It fails if a length is negative,
// or if the bytes of so many of the widest numbers would overflow an int.
func Count(shape []int) (int, error) {
	count := 1
	for _, length := range shape {
		if length < 0 || length > math.MaxInt/8/count {
			return 0, fmt.Errorf("the shape %v is impossible", shape)
		}
		count *= max(length, 1) // A zero must not hide an overflow of the other lengths.
	}
	if slices.Contains(shape, 0) {
		return 0, nil
	}
	return count, nil
}

type number interface {
	uint8 | int8 | uint16 | int16 | uint32 | int32 | uint64 | int64 | int | float32 | float64
}

var hostIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// LittleEndian returns the bytes of x. On most processors they share its memory.
func LittleEndian[T number](x []T) []byte {
	raw := cast[byte](x)
	if hostIsBigEndian {
		raw = slices.Clone(raw)
		swapBytes(raw, int(unsafe.Sizeof(x[0])))
	}
	return raw
}

func swapBytes(raw []byte, size int) {
	for i := 0; i < len(raw); i += size {
		slices.Reverse(raw[i : i+size])
	}
}

// cast views the memory of x, which must be aligned for To, as numbers of that type.
func cast[To, From number](x []From) []To {
	length := uintptr(len(x)) * unsafe.Sizeof(From(0)) / unsafe.Sizeof(To(0))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(x))), length)
}
