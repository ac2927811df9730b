package study

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/graph"
)

var (
	//go:embed loop.go
	loopSource string
	//go:embed normal.go
	normalSource string
)

// sources are the files that a report may quote, by their paths in the module.
var sources = map[string]string{
	"datasets/synthetic/synthetic.go": synthetic.Source,
	"graph/linear.go":                 graph.LinearSource,
	"train/study/loop.go":             loopSource,
	"train/study/normal.go":           normalSource,
}

// A listing is functions cut from a source file, each with its comment.
type listing struct{ File, Code string }

func newListing(file string, functions ...string) (listing, error) {
	source, positions := sources[file], token.NewFileSet()
	parsed, err := parser.ParseFile(positions, file, source, parser.ParseComments)
	if err != nil {
		return listing{}, err
	}
	var texts []string
	for _, declaration := range parsed.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok || !slices.Contains(functions, function.Name.Name) {
			continue
		}
		start := function.Pos()
		if function.Doc != nil {
			start = function.Doc.Pos()
		}
		texts = append(texts, source[positions.Position(start).Offset:positions.Position(function.End()).Offset])
	}
	if len(texts) != len(functions) {
		return listing{}, fmt.Errorf("%s does not declare each of %q once", file, functions)
	}
	return listing{file, strings.Join(texts, "\n\n")}, nil
}
