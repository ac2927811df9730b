package syntax

import (
	"slices"
	"strconv"
	"strings"
)

// reserved are the words that cannot be names.
var reserved = strings.Fields("and as assert break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield")

func (p *parser) fileAtom() *Node {
	t := p.peek()
	switch {
	case t.kind == stringToken:
		return p.strings()
	case t.kind == numberToken:
		return p.node(Number, t.From, p.take())
	case t.kind == nameToken && !slices.Contains(reserved, t.Text()), p.at("..."):
		return p.named(p.take())
	case p.accept("(", ")"):
		return p.node(Tuple, t.From, t)
	case p.accept("("):
		return p.parenthesised(t)
	case p.accept("["):
		items := p.items(t, "]", func() *Node { return p.comprehension("list", p.item()) })
		return p.display(List, t, items)
	case p.accept("{"):
		return p.braced(t)
	}
	panic(notPython(t))
}

// display returns the list or dictionary that has just been closed.
func (p *parser) display(kind Kind, open token, items []*Node) *Node {
	n := p.node(kind, open.From, open, items...)
	// One with brackets of its own, as in [[a for a in b]], points at the first of them.
	if len(items) == 1 && items[0].Kind == Comprehension && items[0].At > items[0].From {
		n.Kind, n.Op, n.Args = Comprehension, items[0].Op, items[0].Args
	}
	return n
}

// braced reads a dictionary, or a set, which is a List whose Op is a brace.
func (p *parser) braced(open token) *Node {
	var pairs []*Node
	items := p.items(open, "}", func() *Node {
		key := p.item()
		switch colon := p.peek(); {
		case key.Kind == Starred && key.Op == "**":
			pairs = append(pairs, nil, key.Args[0])
		case p.accept(":"):
			pair := p.node(Tuple, key.From, colon, key, p.expression())
			if p.at("for") {
				return p.comprehension("dict", pair)
			}
			pairs = append(pairs, pair.Args...)
		default:
			return p.comprehension("set", key)
		}
		return key
	})
	if len(pairs) == 2*len(items) {
		return p.node(Dict, open.From, open, pairs...)
	}
	return p.display(List, open, items)
}

// strings reads string literals that follow one another.
func (p *parser) strings() *Node {
	first := p.peek()
	var parts []*Node
	for p.peek().kind == stringToken {
		parts = append(parts, p.pieces(p.take())...)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return p.node(Format, first.From, first, parts...)
}

// pieces splits a literal into Strings, with a Group between two for each field of an f-string.
func (p *parser) pieces(t token) (parts []*Node) {
	open := strings.IndexAny(t.Text(), `'"`)
	prefix, quotes := strings.ToLower(t.Text()[:open]), 1
	if rest := t.Text()[open:]; len(rest) >= len(`""""""`) && rest[1] == rest[0] {
		quotes = 3
	}
	var text strings.Builder
	end := t.To - quotes
	for at := t.From + open + quotes; at < end; {
		switch rest := t.Source[at:end]; {
		case strings.Contains(prefix, "f") && (strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}")):
			text.WriteByte(rest[0])
			at += 2
		case strings.Contains(prefix, "f") && rest[0] == '{':
			field := p.field(t.Source[:end], at)
			parts = append(parts, &Node{Kind: String, Op: text.String(), Span: t.Span}, field)
			text.Reset()
			at = field.To
		default:
			quote := byte('"') // either may be escaped, but Go takes only the one that it is told of
			if strings.HasPrefix(rest, `\'`) {
				quote = '\''
			}
			r, _, tail, err := strconv.UnquoteChar(rest, quote)
			if err != nil || rest[0] != '\\' || strings.Contains(prefix, "r") {
				text.WriteByte(rest[0])
				at++
			} else {
				text.WriteRune(r)
				at = end - len(tail)
			}
		}
	}
	return append(parts, &Node{Kind: String, Op: text.String(), Span: t.Span})
}

// field reads an expression and its format from between the braces of an f-string.
func (p *parser) field(source string, open int) *Node {
	end := open + 1
	for depth := 1; depth > 0 && end < len(source); end++ {
		depth += map[byte]int{'{': 1, '}': -1}[source[end]]
	}
	inner := parser{tokens: python.scan(source[:end], open+1), file: true, nesting: p.nesting}
	value := inner.expression()
	whole := p.peek().Source
	Walk(value, func(n *Node) { n.Source = whole })
	format := strings.TrimSpace(source[min(value.To, end-1) : end-1])
	return &Node{Kind: Group, Args: []*Node{value}, Label: strings.TrimPrefix(format, ":"), Span: Span{whole, open, open, end}}
}
