package op

import (
	"slices"

	"github.com/descent/descent/graph/internal/tensors"
)

// The values of the ops that only move numbers about are made from these.

// stridesOf returns how far apart the neighbours along each axis lie, in row-major order.
func stridesOf(shape []int) []int {
	strides := make([]int, len(shape))
	for axis := range shape {
		strides[axis] = tensors.Size(shape[axis+1:])
	}
	return strides
}

// walk visits the elements of a shape in order. It gives the number of each, and where it
// lies in an array that has the given strides.
func walk(shape, strides []int, visit func(i, place int)) {
	i := 0
	var along func(axis, place int)
	along = func(axis, place int) {
		for step := range shape[axis] {
			if axis < len(shape)-1 {
				along(axis+1, place+step*strides[axis])
			} else {
				visit(i, place+step*strides[axis])
				i++
			}
		}
	}
	if len(shape) == 0 {
		visit(0, 0)
	} else {
		along(0, 0)
	}
}

// picked returns the array of the given shape that some strides visit in x.
func picked(x []float64, shape, strides []int) []float64 {
	result := make([]float64, tensors.Size(shape))
	walk(shape, strides, func(i, place int) { result[i] = x[place] })
	return result
}

// reducedStrides returns the strides by which a shape visits an array that lacks some of its axes.
func reducedStrides(shape, axes []int) []int {
	strides := stridesOf(tensors.Without(shape, axes))
	for _, axis := range axes {
		strides = slices.Insert(strides, axis, 0)
	}
	return strides
}

// ordered returns the items at the given places.
func ordered[T any](items []T, order []int) []T {
	result := make([]T, len(order))
	for i, from := range order {
		result[i] = items[from]
	}
	return result
}

// transposedValue returns x, which has the given shape, with its axes in another order.
func transposedValue(x []float64, shape, order []int) []float64 {
	if slices.IsSorted(order) {
		return x
	}
	return picked(x, ordered(shape, order), ordered(stridesOf(shape), order))
}

// inverse returns the order that undoes another.
func inverse(order []int) []int {
	undoing := make([]int, len(order))
	for to, from := range order {
		undoing[from] = to
	}
	return undoing
}
