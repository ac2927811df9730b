package syntax_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/graph/internal/syntax"
)

func TestAWordingChangesTheCureAndNotTheFormula(t *testing.T) {
	kind := errors.New("a kind of fault")
	span := syntax.Span{Source: "1 + formula.Param", From: 4, At: 4, To: 17}
	fault := syntax.OfKind(kind, span.Errorf("unknown name %s: %v", span.Quote(), message.New("use formula.Param")))
	if want := "unknown name formula.Param: use formula.Param"; fault.Message != want || !errors.Is(fault, kind) {
		t.Errorf("got %q, want %q and a match for its kind", fault.Message, want)
	}

	ctx := message.WithWording(t.Context(), strings.NewReplacer("formula.Param", "--param").Replace)
	const want = "the loss: unknown name formula.Param: use --param\n    1 + formula.Param\n        ^"
	if got := message.ErrorIn(ctx, fmt.Errorf("the loss: %w", fault)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
