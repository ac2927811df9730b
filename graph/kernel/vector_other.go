//go:build !amd64 || noasm

package kernel

const vectorBytes = 0

func vectorLoops(string) [2]vectorLoop                              { return [2]vectorLoop{} }
func vectorMul[T Float](_, _, _ *Dense[T], _ Form)                  {}
func vectorDots[T Float](_, _, _ *Dense[T])                         {}
func vectorCompensated(_, _ []float64, _ *Matrix, _ []float64) bool { return false }
func vectorColumnMax[T Float](_, _ *Dense[T]) bool                  { return false }
func vectorTranspose[T Float](_, _ *Dense[T]) (rows, cols int)      { return 0, 0 }
