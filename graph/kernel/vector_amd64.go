//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

var (
	avx2   = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	avx512 = avx2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL
)

// Set returns the name of the kernels in use: AVX-512, AVX2 or portable.
func Set() string {
	switch {
	case avx512:
		return "AVX-512"
	case avx2:
		return "AVX2"
	}
	return "portable"
}

func vectorLoops(name string) [2]vectorLoop {
	loops := map[string]map[string]vectorLoop{"AVX-512": loopsAVX512, "AVX2": loopsAVX2}
	return [2]vectorLoop{1: loops[Set()][name]}
}

// Each function below reports whether the processor let it do the work.

func vectorMul[T Float](c, a, b *Dense[T], add int) bool {
	if sizeOf[T]() == 4 {
		return false
	}
	if avx512 {
		mulAVX512(c.first(), a.first(), b.first(), c.Rows, c.Cols, a.Cols, 8*c.Stride, 8*a.Stride, 8*b.Stride, add)
	} else if avx2 {
		mulAVX2(c.first(), a.first(), b.first(), c.Rows, c.Cols, a.Cols, 8*c.Stride, 8*a.Stride, 8*b.Stride, add)
	}
	return avx2
}

func vectorDots[T Float](c, a, b *Dense[T]) bool {
	if sizeOf[T]() == 4 {
		return false
	}
	if avx512 {
		dotsAVX512(c.first(), a.first(), b.first(), c.Rows, c.Cols, a.Rows, 8*c.Stride, 8*a.Stride, 8*b.Stride)
	} else if avx2 {
		dotsAVX2(c.first(), a.first(), b.first(), c.Rows, c.Cols, a.Rows, 8*c.Stride, 8*a.Stride, 8*b.Stride)
	}
	return avx2
}

func vectorCompensated(hi, lo []float64, a *Matrix, x []float64) bool {
	if avx512 {
		compensatedAVX512(&hi[0], &lo[0], a.first(), &x[0], a.Rows, a.Cols, 8*a.Stride)
	} else if avx2 {
		compensatedAVX2(&hi[0], &lo[0], a.first(), &x[0], a.Rows, a.Cols, 8*a.Stride)
	}
	return avx2
}

// vectorTranspose returns the size of the corner of a that it transposed.
func vectorTranspose[T Float](c, a *Dense[T]) (rows, cols int) {
	if !avx2 || sizeOf[T]() == 4 {
		return 0, 0
	}
	rows, cols = a.Rows&^3, a.Cols&^3
	transposeAVX2(c.first(), a.first(), rows, cols, 8*c.Stride, 8*a.Stride)
	return rows, cols
}
