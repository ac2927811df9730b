package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/graph/basic"
)

var settingName = regexp.MustCompile(`(Settings|Model|Options|Format)\.[A-Z]\w*`)

// keepFormats are the functions that keep a format apart from its arguments.
var keepFormats = []string{"New", "Errorf", "Add", "errorAt", "remarkf"}

// eachLiteral visits every string literal in a file, and says whether it is such a format, or a part of one.
func eachLiteral(file *ast.File, visit func(text string, isFormat bool)) {
	ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
		literal, ok := n.(*ast.BasicLit)
		if !ok || literal.Kind != token.STRING {
			return true
		}
		for _, outer := range slices.Backward(stack) {
			if _, joins := outer.(*ast.BinaryExpr); joins {
				continue
			}
			var function *ast.SelectorExpr
			if call, ok := outer.(*ast.CallExpr); ok {
				function, _ = call.Fun.(*ast.SelectorExpr)
			}
			visit(literal.Value, function != nil && slices.Contains(keepFormats, function.Sel.Name) &&
				!slices.Contains([]string{"fmt", "errors"}, types.ExprString(function.X)))
			break
		}
		return true
	})
}

// eachFile visits the libraries' source.
func eachFile(t *testing.T, visit func(path string, file *ast.File)) {
	t.Helper()
	read := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err == nil {
			visit(path, file)
		}
		return err
	}
	for _, dir := range []string{"../../datasets", "../../graph", "../../train"} {
		if err := filepath.WalkDir(dir, read); err != nil {
			t.Fatal(err)
		}
	}
}

// isConstant reports whether e is made of literals and of the file's own constants.
func isConstant(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.BinaryExpr:
		return isConstant(e.X) && isConstant(e.Y)
	case *ast.Ident:
		return e.Obj != nil && e.Obj.Kind == ast.Con
	}
	_, ok := e.(*ast.BasicLit)
	return ok
}

// A format that is put together at run time could hold a column's name, which would then be reworded.
func TestEveryFormatThatIsRewordedIsAConstant(t *testing.T) {
	rewords := regexp.MustCompile(`^message\.New$|Errorf$|([nN]otes|cures|remarks)\.Add$|\.(errorAt|remarkf)$`)
	eachFile(t, func(path string, file *ast.File) {
		ast.Inspect(file, func(n ast.Node) bool {
			call, ok := n.(*ast.CallExpr)
			if !ok {
				return true
			}
			name := types.ExprString(call.Fun)
			if !rewords.MatchString(name) || name == "fmt.Errorf" {
				return true
			}
			format := call.Args[basic.OneIf(strings.HasSuffix(name, "errorAt"))]
			if handsOn := types.ExprString(format) == "format" && call.Ellipsis.IsValid(); !handsOn && !isConstant(format) {
				t.Errorf("%s: the format of %s is no constant: pass what varies as an argument", path, types.ExprString(call))
			}
			return true
		})
	})
}

func TestTheLibrarySpeaksOfSettingsAndTheCommandOfFlags(t *testing.T) {
	flag, reworded := regexp.MustCompile(`--[a-z]`), 0
	check := func(text string, isFormat bool) {
		switch {
		case flag.MatchString(text):
			t.Errorf("the library names a flag: %s", text)
		case settingName.MatchString(inFlags(text)):
			t.Errorf("the command would name a setting: %s", inFlags(text))
		case inFlags(text) == text:
		case !isFormat:
			t.Errorf("the command cannot reword this, since it is no format of package message: %s", text)
		default:
			reworded++
		}
	}
	eachFile(t, func(_ string, file *ast.File) { eachLiteral(file, check) })
	if reworded == 0 {
		t.Error("no string that names a setting was found")
	}
}
