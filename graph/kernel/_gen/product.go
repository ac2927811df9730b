package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// mul writes c = a·b + d, in blocks of c that fill the registers. d may be nil, or c.
// Element (k, j) of b is at k·bStep + j·bStride, so b may be stored either way.
// The depth is gone through in one or more runs, and a and b skip on after each.
// Here and in every routine, strides are in bytes.
func (s isa) mul() {
	s.begin("mul", "func(c, a, b, d *byte, rows, cols, depth, cStride, aStride, bStep, bStride, dStride, runs, aSkip, bSkip int)")
	aStride, bStride := copyOf(arg("aStride")), copyOf(arg("bStride"))
	mask := s.lastMask(arg("rows"))
	overColumns := func(cols int, body func(c, a reg.Register)) {
		countDown(arg("cols"), cols, func() {
			body(copyOf(arg("c")), copyOf(arg("a")))
			skip(arg("b"), bStride, cols)
			skip(arg("c"), arg("cStride"), cols)
			skip(arg("d"), arg("dStride"), cols)
		})
	}
	// Columns of a single vector need a wider block, or each sum waits on itself.
	taller := label()
	asm.CMPQ(arg("rows"), imm(s.lanes()))
	asm.JG(taller)
	for _, cols := range []int{12, 9} {
		overColumns(cols, func(c, a reg.Register) { s.mulBlock(c, a, aStride, bStride, 1, cols, mask) })
	}
	place(taller)
	if s.wide() {
		s.pairsOfVectors(func(cols int) {
			overColumns(cols, func(c, a reg.Register) { s.mulBlock(c, a, aStride, bStride, 2, cols, mask) })
		})
	}
	tall := s.registers() / 8
	for _, block := range []struct{ cols, vectors int }{{6, tall}, {4, tall}, {3, tall}, {2, 4}, {1, 8}} {
		overColumns(block.cols, func(c, a reg.Register) {
			left := copyOf(arg("rows"))
			countDown(left, block.vectors*s.lanes(), func() {
				s.mulBlock(c, a, aStride, bStride, block.vectors, block.cols, nil)
				asm.ADDQ(imm(block.vectors*s.bytes), a)
				asm.ADDQ(imm(block.vectors*s.bytes), c)
			})
			done := label()
			asm.JZ(done)
			for vectors := 1; vectors <= block.vectors; vectors++ {
				taller := label()
				asm.CMPQ(left, imm(vectors*s.lanes()))
				asm.JG(taller)
				s.mulBlock(c, a, aStride, bStride, vectors, block.cols, mask)
				asm.JMP(done)
				place(taller)
			}
			place(done)
		})
	}
	end()
}

// pairsOfVectors spares columns of two vectors a last block that is only one or two
// wide, whose sums would wait on themselves: it ends 13 as 7+6, and 14 as 7+7.
func (s isa) pairsOfVectors(blocks func(cols int)) {
	const spared = 9
	done := label()
	asm.CMPQ(arg("rows"), imm(s.lanes()))
	asm.JLE(done)
	asm.CMPQ(arg("rows"), imm(2*s.lanes()))
	asm.JG(done)
	asm.SUBQ(imm(spared), arg("cols"))
	blocks(6)
	asm.ADDQ(imm(spared), arg("cols"))
	asm.CMPQ(arg("cols"), imm(13))
	asm.JL(done)
	blocks(7)
	place(done)
}

// mulBlock computes one block of c. The mask, if any, is for its last vector.
func (s isa) mulBlock(c, top, aStride, bStride reg.Register, vectors, cols int, mask reg.Register) {
	masks := make([]reg.Register, vectors)
	masks[vectors-1] = mask
	// A block of one or two vectors keeps several sums for each, to hide their latency.
	cells, copies := vectors*cols, 1
	if cols == 1 && vectors <= 2 {
		copies = 4
	}
	sums := s.zeros(copies * cells)
	a, b := copyOf(top), newColumns(arg("b"), bStride, cols)
	bStep, depth := copyOf(arg("bStep")), asm.GP64()
	step := func(sums []reg.VecVirtual) {
		loaded := make([]reg.VecVirtual, vectors)
		for j := range cols {
			factor := s.broadcast(b.at(j, 0))
			for i := range vectors {
				if j == 0 {
					loaded[i] = s.load(at(a, i*s.bytes), masks[i])
				}
				s.accumulate(sums[j*vectors+i], loaded[i], factor)
			}
		}
		asm.ADDQ(aStride, a)
		b.advance(bStep)
	}
	runs, nextRun, summed := copyOf(arg("runs")), label(), label()
	place(nextRun)
	asm.MOVQ(arg("depth"), depth)
	if copies > 1 {
		countDown(depth, copies, func() {
			for k := range copies {
				step(sums[k*cells:])
			}
		})
	}
	countDown(depth, 1, func() { step(sums) })
	asm.DECQ(runs)
	asm.JZ(summed)
	asm.ADDQ(arg("aSkip"), a)
	b.advance(arg("bSkip"))
	asm.JMP(nextRun)
	place(summed)
	for i := cells; i < len(sums); i++ {
		s.increase(sums[i%cells], sums[i])
	}
	each := func(column reg.Register, stride operand.Op, do func(sum reg.VecVirtual, cell operand.Mem, mask reg.Register)) {
		for j := range cols {
			for i := range vectors {
				do(sums[j*vectors+i], at(column, i*s.bytes), masks[i])
			}
			asm.ADDQ(stride, column)
		}
	}
	store := label()
	asm.CMPQ(arg("d"), imm(0))
	asm.JE(store)
	d := copyOf(c) // as far down as c is
	asm.SUBQ(arg("c"), d)
	asm.ADDQ(arg("d"), d)
	each(d, arg("dStride"), func(sum reg.VecVirtual, cell operand.Mem, mask reg.Register) {
		if mask == nil {
			s.increase(sum, cell)
		} else {
			s.increase(sum, s.load(cell, mask))
		}
	})
	place(store)
	each(copyOf(c), arg("cStride"), func(sum reg.VecVirtual, cell operand.Mem, mask reg.Register) { s.store(sum, cell, mask) })
}

func (s isa) zeros(n int) []reg.VecVirtual {
	vs := make([]reg.VecVirtual, n)
	for i := range vs {
		vs[i] = s.zero()
	}
	return vs
}
