//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

var (
	avx2   = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	avx512 = avx2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL
)

// vectorBytes is the size of a vector, or 0 where the kernels are portable.
var vectorBytes = widestVector()

func widestVector() int {
	switch {
	case avx512:
		return 64
	case avx2:
		return 32
	}
	return 0
}

func vectorLoops(name string) [2]vectorLoop {
	switch {
	case avx512:
		return [2]vectorLoop{loopsFloat32AVX512[name], loopsFloat64AVX512[name]}
	case avx2:
		return [2]vectorLoop{loopsFloat32AVX2[name], loopsFloat64AVX2[name]}
	}
	return [2]vectorLoop{}
}

// The functions below name the routines in full, because a call through a
// variable would move their operands to the heap.

// mul takes a product in which a is not transposed.
func mul[T Float](c, a, b *Dense[T], form Form) {
	switch {
	case !avx2:
		portableMul(c, a, b, form)
	case form.has(Add):
		mulPlus(c, a, b, c.first(), c.Stride, once, form)
	default:
		mulPlus(c, a, b, nil, 0, once, form)
	}
}

// mulPlus sets c to a series of products plus d, where d may be nil. It needs vectors.
func mulPlus[T Float](c, a, b *Dense[T], d *byte, dStride int, s Series, form Form) {
	size := sizeOf[T]()
	to, left, right := c.first(), a.first(), b.first()
	bStep, bStride := b.steps(form.has(TransposeB))
	cStride, aStride, bStep, bStride, dStride := size*c.Stride, size*a.Stride, size*bStep, size*bStride, size*dStride
	aSkip, bSkip := size*s.A-a.Cols*aStride, size*s.B-a.Cols*bStep
	switch {
	case avx512 && size == 4:
		mulFloat32AVX512(to, left, right, d, c.Rows, c.Cols, a.Cols, cStride, aStride, bStep, bStride, dStride, s.Count, aSkip, bSkip)
	case avx512:
		mulFloat64AVX512(to, left, right, d, c.Rows, c.Cols, a.Cols, cStride, aStride, bStep, bStride, dStride, s.Count, aSkip, bSkip)
	case size == 4:
		mulFloat32AVX2(to, left, right, d, c.Rows, c.Cols, a.Cols, cStride, aStride, bStep, bStride, dStride, s.Count, aSkip, bSkip)
	default:
		mulFloat64AVX2(to, left, right, d, c.Rows, c.Cols, a.Cols, cStride, aStride, bStep, bStride, dStride, s.Count, aSkip, bSkip)
	}
}

// vectorMulPlus reports whether it has set c to a series of products plus d, unless that is nil.
func vectorMulPlus[T Float](c, a, b *Dense[T], d *byte, dStride int, s Series, form Form) bool {
	if avx2 {
		mulPlus(c, a, b, d, dStride, s, form)
	}
	return avx2
}

var once = Series{Count: 1}

// dots adds aᵀ·b to c.
func dots[T Float](c, a, b *Dense[T]) {
	size := sizeOf[T]()
	to, left, right := c.first(), a.first(), b.first()
	cStride, aStride, bStride := size*c.Stride, size*a.Stride, size*b.Stride
	switch {
	case avx512 && size == 4:
		dotsFloat32AVX512(to, left, right, c.Rows, c.Cols, a.Rows, cStride, aStride, bStride)
	case avx512:
		dotsFloat64AVX512(to, left, right, c.Rows, c.Cols, a.Rows, cStride, aStride, bStride)
	case avx2 && size == 4:
		dotsFloat32AVX2(to, left, right, c.Rows, c.Cols, a.Rows, cStride, aStride, bStride)
	case avx2:
		dotsFloat64AVX2(to, left, right, c.Rows, c.Cols, a.Rows, cStride, aStride, bStride)
	default:
		portableDots(c, a, b)
	}
}

// vectorCompensated reports whether the processor let it do the work.
func vectorCompensated(hi, lo []float64, a *Matrix, x []float64) bool {
	const streams = 16 // columns read side by side, which the prefetcher can still follow
	for j := 0; avx2 && j < a.Cols; j += streams {
		part := a.Block(0, j, a.Rows, min(streams, a.Cols-j))
		if avx512 {
			compensatedFloat64AVX512(&hi[0], &lo[0], part.first(), &x[j], a.Rows, part.Cols, 8*a.Stride)
		} else {
			compensatedFloat64AVX2(&hi[0], &lo[0], part.first(), &x[j], a.Rows, part.Cols, 8*a.Stride)
		}
	}
	return avx2
}

// vectorColumnMax reports whether the processor let it do the work.
func vectorColumnMax[T Float](c, a *Dense[T]) bool {
	switch size := sizeOf[T](); {
	case avx512 && size == 4:
		columnMaxFloat32AVX512(c.first(), a.first(), a.Rows, a.Cols, size*a.Stride)
	case avx512:
		columnMaxFloat64AVX512(c.first(), a.first(), a.Rows, a.Cols, size*a.Stride)
	case avx2 && size == 4:
		columnMaxFloat32AVX2(c.first(), a.first(), a.Rows, a.Cols, size*a.Stride)
	case avx2:
		columnMaxFloat64AVX2(c.first(), a.first(), a.Rows, a.Cols, size*a.Stride)
	}
	return avx2
}

// vectorTranspose returns the size of the corner of a that it transposed.
func vectorTranspose[T Float](c, a *Dense[T]) (rows, cols int) {
	switch {
	case avx2 && sizeOf[T]() == 4:
		rows, cols = a.Rows&^3, a.Cols&^7
		transposeFloat32AVX2(c.first(), a.first(), rows, cols, 4*c.Stride, 4*a.Stride)
	case avx2:
		rows, cols = a.Rows&^3, a.Cols&^3
		transposeFloat64AVX2(c.first(), a.first(), rows, cols, 8*c.Stride, 8*a.Stride)
	}
	return rows, cols
}
