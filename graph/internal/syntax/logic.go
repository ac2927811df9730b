package syntax

import "slices"

// conditional reads an expression of a file: a lambda, or conditions with any if and else.
func (p *parser) conditional() *Node {
	t := p.peek()
	if p.accept("lambda") {
		defer p.deeper()()
		header := p.node(Tuple, t.From, t, p.items(t, ":", func() *Node { return p.parameter(false) })...)
		return p.node(Keyword, t.From, t, header, p.expression())
	}
	n := p.logical("or")
	if t = p.peek(); !p.accept("if") {
		return n
	}
	defer p.deeper()()
	condition := p.logical("or")
	p.expect("else")
	return p.node(Conditional, n.From, t, n, condition, p.expression())
}

// keyword returns a statement that the text only implies.
func keyword(op string, args ...*Node) *Node {
	return &Node{Kind: Keyword, Op: op, Args: args, Span: args[0].Span}
}

// logical reads operands joined by "or", or by "and".
func (p *parser) logical(op string) *Node {
	operand := p.negation
	if op == "or" {
		operand = func() *Node { return p.logical("and") }
	}
	n := operand()
	for p.at(op) {
		t := p.take()
		n = p.node(Binary, n.From, t, n, operand())
	}
	return n
}

// negation reads comparisons and any "not" before them. The chain a < b < c has the
// comparison a < b, with no Group round it, for its first operand.
func (p *parser) negation() *Node {
	if t := p.peek(); p.accept("not") {
		defer p.deeper()()
		return p.node(Unary, t.From, t, p.negation())
	}
	for n := p.chain(0); ; {
		t := p.peek()
		op := t.Text()
		switch {
		case p.accept("not", "in"):
			op = "not in"
		case p.accept("is", "not"):
			op = "is not"
		case IsComparison(op):
			p.take()
		default:
			return n
		}
		n = p.node(Binary, n.From, t, n, p.chain(0))
		n.Op = op
	}
}

// IsComparison reports whether op is an operator that chains, as in a < b < c.
func IsComparison(op string) bool {
	return slices.Contains(comparisons, op) || op == "in" || op == "not in" || op == "is" || op == "is not"
}

// comprehension returns item itself or, if a for comes next, the loops that make a
// container of such items.
func (p *parser) comprehension(container string, item *Node) *Node {
	t := p.peek()
	if !p.file || !p.at("for") {
		return item
	}
	n := p.node(Comprehension, item.From, t, p.loops(item))
	n.Op = container
	return n
}

func (p *parser) loops(item *Node) *Node {
	defer p.deeper()()
	switch {
	case p.accept("for"):
		return keyword("for", p.loopTarget(), p.logical("or"), p.loops(item), nil)
	case p.accept("if"):
		return keyword("if", p.logical("or"), p.loops(item), nil)
	}
	return keyword("yield", item)
}
