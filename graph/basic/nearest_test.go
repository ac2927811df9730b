package basic_test

import (
	"testing"

	"github.com/descent/descent/graph/basic"
)

func TestNearest(t *testing.T) {
	known := []string{"", "X", "max", "mean", "W2", "W1"}
	for _, c := range []struct {
		name     string
		maxEdits int
		want     string
	}{
		{"x", 0, "X"},
		{"meen", 1, "mean"},
		{"maen", 1, ""},
		{"maen", 2, "mean"}, // max is as near, but shorter
		{"W3", 1, "W1"},
		{"q", 2, ""},
	} {
		if got := basic.Nearest(c.name, known, c.maxEdits); got != c.want {
			t.Errorf("within %d edits of %q: got %q, want %q", c.maxEdits, c.name, got, c.want)
		}
	}
	if got := basic.Nearest("mean", nil, 2); got != "" {
		t.Errorf("got %q from no names", got)
	}
}
