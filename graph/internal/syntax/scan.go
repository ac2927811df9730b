package syntax

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

type tokenKind int

const (
	endToken tokenKind = iota
	numberToken
	stringToken // before names, since a string may begin with a letter, as f"…" does
	nameToken
	symbolToken
)

type token struct {
	kind tokenKind
	Span
}

// A lexicon has a pattern for each kind of token.
type lexicon [symbolToken + 1]*regexp.Regexp

var (
	blank    = regexp.MustCompile(`^(?:[\t\r\x{FEFF}\p{Zs}]|\\\r?\n|#.*)*`)
	patterns = lexicon{
		numberToken: regexp.MustCompile(`^(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`),
		nameToken:   regexp.MustCompile(`^(?:[_\p{Ll}\p{Lu}\p{Lo}][_\d\p{Ll}\p{Lu}\p{Lo}]*|\x60[^\x60\n]+\x60)`),
		stringToken: regexp.MustCompile(`^(?:'` + quotable + `'|"` + quotable + `")`),
		symbolToken: regexp.MustCompile(`^(?:(?:\*\*|[-+*/@<>=])=?|!=|\.\.\.|[&|~()\[\],.:;\n])`),
	}
)

// IsName reports whether text can be a name.
func IsName(text string) bool { return text != "" && patterns[nameToken].FindString(text) == text }

// QuoteName puts a column's name in backticks, if it needs them to be a name.
func QuoteName(name string) string {
	if IsName(name) {
		return name
	}
	return "`" + name + "`"
}

// habits are the symbols of other notations, and what to write in their place.
var habits = []struct{ symbols, cure string }{
	{"^²³", "write powers with **, as in w**2, and a transpose as X.T"},
	{"'’′ᵀ⊤", "write a transpose as X.T"},
	{"−–—‐", "it looks like a minus sign, but the keyboard's is -"},
	{"×·⋅∙∗⊙", "write * to multiply element by element, or @ for a matrix product"},
	{"÷", "write /"},
	{"`", "put one on each side of a column's name"},
	{"≤≥≠", "write <=, >= or !="},
	{"‖", "write norm(x)"},
	{"!", "for the opposite of a condition, write ~(a > 0)"},
	{"∑", "write sum(x)"},
	{"√", "write sqrt(x)"},
	{"{}", "group with ( and )"},
	{`\$`, "write NumPy, not LaTeX"},
}

// scan splits source, from an offset on, into tokens, of which the last is an endToken.
// As in Python, a line may go on inside brackets.
func (l *lexicon) scan(source string, at int) []token {
	var tokens []token
	for open := 0; ; {
		at += len(blank.FindString(source[at:]))
		t := l.token(source, at)
		switch at = t.To; t.Text() {
		case "":
			return append(tokens, t)
		case "(", "[", "{":
			open++
		case ")", "]", "}":
			open = max(0, open-1)
		case "\n":
			if open > 0 && !nextDefines.MatchString(source[at:]) {
				continue
			}
			open = 0
		}
		tokens = append(tokens, t)
	}
}

// nextDefines matches a line that ends any open bracket, so that one fault spoils only one function.
var nextDefines = regexp.MustCompile(`^[ \t]*(def|class) +[_\pL]`)

func (l *lexicon) token(source string, at int) token {
	here := Span{source, at, at, at}
	if at == len(source) {
		return token{endToken, here}
	}
	for kind := numberToken; kind <= symbolToken; kind++ {
		if text := l[kind].FindString(source[at:]); text != "" {
			here.To += len(text)
			return token{kind, here}
		}
	}
	r, _ := utf8.DecodeRuneInString(source[at:])
	for _, habit := range habits {
		if strings.ContainsRune(habit.symbols, r) {
			panic(here.Errorf("%c is not in the language: %s", r, habit.cure))
		}
	}
	panic(here.Errorf("%q is not in the language: remove it", r))
}

// quotable is a word or einsum's subscripts. Between any other quotes, as in X'X and w'w, they mean a transpose.
const quotable = `(?:\w\w+|[\w.]* ?(?:,|->)[\w,.> -]*)`
