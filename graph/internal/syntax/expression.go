package syntax

import (
	"regexp"
	"slices"
	"strings"
)

var comparisons = []string{"<", "<=", ">", ">=", "==", "!="}

// modules may come before any name.
var modules = []string{"np", "numpy", "jnp", "jax", "torch", "math", "linalg", "nn", "functional", "F", "scipy", "special", "random"}

// library matches what is taken for a module in a file, where F or random may be anything.
var library = regexp.MustCompile(`^(np|numpy|torch|math)(\.\w+)*$`)

// levels holds the operators that group from the left, the loosest first.
var levels = [][]string{{"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "@", "//", "%"}}

func (p *parser) node(kind Kind, from int, t token, args ...*Node) *Node {
	if p.next-p.first > maxTokens {
		panic(t.Errorf("this statement has more than %d words and symbols: use less data", maxTokens))
	}
	return &Node{Kind: kind, Op: t.Text(), Args: args, Span: p.since(from, t)}
}

// expression reads anything that may be an argument.
func (p *parser) expression() *Node {
	if p.file {
		return p.conditional()
	}
	return p.comparison()
}

// item reads an expression, which in a file may have stars before it.
func (p *parser) item() *Node {
	if t := p.peek(); p.file && (p.accept("*") || p.accept("**")) {
		return p.node(Starred, t.From, t, p.expression())
	}
	return p.expression()
}

// deeper counts a level of nesting, until the result is called.
func (p *parser) deeper() (leave func()) {
	if p.nesting >= maxNesting {
		panic(p.peek().Errorf("the formula nests more than %d deep: name its inner parts, as in r = X @ w - y; …", maxNesting))
	}
	p.nesting++
	return func() { p.nesting-- }
}

func (p *parser) comparison() *Node {
	n := p.chain(0)
	if p.at(comparisons...) {
		t := p.take()
		n = p.node(Binary, n.From, t, n, p.chain(0))
	}
	if p.at(comparisons...) {
		panic(p.peek().Errorf("comparisons of arrays do not chain: write (a < b) & (b < c)"))
	}
	return n
}

// chain reads operands joined by the operators of one level.
func (p *parser) chain(level int) *Node {
	if level == len(levels) {
		return p.signed()
	}
	n := p.chain(level + 1)
	for p.at(levels[level]...) {
		t := p.take()
		n = p.node(Binary, n.From, t, n, p.chain(level+1))
	}
	return n
}

// signed reads a power and the signs before it.
func (p *parser) signed() *Node {
	defer p.deeper()()
	if p.at("+", "-", "~") {
		t := p.take()
		return p.node(Unary, t.From, t, p.signed())
	}
	n := p.suffixed()
	if p.at("**") {
		t := p.take()
		return p.node(Binary, n.From, t, n, p.signed())
	}
	return n
}

// suffixed reads an atom with its attributes, methods and indices.
func (p *parser) suffixed() *Node {
	for n := p.atom(); ; {
		switch t := p.peek(); {
		case p.accept("."):
			n = p.member(n)
		case p.accept("[", "]"):
			panic(t.Errorf("the index is empty: write one such as [0] or [1:]"))
		case p.accept("["):
			n = p.node(Index, n.From, t, append([]*Node{n}, p.items(t, "]", p.subscript)...)...)
			if comma := p.tokens[p.next-2]; p.file && len(n.Args) == 2 && comma.Text() == "," { // x[i,] is x[(i,)]
				n.Args[1] = &Node{Kind: Tuple, Args: []*Node{n.Args[1]}, Span: Span{t.Source, t.To, comma.At, comma.To}}
			}
		case p.file && p.at("("):
			n = p.node(Method, n.From, t, append([]*Node{n}, p.arguments()...)...)
			n.Op = "__call__"
		default:
			return n
		}
	}
}

// member reads what follows a dot.
func (p *parser) member(receiver *Node) *Node {
	name := p.nameAfterDot()
	if !p.at("(") {
		return p.node(Attribute, receiver.From, name, receiver)
	}
	if p.file && library.MatchString(receiver.Text()) {
		n := p.node(Call, receiver.From, name, p.arguments()...)
		n.Module = receiver.Text()
		return n
	}
	return p.node(Method, receiver.From, name, append([]*Node{receiver}, p.arguments()...)...)
}

func (p *parser) nameAfterDot() token {
	t := p.take()
	if t.kind != nameToken {
		panic(t.Errorf("a name must follow the dot, as in X.T: * / and ** already work element by element"))
	}
	return t
}

func (p *parser) arguments() []*Node {
	return p.items(p.take(), ")", func() *Node {
		label := p.peek().Text()
		if p.peek().kind != nameToken || !p.accept(label, "=") {
			label = ""
		}
		n := p.comprehension("", p.item())
		n.Label = label
		return n
	})
}

// subscript reads one of the items between the brackets of an index.
func (p *parser) subscript() *Node {
	first := p.peek()
	if p.accept("...") {
		return p.node(Name, first.From, first)
	}
	bound := func() *Node {
		if p.at(":", ",", "]") {
			return nil
		}
		return p.expression()
	}
	var start, step *Node
	if !p.at(":") {
		start = p.expression()
	}
	colon := p.peek()
	if !p.accept(":") {
		return start
	}
	stop := bound()
	if p.accept(":") {
		step = bound()
	}
	return p.node(Slice, first.From, colon, start, stop, step)
}

func (p *parser) atom() *Node {
	if p.file {
		return p.fileAtom()
	}
	switch t := p.take(); {
	case t.kind == numberToken:
		return p.node(Number, t.From, t)
	case t.kind == stringToken:
		return &Node{Kind: String, Op: strings.Trim(t.Text(), `'"`), Span: t.Span}
	case t.kind == nameToken:
		return p.named(t)
	case t.Text() == "[":
		return p.node(List, t.From, t, p.items(t, "]", p.comparison)...)
	case t.Text() == "(":
		return p.parenthesised(t)
	case t.Text() == "|":
		panic(t.Errorf("| joins two conditions: for a size, write abs(x) or norm(x)"))
	case t.kind == endToken || t.Text() == "\n":
		panic(t.Errorf("the formula stops short: a number, a name or ( must come next"))
	default:
		panic(t.Errorf("a number, a name or ( must come before this %s", t.Text()))
	}
}

func (p *parser) parenthesised(open token) *Node {
	inner := p.comprehension("", p.tuple())
	p.closing(open, ")")
	span := p.since(open.From, open)
	if inner.Kind == Tuple {
		return &Node{Kind: Tuple, Args: inner.Args, Span: span}
	}
	span.At = inner.At
	return &Node{Kind: Group, Args: []*Node{inner}, Span: span}
}

// named reads a name or a call, either of which may have modules before it.
func (p *parser) named(t token) *Node {
	from := t.From
	var path []string
	for !p.file && slices.Contains(modules, t.Text()) && p.accept(".") {
		path, t = append(path, t.Text()), p.nameAfterDot()
	}
	n := p.node(Name, from, t)
	if p.at("(") {
		n = p.node(Call, from, t, p.arguments()...)
	}
	n.Module = strings.Join(path, ".")
	return n
}
