package ops

import "slices"

// Size returns how many numbers a shape holds, which is 1 for a scalar's.
func Size(shape []int) int {
	product := 1
	for _, length := range shape {
		product *= length
	}
	return product
}

func withLength(shape []int, axis, length int) []int {
	shape = slices.Clone(shape)
	shape[axis] = length
	return shape
}

// Counting returns the first n whole numbers from 0, as the values of an input.
func Counting(n int) []float64 {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = float64(i)
	}
	return numbers
}
