package ops

import (
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/kernel"
)

// Memory returns the numbers of v in place, or nil if they are not of type T.
func Memory[T kernel.Float](v G.Value) []T {
	var numbers any
	switch v := v.(type) {
	case *G.F64:
		numbers = unsafe.Slice((*float64)(v), 1)
	case *G.F32:
		numbers = unsafe.Slice((*float32)(v), 1)
	case *tensor.Dense:
		switch v.Dtype() {
		case tensor.Float64:
			numbers = v.Float64s()
		case tensor.Float32:
			numbers = v.Float32s()
		}
	}
	typed, _ := numbers.([]T)
	return typed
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

func convert[To, From kernel.Float](to []To, from []From) []To {
	for i := range to {
		to[i] = To(from[i])
	}
	return to
}
