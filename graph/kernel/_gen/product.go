package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// mul writes c = a·b, or c += a·b, in blocks of c that fill the registers.
// Here and in every routine, strides are in bytes.
func (s isa) mul() {
	s.begin("mul", "func(c, a, b *byte, rows, cols, depth, cStride, aStride, bStride, add int)")
	aStride, bStride := copyOf(arg("aStride")), copyOf(arg("bStride"))
	mask := s.lastMask(arg("rows"))
	for _, block := range []struct{ cols, vectors int }{{6, s.lanes / 2}, {4, s.lanes / 2}, {2, 4}, {1, 8}} {
		countDown(arg("cols"), block.cols, func() {
			a, c, left := copyOf(arg("a")), copyOf(arg("c")), copyOf(arg("rows"))
			countDown(left, block.vectors*s.lanes, func() {
				s.mulBlock(c, a, aStride, bStride, block.vectors, block.cols, nil)
				asm.ADDQ(imm(block.vectors*s.bytes()), a)
				asm.ADDQ(imm(block.vectors*s.bytes()), c)
			})
			done := label()
			asm.JZ(done)
			for vectors := 1; vectors <= block.vectors; vectors++ {
				taller := label()
				asm.CMPQ(left, imm(vectors*s.lanes))
				asm.JG(taller)
				s.mulBlock(c, a, aStride, bStride, vectors, block.cols, mask)
				asm.JMP(done)
				place(taller)
			}
			place(done)
			skip(arg("b"), bStride, block.cols)
			skip(arg("c"), arg("cStride"), block.cols)
		})
	}
	end()
}

// mulBlock computes one block of c. The mask, if any, is for its last vector.
func (s isa) mulBlock(c, top, aStride, bStride reg.Register, vectors, cols int, mask reg.Register) {
	masks := make([]reg.Register, vectors)
	masks[vectors-1] = mask
	sums := s.zeros(vectors * cols)
	a, b := copyOf(top), newColumns(arg("b"), bStride, cols)
	countDown(copyOf(arg("depth")), 1, func() {
		loaded := make([]reg.VecVirtual, vectors)
		for j := range cols {
			factor := s.broadcast(b.at(j, 0))
			for i := range vectors {
				if j == 0 {
					loaded[i] = s.load(at(a, i*s.bytes()), masks[i])
				}
				asm.VFMADD231PD(loaded[i], factor, sums[j*vectors+i])
			}
		}
		asm.ADDQ(aStride, a)
		b.advance(8)
	})
	each := func(do func(sum reg.VecVirtual, cell operand.Mem, mask reg.Register)) {
		column := copyOf(c)
		for j := range cols {
			for i := range vectors {
				do(sums[j*vectors+i], at(column, i*s.bytes()), masks[i])
			}
			asm.ADDQ(arg("cStride"), column)
		}
	}
	store := label()
	asm.CMPQ(arg("add"), imm(0))
	asm.JE(store)
	each(func(sum reg.VecVirtual, cell operand.Mem, mask reg.Register) {
		asm.VADDPD(s.load(cell, mask), sum, sum)
	})
	place(store)
	each(func(sum reg.VecVirtual, cell operand.Mem, mask reg.Register) { s.store(sum, cell, mask) })
}

func (s isa) zeros(n int) []reg.VecVirtual {
	vs := make([]reg.VecVirtual, n)
	for i := range vs {
		vs[i] = s.zero()
	}
	return vs
}

