package syntax_test

import (
	"os"
	"strings"
	"testing"

	"github.com/descent/descent/graph/internal/syntax"
)

func TestAFaultSpoilsOnlyItsStatement(t *testing.T) {
	file := syntax.ParseFile("def f():\n    x = (1 +\ndef g(1):\n    pass\ny = 2\n")
	if len(file.Args) != 3 {
		t.Fatalf("there are %d statements, want 3", len(file.Args))
	}
	f, g, y := file.Args[0], file.Args[1], file.Args[2]
	if f.Args[1].Args[0].Kind != syntax.Invalid || g.Kind != syntax.Invalid || g.Label != "g" || y.Kind != syntax.Assignment {
		t.Errorf("got %+v, %+v and %+v", f, g, y)
	}
}

func FuzzParseFile(f *testing.F) {
	snippets, err := os.ReadFile("../python/testdata/snippets.txt")
	if err != nil {
		f.Fatal(err)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(snippets), "\n| ", "\x00")) {
		f.Add(strings.NewReplacer("\x00", "\n", "«", "", "»", "", "¦", ", ").Replace(line))
	}
	f.Fuzz(func(t *testing.T, source string) {
		syntax.Walk(syntax.ParseFile(source), func(n *syntax.Node) {
			if n.Source != source || n.From < 0 || n.From > n.To || max(n.At, n.To) > len(source) {
				t.Errorf("a node of the kind %d has the span %d, %d, %d", n.Kind, n.From, n.At, n.To)
			}
		})
	})
}
