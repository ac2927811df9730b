package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// transpose writes c = aᵀ, in blocks of a that are four rows high and a vector
// wide, for an a that is made of whole blocks. It is bound by loads and stores,
// so AVX-512 has no form of its own.
func (s isa) transpose() {
	const height = 4
	s.begin("transpose", "func(c, a *byte, rows, cols, cStride, aStride int)")
	aStride, cStride := copyOf(arg("aStride")), copyOf(arg("cStride"))
	countDown(arg("cols"), s.lanes(), func() {
		a, c := newColumns(arg("a"), aStride, s.lanes()), newColumns(arg("c"), cStride, height)
		// The processor does not foresee interleaved streams, though together
		// they usually read one run of memory.
		const lookAhead = 8192 // bytes
		ahead := copyOf(arg("a"))
		skip(ahead, aStride, s.lanes())
		countDown(copyOf(arg("rows")), height, func() {
			asm.PREFETCHT1(at(ahead, lookAhead))
			asm.PREFETCHT1(at(ahead, lookAhead+line))
			asm.ADDQ(imm(height*s.bytes), ahead)
			half := s.lanes() / 2
			for i := 0; i < height; i += half {
				squares := make([]reg.VecVirtual, half)
				for j := range squares {
					squares[j] = s.vec()
					asm.VMOVUPD(a.at(j, s.size*i), squares[j].AsX())
					asm.VINSERTF128(operand.U8(1), a.at(j+half, s.size*i), squares[j], squares[j])
				}
				for k, v := range s.transposeHalves(squares) {
					asm.VMOVUPD(v, c.at(i+k, 0))
				}
			}
			a.advance(imm(height * s.size))
			for _, base := range c.bases {
				asm.LEAQ(operand.Mem{Base: base, Index: cStride, Scale: height}, base)
			}
		})
		skip(arg("a"), aStride, s.lanes())
		asm.ADDQ(imm(s.bytes), arg("c"))
	})
	end()
}

// transposeHalves transposes the square of numbers in the vectors' low halves,
// and the one in their high halves.
func (s isa) transposeHalves(v []reg.VecVirtual) []reg.VecVirtual {
	if len(v) == 2 {
		return s.interleave(float64Format, v[0], v[1])
	}
	front, back := s.interleave(float32Format, v[0], v[1]), s.interleave(float32Format, v[2], v[3])
	return append(s.interleave(float64Format, front[0], back[0]), s.interleave(float64Format, front[1], back[1])...)
}

// interleave takes numbers from x and y in turn. Of each 16 bytes, the first
// result has the low ones and the second the high ones.
func (s isa) interleave(f *format, x, y reg.VecVirtual) []reg.VecVirtual {
	low, high := s.vec(), s.vec()
	pick(f, asm.VUNPCKLPS, asm.VUNPCKLPD)(y, x, low)
	pick(f, asm.VUNPCKHPS, asm.VUNPCKHPD)(y, x, high)
	return []reg.VecVirtual{low, high}
}
