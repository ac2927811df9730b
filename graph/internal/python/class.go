package python

import (
	"maps"
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/syntax"
)

type (
	class struct {
		name    string
		members map[string]Value
		order   []*class // in which members are looked for: the class itself, and then its ancestors
	}
	// An Instance is an object of one of the user's classes.
	Instance struct {
		Attributes map[string]Value
		class      *class
	}
	// A super looks for an instance's members only in some of its classes.
	super struct {
		order []*class
		self  Value
	}
	// A descriptor is what staticmethod, classmethod or property makes of a function.
	descriptor struct {
		kind     string
		get, set Value
	}
)

func (m *Machine) newClass(n *syntax.Node, outer *Scope) *class {
	s := newScope(outer)
	s.class = true
	bases := slices.DeleteFunc(slices.Clone(n.Args[0].Args), func(base *syntax.Node) bool { return base.Label != "" })
	values := m.evalAll(bases, outer)
	m.exec(n.Args[1], s)
	var fields Tuple
	for _, statement := range n.Args[1].Args {
		if statement.Label != "" && (statement.Kind == syntax.Block || statement.Kind == syntax.Assignment) {
			fields = append(fields, statement.Label)
		}
	}
	if fields != nil {
		s.Names["__annotations__"] = fields
	}
	return m.classOf(n.Label, values, s.Names)
}

// unheeded are the methods that would change what a program means, and that nothing here calls.
var unheeded = strings.Fields("__new__ __setattr__ __getattr__ __getattribute__ __get__ __set__ __init_subclass__ __copy__ __deepcopy__")

// classOf returns a class. A base from a file that is not at hand is left out: if it
// matters, some member will be missed.
func (m *Machine) classOf(name string, bases []Value, members map[string]Value) *class {
	c := &class{name: name, members: members}
	c.order = []*class{c}
	m.Spend(4 * nodeWork)
	for _, base := range bases {
		switch base := base.(type) {
		case *class:
			m.Spend(nodeWork * len(c.order) * len(base.order))
			c.order = append(slices.DeleteFunc(c.order, func(k *class) bool { return slices.Contains(base.order, k) }), base.order...)
		case Module, inert:
		default:
			panic(refusal("a class cannot be built on %s here: keep that in an attribute", m.repr(base)))
		}
	}
	for name, member := range members {
		if slices.Contains(unheeded, name) {
			panic(refusal("a class cannot have %s here: write it as an ordinary method", name))
		}
		if d, ok := member.(*descriptor); ok {
			member = d.get
		}
		if f, ok := member.(*function); ok && f.class == nil {
			f.class = c
		}
	}
	return c
}

func (m *Machine) instantiate(c *class, arguments []Value, keywords []keyword) Value {
	self := &Instance{map[string]Value{}, c}
	if initialise, ok := m.inherited(c.order, self, "__init__"); ok {
		m.callWith(initialise, arguments, keywords)
	} else if len(arguments)+len(keywords) > 0 {
		panic(refusal("%s is given arguments, and has no __init__ in this file: write one", c.name))
	}
	return self
}

func find(order []*class, name string) (Value, bool) {
	for _, c := range order {
		if member, ok := c.members[name]; ok {
			return member, true
		}
	}
	return nil, false
}

// inherited returns the first member that some classes have by a name, as self sees it.
// That is an instance or a class.
func (m *Machine) inherited(order []*class, self Value, name string) (Value, bool) {
	m.Spend(len(order))
	member, ok := find(order, name)
	instance, isInstance := self.(*Instance)
	switch member := member.(type) {
	case *function:
		if isInstance && !member.isLibrary() {
			return &method{member, self}, true
		}
	case *descriptor:
		switch {
		case member.kind == "staticmethod":
			return member.get, true
		case member.kind == "classmethod" && isInstance:
			return &method{member.get, instance.class}, true
		case member.kind == "classmethod":
			return &method{member.get, self}, true
		case isInstance:
			return m.call(member.get, self), true
		}
	}
	return member, ok
}

// special calls a method such as __add__, if v is an instance that has it.
func (m *Machine) special(v Value, name string, arguments ...Value) (Value, bool) {
	if self, ok := v.(*Instance); ok {
		if f, ok := m.inherited(self.class.order, self, name); ok {
			return m.call(f, slices.Clone(arguments)...), true
		}
	}
	return nil, false
}

