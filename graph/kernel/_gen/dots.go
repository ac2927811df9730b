package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// dots writes c += aᵀ·b, for columns of a and b that are depth long.
func (s isa) dots() {
	s.begin("dots", "func(c, a, b *byte, rows, cols, depth, cStride, aStride, bStride int)")
	aStride, bStride := copyOf(arg("aStride")), copyOf(arg("bStride"))
	// A block of c takes a register for each cell, and leaves a quarter for a and b.
	cells := 3 * s.registers() / 4
	for _, cols := range []int{6, 3, 2, 1} {
		if 4*cols > cells {
			continue
		}
		countDown(arg("cols"), cols, func() {
			a, c, left := copyOf(arg("a")), copyOf(arg("c")), copyOf(arg("rows"))
			for _, rows := range []int{8, 4, 1} {
				if rows*cols > cells || rows > 4 && cols > 1 {
					continue
				}
				countDown(left, rows, func() {
					s.dotsBlock(c, newColumns(a, aStride, rows), newColumns(arg("b"), bStride, cols), rows, cols)
					skip(a, aStride, rows)
					asm.ADDQ(imm(s.size*rows), c)
				})
			}
			skip(arg("b"), bStride, cols)
			skip(arg("c"), arg("cStride"), cols)
		})
	}
	end()
}

func (s isa) dotsBlock(c reg.Register, a, b columns, rows, cols int) {
	// A small block keeps several sums for each cell, to hide their latency.
	cells := rows * cols
	copies := min(4, max(1, 8/cells))
	sums := s.zeros(copies * cells)
	s.downColumn(arg("depth"), max(2, copies), func(vectors int, mask reg.Register) {
		for v := range vectors {
			if mask != nil { // the mask takes a register, so load b each time
				for cell := range cells {
					s.accumulate(sums[cell], s.load(a.at(cell%rows, 0), mask), s.load(b.at(cell/rows, 0), mask))
				}
				continue
			}
			right := make([]reg.VecVirtual, cols)
			for j := range right {
				right[j] = s.load(b.at(j, v*s.bytes), nil)
			}
			for i := range rows {
				left := s.load(a.at(i, v*s.bytes), nil)
				for j := range cols {
					s.accumulate(sums[v%copies*cells+j*rows+i], left, right[j])
				}
			}
		}
		a.advance(imm(vectors * s.bytes))
		b.advance(imm(vectors * s.bytes))
	})
	for i := cells; i < len(sums); i++ {
		s.increase(sums[i%cells], sums[i])
	}
	column := copyOf(c)
	for j := range cols {
		for i := 0; i < rows; i += 4 {
			if sum, cell := sums[j*rows+i:], at(column, s.size*i); rows == 1 {
				s.addTotal(sum[0], cell)
			} else {
				s.addFourTotals(sum, cell)
			}
		}
		asm.ADDQ(arg("cStride"), column)
	}
}

// addTotal adds the sum of v's lanes to a cell.
func (s isa) addTotal(v reg.VecVirtual, cell operand.Mem) {
	total, high := s.foldTo16Bytes(v), s.vec().AsX()
	asm.VUNPCKHPD(total, total, high)
	s.increase(total, high)
	if s.format == float32Format {
		asm.VMOVSHDUP(total, high)
		s.increase(total, high)
	}
	pick(s.format, asm.VADDSS, asm.VADDSD)(cell, total, total)
	pick(s.format, asm.VMOVSS, asm.VMOVSD)(total, cell)
}

// foldTo16Bytes adds up v's pieces of that size, using v up.
func (s isa) foldTo16Bytes(v reg.VecVirtual) reg.Register {
	high := s.vec()
	if s.wide() {
		asm.VEXTRACTF64X4(operand.U8(1), v, high.AsY())
		s.increase(v.AsY(), high.AsY())
		asm.VEXTRACTF64X2(operand.U8(1), v.AsY(), high.AsX())
	} else {
		asm.VEXTRACTF128(operand.U8(1), v, high.AsX())
	}
	s.increase(v.AsX(), high.AsX())
	return v.AsX()
}

// addFourTotals adds the sums of the lanes of four vectors to four cells.
func (s isa) addFourTotals(v []reg.VecVirtual, cells operand.Mem) {
	sum := func(pair []reg.VecVirtual) reg.VecVirtual {
		s.increase(pair[1], pair[0])
		return pair[1]
	}
	// pieces shuffles the 16-byte pieces of x and y in two ways.
	pieces := func(x, y reg.VecVirtual, first, second operand.U8) []reg.VecVirtual {
		pair := []reg.VecVirtual{s.vec(), s.vec()}
		for i, choice := range []operand.U8{first, second} {
			if s.wide() {
				asm.VSHUFF64X2(choice, y, x, pair[i])
			} else {
				asm.VPERM2F128(choice, y, x, pair[i])
			}
		}
		return pair
	}
	front, back := sum(s.interleave(s.format, v[0], v[1])), sum(s.interleave(s.format, v[2], v[3]))
	var totals reg.Register
	switch {
	case s.format == float32Format:
		totals = s.foldTo16Bytes(sum(s.interleave(float64Format, front, back)))
	case s.wide():
		halves := sum(pieces(front, back, 0x44, 0xee))
		totals = sum(pieces(halves, halves, 0x08, 0x0d)).AsY()
	default:
		totals = sum(pieces(front, back, 0x20, 0x31))
	}
	s.increase(totals, cells)
	asm.VMOVUPD(totals, cells)
}

// compensated writes hi+lo += a·x, step for step as the portable addProduct.
func (s isa) compensated() {
	s.begin("compensated", "func(hi, lo *float64, a *byte, x *float64, rows, cols, aStride int)")
	hi, lo, top := copyOf(arg("hi")), copyOf(arg("lo")), copyOf(arg("a"))
	s.downColumn(arg("rows"), 2, func(vectors int, mask reg.Register) {
		g := group{s, vectors}
		sums, errors := g.read(hi, mask), g.read(lo, mask)
		a, x := copyOf(top), copyOf(arg("x"))
		countDown(copyOf(arg("cols")), 1, func() {
			factor := s.broadcast(at(x, 0))
			for i := range vectors {
				g, old := group{s, 1}, sums[i:i+1]
				v := value{s.load(at(a, i*s.bytes), mask)}
				product := g.mul(v, value{factor})
				asm.VFMSUB213PD(product[0], factor, v[0]) // v is now the product's error
				sum := g.add(old, product)
				z := g.sub(sum, old)
				lost := g.add(g.sub(old, g.sub(sum, z)), g.sub(product, z))
				asm.VMOVUPD(sum[0], old[0])
				asm.VADDPD(g.add(v, lost)[0], errors[i], errors[i])
			}
			asm.ADDQ(arg("aStride"), a)
			asm.ADDQ(imm(8), x)
		})
		g.write(sums, hi, mask)
		g.write(errors, lo, mask)
		g.advance(hi, lo, top)
	})
	end()
}
