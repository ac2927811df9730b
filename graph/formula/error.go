package formula

import (
	"fmt"
	"strings"
	"unicode"
)

// An Error is a fault at one place in a formula.
type Error struct {
	Formula string
	Offset  int // in bytes
	Message string

	kind error
}

// Error returns the message, and below it the line with a caret at the fault.
func (e *Error) Error() string {
	const reach = 36 // characters shown on either side of the caret
	before, after := e.Formula[:e.Offset], e.Formula[e.Offset:]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ = strings.Cut(after, "\n")
	left, right := []rune(printable(before)), []rune(printable(after))
	if len(left)+len(right) > 2*reach {
		if len(left) > reach {
			left = append([]rune("…"), left[len(left)-reach:]...)
		}
		if len(right) > reach {
			right = append(right[:reach], '…')
		}
	}
	return fmt.Sprintf("%s\n    %s%s\n    %*s^", e.Message, string(left), string(right), len(left), "")
}

// Unwrap returns [ErrShape] for a fault of shape, and otherwise nil.
func (e *Error) Unwrap() error { return e.kind }

// printable blanks the characters that would move the caret or the cursor.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

// A place is a stretch of a formula, with the spot in it that a caret points at.
type place struct {
	source       string
	from, at, to int
}

func (p place) text() string { return p.source[p.from:p.to] }

// quote returns the text in a form that is short enough for a message.
func (p place) quote() string {
	const limit = 40
	text := []rune(printable(p.text()))
	if len(text) > limit {
		text = append(text[:limit], '…')
	}
	return string(text)
}

func (p place) errorf(format string, args ...any) *Error {
	return &Error{Formula: p.source, Offset: p.at, Message: fmt.Sprintf(format, args...)}
}

func (p place) shapeErrorf(format string, args ...any) *Error {
	err := p.errorf(format, args...)
	err.kind = ErrShape
	return err
}
