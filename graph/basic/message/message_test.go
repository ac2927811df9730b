package message_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/graph/basic/message"
)

func inFlags(t *testing.T) context.Context {
	t.Helper()
	return message.WithWording(t.Context(), strings.NewReplacer("Settings.Rate", "--rate").Replace)
}

func TestOnlyFormatsAreReworded(t *testing.T) {
	const column = "Settings.Rate, in %d"
	var notes message.Notes
	cures := message.List([]message.Text{message.New("lower Settings.Rate"), message.New("drop %s", column)}, "or")
	notes.Add("%q varies: %v.", column, cures)

	want := []string{`"Settings.Rate, in %d" varies: lower --rate or drop Settings.Rate, in %d.`}
	if got := notes.In(inFlags(t)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := notes[0].String(), strings.Replace(want[0], "--rate", "Settings.Rate", 1); got != want {
		t.Errorf("with no wording, got %q, want %q", got, want)
	}
}

func TestAnErrorIsRewordedThroughItsWrappers(t *testing.T) {
	inner := message.Errorf("%w in %s: lower Settings.Rate", io.EOF, "Settings.Rate.csv")
	err := fmt.Errorf("%s: %w", "Settings.Rate", message.Errorf("Settings.Rate failed (%w)", fmt.Errorf("fold 2: %w", inner)))

	const want = "Settings.Rate: --rate failed (fold 2: EOF in Settings.Rate.csv: lower --rate)"
	if got := message.ErrorIn(inFlags(t), err); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := message.ErrorIn(t.Context(), err); got != err.Error() {
		t.Errorf("with no wording, got %q, want %q", got, err)
	}
	if !errors.Is(err, io.EOF) || !errors.Is(err, inner) {
		t.Error("the error does not wrap its arguments")
	}
}
