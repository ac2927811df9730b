package syntax_test

import (
	"strings"
	"testing"

	"github.com/descent/descent/graph/internal/syntax"
)

// outline writes a tree with the character under each caret, and leaves as typed.
func outline(n *syntax.Node) string {
	switch {
	case n == nil:
		return "_"
	case len(n.Args) == 0:
		return n.Text()
	}
	parts := []string{n.Source[n.At : n.At+1]}
	for _, arg := range n.Args {
		parts = append(parts, outline(arg))
	}
	return "{" + strings.Join(parts, " ") + "}"
}

func TestTrees(t *testing.T) {
	for text, want := range map[string]string{
		"2/N * X.T @ (X @ w - y)":       "_ {@ {* {/ 2 N} {T X}} {- {- {@ X w} y}}}",
		"-a**-b":                        "_ {- {* a {- b}}}",
		"~a & b | c < d":                "_ {< {| {& {~ a} b} c} d}",
		"np.linalg.norm(A, 'fro')":      "_ {n A 'fro'}",
		"dS.sum(axis=(0, 1))":           "_ {s dS {( 0 1}}",
		"N, d = X.shape":                "{, N d} {s X}",
		"S[range(N), y] -= 1 # the hit": "{[ S {r N} y} 1",
		"x[1:, ::-1, None, ...]":        "_ {[ x {: 1 _ _} {: _ _ {- 1}} None ...}",
		"import numpy as np\n[[1], []]": "_ {[ {[ 1} []}",
	} {
		statements, err := syntax.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		s := statements[0]
		if got := outline(s.Target) + " " + outline(s.Value); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
		syntax.Walk(s.Value, func(n *syntax.Node) {
			if n.Kind == syntax.Slice || n.Op == "..." {
				return
			}
			if again, err := syntax.Parse(n.Text()); err != nil || outline(again[0].Value) != outline(n) {
				t.Errorf("%s: the span %q is not its node's text: %v", text, n.Text(), err)
			}
		})
	}
}
