package python

import (
	"cmp"
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tape"
)

// A flow is where a program goes after a statement.
type flow int

const (
	onward flow = iota
	continuing
	breaking
	returning
)

// begin returns what is to be run for n, and makes that the place of the steps to come.
func (m *Machine) begin(n *syntax.Node, s *Scope) *syntax.Node {
	n = cmp.Or(m.Patches[n], n)
	if !s.library && !s.inline {
		m.Place = tape.Place{Statement: n, Expression: n}
	}
	return n
}

// whole evaluates an expression that counts as a statement, as the condition of an if does.
func (m *Machine) whole(n *syntax.Node, s *Scope) Value { return m.eval(m.begin(n, s), s) }

func (m *Machine) exec(n *syntax.Node, s *Scope) flow {
	if n == nil {
		return onward
	}
	m.enter()
	defer m.leave()
	switch n = m.begin(n, s); n.Kind {
	case syntax.Block:
		for _, statement := range n.Args {
			if next := m.exec(statement, s); next != onward {
				return next
			}
		}
	case syntax.Assignment:
		m.assignment(n, s)
	case syntax.Keyword:
		return m.keyword(n, s)
	case syntax.Invalid:
		panic(refusal("%s", n.Op))
	default:
		m.eval(n, s)
	}
	return onward
}

func (m *Machine) keyword(n *syntax.Node, s *Scope) flow {
	switch n.Op {
	case "if":
		if m.truth(m.whole(n.Args[0], s)) {
			return m.exec(n.Args[1], s)
		}
		return m.exec(n.Args[2], s)
	case "while":
		return m.loop(n.Args[1], n.Args[2], s, func() bool { return m.truth(m.whole(n.Args[0], s)) })
	case "for":
		return m.forLoop(n, m.iterate(m.whole(n.Args[1], s)), s)
	case "continue":
		return continuing
	case "break":
		return breaking
	case "return":
		s.result = m.eval(n.Args[0], s)
		return returning
	case "yield":
		if s.yield == nil {
			panic(exception("SyntaxError", "yield is outside any function: remove it"))
		}
		if !s.yield(m.eval(n.Args[0], s)) {
			return returning
		}
	case "def", "class":
		s.set(n.Label, m.definition(n, s))
	case "import":
		m.importName(n, s)
	case "with":
		if context := m.eval(n.Args[0], s); context != (inert{}) {
			panic(wrongType(context, "torch.no_grad() or np.errstate(…)"))
		}
		return m.exec(n.Args[2], s)
	case "try":
		return m.try(n, s)
	case "raise":
		panic(m.raised(n.Args[0], s))
	case "assert":
		if !m.truth(m.eval(n.Args[0], s)) {
			panic(exception("AssertionError", "an assertion fails here: check the shapes and values that lead to it"))
		}
	case "del":
		m.delete(n.Args[0], s)
	case "global", "nonlocal":
		m.declare(n, s)
	}
	return onward
}

func (m *Machine) forLoop(n *syntax.Node, source *iterator, s *Scope) flow {
	return m.loop(n.Args[2], n.Args[3], s, func() bool {
		item, ok := source.next()
		if ok {
			m.assign(n.Args[0], item, s)
		}
		return ok
	})
}

func (m *Machine) loop(body, otherwise *syntax.Node, s *Scope, again func() bool) flow {
	for again() {
		switch m.exec(body, s) {
		case breaking:
			return onward
		case returning:
			return returning
		}
	}
	return m.exec(otherwise, s)
}

func (m *Machine) declare(n *syntax.Node, s *Scope) {
	if s.outer == nil {
		s.outer = map[string]*Scope{}
	}
	m.Spend(len(n.Text()))
	for _, name := range syntax.Names(n) {
		if s.outer[name] = m.Globals; n.Op == "nonlocal" {
			s.outer[name] = s.parent.holder(name)
		}
		if s.outer[name] == nil || n.Op == "nonlocal" && s.outer[name] == m.Globals {
			panic(refusal("%s has no value yet in a function round this one: give it one there first", name))
		}
	}
}

func (m *Machine) importName(n *syntax.Node, s *Scope) {
	if n.Label == "*" {
		m.Spend(missWork)
		m.stars = append(m.stars, strings.TrimSuffix(n.Module, "*"))
		return
	}
	v := m.member(canonical(n.Module))
	if module, ok := v.(Module); ok && m.trying > 0 {
		if m.Spend(missWork); !module.known() {
			panic(exception("ImportError", "%s is not available: define what you need of it in the code that is run", module))
		}
	}
	s.set(n.Label, v)
}
