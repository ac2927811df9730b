package syntax

import (
	"regexp"
	"slices"
	"strings"
)

// python matches any text: what is no token of Python's is a symbol that the parser refuses.
var python = lexicon{
	numberToken: patterns[numberToken],
	stringToken: regexp.MustCompile(`^(?i:[rbuf]{0,2})(?s:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*')`),
	nameToken:   regexp.MustCompile(`^[_\pL][_\pL\pN\pM]*`),
	symbolToken: regexp.MustCompile(`^(?:->|(?:\*\*|//|<<|>>|[-+*/%@<>=!&|^])=?|\.\.\.|(?s:.))`),
}

var assignments = []string{"=", "+=", "-=", "*=", "/=", "**=", "@=", "//=", "%=", "&=", "|=", "^="}

// maxTokens is the most that one line may have. It bounds the depth of a tree.
const maxTokens = 50_000

// ParseFile returns the Block of a file's statements. It never fails: a statement with a
// fault is Invalid, and matters only if it is reached. These are the Keywords, with their
// Args, of which any that is left out is nil:
//
//	if, while    the condition, the body and the else
//	for          the target, the sequence, the body and the else
//	def          a Tuple of parameters, the body and the decorators; Label is the name
//	lambda       a Tuple of parameters, and the value
//	class        a Tuple of bases, the body and the decorators; Label is the name
//	with         the context, the target and the body
//	try          the body, the else, the finally, and each except
//	except       the type and the body; Label is the name
//	import       nothing; Label is the name that it binds to the dotted path Module
//
// The others, such as return and assert, have the expressions that follow them. A
// parameter is a Name, with any default as its Args[0], or a Starred Name. A statement
// such as x: int = 1, or just x: int, has x for its Label.
func ParseFile(source string) *Node {
	p := parser{tokens: python.scan(source, 0), file: true}
	return p.block(-1)
}

func notPython(t token) *Error {
	if t.kind == endToken || t.Text() == "\n" {
		return t.Errorf("the line stops short: finish it")
	}
	return t.Errorf("this cannot be read at %s: correct it, or write it in plainer Python", t.Quote())
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		panic(notPython(p.peek()))
	}
}

func (p *parser) name() token {
	if p.peek().kind != nameToken {
		panic(notPython(p.peek()))
	}
	return p.take()
}

// indentation skips empty lines, and returns the column at which the next one starts,
// or -1 at the end. A tab goes on to a multiple of 8.
func (p *parser) indentation() (column int) {
	for p.accept("\n") {
		p.first = p.next
	}
	t := p.peek()
	if t.kind == endToken {
		return -1
	}
	for _, c := range t.Source[strings.LastIndexByte(t.Source[:t.From], '\n')+1 : t.From] {
		if column++; c == '\t' {
			column = (column + 7) / 8 * 8
		}
	}
	return column
}

// block reads the lines that are indented further than outer.
func (p *parser) block(outer int) *Node {
	column := p.indentation()
	block := &Node{Kind: Block, Span: p.peek().Span}
	if outer < 0 {
		column = 0
	}
	for p.indentation() > outer {
		block.Args = append(block.Args, p.recovered(column)...)
		block.To = block.Args[len(block.Args)-1].To
	}
	return block
}

// recovered reads the statements that begin on the next line. After a fault it skips
// that line, and those that are indented under it.
func (p *parser) recovered(column int) []*Node {
	start, indentation := p.next, p.indentation()
	statements, err := p.attempt(column)
	if err == nil {
		return statements
	}
	p.next = start
	invalid := &Node{Kind: Invalid, Op: err.Message, Span: p.peek().Span}
	if p.accept("def") || p.accept("class") || p.tokens[start+1].Text() == "=" {
		invalid.Label = p.peek().Text()
	}
	for more := true; more; more = p.indentation() > indentation {
		for !p.at("\n", "") {
			invalid.To = p.take().To
		}
	}
	invalid.At = err.Offset
	return []*Node{invalid}
}

func (p *parser) attempt(column int) (statements []*Node, fault *Error) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = cause.(*Error)
		}
	}()
	if p.indentation() != column {
		panic(p.peek().Errorf("this line is not indented like those before it: line it up with them"))
	}
	if n := p.compound(column); n != nil {
		return []*Node{n}, nil
	}
	return p.line(), nil
}

// line reads simple statements, with semicolons between them.
func (p *parser) line() (statements []*Node) {
	for more := true; more; more = p.accept(";") && !p.at("\n", "") {
		statements = append(statements, p.simple())
	}
	if !p.at("\n", "") {
		panic(notPython(p.peek()))
	}
	return statements
}

func (p *parser) simple() *Node {
	t := p.peek()
	switch {
	case p.accept("import"), p.accept("from"):
		return p.imports(t)
	case p.at("print") && !slices.Contains([]string{"(", "="}, p.tokens[p.next+1].Text()): // Python 2's
		for !p.atEndOfStatement() {
			p.take()
		}
		return &Node{Kind: Block, Span: p.since(t.From, t)}
	case p.accept("yield", "from"):
		item := &Node{Kind: Name, Op: "the item", Span: t.Span}
		n := keyword("for", item, p.expression(), keyword("yield", item), nil)
		n.Span = p.since(t.From, t)
		return n
	case p.at("pass", "break", "continue", "return", "yield", "raise", "assert", "del", "global", "nonlocal"):
		if p.take(); p.atEndOfStatement() {
			return p.node(Keyword, t.From, t, nil)
		}
		if t.Text() == "assert" { // whose message is no part of a tuple
			condition := p.expression()
			if p.accept(",") {
				p.tuple()
			}
			return p.node(Keyword, t.From, t, condition)
		}
		n := p.node(Keyword, t.From, t, p.tuple())
		if t.Text() == "raise" && p.accept("from") {
			p.expression()
		}
		return n
	}
	parts, annotated := []*Node{p.tuple()}, ""
	if p.accept(":") {
		annotated = parts[0].Text()
		if p.expression(); !p.at("=") {
			return &Node{Kind: Block, Label: annotated, Span: p.since(t.From, t)}
		}
	}
	sign := p.peek()
	for p.at(assignments...) && (len(parts) == 1 || p.at("=") && sign.Text() == "=") {
		p.take()
		parts = append(parts, p.tuple())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	n := p.node(Assignment, t.From, sign, parts...)
	n.Label = annotated
	return n
}

// imports returns a Block with an import for each name.
func (p *parser) imports(keyword token) *Node {
	dotted := func() string {
		var path strings.Builder
		for p.at(".", "...") || p.peek().kind == nameToken && !p.at("import", "as") {
			path.WriteString(p.take().Text())
		}
		return path.String()
	}
	from := ""
	if keyword.Text() == "from" {
		from = dotted() + "."
		p.expect("import")
	}
	bracket := p.accept("(")
	var all []*Node
	for more := true; more; more = p.accept(",") && !p.at(")") {
		t, name := p.peek(), "*"
		if !p.accept("*") {
			name = dotted()
		}
		if name == "" {
			panic(notPython(t))
		}
		label, _, _ := strings.Cut(name, ".") // import a.b binds a
		if p.accept("as") {
			label = p.name().Text()
		} else {
			name = label
		}
		all = append(all, &Node{Kind: Keyword, Op: "import", Module: from + name, Label: label, Span: p.since(t.From, t)})
	}
	if bracket {
		p.expect(")")
	}
	return &Node{Kind: Block, Args: all, Span: p.since(keyword.From, keyword)}
}
