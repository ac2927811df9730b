package tensors

import "slices"

// Size returns how many numbers a shape holds, which is 1 for a scalar's.
func Size(shape []int) int {
	product := 1
	for _, length := range shape {
		product *= length
	}
	return product
}

// Around returns a shape as three axes, with the given one in the middle.
func Around(shape []int, axis int) (outer, length, inner int) {
	if axis >= len(shape) {
		return Size(shape), 1, 1
	}
	return Size(shape[:axis]), shape[axis], Size(shape[axis+1:])
}

// With returns a copy of a shape that has another length along one axis.
func With(shape []int, axis, length int) []int {
	shape = slices.Clone(shape)
	shape[axis] = length
	return shape
}

// Without returns the items of a shape that are not at the given axes.
func Without[T any](shape []T, axes []int) (rest []T) {
	for axis, item := range shape {
		if !slices.Contains(axes, axis) {
			rest = append(rest, item)
		}
	}
	return rest
}

// Counting returns the first n whole numbers from 0.
func Counting(n int) []float64 {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = float64(i)
	}
	return numbers
}

// SliceIndices returns the places that Python's start:stop:step picks on an axis of the given length.
func SliceIndices(length, start, stop, step int) (indices []int) {
	first, last := 0, length
	if step < 0 {
		first, last = -1, length-1
	}
	within := func(bound int) int {
		if bound < 0 {
			bound += length
		}
		return max(first, min(bound, last))
	}
	step = max(-length, min(step, length))
	for i, stop := within(start), within(stop); step > 0 && i < stop || step < 0 && i > stop; i += step {
		indices = append(indices, i)
	}
	return indices
}

// Broadcast returns the shape of an operation on each element of two arrays, if they have one.
func Broadcast(a, b []int) (shape []int, ok bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	shape = slices.Clone(a)
	for i, length := range b {
		switch axis := len(a) - len(b) + i; {
		case shape[axis] == 1:
			shape[axis] = length
		case length != 1 && length != shape[axis]:
			return nil, false
		}
	}
	return shape, true
}
