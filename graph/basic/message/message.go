// Package message keeps the format of a note or an error apart from its arguments
// until it is printed.
//
// The libraries name their own settings, such as Settings.Rate, and a command would
// rather name its flags. It can reword the formats, and leave alone the arguments,
// which may hold the user's own words.
package message

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
)

// A Text is a format for [fmt.Errorf] and its arguments. Those may include other
// Texts, and errors. The zero value is empty.
type Text struct {
	format string
	args   []any
}

// New returns the Text with this format and these arguments.
func New(format string, args ...any) Text {
	if false {
		_ = fmt.Sprintf(format, args...) // lets go vet check the callers
	}
	return Text{format, args}
}

// List joins texts as [basic.List] joins words.
func List(texts []Text, conjunction string) Text {
	return joined(texts, func(verbs []string) string { return basic.List(verbs, conjunction) })
}

// Join returns the texts one after another, with a separator between them.
func Join(texts []Text, separator string) Text {
	return joined(texts, func(verbs []string) string { return strings.Join(verbs, separator) })
}

func joined(texts []Text, join func([]string) string) Text {
	args := make([]any, len(texts))
	for i, t := range texts {
		args[i] = t
	}
	return Text{join(slices.Repeat([]string{"%v"}, len(texts))), args}
}

// IsEmpty reports whether t has no format.
func (t Text) IsEmpty() bool { return t.format == "" }

// String returns t in the library's own words.
func (t Text) String() string { return t.In(context.Background()) }

// In returns t in the wording that ctx carries.
func (t Text) In(ctx context.Context) string {
	format, args := t.format, slices.Clone(t.args)
	if reword, ok := ctx.Value(wordingKey{}).(func(string) string); ok {
		format = reword(format)
	}
	for i, arg := range args {
		switch arg := arg.(type) {
		case Text:
			args[i] = arg.In(ctx)
		case error:
			args[i] = errors.New(ErrorIn(ctx, arg))
		}
	}
	return fmt.Errorf(format, args...).Error()
}

type wordingKey struct{}

// WithWording returns a context in which every format is passed through reword before
// it is printed. A library that is given the context words its notes so.
func WithWording(ctx context.Context, reword func(format string) string) context.Context {
	return context.WithValue(ctx, wordingKey{}, reword)
}

// Notes are sentences for the user, in order.
type Notes []Text

// Add appends a note.
func (n *Notes) Add(format string, args ...any) { *n = append(*n, New(format, args...)) }

// In returns the notes in the wording that ctx carries.
func (n Notes) In(ctx context.Context) (sentences []string) {
	for _, t := range n {
		sentences = append(sentences, t.In(ctx))
	}
	return sentences
}

// A textError is the error that fmt.Errorf gives for a Text.
type textError struct {
	error
	text Text
}

func (e *textError) Unwrap() error { return e.error }

// Errorf is like [fmt.Errorf], for an error that [ErrorIn] can reword.
func Errorf(format string, args ...any) error {
	return &textError{fmt.Errorf(format, args...), Text{format, args}}
}

// ErrorIn returns the text of err in the wording that ctx carries. Only the parts that
// came from [Errorf] change, however deeply they are wrapped.
func ErrorIn(ctx context.Context, err error) string {
	e, ok := errors.AsType[*textError](err)
	if !ok {
		return err.Error()
	}
	return strings.Replace(err.Error(), e.Error(), e.text.In(ctx), 1)
}
