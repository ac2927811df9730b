package main

import (
	"slices"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An op is the vector form of the kernel package's operation of the same name.
type op struct {
	name, routine string
	unroll        int // vectors side by side in 16 registers
	unary         func(g group, x value) value
	binary        func(g group, a, b value) value
}

// cheap is the unrolling of an operation that takes only a few instructions.
const cheap = 4

var elementwise = []op{
	{"+", "add", cheap, nil, group.add},
	{"-", "sub", cheap, nil, group.sub},
	{"⊙", "times", cheap, nil, group.mul},
	{"÷", "div", cheap, nil, group.div},
	{"<", "less", cheap, nil, comparison(less)},
	{"<=", "lessEqual", cheap, nil, comparison(lessEqual)},
	{">", "greater", cheap, nil, comparison(greater)},
	{">=", "greaterEqual", cheap, nil, comparison(greaterEqual)},
	{"==", "equal", cheap, nil, comparison(equal)},
	{"!=", "notEqual", cheap, nil, comparison(notEqual)},
	{"max", "max", cheap, nil, group.larger},
	{"min", "min", cheap, nil, group.smaller},
	{"if>0", "ifPositive", cheap, nil, gate(greater)},
	{"if>=0", "ifNotNegative", cheap, nil, gate(greaterEqual)},
	{"dtanh", "dtanh", cheap, nil, func(g group, y, x value) value { return g.mul(g.sub(g.num(1), g.mul(y, y)), x) }},
	{"dsigmoid", "dsigmoid", cheap, nil, func(g group, y, x value) value { return g.mul(g.mul(g.sub(g.num(1), y), y), x) }},
	{"keep", "keep", cheap, nil, func(g group, share, x value) value {
		return g.choose(share, notEqual, g.num(0), g.mul(share, x), nil)
	}},
	{"copy", "copy", cheap, group.inRegisters, nil},
	{"abs", "abs", cheap, group.abs, nil},
	{"sqrt", "sqrt", cheap, group.sqrt, nil},
	{"sign", "sign", cheap, func(g group, x value) value {
		return g.choose(x, less, g.num(0), g.num(-1), g.choose(x, greater, g.num(0), g.num(1), x))
	}, nil},
	{"exp", "exp", 3, group.exp, nil},
	{"expm1", "expm1", 3, group.expm1, nil},
	{"tanh", "tanh", 3, group.tanh, nil},
	{"sigmoid", "sigmoid", 3, group.sigmoid, nil},
	{"softplus", "softplus", 3, group.softplus, nil},
	{"ln", "log", 2, func(g group, x value) value { return g.log(x, g.num(0)) }, nil},
	{"log1p", "log1p", 2, group.log1p, nil},
	{"sin", "sin", 2, group.sin, nil},
	{"cos", "cos", 2, group.cos, nil},
	{"^", "pow", 1, nil, group.pow},
}

func comparison(predicate uint8) func(g group, a, b value) value {
	return func(g group, a, b value) value { return g.choose(a, predicate, b, g.num(1), nil) }
}

func gate(predicate uint8) func(g group, a, b value) value {
	return func(g group, a, b value) value { return g.mul(comparison(predicate)(g, a, g.num(0)), b) }
}

// elementwise writes op's routine and returns its name. The argument single is
// 1 or 2 if that operand has one number for each column, and otherwise 0.
func (s isa) elementwise(op op) string {
	name := s.begin(op.routine, "func(c, a, b *byte, rows, cols, cStride, aStride, bStride, single int)")
	findPool()
	var singles []int
	switch {
	case op.binary != nil:
		singles = []int{1, 2}
	case op.name == "copy":
		singles = []int{1}
	}
	for _, single := range singles {
		other := label()
		asm.CMPQ(arg("single"), imm(single))
		asm.JNE(other)
		s.overColumns(op, single)
		place(other)
	}
	s.overColumns(op, 0)
	return name
}

func (s isa) overColumns(op op, single int) {
	names := []string{"c", "a", "b"}
	if op.unary != nil {
		names = names[:2]
	}
	var tops []reg.Register
	for _, name := range names {
		tops = append(tops, copyOf(arg(name)))
	}
	// compute does some vectors of the column whose operands are at the pointers.
	compute := func(g group, pointers []reg.Register, repeated value, mask reg.Register) {
		input := func(i int) value {
			if i == single {
				return slices.Repeat(repeated, g.vectors)
			}
			if mask == nil { // left in memory, it takes up no register
				return g.each(func(k int) operand.Op { return at(pointers[i], k*s.bytes) })
			}
			return g.read(pointers[i], mask)
		}
		if op.unary != nil {
			g.write(op.unary(g, input(1)), pointers[0], mask)
		} else {
			g.write(op.binary(g, input(1), input(2)), pointers[0], mask)
		}
	}
	eachColumn := func(body func(repeated value)) {
		countDown(copyOf(arg("cols")), 1, func() {
			var repeated value
			if single > 0 {
				repeated = value{s.broadcast(at(tops[single], 0))}
			}
			body(repeated)
			for i, name := range names {
				asm.ADDQ(arg(name+"Stride"), tops[i])
			}
		})
		end()
	}
	rows := copyOf(arg("rows"))
	if op.unroll == cheap { // going down a column of one vector would cost more than the operation
		other := label()
		asm.CMPQ(rows, imm(s.lanes()))
		asm.JNE(other)
		eachColumn(func(repeated value) { compute(group{s, 1}, tops, repeated, nil) })
		place(other)
	}
	eachColumn(func(repeated value) {
		var pointers []reg.Register
		for _, top := range tops {
			pointers = append(pointers, copyOf(top))
		}
		s.downColumn(rows, min(cheap, op.unroll*s.registers()/16), func(vectors int, mask reg.Register) {
			g := group{s, vectors}
			compute(g, pointers, repeated, mask)
			for i, pointer := range pointers {
				if i == 0 || i != single {
					g.advance(pointer)
				}
			}
		})
	})
}
