package formula

import "slices"

// stabilise replaces the textbook's spellings of sigmoid, softmax and the like,
// which overflow or lose their digits. It returns nil for any other call.
func (b *builder) stabilise(name string, args []*expr) *expr {
	switch x := args[0]; name {
	case "neg":
		if x.function == "neg" {
			return x.args[0]
		}
	case "/":
		return b.stableQuotient(x, args[1])
	case "log":
		return b.stableLog(x)
	case "log1p":
		if x.function == "exp" {
			return b.call("softplus", x.args[0])
		}
		if x.function == "neg" && x.args[0].function == "sigmoid" {
			return b.negate(b.call("softplus", x.args[0].args[0]))
		}
	case "logaddexp":
		if x.is(0) {
			return b.call("softplus", args[1])
		}
		if args[1].is(0) {
			return b.call("softplus", x)
		}
	case "**":
		if x.function == "norm" && args[1].is(2) && isEuclidean(x.args[1]) {
			return b.call("sum", b.call("**", x.args[0], args[1]), x.args[2], x.args[3])
		}
	}
	return nil
}

// negate is -x, for a condition too.
func (b *builder) negate(x *expr) *expr {
	if x.boolean {
		x = b.call("float", x)
	}
	return b.call("neg", x)
}

func (b *builder) stableQuotient(top, bottom *expr) *expr {
	if odds := onePlus(bottom); odds != nil && odds.function == "exp" {
		switch {
		case top.is(1):
			return b.call("sigmoid", b.negate(odds.args[0]))
		case top == odds:
			return b.call("sigmoid", odds.args[0])
		}
	}
	if axis := b.normalises(bottom, top); axis != nil && top.function == "exp" {
		return b.call("softmax", top.args[0], axis)
	}
	return nil
}

// normalises returns the axis along which x / total adds up to 1, or nil.
func (b *builder) normalises(total, x *expr) *expr {
	sum := total
	if total.function == "index" && !slices.ContainsFunc(total.args[1].items, picksPart) { // as by [:, None]
		sum = total.args[0]
	}
	if sum.function != "sum" || sum.args[0] != x || len(total.shape) > len(x.shape) {
		return nil
	}
	if !slices.Equal(total.shape.padded(len(x.shape)), x.shape.collapsed(b.axes(x, sum.args[1]))) {
		return nil
	}
	return sum.args[1]
}

func (b *builder) stableLog(x *expr) *expr {
	if rest := onePlus(x); rest != nil {
		return b.call("log1p", rest)
	}
	switch args := x.args; x.function {
	case "-":
		if args[0].is(1) {
			return b.call("log1p", b.negate(args[1]))
		}
	case "+":
		if args[0].function == "exp" && args[1].function == "exp" {
			return b.call("logaddexp", args[0].args[0], args[1].args[0])
		}
	case "sigmoid":
		return b.negate(b.call("softplus", b.negate(args[0])))
	case "cosh":
		return b.call("logcosh", args[0])
	case "softmax":
		return b.call("log_softmax", args...)
	case "index":
		if args[0].function == "softmax" {
			return b.call("index", b.call("log", args[0]), args[1])
		}
	case "sum":
		return b.stableLogSum(args[0], args[1], args[2])
	case "det":
		return b.call("+", b.call("logdet", args[0]), b.call("log", b.call("detsign", args[0]))) // NaN if it is negative
	}
	return nil
}

func (b *builder) stableLogSum(x, axis, keepDims *expr) *expr {
	if x.function == "exp" {
		return b.call("logsumexp", x.args[0], axis, keepDims)
	}
	if x.function != "*" || len(x.shape) != 2 || !axis.is(1) && !axis.is(-1) {
		return nil
	}
	for i, p := range x.args { // the probability of each row's own class
		if p.function == "softmax" && x.args[1-i] == b.oneHot && p.shape.fits(x.shape) {
			return b.call("sum", b.call("where", b.oneHot, b.call("log", p), b.number(0)), axis, keepDims)
		}
	}
	return nil
}

// onePlus returns x if e is 1 + x, and otherwise nil.
func onePlus(e *expr) *expr {
	for i, arg := range e.args {
		if e.function == "+" && arg.is(1) {
			return e.args[1-i]
		}
	}
	return nil
}
