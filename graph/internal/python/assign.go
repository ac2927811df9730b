package python

import (
	"slices"
	"strings"

	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/syntax"
)

func (m *Machine) assignment(n *syntax.Node, s *Scope) {
	last := len(n.Args) - 1
	if n.Op == "=" {
		v := m.eval(n.Args[last], s)
		for _, target := range n.Args[:last] {
			m.assign(target, v, s)
		}
		return
	}
	get, set := m.place(n.Args[0], s)
	old := get()
	m.show(n.Args[0], old, s)
	operand := m.eval(n.Args[1], s)
	m.at(n, s)
	v := m.inPlace(strings.TrimSuffix(n.Op, "="), old, operand)
	set(v)
	m.show(n, v, s)
}

// place returns the ways to read and to write a name, an attribute or an index.
func (m *Machine) place(n *syntax.Node, s *Scope) (get func() Value, set func(Value)) {
	switch n.Kind {
	case syntax.Name:
		return func() Value { return m.lookUp(n.Op, s) }, func(v Value) { s.set(n.Op, v) }
	case syntax.Attribute:
		owner := m.eval(n.Args[0], s)
		return func() Value { return m.attribute(owner, n.Op) }, func(v Value) { m.setAttribute(owner, n.Op, v) }
	case syntax.Index:
		owner, key := m.eval(n.Args[0], s), m.key(n, s)
		m.at(n, s)
		return func() Value { return m.item(owner, key) }, func(v Value) { m.setItem(owner, key, v) }
	}
	m.at(n, s)
	panic(exception("SyntaxError", "nothing can be assigned to this: put a name on the left of ="))
}

func (m *Machine) assign(target *syntax.Node, v Value, s *Scope) {
	switch target.Kind {
	case syntax.Name:
		s.set(target.Op, v)
	case syntax.Group, syntax.Starred:
		m.assign(target.Args[0], v, s)
	case syntax.Tuple, syntax.List:
		m.at(target, s)
		if star := slices.IndexFunc(target.Args, func(n *syntax.Node) bool { return n.Kind == syntax.Starred }); star >= 0 {
			items := m.items(v)
			if end := star + len(items) - len(target.Args) + 1; end >= star {
				items = slices.Replace(items, star, end, Value(&List{slices.Clone(items[star:end])}))
			}
			v = Tuple(items)
		}
		for i, item := range m.unpack(v, len(target.Args)) {
			m.assign(target.Args[i], item, s)
		}
	default:
		_, set := m.place(target, s)
		set(v)
	}
	m.show(target, v, s)
}

// inPlace returns a after a += b, or the like. That changes an array or a container itself.
func (m *Machine) inPlace(op string, a, b Value) Value {
	if list, ok := a.(*List); ok && op == "+" && !isNumPy(b) {
		list.Items = append(list.Items, m.items(b)...)
		return list
	}
	if v, ok := m.special(a, "__i"+operators[op].method+"__", b); ok {
		return v
	}
	v := m.operate(op, a, b)
	switch a := a.(type) {
	case *Array:
		a.CheckSource(m.Array(b))
		store(a, m.Array(v))
		return a
	case *List:
		return overwrite(a, v)
	case *Dict:
		return overwrite(a, v)
	}
	return v
}

// overwrite returns the container with v's contents, or v if that is of another type.
func overwrite[T List | Dict](container *T, v Value) Value {
	if contents, ok := v.(*T); ok {
		*container = *contents
		return container
	}
	return v
}

// store overwrites a with the result of an operation on it.
func store(a, result *Array) {
	if result.Type > a.Type {
		panic(exception("TypeError", "an array of %s cannot be updated in place with %s: make it with floats, or use .astype(float)", dtypes[a.Type], dtypes[result.Type]))
	}
	a.SetCells(result.BroadcastTo(a.Shape).Cells())
}

func (m *Machine) delete(n *syntax.Node, s *Scope) {
	m.Spend(nodeWork)
	switch {
	case n == nil:
	case n.Kind == syntax.Name:
		delete(s.Names, n.Op)
	case n.Kind == syntax.Tuple, n.Kind == syntax.List, n.Kind == syntax.Group:
		for _, item := range n.Args {
			m.delete(item, s)
		}
	case n.Kind == syntax.Index:
		m.deleteItem(m.eval(n.Args[0], s), m.key(n, s))
	case n.Kind == syntax.Attribute:
		delete(m.attributes(m.eval(n.Args[0], s)), n.Op)
	}
}

func (m *Machine) deleteItem(owner, key Value) {
	switch owner := owner.(type) {
	case *Dict:
		m.remove(owner, key)
	case *List:
		if _, ok := key.(slice); ok {
			m.setItem(owner, key, Tuple{})
			return
		}
		i := ndarray.Position(m.int(key), len(owner.Items))
		m.Spend(len(owner.Items) - i)
		owner.Items = slices.Delete(owner.Items, i, i+1)
	default:
		panic(wrongType(owner, "a list or a dictionary"))
	}
}
