package syntax

// compound reads a statement that has a body, or returns nil if none comes next.
func (p *parser) compound(column int) *Node {
	defer p.deeper()()
	t := p.peek()
	switch {
	case p.accept("if"):
		return p.branches(t, column)
	case p.accept("while"):
		return p.node(Keyword, t.From, t, p.expression(), p.body(column), p.clause("else", column))
	case p.accept("for"):
		return p.node(Keyword, t.From, t, p.loopTarget(), p.tuple(), p.body(column), p.clause("else", column))
	case p.accept("with"):
		context, target := p.expression(), (*Node)(nil)
		if p.accept("as") {
			target = p.expression()
		}
		return p.node(Keyword, t.From, t, context, target, p.body(column))
	case p.accept("try"):
		return p.try(t, column)
	case p.at("@", "def", "class"):
		return p.definition(column)
	}
	return nil
}

// body reads a colon and the statements that belong to it.
func (p *parser) body(column int) *Node {
	p.expect(":")
	t := p.peek()
	if !p.at("\n", "") {
		return p.node(Block, t.From, t, p.line()...)
	}
	if p.indentation() <= column {
		panic(t.Errorf("indented lines must follow this colon: add them, or pass"))
	}
	return p.block(column)
}

// continues takes a keyword, if it begins the next line in the given column.
func (p *parser) continues(keyword string, column int) bool {
	return p.indentation() == column && p.accept(keyword)
}

// clause returns the body of an else or a finally, or nil if there is none.
func (p *parser) clause(keyword string, column int) *Node {
	if !p.continues(keyword, column) {
		return nil
	}
	return p.body(column)
}

func (p *parser) branches(t token, column int) *Node {
	defer p.deeper()()
	n := p.node(Keyword, t.From, t, p.expression(), p.body(column), p.clause("else", column))
	if next := p.peek(); n.Args[2] == nil && p.continues("elif", column) {
		n.Args[2] = p.branches(next, column)
	}
	n.Op = "if"
	return n
}

// loopTarget reads what comes between for and in.
func (p *parser) loopTarget() *Node {
	target := p.chain(0)
	if comma := p.peek(); p.at(",") {
		items := []*Node{target}
		for p.accept(",") && !p.at("in") {
			items = append(items, p.chain(0))
		}
		target = p.node(Tuple, target.From, comma, items...)
	}
	p.expect("in")
	return target
}

func (p *parser) try(t token, column int) *Node {
	body := p.body(column)
	var handlers []*Node
	for p.continues("except", column) {
		keyword, name := p.tokens[p.next-1], ""
		var caught *Node
		if !p.at(":") {
			caught = p.expression()
		}
		if p.accept("as") {
			name = p.name().Text()
		}
		handler := p.node(Keyword, keyword.From, keyword, caught, p.body(column))
		handler.Label = name
		handlers = append(handlers, handler)
	}
	return p.node(Keyword, t.From, t, append([]*Node{body, p.clause("else", column), p.clause("finally", column)}, handlers...)...)
}

// definition reads a function or a class, with its decorators.
func (p *parser) definition(column int) *Node {
	var decorators []*Node
	for p.accept("@") {
		decorators = append(decorators, p.expression())
		p.indentation()
	}
	if !p.at("def", "class") {
		panic(notPython(p.peek()))
	}
	keyword, name := p.take(), p.name()
	var list []*Node
	switch open := p.peek(); {
	case keyword.Text() == "def":
		p.expect("(")
		list = p.items(open, ")", func() *Node { return p.parameter(true) })
	case p.at("("):
		list = p.arguments()
	}
	header := p.node(Tuple, name.From, name, list...)
	if p.accept("->") {
		p.expression()
	}
	n := p.node(Keyword, keyword.From, keyword, append([]*Node{header, p.body(column)}, decorators...)...)
	n.Label = name.Text()
	return n
}

// parameter reads one of a function's. A star by itself is Starred, with nil for its name.
func (p *parser) parameter(annotated bool) *Node {
	if star := p.peek(); p.accept("*") || p.accept("**") {
		if p.at(",") {
			return p.node(Starred, star.From, star, nil)
		}
		defer p.deeper()()
		return p.node(Starred, star.From, star, p.parameter(annotated))
	}
	name := p.name()
	n := p.node(Name, name.From, name)
	if annotated && p.accept(":") {
		p.expression()
	}
	if p.accept("=") {
		n.Args = []*Node{p.expression()}
	}
	return n
}
