package tensors

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/kernel"
)

// Zeros returns a value of either type of float.
func Zeros(shape []int, dtype tensor.Dtype) G.Value {
	if dtype == tensor.Float32 {
		return View(make([]float32, Size(shape)), shape)
	}
	return View(make([]float64, Size(shape)), shape)
}

// Dense returns a copy of a value of floats, as a tensor even if it is a scalar.
func Dense(v G.Value, shape []int) *tensor.Dense {
	var backing any = slices.Clone(Memory[float64](v))
	if narrow := Memory[float32](v); narrow != nil {
		backing = slices.Clone(narrow)
	}
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(backing))
}

// Convert overwrites a value of floats with as many numbers of any real type.
func Convert(to G.Value, from *tensor.Dense) error {
	from = RowMajor(from).(*tensor.Dense)
	if narrow := Memory[float32](to); narrow != nil {
		return convertAny(narrow, from)
	}
	return convertAny(Memory[float64](to), from)
}

func convertAny[T kernel.Float](to []T, from *tensor.Dense) error {
	if same := Memory[T](from); same != nil {
		if &to[0] != &same[0] {
			copy(to, same)
		}
		return nil
	}
	switch from.Dtype() {
	case tensor.Float32:
		kernel.Convert(to, from.Float32s()[:len(to)])
	case tensor.Float64:
		kernel.Convert(to, from.Float64s()[:len(to)])
	case tensor.Int:
		return convertExactly(to, from.Ints())
	case tensor.Int64:
		return convertExactly(to, from.Int64s())
	case tensor.Int32:
		return convertExactly(to, from.Int32s())
	case tensor.Uint16:
		return convertExactly(to, from.Uint16s())
	case tensor.Uint8:
		return convertExactly(to, from.Uint8s())
	case tensor.Bool:
		for i, is := range from.Bools() {
			if to[i] = 0; is {
				to[i] = 1
			}
		}
	default:
		return fmt.Errorf("it holds %v: give it floats, bools, or one of int, int64, int32, uint16 and uint8", from.Dtype())
	}
	return nil
}

func convertExactly[T kernel.Float, I int | int64 | int32 | uint16 | uint8](to []T, from []I) error {
	for i, n := range from[:len(to)] {
		if to[i] = T(n); I(to[i]) != n {
			return fmt.Errorf("%T cannot hold the integer %d exactly: use Params of float64", to[i], n)
		}
	}
	return nil
}
