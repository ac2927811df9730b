package homework

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/descent/descent/graph/internal/python"
	"github.com/descent/descent/graph/internal/syntax"
)

// A program is a file with the code that is run on it.
type program struct {
	sources    []source // the file's, and any of the run code
	file       *python.File
	statements []*syntax.Node  // that are run
	first      map[string]int  // the statement that first assigns each name
	names      []string        // each NAME that has a dNAME
	above      map[string]bool // whether the dNAME of each arrives from above; the first run to tell fills it
}

func newProgram(f File, run string) (*program, error) {
	file, err := f.source()
	if err != nil {
		return nil, &Error{Position: Position{File: f.Name}, Message: err.Error()}
	}
	p := &program{sources: []source{file}, file: python.Parse(file.code), above: map[string]bool{}}
	if strings.TrimSpace(run) == "" {
		if p.script(false); p.names == nil {
			p.script(true)
		}
		if p.names == nil {
			return nil, p.advise(&Error{Position: Position{File: f.Name}, Message: "there is nothing to check, since its top level assigns no gradient such as dW for a W: give code to run"})
		}
		return p, nil
	}
	code, err := File{runCode, []byte(run)}.source()
	if err != nil {
		return nil, &Error{Position: Position{File: runCode}, Message: err.Error()}
	}
	code.code = dedented(code.code)
	p.sources = append(p.sources, code)
	p.plan(python.Parse(code.code).Statements)
	if i := slices.IndexFunc(p.statements, func(n *syntax.Node) bool { return n.Kind == syntax.Invalid }); i >= 0 {
		return nil, p.errorAt(p.statements[i].Span, "%s", p.statements[i].Op)
	}
	if p.names == nil {
		return nil, &Error{Position: Position{File: runCode}, Message: "there is nothing to check: assign a value to a name such as W, and the gradient for it to dW"}
	}
	return p, nil
}

// script makes the file its own run code, as far as the last statement that can matter.
func (p *program) script(withMain bool) {
	var statements []*syntax.Node
	for _, n := range p.file.Statements {
		switch {
		case python.IsMain(n) && withMain:
			statements = append(statements, n.Args[1].Args...)
		case !python.IsMain(n):
			statements = append(statements, n)
		}
	}
	p.plan(statements)
	matters := func(name string) bool {
		return name == "loss" || name != "" && name[0] == 'd' && slices.Contains(p.names, name[1:])
	}
	for i, n := range slices.Backward(p.statements) {
		if slices.ContainsFunc(syntax.Names(n), matters) && n.Op != "print" {
			p.statements = p.statements[:max(i+1, p.lastOfNames())]
			return
		}
	}
}

func (p *program) lastOfNames() (end int) {
	for _, name := range p.names {
		end = max(end, p.first[name]+1)
	}
	return end
}

func (p *program) plan(statements []*syntax.Node) {
	p.statements, p.first, p.names = nil, map[string]int{}, nil
	for _, n := range statements {
		if n.Kind == syntax.Keyword && n.Op == "with" && strings.Contains(n.Args[0].Text(), "no_grad") {
			p.statements = append(p.statements, n.Args[2].Args...)
		} else {
			p.statements = append(p.statements, n)
		}
	}
	for i, n := range slices.Backward(p.statements) {
		for _, name := range python.Bound(n) {
			if n.Kind == syntax.Assignment && n.Op == "=" {
				p.first[name] = i
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.first)) {
		if _, ok := p.first["d"+name]; ok {
			p.names = append(p.names, name)
		}
	}
	slices.SortStableFunc(p.names, func(a, b string) int { return p.first[a] - p.first[b] })
}

// inFile reports whether n is the file's, and not the run code's or an edit's.
func (p *program) inFile(n *syntax.Node) bool { return n != nil && n.Source == p.sources[0].code }

func (p *program) position(s syntax.Span) Position {
	for _, source := range p.sources {
		if source.code == s.Source {
			return source.position(s.At)
		}
	}
	return Position{File: p.sources[0].lines[0].File}
}

func (p *program) errorAt(s syntax.Span, format string, args ...any) *Error {
	return &Error{Position: p.position(s), Message: fmt.Sprintf(format, args...), caret: caret(s.Source, s.At)}
}
