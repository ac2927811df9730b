package algebra

import (
	"fmt"
	"strings"
)

// The levels of precedence, loosest first.
const (
	comparisonLevel = iota
	sumLevel
	productLevel
	powerLevel
	atomLevel
)

// A text is a phrase as printed, with the level of its loosest operator.
type text struct {
	string
	level int
}

// NumPy returns p in the language of formulas.
func (p Phrase) NumPy() string { return numPy(p.term).string }

// numPyAt puts t in parentheses if it binds more loosely than level.
func numPyAt(level int, t *Term) string {
	printed := numPy(t)
	if printed.level < level {
		return "(" + printed.string + ")"
	}
	return printed.string
}

func numPy(t *Term) text {
	arg := func(i, level int) string { return numPyAt(level, t.args[i]) }
	switch t.op {
	case "variable", "size", "named":
		return text{t.name, atomLevel}
	case "pi":
		return text{"pi", atomLevel}
	case "number":
		return text{digits(t.number), atomLevel}
	case "neg":
		return text{"-" + arg(0, productLevel), productLevel}
	case "float":
		return text{"1.0 * " + arg(0, productLevel), productLevel}
	case "plus":
		return text{joinSummands(t.args, func(u *Term) string { return numPyAt(productLevel, withoutFloat(u, t)) }), sumLevel}
	case "times":
		return numPyProduct(t)
	case "over":
		if t.args[0].op == "number" && t.args[1].isPlainNumber() {
			return text{arg(0, atomLevel) + "/" + arg(1, powerLevel), productLevel}
		}
		return text{arg(0, productLevel) + " / " + arg(1, powerLevel), productLevel}
	case "power":
		return text{arg(0, atomLevel) + "**" + arg(1, atomLevel), powerLevel}
	case "@":
		if t.args[0].op == "@" {
			return text{arg(0, productLevel) + " @ " + arg(1, powerLevel), productLevel}
		}
		return text{arg(0, powerLevel) + " @ " + arg(1, powerLevel), productLevel}
	case "T":
		return text{arg(0, atomLevel) + ".T", atomLevel}
	case "index":
		return text{arg(0, atomLevel) + "[" + t.name + "]", atomLevel}
	case "column":
		return withAxis(t.args[0], 1, "[:, None]")
	case "row":
		return withAxis(t.args[0], 0, "[None, :]")
	}
	if t.isMask() {
		return text{arg(0, sumLevel) + " " + t.op + " " + arg(1, sumLevel), comparisonLevel}
	}
	return text{numPyCall(t), atomLevel}
}

func (t *Term) isPlainNumber() bool {
	return t.op == "number" || t.op == "size" || t.op == "times" && all(t.args, (*Term).isPlainNumber)
}

func joinSummands(summands []*Term, write func(*Term) string) string {
	var out strings.Builder
	for i, t := range summands {
		switch {
		case t.op == "neg" && i == 0:
			out.WriteString("-" + write(t.args[0]))
		case t.op == "neg":
			out.WriteString(" - " + write(t.args[0]))
		case i == 0:
			out.WriteString(write(t))
		default:
			out.WriteString(" + " + write(t))
		}
	}
	return out.String()
}

// withoutFloat drops the 1.0 of a mask that is subtracted from something else.
func withoutFloat(t, sum *Term) *Term {
	first := sum.args[0]
	if t.op == "float" && first != t && first.op != "neg" && !first.isBool() {
		return t.args[0]
	}
	return t
}

// numPyProduct leaves the brackets off a leading fraction, and off a matrix
// product that only scalars multiply.
func numPyProduct(t *Term) text {
	parts := make([]string, len(t.args))
	for i, f := range t.args {
		level := powerLevel
		if i == 0 && f.op == "over" || f.op == "@" && i == len(t.args)-1 && all(t.args[:i], (*Term).Scalar) {
			level = productLevel
		}
		parts[i] = numPyAt(level, f)
	}
	return text{strings.Join(parts, " * "), productLevel}
}

// withAxis writes a vector with a new axis, which a reduction can keep instead.
func withAxis(vector *Term, axis int, index string) text {
	if vector.name == hasAxis && len(vector.args) == 1 && vector.op != "named" && vector.axis() == axis {
		return text{strings.TrimSuffix(numPyCall(vector), ")") + ", keepdims=True)", atomLevel}
	}
	return text{numPyAt(atomLevel, vector) + index, atomLevel}
}

func numPyCall(t *Term) string {
	args := strings.Join(mapped(t.args, func(arg *Term) string { return numPy(arg).string }), ", ")
	switch {
	case t.op == "array":
		return "array(" + numPyList(t) + ")"
	case t.op == "call":
		return t.name + "(" + args + ")"
	case t.op == "logdet":
		return "slogdet(" + args + ")[1]"
	case t.op == "detsign":
		return "slogdet(" + args + ")[0]"
	case (t.op == "ones" || t.op == "zeros") && len(t.args) > 1:
		args = "(" + args + ")"
	case t.name == hasAxis && t.axis() != AllAxes:
		args += fmt.Sprint(", axis=", t.axis())
	}
	return t.op + "(" + args + ")"
}

func numPyList(t *Term) string {
	if t.op != "array" {
		return numPy(t).string
	}
	return "[" + strings.Join(mapped(t.args, numPyList), ", ") + "]"
}
