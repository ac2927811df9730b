package formula

import (
	"math"
	"slices"
)

// An expr is an operation in a formula. Definitions let several share an argument.
type expr struct {
	op     string // an operator, or the name of an input or a function
	args   []*expr
	number float64 // the value of a "number"
	axis   int     // for "sum", "mean" and "len"; negative counts from the last
	place

	sloped  bool // it has a derivative in w
	fragile bool // it may turn finite inputs into NaN or an infinity
}

// allAxes is the axis of a reduction to one number.
const allAxes = math.MinInt

var comparisons = []string{"<", "<=", ">", ">=", "==", "!="}

func (p place) constant(x float64) *expr {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		panic(p.errorf("%s is %v: numbers must be finite", p.quote(), x))
	}
	return &expr{op: "number", number: x, place: p}
}

// apply returns the operation op on args, in its safest form.
func (p place) apply(op string, args ...*expr) *expr {
	if x, ok := fold(op, args); ok {
		return p.constant(x)
	}
	if e := p.stabilise(op, args); e != nil {
		return e
	}
	e := &expr{op: op, args: args, axis: allAxes, place: p, sloped: op == "w"}
	for i, arg := range args {
		e.sloped = e.sloped || arg.sloped && e.slopesWith(i)
		e.fragile = e.fragile || arg.fragile || e.restricts(i)
	}
	return e
}

func (p place) along(axis int, op string, arg *expr) *expr {
	e := p.apply(op, arg)
	e.axis = axis
	return e
}

func (e *expr) is(x float64) bool { return e.op == "number" && e.number == x }

func (e *expr) isComparison() bool { return slices.Contains(comparisons, e.op) }

// slopesWith reports whether e has a derivative in its i-th argument.
func (e *expr) slopesWith(i int) bool {
	return !e.isComparison() && e.op != "sign" && e.op != "len" && (e.op != "where" || i > 0)
}

// restricts reports whether some values of e's i-th argument make e, or its
// derivative, infinite or NaN.
func (e *expr) restricts(i int) bool {
	if arg := e.args[i]; arg.op == "len" || arg.op == "number" && arg.number > 0 {
		return false
	}
	switch e.op {
	case "log", "log1p", "sqrt", "exp", "expm1":
		return true
	case "/":
		return i == 1
	case "**":
		power := e.args[1]
		return power.op != "number" || power.number < 0 || power.number != math.Trunc(power.number)
	}
	return false
}

// fold does arithmetic on plain numbers, so that x**(1/2) has a known exponent.
func fold(op string, args []*expr) (x float64, ok bool) {
	if len(args) == 0 || slices.ContainsFunc(args, func(e *expr) bool { return e.op != "number" }) {
		return 0, false
	}
	a, b := args[0].number, args[len(args)-1].number
	switch op {
	case "neg":
		return 0 - a, true
	case "+":
		return a + b, true
	case "-":
		return a - b, true
	case "*":
		return a * b, true
	case "/":
		return a / b, true
	case "**":
		return math.Pow(a, b), true
	}
	return 0, false
}

// stabilise replaces the textbook's spellings of sigmoid, softplus and the like,
// which overflow or lose their digits. It returns nil for anything else.
func (p place) stabilise(op string, args []*expr) *expr {
	neg := func(e *expr) *expr { return p.apply("neg", e) }
	switch op {
	case "neg":
		if args[0].op == "neg" {
			return args[0].args[0].movedTo(p)
		}
	case "/":
		if x := onePlus(args[1]); args[0].is(1) && x != nil && x.op == "exp" {
			return p.apply("sigmoid", neg(x.args[0]))
		}
	case "log":
		switch x := args[0]; {
		case onePlus(x) != nil:
			return p.apply("log1p", onePlus(x))
		case x.op == "-" && x.args[0].is(1):
			return p.apply("log1p", neg(x.args[1]))
		case x.op == "sigmoid":
			return neg(p.apply("softplus", neg(x.args[0])))
		}
	case "log1p":
		switch x := args[0]; {
		case x.op == "exp":
			return p.apply("softplus", x.args[0])
		case x.op == "neg" && x.args[0].op == "sigmoid":
			return neg(p.apply("softplus", x.args[0].args[0]))
		}
	case "**":
		if args[0].op == "norm" && args[1].is(2) {
			return args[0].args[0].movedTo(p)
		}
	}
	return nil
}

// onePlus returns x if e is 1 + x, and otherwise nil.
func onePlus(e *expr) *expr {
	for i, arg := range e.args {
		if e.op == "+" && arg.is(1) {
			return e.args[1-i]
		}
	}
	return nil
}

// movedTo returns a copy of e that messages will point at and quote as p.
func (e *expr) movedTo(p place) *expr {
	moved := *e
	moved.place = p
	return &moved
}
