package algebra

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// latexFunctions has the functions that LaTeX or custom spells in a way of its own.
var latexFunctions = map[string]string{
	"exp": `\exp`, "log": `\log`, "log2": `\log_2`, "log10": `\log_{10}`, "det": `\det`, "trace": `\operatorname{tr}`,
	"sin": `\sin`, "cos": `\cos`, "tan": `\tan`, "arctan": `\arctan`, "sinh": `\sinh`, "cosh": `\cosh`, "tanh": `\tanh`,
	"sigmoid": `\sigma`, "maximum": `\max`, "minimum": `\min`, "relu": `\operatorname{ReLU}`,
}

var latexConstants = map[string]string{"pi": `\pi`, "eye": "I", "ones": `\mathbf{1}`, "zeros": `\mathbf{0}`}

func latexFunction(t *Term) text {
	if symbol := latexConstants[t.op]; symbol != "" {
		if t.op == "ones" && t.isMatrix() {
			return text{symbol + symbol + `^{\top}`, adjacentLevel}
		}
		return text{symbol, symbolLevel}
	}
	elementwise := t.name == "" && t.op != "diag"
	args := strings.Join(mapped(t.args, func(arg *Term) string {
		if elementwise {
			return spreadIn(t, arg).string
		}
		return latex(arg).string
	}), ", ")
	name := latexFunctions[t.op]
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
	case t.op == "call":
		name = plainText(t.name)
	case name == "":
		name = `\operatorname{` + strings.ReplaceAll(t.op, "_", `\_`) + "}"
	}
	if t.name == hasAxis && t.op != "call" && t.axis() != AllAxes {
		name += `_{\text{` + []string{"columns", "rows"}[t.axis()] + "}}"
	}
	return text{name + bracket("(", args, ")"), scriptLevel}
}

var (
	greekNames = strings.Fields(`alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau
		upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega`)
	greekLetters = []rune("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ")

	subscripted = regexp.MustCompile(`^(\pL+)([0-9]+|_[\pL0-9]+)$`)
	latexEscape = strings.NewReplacer(
		`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
		"^", `\textasciicircum{}`, "~", `\textasciitilde{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`)
)

// LaTeXName writes a name as a symbol if it is one, such as W1, theta or x_old,
// and otherwise as text.
func LaTeXName(name string) string {
	if parts := subscripted.FindStringSubmatch(name); parts != nil && symbol(parts[1]) != "" {
		return symbol(parts[1]) + "_{" + LaTeXName(strings.TrimPrefix(parts[2], "_")) + "}"
	}
	if s := symbol(name); s != "" {
		return s
	}
	return plainText(name)
}

// symbol returns a letter or some digits as mathematics, and "" for anything else.
func symbol(name string) string {
	letters := []rune(name)
	switch {
	case slices.Contains(greekNames, name):
		return `{\` + name + "}"
	case len(letters) == 1 && slices.Contains(greekLetters, letters[0]):
		return symbol(greekNames[slices.Index(greekLetters, letters[0])])
	case len(name) == 1 && unicode.IsLetter(letters[0]), strings.Trim(name, "0123456789") == "":
		return name
	}
	return ""
}

// plainText keeps any name from being read as a command.
func plainText(name string) string {
	var out strings.Builder
	for _, r := range name {
		switch {
		case slices.Contains(greekLetters, r): // which pdfLaTeX has only in mathematics
			out.WriteString("$" + symbol(string(r)) + "$")
		case unicode.IsPrint(r):
			out.WriteString(latexEscape.Replace(string(r)))
		default:
			out.WriteByte(' ')
		}
	}
	return `\text{` + out.String() + "}"
}

// latexSubscript writes an index, which is NumPy's and so counts from 0.
func latexSubscript(index string) string {
	if strings.Trim(index, "0123456789:,- ") != "" {
		return plainText(index)
	}
	return strings.NewReplacer(":", "{:}", " ", "").Replace(index)
}
