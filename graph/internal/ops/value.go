package ops

import (
	"reflect"
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/kernel"
)

// Memory returns the numbers of v in place, or nil if they are not of type T.
func Memory[T kernel.Float](v G.Value) []T {
	if v == nil || v.Dtype().Type != reflect.TypeFor[T]() {
		return nil
	}
	// Value.Data would allocate, and does not give a slice for a single number.
	switch v := v.(type) {
	case *G.F64:
		return unsafe.Slice((*T)(unsafe.Pointer(v)), 1)
	case *G.F32:
		return unsafe.Slice((*T)(unsafe.Pointer(v)), 1)
	case *tensor.Dense:
		return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(v.Raw))), uintptr(len(v.Raw))/unsafe.Sizeof(T(0)))
	}
	return nil
}

// View returns a gorgonia value that shares its memory with numbers.
func View[T kernel.Float](numbers []T, shape []int) G.Value {
	if len(shape) > 0 {
		return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(numbers))
	}
	if x, ok := any(&numbers[0]).(*float32); ok {
		return (*G.F32)(x)
	}
	return (*G.F64)(any(&numbers[0]).(*float64))
}

// Part returns a view, with the given shape, of v's numbers from offset on.
func Part(v G.Value, offset int, shape []int) G.Value {
	if narrow := Memory[float32](v); narrow != nil {
		return View(narrow[offset:][:Size(shape)], shape)
	}
	return View(Memory[float64](v)[offset:][:Size(shape)], shape)
}

// Constant returns a node for x in the given type of float.
func Constant(x float64, dtype tensor.Dtype) *G.Node {
	if dtype == tensor.Float32 {
		return G.NewConstant(float32(x))
	}
	return G.NewConstant(x)
}

// Float64s returns the numbers of v: in place if they are float64s, as a copy if they
// are float32s, and otherwise nil.
func Float64s(v G.Value) []float64 {
	narrow := Memory[float32](v)
	if narrow == nil {
		return Memory[float64](v)
	}
	return convert(make([]float64, len(narrow)), narrow)
}

// Value is like [View] for float64, and for float32 makes a rounded copy.
func Value(numbers []float64, shape []int, dtype tensor.Dtype) G.Value {
	if dtype == tensor.Float32 {
		return View(convert(make([]float32, len(numbers)), numbers), shape)
	}
	return View(numbers, shape)
}

// Assign overwrites the numbers of v, which holds either type of float.
func Assign(v G.Value, numbers []float64) {
	if narrow := Memory[float32](v); narrow != nil {
		convert(narrow, numbers)
	} else {
		copy(Memory[float64](v), numbers)
	}
}

// Copy overwrites the numbers of a value with those of another of the same type.
func Copy(to, from G.Value) {
	copy(Memory[float32](to), Memory[float32](from))
	copy(Memory[float64](to), Memory[float64](from))
}

func convert[To, From kernel.Float](to []To, from []From) []To {
	for i := range to {
		to[i] = To(from[i])
	}
	return to
}
