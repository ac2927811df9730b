package syntax

import (
	"errors"
	"fmt"
	"strings"
)

// An Error is a fault at one place in a formula.
type Error struct {
	Formula string
	Offset  int // in bytes
	Message string

	cause error // has the text of Message, in a form that [message.ErrorIn] can reword
	kind  error
}

// Error returns the message, and below it the line with a caret at the fault.
func (e *Error) Error() string {
	const reach = 36 // characters shown on either side of the caret
	before, after := e.Formula[:e.Offset], e.Formula[e.Offset:]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ = strings.Cut(after, "\n")
	left, right := []rune(Printable(before)), []rune(Printable(after))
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

// Unwrap returns an error that matches the kind of fault, if it has one.
func (e *Error) Unwrap() error { return errors.Join(e.cause, e.kind) }

// OfKind makes e match kind, and returns e.
func OfKind(kind error, e *Error) *Error {
	e.kind = kind
	return e
}

// Recover turns a panic with an *Error into *err. It must be deferred.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		panic(cause)
	}
}
