package python

import (
	"slices"

	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/syntax"
)

// missWork is the work of looking through all names, or of raising an exception, which may do that.
const missWork = 5000

// The classes of exceptions are only names. parents has those that lie between one and Exception.
var parents = map[string]string{"KeyError": "LookupError", "IndexError": "LookupError", "ZeroDivisionError": "ArithmeticError"}

// raised returns the exception of a raise statement.
func (m *Machine) raised(n *syntax.Node, s *Scope) ndarray.Error {
	if n == nil && m.handling.Type != "" {
		return m.handling
	}
	if n == nil {
		return exception("RuntimeError", "there is no exception to raise again: name one")
	}
	if caught, ok := s.Names[n.Op].(ndarray.Error); ok {
		return caught
	}
	if n.Kind == syntax.Call && len(n.Args) > 0 && n.Args[0].Kind != syntax.Starred {
		return exception(n.Op, "the code raises %s here: %.200s", n.Op, m.str(m.eval(n.Args[0], s)))
	}
	return exception(n.Op, "the code raises %s here: check what leads to it", n.Op)
}

func (m *Machine) try(n *syntax.Node, s *Scope) flow {
	next, err := m.attempt(n.Args[0], s)
	switch handler := slices.IndexFunc(n.Args[3:], func(h *syntax.Node) bool { return err != nil && m.catches(h, err.Cause.Type) }); {
	case handler >= 0:
		outer := m.handling
		m.handling = err.Cause
		s.set(n.Args[3+handler].Label, err.Cause)
		next, err = m.attempt(n.Args[3+handler].Args[1], s)
		m.handling = outer
	case err == nil && next == onward:
		next, err = m.attempt(n.Args[1], s)
	}
	if last := m.exec(n.Args[2], s); last != onward {
		return last
	}
	if err != nil {
		m.Place = err.Place
		panic(err.Cause)
	}
	return next
}

// attempt runs a block, and returns any exception that Python would have raised too. One
// from inside the library is taken for a refusal, since the real library may take more.
func (m *Machine) attempt(block *syntax.Node, s *Scope) (next flow, err *Error) {
	depth := m.depth
	m.trying++
	err = m.Do(func() { next = m.exec(block, s) })
	m.trying--
	if m.depth = depth; err == nil {
		return next, nil
	}
	if err.Cause.Type == "" || m.inLibrary && err.Cause.Type != "KeyError" {
		panic(refusal("%s", err.Cause.Message))
	}
	m.Spend(missWork)
	m.inLibrary = false
	return onward, err
}

// catches reports whether an except takes an exception. Only one that names NameError takes
// that, since the name may be one of Python's that the library lacks.
func (m *Machine) catches(handler *syntax.Node, kind string) bool {
	m.Spend(len(handler.Text()))
	caught := syntax.Names(handler.Args[0])
	all := handler.Args[0] == nil || slices.Contains(caught, "Exception") || slices.Contains(caught, "BaseException")
	return all && kind != "NameError" || slices.Contains(caught, kind) || slices.Contains(caught, parents[kind])
}
