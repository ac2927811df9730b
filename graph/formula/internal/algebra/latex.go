package algebra

import (
	"math"
	"slices"
	"strings"
)

// latexLine is the weight that fits a line of an article.
const latexLine = 18

// LaTeX returns p for the right side of an equation in amsmath's align. A long
// sum goes on over several lines.
func (p Phrase) LaTeX() string {
	t := p.term
	if t.op != "plus" {
		return latex(t).string
	}
	var lines []string
	for from, to := 0, 1; from < len(t.args); to++ {
		if to < len(t.args) && totalWeight(t.args[from:to+1]) <= latexLine {
			continue
		}
		line := latexSum(t, t.args[from:to])
		if from > 0 && t.args[from].op != "neg" {
			line = "+ " + line
		}
		lines, from = append(lines, line), to
	}
	return strings.Join(lines, ` \\`+"\n"+`  &\quad {}`)
}

// In LaTeX the product of matrices, or by a scalar, binds more tightly than ⊙.
const (
	hadamardLevel = productLevel
	adjacentLevel = powerLevel
	scriptLevel   = atomLevel // it has a superscript or a subscript, or is a function's value
	symbolLevel   = atomLevel + 1
)

// bracket grows only around what is tall, as authors do it.
func bracket(open, inside, closing string) string {
	if slices.ContainsFunc([]string{`\frac`, `\sum`, `\prod`, `\begin`}, func(tall string) bool { return strings.Contains(inside, tall) }) {
		return `\left` + open + inside + `\right` + closing
	}
	return open + inside + closing
}

func (t text) at(level int) string {
	if t.level < level {
		return bracket("(", t.string, ")")
	}
	return t.string
}

func (t text) raised(superscript string) text {
	return text{t.at(symbolLevel) + "^{" + superscript + "}", scriptLevel}
}

func latex(t *Term) text {
	arg := func(i int) text { return spreadIn(t, t.args[i]) }
	switch t.op {
	case "variable", "size", "named":
		return text{LaTeXName(t.name), symbolLevel}
	case "number":
		if math.IsInf(t.number, 0) {
			return text{`\infty`, symbolLevel}
		}
		if mantissa, exponent, ok := strings.Cut(digits(t.number), "e"); ok {
			return latexScientific(mantissa, exponent)
		}
		return text{digits(t.number), symbolLevel}
	case "float", "column", "ravel":
		return latex(t.args[0])
	case "neg":
		return text{"-" + arg(0).at(hadamardLevel), sumLevel}
	case "plus":
		return text{latexSum(t, t.args), sumLevel}
	case "times":
		return latexProduct(t, t.args)
	case "over":
		return latexFraction(t)
	case "power":
		return latexPower(t)
	case "T", "row":
		return latex(t.args[0]).raised(`\top`)
	case "inv":
		return latex(t.args[0]).raised("-1")
	case "solve":
		return text{latex(t.args[0]).raised("-1").string + " " + latex(t.args[1]).at(scriptLevel), adjacentLevel}
	case "concatenate":
		parts := mapped(t.args, func(part *Term) string { return latex(part).string })
		return bmatrix(strings.Join(parts, []string{` \\ `, " & "}[t.axis()]))
	case "@":
		return latexMatMul(t)
	case "outer":
		return text{latex(t.args[0]).at(adjacentLevel) + `\,` + latex(t.args[1]).raised(`\top`).string, adjacentLevel}
	case "index":
		return latexIndex(t)
	case "array":
		return latexList(t)
	case "where":
		return text{`\begin{cases} ` + arg(1).string + ` & \text{if } ` + latexCondition(t.args[0]) +
			` \\ ` + arg(2).string + ` & \text{otherwise} \end{cases}`, comparisonLevel}
	case "sum", "mean":
		return latexTotal(t)
	}
	if t.isMask() || t.op == "or" {
		return text{`\mathbf{1}` + bracket("[", latexCondition(t), "]"), scriptLevel}
	}
	return latexFunction(t)
}

func latexScientific(mantissa, exponent string) text {
	sign := strings.TrimPrefix(exponent[:1], "+")
	power := "10^{" + sign + strings.TrimLeft(exponent[1:], "0") + "}"
	if mantissa == "1" {
		return text{power, scriptLevel}
	}
	return text{mantissa + ` \cdot ` + power, adjacentLevel}
}

// spreadIn writes out what NumPy does unasked: it repeats a column or a vector
// to fill the matrix that is made of it.
func spreadIn(whole, t *Term) text {
	switch {
	case !whole.isMatrix() || t.isMatrix() || t.isScalar():
		return latex(t)
	case t.runsAlong(0, 2):
		return text{latex(t).at(adjacentLevel) + `\,\mathbf{1}^{\top}`, adjacentLevel}
	case len(t.shape) == 1:
		return text{`\mathbf{1}\,` + latex(t).raised(`\top`).string, adjacentLevel}
	}
	return text{`\mathbf{1}\,` + latex(t).at(adjacentLevel), adjacentLevel}
}

