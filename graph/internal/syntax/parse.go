package syntax

import "slices"

const (
	// MaxLength is the most bytes that a formula may have.
	MaxLength  = 10_000
	maxNesting = 100 // brackets, signs and powers inside one another
)

// A parser reads Python's grammar by recursive descent. It panics with an *Error.
type parser struct {
	tokens   []token
	next     int
	nesting  int
	first    int  // the first token of a file's current line
	equation bool // anything may stand on the left of =
	file     bool // the grammar is all of Python's, not only that of formulas
}

// Parse returns the statements of a formula. There is at least one, and all but
// the last are assignments. The error is an [*Error].
func Parse(source string) ([]Statement, error) { return parse(source, false) }

// ParseEquation is like [Parse], but the last statement's Target may be any expression.
func ParseEquation(source string) ([]Statement, error) { return parse(source, true) }

// Expression returns the tree of a formula's first statement, or nil if it has a fault.
func Expression(source string) *Node {
	statements, err := Parse(source)
	if err != nil {
		return nil
	}
	return statements[0].Value
}

func parse(source string, equation bool) (statements []Statement, err error) {
	if len(source) > MaxLength {
		end := Span{Source: source, At: MaxLength}
		return nil, end.Errorf("the formula is %d bytes long, and the limit is %d: name the parts that repeat, as in r = X @ w - y; …", len(source), MaxLength)
	}
	defer Recover(&err)
	p := parser{tokens: patterns.scan(source, 0), equation: equation}
	return p.statements(), nil
}

func (p *parser) peek() token { return p.tokens[p.next] }

func (p *parser) at(texts ...string) bool { return slices.Contains(texts, p.peek().Text()) }

func (p *parser) take() token {
	t := p.peek()
	if t.kind != endToken {
		p.next++
	}
	return t
}

// accept takes the given run of tokens, if it comes next.
func (p *parser) accept(run ...string) bool {
	ahead := p.tokens[p.next:min(p.next+len(run), len(p.tokens))]
	if !slices.EqualFunc(ahead, run, func(t token, text string) bool { return t.Text() == text }) {
		return false
	}
	p.next += len(run)
	return true
}

// since returns the span from an offset to the last token taken, pointing at t.
func (p *parser) since(from int, t token) Span {
	return Span{t.Source, from, t.At, p.tokens[p.next-1].To}
}

func (p *parser) atEndOfStatement() bool { return p.at("", ";", "\n") }

func (p *parser) statements() (all []Statement) {
	for {
		switch t := p.peek(); {
		case t.kind == endToken && len(all) == 0:
			panic(t.Errorf("the formula is empty: write one such as mean((X @ w - y)**2)"))
		case t.kind == endToken:
			return all
		case p.atEndOfStatement():
			p.take()
		case len(all) > 0 && all[len(all)-1].Target == nil:
			panic(t.Errorf("the formula ended before this: to go on over several lines, put it in parentheses"))
		case p.accept("import", "numpy", "as", "np"):
		case len(all) > 0 && !assignable(all[len(all)-1].Target, all[len(all)-1].Op):
			panic(t.Errorf("the equation ended before this: put any definitions before it"))
		default:
			all = append(all, p.statement())
		}
	}
}

func (p *parser) statement() Statement {
	t := p.peek()
	if p.at("def", "for", "if", "while", "import", "from") && p.tokens[p.next+1].kind == nameToken {
		panic(t.Errorf("there is no %s: write only definitions and a result, on whole arrays, as in r = X @ w - y; mean(r**2)", t.Text()))
	}
	p.accept("return")
	s := Statement{Value: p.tuple()}
	s.Span = s.Value.Span
	t = p.peek()
	if p.at("=", "+=", "-=", "*=", "/=", "**=", "@=") && (p.equation || assignable(s.Value, t.Text())) {
		s.Target, s.Op = s.Value, p.take().Text()
		s.Value = p.tuple()
		s.Span = p.since(s.From, t)
	}
	if !p.atEndOfStatement() {
		panic(p.unexpected())
	}
	return s
}

func assignable(target *Node, op string) bool {
	isOther := func(n *Node) bool { return n.Kind != Name || n.Module != "" }
	switch target.Kind {
	case Tuple:
		return op == "=" && !slices.ContainsFunc(target.Args, isOther)
	case Index:
		return !isOther(target.Args[0])
	}
	return !isOther(target)
}

// tuple reads an expression, or several with commas between them.
func (p *parser) tuple() *Node {
	first := p.item()
	comma := p.peek()
	if !p.at(",") {
		return first
	}
	items := []*Node{first}
	for p.accept(",") && !p.at(")", "=", ":") && !p.atEndOfStatement() {
		items = append(items, p.item())
	}
	return &Node{Kind: Tuple, Args: items, Span: p.since(first.From, comma)}
}

// unexpected explains a token that comes after a complete expression.
func (p *parser) unexpected() *Error {
	t := p.peek()
	switch text := t.Text(); {
	case p.file:
		return notPython(t)
	case text == "if":
		return t.Errorf("if does not work on arrays: write where(condition, a, b)")
	case text == "for":
		return t.Errorf("there are no loops: work on whole arrays, as in sum(w**2)")
	case text == "and" || text == "or":
		return t.Errorf("%s does not work on arrays: write (a > 0) & (b > 0) for both, and (a > 0) | (b > 0) for either", text)
	case t.kind != symbolToken || text == "(":
		return t.Errorf("an operator is missing before %s: write * to multiply, or @ for a matrix product", t.Quote())
	case text == ")" || text == "]":
		return t.Errorf("this %s closes nothing: remove it, or open it earlier", text)
	case text == "=":
		return t.Errorf("= defines a name, as in r = X @ w - y: to compare, write ==")
	}
	return t.Errorf("%q does not belong here: remove it", t.Text())
}

// closing takes the bracket that matches open.
func (p *parser) closing(open token, bracket string) {
	switch {
	case p.accept(bracket):
	case p.atEndOfStatement(), p.file && p.at("=", "return"):
		panic(open.Errorf("this %s is never closed: add a %s", open.Text(), bracket))
	default:
		panic(p.unexpected())
	}
}

// items reads what comes between open and its closing bracket.
func (p *parser) items(open token, bracket string, item func() *Node) (items []*Node) {
	for !p.at(bracket) {
		items = append(items, item())
		if !p.accept(",") {
			break
		}
	}
	p.closing(open, bracket)
	return items
}
