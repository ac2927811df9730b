package python

import (
	"regexp"
	"slices"
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

// A File is a program's statements. Several machines may use one at once.
type File struct {
	Statements []*syntax.Node

	definitions map[string][]*syntax.Node // the statements that bind or change each name
	stars       []string                  // the modules that it imports all names from
	python2     bool
}

var python2 = regexp.MustCompile(`(?m)^\s*print +[^(=\s]|\bxrange\(`)

// Parse reads a program. A fault in it shows only when a machine reaches it.
func Parse(source string) *File {
	f := &File{Statements: syntax.ParseFile(source).Args, definitions: map[string][]*syntax.Node{}, python2: python2.MatchString(source)}
	for _, n := range f.Statements {
		if IsMain(n) || n.Op == "for" || n.Op == "while" {
			continue
		}
		for _, name := range slices.Concat(Bound(n), changed(n)) {
			f.definitions[name] = append(f.definitions[name], n)
		}
	}
	for _, n := range f.definitions["*"] {
		syntax.Walk(n, func(n *syntax.Node) {
			if n.Label == "*" {
				f.stars = append(f.stars, strings.TrimSuffix(n.Module, "*"))
			}
		})
	}
	return f
}

// IsMain reports whether n is the block under if __name__ == "__main__".
func IsMain(n *syntax.Node) bool {
	return n.Kind == syntax.Keyword && n.Op == "if" && slices.Contains(syntax.Names(n.Args[0]), "__name__")
}

// Bound returns the names that a statement, or a target, gives new values.
func Bound(n *syntax.Node) (names []string) {
	if n == nil {
		return nil
	}
	var parts []*syntax.Node
	switch {
	case n.Kind == syntax.Invalid, n.Kind == syntax.Keyword && slices.Contains([]string{"def", "class", "import"}, n.Op):
		return []string{n.Label}
	case n.Kind == syntax.Assignment:
		for _, target := range n.Args[:len(n.Args)-1] {
			names = append(names, targets(target)...)
		}
	case n.Kind == syntax.Block, n.Kind == syntax.Keyword:
		parts = n.Args
	}
	for _, part := range parts {
		names = append(names, Bound(part)...)
	}
	return names
}

func targets(n *syntax.Node) (names []string) {
	switch n.Kind {
	case syntax.Name:
		return []string{n.Op}
	case syntax.Tuple, syntax.List, syntax.Group, syntax.Starred:
		return slices.Concat(each(n.Args, targets)...)
	}
	return nil
}

// changed returns the name of what a statement such as W[0] = 1 writes into.
func changed(n *syntax.Node) []string {
	if n.Kind != syntax.Assignment || len(Bound(n)) > 0 {
		return nil
	}
	for n.Kind != syntax.Name && len(n.Args) > 0 && n.Args[0] != nil {
		n = n.Args[0]
	}
	return []string{n.Op}
}
