package python

import (
	"maps"
	"slices"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/syntax"
)

// A Scope holds the variables of a call, a class's body, a comprehension or the top level.
type Scope struct {
	Names map[string]Value

	parent   *Scope
	outer    map[string]*Scope // where the names that were declared global or nonlocal are
	function *function         // whose call this is
	first    Value             // the call's first argument, for super()
	result   Value
	yield    func(Value) bool
	library  bool // the code is ours
	inline   bool // the code is a comprehension, and so a part of a statement
	class    bool // functions that are defined here do not see these names
}

func newScope(parent *Scope) *Scope {
	return &Scope{Names: map[string]Value{}, parent: parent, library: parent != nil && parent.library}
}

func (s *Scope) set(name string, v Value) {
	if outer := s.outer[name]; outer != nil {
		s = outer
	}
	s.Names[name] = v
}

// holder returns the scope whose variable a name stands for in s, or nil if none has it.
func (s *Scope) holder(name string) *Scope {
	for s != nil {
		if _, ok := s.Names[name]; ok {
			break
		}
		if outer := s.outer[name]; outer != nil && outer != s {
			s = outer
		} else {
			s = s.parent
		}
	}
	return s
}

// closure returns the scope that a function sees, if it is defined in s. Those of the
// file see the variables of the code that is run, as they would in one notebook.
func (m *Machine) closure(s *Scope) *Scope {
	for s.class {
		s = s.parent
	}
	if s.parent == m.fileScope {
		return m.Globals
	}
	return s
}

func (m *Machine) lookUp(name string, s *Scope) Value {
	if at := s.holder(name); at != nil {
		return at.Names[name]
	}
	if !s.library {
		if v, ok := m.define(name); ok {
			return v
		}
	}
	if v, ok := m.builtin(name); ok {
		return v
	}
	if s.library {
		return Module(name)
	}
	known := slices.Collect(maps.Keys(m.file.definitions))
	for at := s; at != nil; at = at.parent {
		known = slices.AppendSeq(known, maps.Keys(at.Names))
	}
	for _, other := range known {
		m.Spend(nodeWork * (len(name) + 1) * (1 + len(other)/16)) // to measure how near it is
	}
	slices.Sort(known)
	if near := basic.Nearest(name, known, min(2, len(name)/3)); near != "" {
		panic(exception("NameError", "%s is not defined: did you mean %s?", name, near))
	}
	panic(exception("NameError", "%s is not defined: define it in the file, or in the code that is run", name))
}

// define runs the statements of the file that give a name its value, and no others.
func (m *Machine) define(name string) (v Value, ok bool) {
	place := m.Place
	statements := m.file.definitions[name]
	m.Spend(len(statements))
	// One that is under way, as x = 2 * x is while it looks for x, leaves the work to those before it.
	if busy := slices.IndexFunc(statements, func(n *syntax.Node) bool { s, begun := m.ran[n]; return begun && s == nil }); busy >= 0 {
		statements = statements[:busy]
	}
	for i, n := range slices.Backward(statements) {
		if n.Kind != syntax.Assignment && n.Op != "if" || n.Op == "=" && slices.Contains(Bound(n), name) {
			statements = statements[i:]
			break
		}
	}
	for _, n := range statements {
		if bound, has := m.runOnce(n).Names[name]; has {
			m.fileScope.Names[name], v, ok = bound, bound, true
		}
	}
	m.Place = place
	if ok {
		return v, true
	}
	m.Spend(nodeWork * (len(m.file.stars) + len(m.stars)))
	for _, module := range slices.Backward(slices.Concat(m.file.stars, m.stars)) {
		if v, ok := m.builtin(canonical(module + name)); ok {
			return v, true
		}
	}
	return nil, false
}

func (m *Machine) runOnce(n *syntax.Node) *Scope {
	if m.ran[n] == nil {
		m.ran[n] = nil
		s := newScope(m.fileScope)
		m.exec(n, s)
		m.ran[n] = s
	}
	return m.ran[n]
}
