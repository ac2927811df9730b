//go:build !amd64 || noasm

package kernel

const vectorBytes = 0

func mul[T Float](c, a, b *Dense[T], form Form) { portableMul(c, a, b, form) }
func dots[T Float](c, a, b *Dense[T])           { portableDots(c, a, b) }

func vectorMulPlus[T Float](_, _, _ *Dense[T], _ *byte, _ int, _ Series, _ Form) bool { return false }

func vectorLoops(string) [2]vectorLoop                              { return [2]vectorLoop{} }
func vectorCompensated(_, _ []float64, _ *Matrix, _ []float64) bool { return false }
func vectorColumnMax[T Float](_, _ *Dense[T]) bool                  { return false }
func vectorTranspose[T Float](_, _ *Dense[T]) (rows, cols int)      { return 0, 0 }
