package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/descent/descent/graph/internal/ndarray"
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
	m.Spend(nodeWork)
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
	for _, name := range syntax.Names(n) {
		s.outer[name] = m.Globals
		for at := s.parent; at != nil && n.Op == "nonlocal"; at = at.parent {
			if _, ok := at.Names[name]; ok {
				s.outer[name] = at
				break
			}
		}
	}
}

func (m *Machine) importName(n *syntax.Node, s *Scope) {
	if n.Label == "*" {
		m.stars = append(m.stars, strings.TrimSuffix(n.Module, "*"))
		return
	}
	v := m.member(canonical(n.Module))
	if module, ok := v.(Module); ok && m.trying > 0 && !module.known() {
		panic(exception("ImportError", "%s", module.unavailable().Message))
	}
	s.set(n.Label, v)
}

// raised returns the exception of a raise statement, whose classes are only names.
func (m *Machine) raised(n *syntax.Node, s *Scope) ndarray.Error {
	if n == nil {
		return exception("Exception", "the code raises an exception here: check what leads to it")
	}
	if n.Kind == syntax.Call && len(n.Args) > 0 && n.Args[0].Kind != syntax.Starred {
		return exception(n.Op, "the code raises %s here: %.200s", n.Op, m.str(m.eval(n.Args[0], s)))
	}
	return exception(n.Op, "the code raises %s here: check what leads to it", n.Op)
}

func (m *Machine) try(n *syntax.Node, s *Scope) (next flow) {
	depth, inLibrary := m.depth, m.inLibrary
	m.trying++
	err := m.Do(func() { next = m.exec(n.Args[0], s) })
	m.trying--
	m.depth, m.inLibrary = depth, inLibrary
	switch handler := slices.IndexFunc(n.Args[3:], func(h *syntax.Node) bool { return err != nil && catches(h, err.Cause.Type) }); {
	case handler >= 0:
		s.set(n.Args[3+handler].Label, err.Cause.Message)
		next = m.exec(n.Args[3+handler].Args[1], s)
	case err != nil:
		m.exec(n.Args[2], s)
		m.Place = err.Place
		panic(err.Cause)
	case next == onward:
		next = m.exec(n.Args[1], s)
	}
	if last := m.exec(n.Args[2], s); last != onward {
		return last
	}
	return next
}

func catches(handler *syntax.Node, kind string) bool {
	caught := syntax.Names(handler.Args[0])
	return kind != "" && (caught == nil || slices.Contains(caught, kind) || slices.Contains(caught, "Exception"))
}
