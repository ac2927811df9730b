package python

import (
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/syntax"
)

// A function is the user's or the library's.
type function struct {
	name       string
	definition *syntax.Node
	defaults   []Value // one for each parameter
	closure    *Scope
	generates  bool   // it has a yield
	class      *class // that it was defined in

	native native // takes the place of the body
	torch  bool   // it gives tensors
}

// A method is a function with its first argument.
type method struct{ function, self Value }

// A keyword is an argument that is given by name.
type keyword struct {
	name  string
	value Value
}

// isLibrary reports whether f is an entry of the library. A lambda in one is an ordinary function.
func (f *function) isLibrary() bool { return f.closure.library && f.definition.Op == "def" }

func (f *function) parameters() []*syntax.Node { return f.definition.Args[0].Args }

func (f *function) place(name string) int {
	return slices.IndexFunc(f.parameters(), func(p *syntax.Node) bool { return p.Kind == syntax.Name && p.Op == name })
}

// definition returns the function or the class that n defines.
func (m *Machine) definition(n *syntax.Node, s *Scope) (v Value) {
	if n.Op == "class" {
		v = m.newClass(n, s)
	} else {
		v = m.newFunction(n, s)
	}
	for _, decorator := range slices.Backward(n.Args[2:]) {
		if f := m.eval(decorator, s); f != (inert{}) { // as torch.no_grad() is
			v = m.call(f, v)
		}
	}
	return v
}

func (m *Machine) newFunction(n *syntax.Node, s *Scope) *function {
	f := &function{name: n.Label, definition: n, closure: m.closure(s), generates: m.yields(n.Args[1])}
	if n.Op == "lambda" {
		f.name = "the lambda"
	}
	m.Spend(len(f.parameters()))
	f.defaults = each(f.parameters(), func(p *syntax.Node) Value {
		if p.Kind != syntax.Name || p.Args == nil {
			return nil
		}
		return m.eval(p.Args[0], s)
	})
	return f
}

func (m *Machine) yields(n *syntax.Node) bool {
	m.Spend(1)
	if n == nil || n.Kind != syntax.Block && n.Kind != syntax.Keyword || n.Op == "def" {
		return false
	}
	return n.Op == "yield" || slices.ContainsFunc(n.Args, m.yields)
}

func (m *Machine) callNode(n *syntax.Node, s *Scope) Value {
	callee, arguments := m.callee(n, s)
	var positional []Value
	var keywords []keyword
	for i, argument := range arguments {
		switch {
		case argument.Label != "":
			keywords = append(keywords, keyword{argument.Label, m.eval(argument, s)})
		case argument.Kind == syntax.Starred && argument.Op == "**":
			d := &Dict{}
			m.update(d, m.eval(argument.Args[0], s))
			for j, key := range d.Keys {
				keywords = append(keywords, keyword{m.string(key), d.Values[j]})
			}
		default:
			positional = append(positional, m.evalAll(arguments[i:i+1], s)...)
		}
	}
	if n.Kind == syntax.Call && n.Op == "super" && arguments == nil && s.function != nil && s.function.class != nil {
		positional = []Value{s.function.class, s.first}
	}
	m.at(n, s)
	return m.callWith(callee, positional, keywords)
}

// callee returns what a Call or a Method calls, and the nodes of its arguments.
func (m *Machine) callee(n *syntax.Node, s *Scope) (callee Value, arguments []*syntax.Node) {
	switch {
	case n.Kind == syntax.Method:
		callee = m.eval(n.Args[0], s)
		if m.at(n, s); n.Op != "__call__" {
			callee = m.attribute(callee, n.Op)
		}
		return callee, n.Args[1:]
	case n.Module == "":
		return m.lookUp(n.Op, s), n.Args
	}
	root, path, _ := strings.Cut(n.Module, ".")
	callee = m.lookUp(root, s)
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		callee = m.attribute(callee, name)
	}
	return m.attribute(callee, n.Op), n.Args
}

func (m *Machine) call(callee Value, arguments ...Value) Value {
	return m.callWith(callee, arguments, nil)
}

func (m *Machine) callWith(callee Value, arguments []Value, keywords []keyword) (v Value) {
	m.enter()
	place, inLibrary := m.Place, m.inLibrary
	switch f := callee.(type) {
	case *function:
		if f.isLibrary() {
			v = m.callLibrary(f, arguments, keywords)
		} else {
			v = m.run(f, m.bind(f, arguments, keywords))
		}
	case *method:
		m.Spend(len(arguments))
		v = m.callWith(f.function, append([]Value{f.self}, arguments...), keywords)
	case *class:
		v = m.instantiate(f, arguments, keywords)
	case *Instance:
		v = m.callWith(m.attribute(f, "__call__"), arguments, keywords)
	case inert:
		v = f
	default:
		panic(wrongType(callee, "a function"))
	}
	m.Place, m.inLibrary = place, inLibrary
	m.leave()
	return v
}

// run calls f, given a value for each of its parameters.
func (m *Machine) run(f *function, values []Value) Value {
	if f.native != nil {
		return f.native(m, values)
	}
	s := newScope(f.closure)
	s.function = f
	for i, p := range slices.Backward(f.parameters()) {
		if p.Kind == syntax.Starred {
			p = p.Args[0]
		}
		if p != nil {
			s.Names[p.Op], s.first = values[i], values[i]
		}
	}
	body := f.definition.Args[1]
	switch {
	case f.definition.Op == "lambda":
		return m.whole(body, s)
	case f.generates:
		return m.generator(func(yield func(Value) bool) {
			s.yield = yield
			m.exec(body, s)
		})
	}
	m.exec(body, s)
	return s.result
}

// bind returns the value of each of f's parameters.
func (m *Machine) bind(f *function, arguments []Value, keywords []keyword) []Value {
	parameters := f.parameters()
	m.Spend(len(parameters) * (1 + len(keywords)))
	values, given := slices.Clone(f.defaults), make([]bool, len(parameters))
	var others *Dict
	for i, p := range parameters {
		switch {
		case p.Kind == syntax.Starred && p.Op == "**":
			others = &Dict{}
			values[i] = others
		case p.Kind == syntax.Starred && p.Args[0] == nil && len(arguments) > 0:
			panic(f.misuse("is given too many arguments without their names"))
		case p.Kind == syntax.Starred:
			values[i], arguments = Tuple(arguments), nil
		case len(arguments) > 0:
			values[i], given[i], arguments = arguments[0], true, arguments[1:]
		}
	}
	if len(arguments) > 0 {
		panic(f.misuse("is given too many arguments"))
	}
	for _, k := range keywords {
		switch i := f.place(k.name); {
		case i >= 0 && given[i]:
			panic(f.misuse("is given " + k.name + " twice"))
		case i >= 0:
			values[i], given[i] = k.value, true
		case others != nil:
			m.put(others, k.name, k.value)
		default:
			panic(f.misuse("has no parameter " + k.name))
		}
	}
	for i, p := range parameters {
		if p.Kind == syntax.Name && p.Args == nil && !given[i] {
			panic(f.misuse("is not given " + p.Op))
		}
	}
	return values
}

func (f *function) misuse(fault string) error {
	names := each(f.parameters(), func(p *syntax.Node) string { return p.Text() })
	err := exception("TypeError", "%s %s: it takes %s", f.name, fault, basic.List(names, "and"))
	if len(names) == 0 {
		err.Message = f.name + " " + fault + ": it takes none"
	}
	if f.closure.library { // the real one may take more
		err.Type = ""
	}
	return err
}
