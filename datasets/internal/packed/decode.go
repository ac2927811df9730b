package packed

import (
	"errors"
	"io"
	"math"
	"slices"
)

// chunkLength is how many numbers are converted at a time. They stay in the cache.
const chunkLength = 1 << 15

// Decode fills into with numbers from r, converted to its type.
func Decode[T number](r io.Reader, kind Kind, bigEndian bool, into []T) error {
	buffer := cast[byte](make([]uint64, min(len(into), chunkLength))) // It is aligned for every kind.
	for chunk := range slices.Chunk(into, chunkLength) {
		raw := buffer[:len(chunk)*kind.Size()]
		if _, err := io.ReadFull(r, raw); err != nil {
			return ReadError(err)
		}
		if bigEndian != hostIsBigEndian && kind.Size() > 1 {
			swapBytes(raw, kind.Size())
		}
		decodeChunk(chunk, raw, kind)
		if kind == Uint64 && slices.Min(chunk) < 0 {
			return errors.New("it holds an integer of 2^63 or more: save the numbers as float64")
		}
	}
	return nil
}

func decodeChunk[T number](into []T, raw []byte, kind Kind) {
	switch kind {
	case Bool:
		for i, b := range raw {
			into[i] = T(min(b, 1))
		}
	case Uint8:
		convert(into, raw)
	case Int8:
		convert(into, cast[int8](raw))
	case Uint16:
		convert(into, cast[uint16](raw))
	case Int16:
		convert(into, cast[int16](raw))
	case Uint32:
		convert(into, cast[uint32](raw))
	case Int32:
		convert(into, cast[int32](raw))
	case Uint64:
		convert(into, cast[uint64](raw))
	case Int64:
		convert(into, cast[int64](raw))
	case Float16:
		for i, bits := range cast[uint16](raw) {
			into[i] = T(fromFloat16(bits))
		}
	case BFloat16:
		for i, bits := range cast[uint16](raw) {
			into[i] = T(math.Float32frombits(uint32(bits) << 16))
		}
	case Float32:
		convert(into, cast[float32](raw))
	case Float64:
		convert(into, cast[float64](raw))
	}
}

func convert[To, From number](into []To, from []From) {
	if same, ok := any(into).([]From); ok {
		copy(same, from)
		return
	}
	for i, x := range from {
		into[i] = To(x)
	}
}

// fromFloat16 moves the fields to their places in a float32. A product then corrects
// the bias of the exponent, from 15 to 127, which also serves for subnormal numbers.
func fromFloat16(bits uint16) float32 {
	moved := uint32(bits&0x8000)<<16 | uint32(bits&0x7fff)<<13
	if bits&0x7c00 == 0x7c00 { // Infinities and NaNs have every bit of the exponent set.
		moved |= 0x7f800000
	}
	return math.Float32frombits(moved) * 0x1p112
}