// attributes returns those that can be set on v, or nil if none can.
func (m *Machine) attributes(v Value) map[string]Value {
	switch v := v.(type) {
	case *Instance:
		return v.Attributes
	case *class:
		return v.members
	case *Array:
		return m.attached[v]
	}
	return nil
}

func (m *Machine) findAttribute(owner Value, name string) (Value, bool) {
	switch o := owner.(type) {
	case Module:
		m.Spend(len(o) + len(name))
		return m.member(canonical(string(o) + "." + name)), true
	case inert:
		return o, true
	case *class:
		if name == "__name__" {
			return o.name, true
		}
		return m.inherited(o.order, o, name)
	case *super:
		if v, ok := m.inherited(o.order, o.self, name); ok || name != "__init__" {
			return v, ok
		}
		return inert{}, true
	case *function:
		if name == "__name__" {
			return o.name, true
		}
		return m.builtin(o.name + "." + name)
	}
	if v, ok := m.attributes(owner)[name]; ok {
		return v, true
	}
	if self, ok := owner.(*Instance); ok {
		if name == "__class__" {
			return self.class, true
		}
		return m.inherited(self.class.order, self, name)
	}
	return m.libraryMethod(owner, name)
}

func (m *Machine) attribute(owner Value, name string) Value {
	if v, ok := m.findAttribute(owner, name); ok {
		return v
	}
	switch owner := owner.(type) {
	case nil:
		panic(wrongType(nil, "something with the attribute "+name))
	case *Instance:
		if isSpecial(name) {
			break
		}
		names := slices.Sorted(maps.Keys(owner.Attributes))
		m.Spend(nodeWork * len(names))
		panic(exception("AttributeError", "this %s has no attribute %s: set it first. It has %s", owner.class.name, name, basic.ListSome(append(names, "its methods"))))
	}
	panic(refusal(".%s is not available for %s: write it with other operations", name, Describe(owner)))
}

// isSpecial reports whether a name is like __dict__, of which Python has many more than we do.
func isSpecial(name string) bool {
	return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

func (m *Machine) setAttribute(owner Value, name string, v Value) {
	switch o := owner.(type) {
	case inert:
		return
	case *Instance:
		member, _ := find(o.class.order, name)
		if d, ok := member.(*descriptor); ok && d.kind == "property" {
			m.call(d.set, o, v)
			return
		}
	case *Array:
		switch {
		case name == "shape" && !o.Torch:
			*o = *o.Reshape(m.ints(v))
			return
		case name == "data" && o.Torch:
			*o = *m.Array(m.toTensor(m.Array(v)))
			return
		case o.Torch && m.attached[o] == nil:
			m.attached[o] = map[string]Value{}
		}
	}
	attributes := m.attributes(owner)
	if attributes == nil || isSpecial(name) {
		panic(refusal(".%s cannot be set on %s: keep it in a variable", name, Describe(owner)))
	}
	attributes[name] = v
}

// deepCopy copies containers, arrays and instances, to the given depth. done has the
// copies so far, so that what was shared stays shared.
func (m *Machine) deepCopy(v Value, depth int, done map[Value]Value) Value {
	m.enter()
	defer m.leave()
	inner := func(item Value) Value { return m.deepCopy(item, depth-1, done) }
	switch v := v.(type) {
	case Tuple:
		if depth != 0 {
			return Tuple(each(v, inner))
		}
		return v
	case slice:
		return v
	}
	if copied, ok := done[v]; ok {
		return copied
	}
	if depth == 0 {
		return v
	}
	switch v := v.(type) {
	case *Array:
		if done[v] = v.As(v.Type); v.Torch && depth == 1 { // a shallow copy of a tensor is a view
			done[v] = new(*v)
		}
	case *method:
		return &method{v.function, inner(v.self)}
	case *List:
		list := &List{}
		done[v] = list
		list.Items = each(v.Items, inner)
	case *Dict:
		d := &Dict{Keys: slices.Clone(v.Keys), places: maps.Clone(v.places), isSet: v.isSet, missing: v.missing}
		done[v] = d
		d.Values = each(v.Values, inner)
	case *Instance:
		instance := &Instance{map[string]Value{}, v.class}
		done[v] = instance
		for name, attribute := range v.Attributes {
			instance.Attributes[name] = inner(attribute)
		}
	default:
		return v
	}
	return done[v]
}
