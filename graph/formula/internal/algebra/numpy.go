package algebra

import (
	"fmt"
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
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
		if t.args[0].leadsWithBool() { // which NumPy cannot negate
			return text{"-1.0 * " + arg(0, productLevel), productLevel}
		}
		return text{"-" + arg(0, productLevel), productLevel}
	case "float":
		return text{"1.0 * " + arg(0, productLevel), productLevel}
	case "plus":
		return text{joinSummands(t.args, func(u *Term) string { return numPyAt(productLevel, u) }), sumLevel}
	case "times":
		return numPyProduct(t)
	case "over":
		if t.args[0].op == "number" && t.args[1].isPlainNumber() {
			return text{arg(0, atomLevel) + "/" + arg(1, powerLevel), productLevel}
		}
		return text{arg(0, productLevel) + " / " + arg(1, powerLevel), productLevel}
	case "or":
		return text{strings.Join(mapped(t.args, func(u *Term) string { return numPyAt(sumLevel, u) }), " | "), comparisonLevel}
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
		case i == 0:
			out.WriteString(write(t))
		case t.op == "neg":
			out.WriteString(" - " + write(t.args[0]))
		default:
			out.WriteString(" + " + write(t))
		}
	}
	return out.String()
}

func (t *Term) leadsWithBool() bool {
	return t.isBool() || slices.Contains([]string{"times", "over", "@"}, t.op) && t.args[0].leadsWithBool()
}

// numPyProduct leaves the brackets off a leading fraction, and off a matrix
// product that only scalars multiply.
func numPyProduct(t *Term) text {
	parts := make([]string, len(t.args))
	for i, f := range t.args {
		level := powerLevel
		if i == 0 && f.op == "over" || f.op == "@" && i == len(t.args)-1 && all(t.args[:i], (*Term).isScalar) {
			level = productLevel
		}
		parts[i] = numPyAt(level, f)
	}
	return text{strings.Join(parts, " * "), productLevel}
}

// withAxis writes a vector with a new axis, which a reduction can keep instead.
func withAxis(vector *Term, axis int, index string) text {
	if vector.hasAxis() && vector.axis() == axis {
		return text{strings.TrimSuffix(numPyCall(vector), ")") + ", keepdims=True)", atomLevel}
	}
	return text{numPyAt(atomLevel, vector) + index, atomLevel}
}

func numPyCall(t *Term) string {
	if t.op == "call" {
		return fill(t, func(s string) string { return s }, func(arg *Term, indexed bool) string {
			return numPyAt(atomLevel*basic.OneIf(indexed), arg)
		})
	}
	args := strings.Join(mapped(t.args, func(arg *Term) string { return numPy(arg).string }), ", ")
	switch {
	case t.op == "array":
		return "array(" + numPyList(t) + ")"
	case t.op == "mean": // whose count is for LaTeX
		return "mean" + strings.TrimPrefix(numPyCall(&Term{op: "sum", name: alongAxis, args: t.args[:1], number: t.number}), "sum")
	case t.op == "diagonal":
		return "diag(" + args + ")"
	case t.op == "reshape" && len(t.shape) == 1:
		return "ravel(" + numPy(t.args[0]).string + ")"
	case t.op == "reshape":
		return fmt.Sprintf("reshape(%s, (%s, %s))", numPy(t.args[0]).string, numPy(t.args[1]).string, numPy(t.args[2]).string)
	case t.op == "concatenate" && t.axis() == 0:
		args = "[" + args + "]"
	case t.op == "concatenate":
		args = "[" + args + "], axis=1"
	case t.op == "logdet":
		return "slogdet(" + args + ")[1]"
	case t.op == "detsign":
		return "slogdet(" + args + ")[0]"
	case (t.op == "ones" || t.op == "zeros") && len(t.args) > 1:
		args = "(" + args + ")"
	case t.hasAxis() && t.axis() != AllAxes:
		args += fmt.Sprint(", axis=", t.axis())
	case t.hasAxis() && len(t.shape) == 2: // the language does not guess for a softmax
		args += ", axis=None"
	}
	return t.op + "(" + args + ")"
}

// fill writes a call by its format.
func fill(call *Term, words func(string) string, argument func(arg *Term, indexed bool) string) string {
	between := strings.Split(call.name, "%s")
	parts := []string{words(between[0])}
	for i, arg := range call.args {
		parts = append(parts, argument(arg, strings.HasPrefix(between[i+1], "[")), words(between[i+1]))
	}
	return strings.Join(parts, "")
}

func numPyList(t *Term) string {
	if t.op != "array" {
		return numPy(t).string
	}
	return "[" + strings.Join(mapped(t.args, numPyList), ", ") + "]"
}
