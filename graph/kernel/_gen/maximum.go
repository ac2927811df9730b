package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// columnMax writes c[j] = max(c[j], the elements of a's column j).
func (s isa) columnMax() {
	s.begin("columnMax", "func(c, a *byte, rows, cols, aStride int)")
	g := group{s, 1}
	c, column := copyOf(arg("c")), copyOf(arg("a"))
	countDown(copyOf(arg("cols")), 1, func() {
		largest := s.broadcast(at(c, 0))
		raise := func(x operand.Op) { asm.VMOVUPD(g.larger(value{x}, value{largest})[0], largest) }
		a := copyOf(column)
		s.downColumn(arg("rows"), 1, func(_ int, mask reg.Register) {
			x := s.load(at(a, 0), mask)
			if mask != nil {
				x = s.blend(mask, x, largest)
			}
			raise(x)
			g.advance(a)
		})
		for bytes := s.bytes / 2; bytes >= s.size; bytes /= 2 {
			raise(s.swap(largest, bytes))
		}
		pick(s.format, asm.VMOVSS, asm.VMOVSD)(largest.AsX(), at(c, 0))
		asm.ADDQ(arg("aStride"), column)
		asm.ADDQ(imm(s.size), c)
	})
	end()
}

// swap exchanges neighbouring pieces of v, each of so many bytes.
func (s isa) swap(v reg.VecVirtual, bytes int) reg.VecVirtual {
	const halves, neighbours = operand.U8(0x4e), operand.U8(0xb1) // orders of four things
	to := s.vec()
	switch {
	case bytes == 4:
		asm.VPERMILPS(neighbours, v, to)
	case bytes == 8:
		asm.VPERMILPS(halves, v, to)
	case !s.wide():
		asm.VPERMPD(halves, v, to)
	case bytes == 16:
		asm.VSHUFF64X2(neighbours, v, v, to)
	default:
		asm.VSHUFF64X2(halves, v, v, to)
	}
	return to
}
