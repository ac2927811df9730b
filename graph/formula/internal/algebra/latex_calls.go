package algebra

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// latexFunctions has the functions that LaTeX or custom spells in a way of its own.
var latexFunctions = map[string]string{
	"exp": `\exp`, "log": `\log`, "log2": `\log_2`, "log10": `\log_{10}`, "det": `\det`, "trace": `\operatorname{tr}`,
	"sin": `\sin`, "cos": `\cos`, "tan": `\tan`, "arctan": `\arctan`, "sinh": `\sinh`, "cosh": `\cosh`, "tanh": `\tanh`,
	"sigmoid": `\sigma`, "maximum": `\max`, "minimum": `\min`, "relu": `\operatorname{ReLU}`,
}

var latexConstants = map[string]string{"pi": `\pi`, "eye": "I", "ones": `\mathbf{1}`, "zeros": `\mathbf{0}`}

// plainName leaves out the names of custom ops that LaTeX might take for commands.
var plainName = regexp.MustCompile(`^\w+$`)

func latexOperator(function string) string {
	return cmp.Or(latexFunctions[function], `\operatorname{`+strings.ReplaceAll(function, "_", `\_`)+"}")
}

func latexFunction(t *Term) text {
	if symbol := latexConstants[t.op]; symbol != "" {
		if t.op == "ones" && t.isMatrix() {
			return text{symbol + symbol + `^{\top}`, adjacentLevel}
		}
		return text{symbol, symbolLevel}
	}
	if t.op == "call" {
		return latexCall(t)
	}
	elementwise := t.name == "" && !slices.Contains([]string{"diag", "reshape"}, t.op)
	args := strings.Join(mapped(t.args, func(arg *Term) string {
		if elementwise {
			return spreadIn(t, arg).string
		}
		return latex(arg).string
	}), ", ")
	name := latexOperator(t.op)
	switch {
	case t.op == "sqrt":
		return text{`\sqrt{` + args + "}", scriptLevel}
	case t.op == "abs":
		return text{bracket(`\lvert `, args, `\rvert`), symbolLevel}
	case t.op == "norm" && t.axis() == AllAxes:
		return text{latexNorm(t.args[0]), symbolLevel}
	case t.op == "max" || t.op == "min" || t.op == "prod":
		return overAxis(`\`+t.op, t)
	case t.op == "logdet":
		return text{`\log` + bracket(`\lvert `, `\det`+bracket("(", args, ")"), `\rvert`), adjacentLevel}
	case t.op == "log1p":
		name, args = `\log`, "1 + "+latex(t.args[0]).at(hadamardLevel)
	case t.op == "detsign":
		name = `\operatorname{sign}\det`
	case t.op == "diagonal":
		name = `\operatorname{diag}`
	}
	if t.hasAxis() && t.axis() != AllAxes {
		name += `_{\text{` + []string{"columns", "rows"}[t.axis()] + "}}"
	}
	return text{name + bracket("(", args, ")"), scriptLevel}
}

// latexCall writes a function that is known only by its format.
func latexCall(t *Term) text {
	if index, ok := strings.CutPrefix(t.name, "%s["); ok {
		return latexIndex(&Term{name: strings.TrimSuffix(index, "]"), args: t.args})
	}
	if name, ok := strings.CutSuffix(t.name, "(%s)"); ok && plainName.MatchString(name) {
		return text{latexOperator(name) + bracket("(", latex(t.args[0]).string, ")"), scriptLevel}
	}
	return text{fill(t, plainText, func(arg *Term, _ bool) string { return latex(arg).string }), scriptLevel}
}

// latexTotal writes a sum or a mean: along an axis as a product with ones, of
// squares as a norm, and otherwise with Σ.
func latexTotal(t *Term) text {
	x := t.args[0]
	var total text
	switch {
	case t.axis() == 0:
		total = text{latex(x).raised(`\top`).string + ` \mathbf{1}`, adjacentLevel}
	case t.axis() == 1:
		total = text{latex(x).at(adjacentLevel) + `\,\mathbf{1}`, adjacentLevel}
	case x.op == "power" && x.args[1].is(2):
		total = text{latexNorm(x.args[0]) + "^{2}", scriptLevel}
	default:
		total = overAxis(`\sum`, t)
	}
	if t.op == "sum" {
		return total
	}
	return scaled(`\frac{1}{`+latex(t.args[1]).string+"}", total)
}

// overAxis writes a large operator that runs over the elements, rows or columns of t's argument.
func overAxis(operator string, t *Term) text {
	bound, index := "i", "i"
	switch {
	case t.axis() == 0:
		index = "i,:"
	case t.axis() == 1:
		bound, index = "j", ":,j"
	case t.args[0].isMatrix():
		bound, index = "i,j", "ij"
	}
	x := latex(t.args[0])
	if x.level < symbolLevel || strings.Contains(x.string, "_") {
		x.string = bracket("[", x.string, "]")
	}
	return text{operator + "_{" + bound + "} " + x.string + "_{" + index + "}", hadamardLevel}
}

func latexNorm(x *Term) string {
	norm := bracket(`\lVert `, latex(x).string, `\rVert`)
	if x.isMatrix() {
		return norm + "_F"
	}
	return norm
}
