//go:build !amd64 || noasm

package kernel

// Set returns the name of the kernels in use: AVX-512, AVX2 or portable.
func Set() string { return "portable" }

func vectorMul(_, _, _ *Matrix, _ int) bool                         { return false }
func vectorDots(_, _, _ *Matrix) bool                               { return false }
func vectorCompensated(_, _ []float64, _ *Matrix, _ []float64) bool { return false }
func vectorTranspose(_, _ *Matrix) (rows, cols int)                 { return 0, 0 }
