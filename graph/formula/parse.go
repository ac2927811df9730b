package formula

import (
	"slices"
	"strconv"
	"strings"
)

// A parser reads Python's grammar by recursive descent. It panics with an
// *Error, which parse recovers.
type parser struct {
	tokens  []token
	next    int
	nesting int
	defined map[string]*expr
}

func parse(source string) (e *expr, err error) {
	if len(source) > maxLength {
		return nil, place{source: source, at: maxLength}.errorf("the formula is %d bytes long, and the limit is %d: name the parts that repeat, as in r = X @ w - y; …", len(source), maxLength)
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			err = cause
		default:
			panic(cause)
		}
	}()
	p := parser{tokens: scan(source), defined: map[string]*expr{}}
	return p.formula(), nil
}

func (p *parser) peek() token { return p.tokens[p.next] }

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
	if !slices.EqualFunc(ahead, run, func(t token, text string) bool { return t.text() == text }) {
		return false
	}
	p.next += len(run)
	return true
}

// since returns the place from an offset to the last token taken, pointing at t.
func (p *parser) since(from int, t token) place {
	return place{t.source, from, t.at, p.tokens[p.next-1].to}
}

// formula reads statements, and returns the value of the last.
func (p *parser) formula() *expr {
	var last *expr
	for finished := false; ; {
		for p.accept(";") || p.accept("\n") {
			continue
		}
		switch t := p.peek(); {
		case t.kind == endToken && last == nil:
			panic(t.errorf("the formula is empty: write one such as mean((X @ w - y)**2)"))
		case t.kind == endToken:
			return last
		case finished:
			panic(t.errorf("the formula ended before this: to go on over several lines, put it in parentheses"))
		}
		p.accept("return")
		name := p.label()
		last = p.comparison()
		p.defined[name], finished = last, name == ""
		if t := p.peek(); t.kind != endToken && t.text() != ";" && t.text() != "\n" {
			panic(unexpected(t))
		}
	}
}

// label takes "name =" if it comes next, and returns the name.
func (p *parser) label() string {
	if t := p.peek(); t.kind == nameToken && p.accept(t.text(), "=") {
		return t.text()
	}
	return ""
}

// unexpected explains a token that comes after a complete expression.
func unexpected(t token) *Error {
	switch text := t.text(); {
	case text == "if":
		return t.errorf("if does not work on arrays: write where(condition, a, b)")
	case text == "for":
		return t.errorf("there are no loops: work on whole arrays, as in sum(w**2)")
	case text == "and" || text == "or":
		return t.errorf("%s does not work on arrays: write (a > 0) * (b > 0) for both, and maximum(a > 0, b > 0) for either", text)
	case t.kind != symbolToken || text == "(":
		return t.errorf("an operator is missing before %s: write * to multiply, or @ for a matrix product", t.quote())
	case text == ")" || text == "]":
		return t.errorf("this %s closes nothing: remove it, or open it earlier", text)
	case text == "=":
		return t.errorf("= defines a name, as in r = X @ w - y: to compare, write ==")
	}
	return t.errorf("%q does not belong here: remove it", t.text())
}

// closing takes the ) that matches open.
func (p *parser) closing(open token) {
	switch t := p.peek(); {
	case p.accept(")"):
	case t.kind == endToken || t.text() == ";":
		panic(open.errorf("this ( is never closed: add a )"))
	default:
		panic(unexpected(t))
	}
}

func (p *parser) comparison() *expr {
	e := p.sum()
	if t := p.peek(); slices.Contains(comparisons, t.text()) {
		p.take()
		right := p.sum()
		e = p.since(e.from, t).apply(t.text(), e, right)
	}
	if t := p.peek(); slices.Contains(comparisons, t.text()) {
		panic(t.errorf("comparisons of arrays do not chain: write (a < b) * (b < c)"))
	}
	return e
}

func (p *parser) sum() *expr { return p.chain(p.product, "+", "-") }

func (p *parser) product() *expr { return p.chain(p.signed, "*", "/", "@") }

// chain reads operands joined by operators that group from the left.
func (p *parser) chain(operand func() *expr, operators ...string) *expr {
	e := operand()
	for slices.Contains(operators, p.peek().text()) {
		t := p.take()
		right := operand()
		e = p.since(e.from, t).apply(t.text(), e, right)
	}
	return e
}

