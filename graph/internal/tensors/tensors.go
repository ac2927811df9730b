// Package tensors reaches the numbers of gorgonia's values, in either type of float.
package tensors

import (
	"reflect"
	"slices"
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

// Float64s returns the numbers of v: in place if they are float64s, as a copy if they
// are float32s or ints, and otherwise nil.
func Float64s(v G.Value) []float64 {
	if narrow := Memory[float32](v); narrow != nil {
		return kernel.Convert(make([]float64, len(narrow)), narrow)
	}
	if wide := Memory[float64](v); wide != nil {
		return wide
	}
	return AppendInts[float64](nil, v)
}

// AppendInts appends the numbers of v if they are ints.
func AppendInts[T kernel.Float](to []T, v G.Value) []T {
	if i, ok := v.(*G.I); ok {
		return append(to, T(*i))
	}
	if t, ok := v.(*tensor.Dense); ok && t.Dtype() == G.Int {
		for _, i := range t.Ints() {
			to = append(to, T(i))
		}
	}
	return to
}

// Value is like [View] for float64, and for float32 makes a rounded copy.
func Value(numbers []float64, shape []int, dtype tensor.Dtype) G.Value {
	if dtype == tensor.Float32 {
		return View(kernel.Convert(make([]float32, len(numbers)), numbers), shape)
	}
	return View(numbers, shape)
}

// Assign overwrites the numbers of v, which holds either type of float.
func Assign(v G.Value, numbers []float64) {
	if narrow := Memory[float32](v); narrow != nil {
		kernel.Convert(narrow, numbers[:min(len(narrow), len(numbers))])
	} else {
		copy(Memory[float64](v), numbers)
	}
}

// Copy overwrites the numbers of a value with those of another of the same type.
func Copy(to, from G.Value) {
	copy(Memory[float32](to), Memory[float32](from))
	copy(Memory[float64](to), Memory[float64](from))
}

// RowMajor returns v, or a copy if its numbers do not lie row by row in its memory:
// much of gorgonia ignores strides.
func RowMajor(v G.Value) G.Value {
	t, ok := v.(*tensor.Dense)
	switch {
	case !ok || IsRowMajor(t):
		return v
	case t.IsMaterializable() && !t.DataOrder().IsColMajor():
		return t.Materialize()
	}
	ordered, it := tensor.New(tensor.Of(t.Dtype()), tensor.WithShape(t.Shape()...)), t.Iterator()
	for to := range t.Size() {
		from, _ := it.Next()
		ordered.Set(to, t.Get(from))
	}
	return ordered
}

// IsRowMajor reports whether t's numbers lie row by row in its memory.
func IsRowMajor(t *tensor.Dense) bool {
	shape, strides, size := t.Shape(), t.Strides(), 1
	for i, length := range slices.Backward(shape) {
		if len(strides) == len(shape) && length > 1 && strides[i] != size {
			return false
		}
		size *= length
	}
	return size == 1 || t.DataSize() == size
}
