//go:build !amd64 || noasm

package kernel

// Set returns the name of the kernels in use: AVX-512, AVX2 or portable.
func Set() string { return "portable" }

func vectorMul[T Float](_, _, _ *Dense[T], _ int) bool              { return false }
func vectorDots[T Float](_, _, _ *Dense[T]) bool                    { return false }
func vectorCompensated(_, _ []float64, _ *Matrix, _ []float64) bool { return false }
func vectorTranspose[T Float](_, _ *Dense[T]) (rows, cols int)      { return 0, 0 }
func vectorLoops(string) [2]vectorLoop                              { return [2]vectorLoop{} }