// dots writes c += aᵀ·b, for columns of a and b that are depth long.
func (s isa) dots() {
	s.begin("dots", "func(c, a, b *byte, rows, cols, depth, cStride, aStride, bStride int)")
	aStride, bStride := copyOf(arg("aStride")), copyOf(arg("bStride"))
	// A block of c takes a register for each cell, and leaves a quarter for a and b.
	cells := 3 * s.lanes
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
					asm.ADDQ(imm(8*rows), c)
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
					asm.VFMADD231PD(s.load(a.at(cell%rows, 0), mask), s.load(b.at(cell/rows, 0), mask), sums[cell])
				}
				continue
			}
			right := make([]reg.VecVirtual, cols)
			for j := range right {
				right[j] = s.load(b.at(j, v*s.bytes()), nil)
			}
			for i := range rows {
				left := s.load(a.at(i, v*s.bytes()), nil)
				for j := range cols {
					asm.VFMADD231PD(left, right[j], sums[v%copies*cells+j*rows+i])
				}
			}
		}
		a.advance(vectors * s.bytes())
		b.advance(vectors * s.bytes())
	})
	for i := cells; i < len(sums); i++ {
		asm.VADDPD(sums[i], sums[i%cells], sums[i%cells])
	}
	column := copyOf(c)
	for j := range cols {
		for i := 0; i < rows; i += 4 {
			if sum, cell := sums[j*rows+i:], at(column, 8*i); rows == 1 {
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
	high := s.vec()
	if s.wide() {
		asm.VEXTRACTF64X4(operand.U8(1), v, high.AsY())
		asm.VADDPD(high.AsY(), v.AsY(), v.AsY())
		asm.VEXTRACTF64X2(operand.U8(1), v.AsY(), high.AsX())
	} else {
		asm.VEXTRACTF128(operand.U8(1), v, high.AsX())
	}
	asm.VADDPD(high.AsX(), v.AsX(), v.AsX())
	asm.VUNPCKHPD(v.AsX(), v.AsX(), high.AsX())
	asm.VADDSD(high.AsX(), v.AsX(), v.AsX())
	asm.VADDSD(cell, v.AsX(), v.AsX())
	asm.VMOVSD(v.AsX(), cell)
}

// addFourTotals adds the sums of the lanes of four vectors to four cells.
func (s isa) addFourTotals(v []reg.VecVirtual, cells operand.Mem) {
	fold := func(first, second func(x, y, to operand.Op), x, y reg.VecVirtual) reg.VecVirtual {
		p, q := s.vec(), s.vec()
		first(y, x, p)
		second(y, x, q)
		asm.VADDPD(p, q, q)
		return q
	}
	halves := func(choice uint8) func(x, y, to operand.Op) {
		if s.wide() {
			return func(x, y, to operand.Op) { asm.VSHUFF64X2(operand.U8(choice), x, y, to) }
		}
		return func(x, y, to operand.Op) { asm.VPERM2F128(operand.U8(choice), x, y, to) }
	}
	low := func(x, y, to operand.Op) { asm.VUNPCKLPD(x, y, to) }
	high := func(x, y, to operand.Op) { asm.VUNPCKHPD(x, y, to) }
	front, back := fold(low, high, v[0], v[1]), fold(low, high, v[2], v[3])
	var totals reg.VecVirtual
	if s.wide() {
		totals = fold(halves(0x44), halves(0xee), front, back)
		totals = fold(halves(0x08), halves(0x0d), totals, totals)
	} else {
		totals = fold(halves(0x20), halves(0x31), front, back)
	}
	asm.VADDPD(cells, totals.AsY(), totals.AsY())
	asm.VMOVUPD(totals.AsY(), cells)
}

// compensated writes hi+lo += a·x, step for step as the portable addProduct.
func (s isa) compensated() {
	s.begin("compensated", "func(hi, lo *float64, a *byte, x *float64, rows, cols, aStride int)")
	column, x := copyOf(arg("a")), copyOf(arg("x"))
	countDown(copyOf(arg("cols")), 1, func() {
		factor := s.broadcast(at(x, 0))
		hi, lo, a := copyOf(arg("hi")), copyOf(arg("lo")), copyOf(column)
		s.downColumn(arg("rows"), 1, func(_ int, mask reg.Register) {
			g := group{s, 1}
			old, v := g.read(hi, mask), g.read(a, mask)
			product := g.mul(v, value{factor})
			asm.VFMSUB213PD(product[0], factor, v[0]) // v is now the product's error
			sum := g.add(old, product)
			z := g.sub(sum, old)
			lost := g.add(g.sub(old, g.sub(sum, z)), g.sub(product, z))
			g.write(sum, hi, mask)
			g.write(g.add(g.read(lo, mask), g.add(v, lost)), lo, mask)
			g.advance(hi, lo, a)
		})
		asm.ADDQ(arg("aStride"), column)
		asm.ADDQ(imm(8), x)
	})
	end()
}

// transpose writes c = aᵀ in 4×4 blocks, for an a whose sizes are multiples of
// four. It is bound by memory, so AVX-512 shares it.
func transpose() {
	s := isa{"AVX2", 4}
	s.begin("transpose", "func(c, a *byte, rows, cols, cStride, aStride int)")
	aStride, cStride := copyOf(arg("aStride")), copyOf(arg("cStride"))
	countDown(arg("cols"), 4, func() {
		a, c := newColumns(arg("a"), aStride, 4), newColumns(arg("c"), cStride, 4)
		// The processor does not foresee four interleaved streams, though together
		// they usually read one run of memory.
		const lookAhead = 8192 // bytes
		ahead := copyOf(arg("a"))
		skip(ahead, aStride, 4)
		countDown(copyOf(arg("rows")), 4, func() {
			asm.PREFETCHT1(at(ahead, lookAhead))
			asm.PREFETCHT1(at(ahead, lookAhead+64))
			asm.ADDQ(imm(128), ahead)
			for i := 0; i < 4; i += 2 {
				pair := s.zeros(2)
				for j, v := range pair {
					asm.VMOVUPD(a.at(j, 8*i), v.AsX())
					asm.VINSERTF128(operand.U8(1), a.at(j+2, 8*i), v, v)
				}
				low, high := s.vec(), s.vec()
				asm.VUNPCKLPD(pair[1], pair[0], low)
				asm.VUNPCKHPD(pair[1], pair[0], high)
				asm.VMOVUPD(low, c.at(i, 0))
				asm.VMOVUPD(high, c.at(i+1, 0))
			}
			a.advance(32)
			for _, base := range c.bases {
				asm.LEAQ(operand.Mem{Base: base, Index: cStride, Scale: 4}, base)
			}
		})
		skip(arg("a"), aStride, 4)
		asm.ADDQ(imm(32), arg("c"))
	})
	end()
}
