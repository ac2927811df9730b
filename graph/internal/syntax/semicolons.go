package syntax

import "regexp"

var nextDefinition = regexp.MustCompile(`^,\s*[^\s,=()\[\]]+\s*=[^=]`)

// Semicolons turns each comma between two definitions, as in "x = [1, 2], s = 3",
// into a semicolon. Everything stays in its place, so that carets do too.
func Semicolons(text string) string {
	split, depth, defined := []byte(text), 0, false
	for i, c := range split {
		switch {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case depth != 0:
		case c == '=':
			defined = true
		case c == ';' || c == '\n':
			defined = false
		case c == ',' && defined && nextDefinition.MatchString(text[i:]):
			split[i], defined = ';', false
		}
	}
	return string(split)
}