func latexSum(whole *Term, summands []*Term) string {
	return joinSummands(summands, func(t *Term) string {
		if t.op == "neg" {
			return "-" + spreadIn(whole, t.args[0]).at(hadamardLevel)
		}
		return spreadIn(whole, t).at(hadamardLevel)
	})
}

func latexProduct(whole *Term, factors []*Term) text {
	if len(factors) == 1 {
		return spreadIn(whole, factors[0])
	}
	var out strings.Builder
	level, afterArray := adjacentLevel, false
	arrays := len(slices.DeleteFunc(slices.Clone(factors), (*Term).isScalar))
	for i, f := range factors {
		written := spreadIn(whole, f)
		part := written.at(adjacentLevel)
		switch {
		case !f.isScalar() && arrays > 1:
			part = written.at(scriptLevel)
		case i == len(factors)-1 && f.isScalar() && f.isTotal(): // Σ runs to the end
			part, level = written.string, min(level, written.level)
		}
		switch {
		case i == 0:
		case afterArray && !f.isScalar():
			out.WriteString(` \odot `)
			level = hadamardLevel
		case '0' <= part[0] && part[0] <= '9' || strings.HasPrefix(part, `\frac`):
			out.WriteString(` \cdot `)
		default:
			out.WriteString(`\,`)
		}
		out.WriteString(part)
		afterArray = afterArray || !f.isScalar()
	}
	return text{out.String(), level}
}

func (t *Term) isTotal() bool { return t.op == "sum" || t.op == "mean" }

// latexFraction keeps arrays and sums off the top of a scalar: (1/N) XᵀX.
func latexFraction(t *Term) text {
	frac := func(above, below string) string { return `\frac{` + above + "}{" + below + "}" }
	top, bottom := t.args[0], t.args[1]
	factors := []*Term{top}
	if top.op == "times" {
		factors = top.args
	}
	large := slices.IndexFunc(factors, func(f *Term) bool { return !f.isScalar() || f.isTotal() })
	if large < 0 || !bottom.isScalar() {
		return text{frac(spreadIn(t, top).string, spreadIn(t, bottom).string), adjacentLevel}
	}
	above := "1"
	if large > 0 {
		above = latexProduct(bottom, factors[:large]).string
	}
	return scaled(frac(above, latex(bottom).string), latexProduct(t, factors[large:]))
}

func scaled(scale string, t text) text {
	if strings.HasPrefix(t.string, `\frac`) {
		scale += ` \cdot`
	}
	if t.level < hadamardLevel {
		return text{scale + " " + t.at(adjacentLevel), adjacentLevel}
	}
	return text{scale + " " + t.string, min(t.level, adjacentLevel)}
}

// latexPower marks the power of each element, which is not that of a matrix.
func latexPower(t *Term) text {
	base, exponent := spreadIn(t, t.args[0]), spreadIn(t, t.args[1])
	if t.args[0].isScalar() {
		return base.raised(exponent.string)
	}
	return base.raised(`\odot ` + exponent.at(adjacentLevel))
}

func latexMatMul(t *Term) text {
	x, y := t.args[0], t.args[1]
	left := latex(x)
	if len(x.shape) == 1 && (x.op != "@" || len(x.args[0].shape) == 2) {
		left = left.raised(`\top`)
	}
	right := latex(y).at(scriptLevel)
	space := " "
	if strings.Contains(left.string, `\text`) || strings.HasPrefix(right, `\text`) { // which would run together
		space = `\,`
	}
	return text{left.at(adjacentLevel) + space + right, adjacentLevel}
}

func latexIndex(t *Term) text {
	x, index := latex(t.args[0]), "{"+latexSubscript(t.name)+"}"
	if t.args[0].op == "eye" && len(t.shape) == 1 {
		return text{`\mathbf{e}_` + index, symbolLevel}
	}
	if strings.Contains(x.string, "_") && x.level == symbolLevel { // a second subscript is an error
		x.level = scriptLevel
	}
	return text{x.at(symbolLevel) + "_" + index, symbolLevel}
}

func latexList(t *Term) text {
	rows := mapped(t.args, func(row *Term) string {
		switch {
		case row.op == "array":
			return strings.Join(mapped(row.args, func(element *Term) string { return latex(element).string }), " & ")
		case row.isScalar():
			return latex(row).string
		}
		return latex(row).raised(`\top`).string
	})
	return bmatrix(strings.Join(rows, ` \\ `))
}

func bmatrix(rows string) text {
	return text{`\begin{bmatrix} ` + rows + ` \end{bmatrix}`, symbolLevel}
}

var latexComparisons = map[string]string{"<": "<", ">": ">", "<=": `\le`, ">=": `\ge`, "==": "=", "!=": `\ne`}

func latexCondition(t *Term) string {
	switch {
	case t.isMask():
		return spreadIn(t, t.args[0]).at(sumLevel) + " " + latexComparisons[t.op] + " " + spreadIn(t, t.args[1]).at(sumLevel)
	case t.op == "or":
		return "(" + strings.Join(mapped(t.args, latexCondition), ` \text{ or } `) + ")"
	case t.op == "times":
		return strings.Join(mapped(t.args, latexCondition), ` \text{ and } `)
	}
	return latex(t).at(sumLevel) + ` \ne 0`
}