// signed reads a power and the signs before it. All recursion passes through here.
func (p *parser) signed() *expr {
	t := p.peek()
	if p.nesting++; p.nesting > maxNesting {
		panic(t.errorf("the formula nests more than %d deep: name its inner parts, as in r = X @ w - y; …", maxNesting))
	}
	defer func() { p.nesting-- }()
	switch {
	case p.accept("+"):
		return p.signed()
	case p.accept("-"):
		e := p.signed()
		return p.since(t.from, t).apply("neg", e)
	}
	e := p.suffixed()
	if t := p.peek(); p.accept("**") {
		power := p.signed()
		return p.since(e.from, t).apply("**", e, power)
	}
	return e
}

// suffixed reads an atom with its attributes, methods and indices.
func (p *parser) suffixed() *expr {
	for e := p.atom(); ; {
		switch t := p.peek(); {
		case p.accept("."):
			e = p.attribute(e)
		case p.accept("[", ":", ",", "None", "]"), p.accept("[", ":", ",", "np", ".", "newaxis", "]"):
			e = p.since(e.from, t).apply("column", e)
		case p.accept("[", "None", ",", ":", "]"), p.accept("[", "np", ".", "newaxis", ",", ":", "]"):
			e = p.since(e.from, t).apply("row", e)
		case t.text() == "[":
			panic(t.errorf("the only indices are [:, None] and [None, :]: to leave out the intercept, write penalised * w"))
		default:
			return e
		}
	}
}

// attribute reads what follows a dot. The method x.f(y) is the function f(x, y).
func (p *parser) attribute(e *expr) *expr {
	t := p.take()
	along := func(axis int) *expr { return p.since(e.from, t).along(axis, "len", e) }
	switch name := t.text(); {
	case t.kind != nameToken:
		panic(t.errorf("a name must follow the dot, as in X.T: * / and ** already work element by element"))
	case name == "T":
		return p.since(e.from, t).apply("transpose", e)
	case name == "shape" && p.accept("[", "0", "]"), name == "size" && p.accept("(", "0", ")"):
		return along(0)
	case name == "shape" && p.accept("[", "1", "]"), name == "size" && p.accept("(", "1", ")"):
		return along(1)
	case name == "shape" && p.accept("[", "-", "1", "]"):
		return along(-1)
	case name == "shape":
		panic(t.errorf("write .shape[0] or .shape[1]"))
	case name == "size":
		return along(allAxes)
	case name == "reshape" && p.accept("(", "-", "1", ",", "1", ")"):
		here := p.since(e.from, t)
		return here.apply("column", here.apply("ravel", e))
	case name == "reshape" && p.accept("(", "-", "1", ")"):
		return p.since(e.from, t).apply("ravel", e)
	case name == "reshape":
		panic(t.errorf("the only reshapes are .reshape(-1, 1) and .reshape(-1)"))
	case name == "astype" && p.accept("(", "float", ")"):
		return e.movedTo(p.since(e.from, t))
	}
	return p.call(e.from, t, e)
}

func (p *parser) atom() *expr {
	switch t := p.take(); {
	case t.kind == numberToken:
		x, _ := strconv.ParseFloat(strings.ReplaceAll(t.text(), "_", ""), 64) // too large gives +Inf
		return t.constant(x)
	case t.kind == nameToken:
		return p.named(t)
	case t.text() == "(":
		e := p.comparison()
		p.closing(t)
		here := p.since(t.from, t)
		here.at = e.at
		return e.movedTo(here)
	case t.kind == endToken || t.text() == "\n":
		panic(t.errorf("the formula stops short: a number, a name or ( must come next"))
	default:
		panic(t.errorf("a number, a name or ( must come before this %s", t.text()))
	}
}

// named reads a variable or a call, either of which may have modules before it.
func (p *parser) named(t token) *expr {
	from := t.from
	if e, ok := p.defined[t.text()]; ok {
		return e.movedTo(t.place)
	}
	for slices.Contains(modules, t.text()) && p.accept(".") {
		t = p.take()
	}
	if e := variable(t.text(), p.since(from, t)); e != nil {
		return e
	}
	return p.call(from, t)
}

// call reads the arguments of the function that t names.
func (p *parser) call(from int, t token, args ...*expr) *expr {
	f, ok := lookUp(t.text())
	open := p.peek()
	switch {
	case !ok:
		panic(t.errorf("%s", unknown(t.quote(), open.text() == "(", p.defined)))
	case !p.accept("("):
		panic(t.errorf("%s is a function: write %s", t.text(), f.usage(t.text())))
	}
	arguments := make([]argument, len(args))
	for i, arg := range args {
		arguments[i].expr = arg
	}
	for p.peek().text() != ")" {
		label := p.label()
		arguments = append(arguments, argument{label, p.comparison()})
		if !p.accept(",") {
			break
		}
	}
	p.closing(open)
	return f.call(p.since(from, t), t.text(), arguments)
}
