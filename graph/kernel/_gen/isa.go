package main

import (
	"fmt"
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An isa is an instruction set at work on one format. Its methods hide how the
// four differ.
type isa struct {
	*format
	name  string
	bytes int // in a vector
}

func avx2(f *format) isa   { return isa{f, "AVX2", 32} }
func avx512(f *format) isa { return isa{f, "AVX512", 64} }

func (s isa) wide() bool     { return s.bytes == 64 }
func (s isa) lanes() int     { return s.bytes / s.size }
func (s isa) registers() int { return s.bytes / 2 }
func (s isa) suffix() string { return fmt.Sprint("Float", 8*s.size, s.name) }

// begin starts a routine and returns its name.
func (s isa) begin(name, signature string) string {
	asm.TEXT(name+s.suffix(), asm.NOSPLIT, signature)
	asm.Pragma("noescape")
	return name + s.suffix()
}

func end() {
	asm.VZEROUPPER()
	asm.RET()
}

func (s isa) vec() reg.VecVirtual {
	if s.wide() {
		return asm.ZMM()
	}
	return asm.YMM()
}

func (s isa) zero() reg.VecVirtual {
	v := s.vec()
	asm.VXORPD(v, v, v)
	return v
}

func (s isa) broadcast(from operand.Mem) reg.VecVirtual {
	v := s.vec()
	pick(s.format, asm.VBROADCASTSS, asm.VBROADCASTSD)(from, v)
	return v
}

// accumulate adds a·b to sum.
func (s isa) accumulate(sum, a, b reg.VecVirtual) {
	pick(s.format, asm.VFMADD231PS, asm.VFMADD231PD)(a, b, sum)
}

// increase adds x to sum.
func (s isa) increase(sum reg.Register, x operand.Op) {
	pick(s.format, asm.VADDPS, asm.VADDPD)(x, sum, sum)
}

// lastMask returns the mask of the lanes in use in a column's last vector.
func (s isa) lastMask(rows operand.Op) reg.Register {
	unused := asm.GP64()
	asm.MOVQ(rows, unused)
	asm.NEGQ(unused)
	asm.ANDQ(imm(s.lanes()-1), unused)
	table := asm.GP64()
	asm.LEAQ(maskTable(), table)
	window := operand.Mem{Base: table, Index: unused, Scale: uint8(s.size), Disp: 64 - s.bytes}
	mask := s.load(window, nil)
	if !s.wide() {
		return mask
	}
	k := asm.K()
	pick(s.format, asm.VPMOVD2M, asm.VPMOVQ2M)(mask, k)
	return k
}

// load reads a vector, or with a mask only its lanes in use and zeros.
func (s isa) load(from operand.Op, mask reg.Register) reg.VecVirtual {
	v := s.vec()
	switch {
	case mask == nil:
		asm.VMOVUPD(from, v)
	case s.wide():
		pick(s.format, asm.VMOVUPS_Z, asm.VMOVUPD_Z)(from, mask, v)
	default:
		pick(s.format, asm.VMASKMOVPS, asm.VMASKMOVPD)(from, mask, v)
	}
	return v
}

func (s isa) store(v operand.Op, to operand.Mem, mask reg.Register) {
	switch {
	case mask == nil:
		asm.VMOVUPD(v, to)
	case s.wide():
		pick(s.format, asm.VMOVUPS, asm.VMOVUPD)(v, mask, to)
	default:
		pick(s.format, asm.VMASKMOVPS, asm.VMASKMOVPD)(v, mask, to)
	}
}

// register returns op, loading it if it is in memory.
func (s isa) register(op operand.Op) operand.Op {
	if operand.IsMem(op) {
		return s.load(op, nil)
	}
	return op
}

// blend returns yes in the mask's lanes, and no in the others.
func (s isa) blend(mask reg.Register, yes, no operand.Op) reg.VecVirtual {
	if s.wide() {
		to := s.load(no, nil)
		pick(s.format, asm.VMOVUPS, asm.VMOVUPD)(yes, mask, to)
		return to
	}
	to := s.vec()
	pick(s.format, asm.VBLENDVPS, asm.VBLENDVPD)(mask, yes, s.register(no), to)
	return to
}

// downColumn covers rows with calls of body: unroll vectors at a time, then one
// at a time, then the rest under a mask. The body advances its own pointers.
func (s isa) downColumn(rows operand.Op, unroll int, body func(vectors int, mask reg.Register)) {
	left := copyOf(rows)
	done := label()
	if unroll > 1 {
		countDown(left, unroll*s.lanes(), func() { body(unroll, nil) })
		asm.JZ(done)
	}
	countDown(left, s.lanes(), func() { body(1, nil) })
	asm.JZ(done)
	body(1, s.lastMask(left))
	place(done)
}

// countDown runs body while n is at least step, taking step off each time. It
// leaves the zero flag set if nothing remains.
func countDown(n operand.Op, step int, body func()) {
	loop, done := label(), label()
	asm.SUBQ(imm(step), n)
	asm.JL(done)
	place(loop)
	body()
	asm.SUBQ(imm(step), n)
	asm.JGE(loop)
	place(done)
	asm.ADDQ(imm(step), n)
}

// columns addresses n columns a stride apart with few registers.
type columns struct {
	bases  []reg.GPVirtual
	stride reg.Register
}

func newColumns(first operand.Op, stride reg.Register, n int) columns {
	c := columns{[]reg.GPVirtual{copyOf(first)}, stride}
	for i := 3; i < n; i += 3 {
		next := asm.GP64()
		asm.LEAQ(c.at(i-1, 0), next)
		asm.ADDQ(stride, next)
		c.bases = append(c.bases, next)
	}
	return c
}

func (c columns) at(j, offset int) operand.Mem {
	m := operand.Mem{Base: c.bases[j/3], Disp: offset}
	if j%3 > 0 {
		m.Index, m.Scale = c.stride, uint8(j%3)
	}
	return m
}

func (c columns) advance(bytes operand.Op) {
	for _, base := range c.bases {
		asm.ADDQ(bytes, base)
	}
}

// skip moves pointer on by n strides.
func skip(pointer, stride operand.Op, n int) {
	distance := copyOf(stride)
	asm.IMUL3Q(imm(n), distance, distance)
	asm.ADDQ(distance, pointer)
}

// arg returns an argument's place on the stack, which loops use as a variable
// when registers are scarce.
func arg(name string) operand.Mem {
	basic, err := asm.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func copyOf(from operand.Op) reg.GPVirtual {
	r := asm.GP64()
	asm.MOVQ(from, r)
	return r
}

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func imm(n int) operand.Constant { return operand.U32(n) }

var labels int

func label() operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprint("l", labels))
}

// place puts a label here. avo wants an instruction between two labels.
func place(l operand.LabelRef) {
	asm.Label(string(l))
}

var tables = map[string]operand.Mem{}

// table returns read-only memory that holds words.
func table(name string, words ...uint64) operand.Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = asm.GLOBL(name, asm.RODATA|asm.NOPTR)
		for i, w := range words {
			asm.DATA(8*i, operand.U64(w))
		}
	}
	return tables[name]
}

func maskTable() operand.Mem {
	words := make([]uint64, 16)
	for i := range 8 {
		words[i] = math.MaxUint64
	}
	return table("masks", words...)
}
