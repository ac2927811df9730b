package syntax

import (
	"strings"
	"unicode"

	"github.com/descent/descent/graph/basic/message"
)

// A Span is the bytes From up to To of a formula. A caret points at At.
type Span struct {
	Source       string
	From, At, To int
}

// Text returns the span as it was typed.
func (s Span) Text() string { return s.Source[s.From:s.To] }

// Quote returns the text in a form that is short enough for a message.
func (s Span) Quote() string {
	const limit = 40
	text := []rune(Printable(s.Text()))
	if len(text) > limit {
		text = append(text[:limit], '…')
	}
	return string(text)
}

// Errorf returns an error that points at the span.
func (s Span) Errorf(format string, args ...any) *Error {
	cause := message.Errorf(format, args...)
	return &Error{Formula: s.Source, Offset: s.At, Message: cause.Error(), cause: cause}
}

// Printable blanks the characters that would move the caret or the cursor.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
