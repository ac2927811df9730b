package algebra

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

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
	if index == "arange(N), y" {
		return "i,y_i"
	}
	if strings.Trim(index, "0123456789:,- NdKy") != "" {
		return plainText(index)
	}
	return strings.NewReplacer(":", "{:}", " ", "").Replace(index)
}
