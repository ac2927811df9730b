package python

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/syntax"
)

// at makes n the place of the steps and the faults to come, if it is the user's.
func (m *Machine) at(n *syntax.Node, s *Scope) {
	if m.inLibrary = s.library; !s.library {
		m.Expression = n
	}
}

func (m *Machine) show(n *syntax.Node, v Value, s *Scope) {
	if m.Evaluated != nil && !s.library {
		m.Evaluated(n, v, s)
	}
}

// eval returns the value of an expression, which for nil is None.
func (m *Machine) eval(n *syntax.Node, s *Scope) Value {
	if n == nil {
		return nil
	}
	m.enter()
	m.at(n, s)
	v := m.evaluate(n, s)
	m.weigh(v)
	m.leave()
	m.show(n, v, s)
	return v
}

func (m *Machine) evaluate(n *syntax.Node, s *Scope) Value {
	switch n.Kind {
	case syntax.Number:
		m.Spend(len(n.Op) / 4)
		return numeral(cmp.Or(m.Patches[n], n).Op)
	case syntax.String:
		return n.Op
	case syntax.Name:
		return m.lookUp(n.Op, s)
	case syntax.Group:
		return m.eval(n.Args[0], s)
	case syntax.Unary:
		operand := m.eval(n.Args[0], s)
		m.at(n, s)
		return m.applied(n.Op, m.unary(n.Op, operand), operand)
	case syntax.Binary:
		v, _ := m.operation(n, s)
		return v
	case syntax.Conditional:
		if m.truth(m.eval(n.Args[1], s)) {
			return m.eval(n.Args[0], s)
		}
		return m.eval(n.Args[2], s)
	case syntax.Call, syntax.Method:
		return m.callNode(n, s)
	case syntax.Attribute:
		owner := m.eval(n.Args[0], s)
		m.at(n, s)
		return m.attribute(owner, n.Op)
	case syntax.Index:
		owner, key := m.eval(n.Args[0], s), m.key(n, s)
		m.at(n, s)
		return m.applied("[]", m.item(owner, key), owner, key)
	case syntax.Slice:
		return slice{m.eval(n.Args[0], s), m.eval(n.Args[1], s), m.eval(n.Args[2], s)}
	case syntax.Tuple:
		return Tuple(m.evalAll(n.Args, s))
	case syntax.List:
		if n.Op == "{" {
			return m.setOf(m.evalAll(n.Args, s))
		}
		return &List{m.evalAll(n.Args, s)}
	case syntax.Dict:
		return m.dictionary(n, s)
	case syntax.Format:
		return m.formatted(n, s)
	case syntax.Comprehension:
		return m.comprehension(n, s)
	case syntax.Keyword:
		return m.definition(n, s)
	}
	panic(exception("SyntaxError", "a star does not belong here: remove it"))
}

func numeral(text string) Number {
	x, _ := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64) // what is too large is infinite
	if strings.ContainsAny(text, ".eE") || x > ndarray.MaxInt {
		return float(x)
	}
	return integer(int(x))
}

// evalAll returns the values of some items, with each *sequence spread out.
func (m *Machine) evalAll(items []*syntax.Node, s *Scope) []Value {
	values := make([]Value, 0, len(items))
	for _, n := range items {
		if n.Kind == syntax.Starred {
			values = append(values, m.items(m.eval(n.Args[0], s))...)
		} else {
			values = append(values, m.eval(n, s))
		}
	}
	return values
}

// key returns what is between the brackets of an index.
func (m *Machine) key(n *syntax.Node, s *Scope) Value {
	if len(n.Args) == 2 {
		return m.eval(n.Args[1], s)
	}
	return Tuple(m.evalAll(n.Args[1:], s))
}

// operation returns the value of a Binary and its second operand, with which a chain
// such as a < b < c goes on.
func (m *Machine) operation(n *syntax.Node, s *Scope) (v, right Value) {
	var left Value
	if first := n.Args[0]; first.Kind == syntax.Binary && syntax.IsComparison(first.Op) && syntax.IsComparison(n.Op) {
		m.enter()
		v, left = m.operation(first, s)
		if m.leave(); !m.truth(v) {
			return v, nil
		}
	} else {
		left = m.eval(first, s)
	}
	if n.Op == "and" || n.Op == "or" {
		if m.truth(left) == (n.Op == "or") {
			return left, nil
		}
		return m.eval(n.Args[1], s), nil
	}
	right = m.eval(n.Args[1], s)
	m.at(n, s)
	return m.operate(n.Op, left, right), right
}

func (m *Machine) operate(op string, a, b Value) Value {
	return m.applied(op, m.binary(op, a, b), a, b)
}

// applied shows an application, and returns its result.
func (m *Machine) applied(name string, result Value, arguments ...Value) Value {
	if m.Applied != nil {
		m.Applied(Application{name, append([]Value(nil), arguments...), result})
	}
	return result
}

func (m *Machine) dictionary(n *syntax.Node, s *Scope) *Dict {
	d := &Dict{}
	for i := 0; i < len(n.Args); i += 2 {
		if key, v := m.eval(n.Args[i], s), m.eval(n.Args[i+1], s); n.Args[i] == nil {
			m.update(d, v)
		} else {
			m.put(d, key, v)
		}
	}
	return d
}

func (m *Machine) comprehension(n *syntax.Node, outer *Scope) Value {
	loop, s := n.Args[0], newScope(outer)
	s.inline = true
	source := m.iterate(m.eval(loop.Args[1], outer))
	run := func(yield func(Value) bool) {
		s.yield = yield
		m.forLoop(loop, source, s)
	}
	if n.Op == "" {
		return m.generator(run)
	}
	var items []Value
	for item := range run {
		items = append(items, item)
	}
	switch n.Op {
	case "set":
		return m.setOf(items)
	case "dict":
		d := &Dict{}
		m.update(d, Tuple(items))
		return d
	}
	return &List{items}
}

// generator returns an iterator that runs only as far as its items are asked for.
func (m *Machine) generator(run iter.Seq[Value]) *iterator {
	const work, unfinishedWork = 100, 2000 // its stack is held until it ends
	m.Spend(work + unfinishedWork)
	depth := 0 // of its own statements, while it waits
	next, stop := iter.Pull(func(yield func(Value) bool) {
		run(yield)
		m.Work -= unfinishedWork
	})
	m.generators = append(m.generators, stop)
	running := false
	return &iterator{func() (Value, bool) {
		if running {
			panic(exception("ValueError", "a generator asks for its own items: use a list"))
		}
		place, inLibrary, outer := m.Place, m.inLibrary, m.depth
		running, m.depth = true, outer+depth
		v, ok := next()
		running, depth = false, m.depth-outer
		m.Place, m.inLibrary, m.depth = place, inLibrary, outer
		return v, ok
	}}
}
