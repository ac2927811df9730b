package python

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tape"
)

// The library has everything that is not the user's, under names such as len, np.sum and
// list.append. A few functions are native. The rest are written with those, a line each:
//
//	np.square(x): np.multiply(x, x)     a function, whose last expression is its result
//	@np.ndarray.T(a): np.transpose(a)   an attribute
//	np.amax np.nanmax = np.max          names for a value
//
// So only the native functions compute, and none needs a derivative.
var library = map[string]entry{}

// A native function is given a value for each of its parameters.
type native func(m *Machine, x []Value) Value

type entry struct {
	node      func() *syntax.Node // a def, or an expression
	native    native
	attribute bool
}

// write adds lines to the library. Each is parsed when it is first used.
func write(lines string) {
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		names, value, isValue := strings.Cut(line, " = ")
		switch {
		case strings.TrimSpace(line) == "" || line[0] == '#':
		case isValue && !strings.Contains(names, "("):
			e := entry{node: sync.OnceValue(func() *syntax.Node { return syntax.ParseFile(value).Args[0] })}
			for name := range strings.FieldsSeq(names) {
				library[name] = e
			}
		default:
			writeFunction(line, nil)
		}
	}
}

func writeFunction(line string, f native) {
	line, attribute := strings.CutPrefix(line, "@")
	name, rest, _ := strings.Cut(line, "(")
	library[name] = entry{native: f, attribute: attribute, node: sync.OnceValue(func() *syntax.Node {
		n := syntax.ParseFile("def f(" + rest).Args[0]
		body := n.Args[1].Args
		last := &body[len(body)-1]
		if (*last).Kind != syntax.Assignment {
			*last = &syntax.Node{Kind: syntax.Keyword, Op: "return", Args: []*syntax.Node{*last}}
		}
		n.Label = name
		return n
	})}
}

// natives adds functions to the library, by their signatures.
func natives(all map[string]native) {
	for signature, f := range all {
		writeFunction(signature+": None", f)
	}
}

type (
	// A Module is a dotted name that is not in the library, though longer ones may be.
	Module string
	// inert takes any call or attribute, and does nothing. It stands for plots and logs.
	inert struct{}
)

// modules has our names for the modules that go by others.
var modules = [][2]string{
	{"numpy", "np"}, {"torch.nn.functional", "F"}, {"builtins.", ""}, {"past.builtins.", ""}, {"six.moves.", ""},
	{"scipy.linalg", "np.linalg"}, {"scipy.misc", "scipy.special"},
}

var inertModules = strings.Fields("matplotlib pylab seaborn logging warnings typing __future__ IPython pprint")

func canonical(path string) string {
	for _, names := range modules {
		if rest, ok := strings.CutPrefix(path, names[0]); ok && (rest == "" || rest[0] == '.' || names[1] == "") {
			return names[1] + rest
		}
	}
	return path
}

// member returns what a dotted name stands for, which may be only a Module.
func (m *Machine) member(path string) Value {
	if v, ok := m.builtin(path); ok {
		return v
	}
	if root, _, _ := strings.Cut(path, "."); slices.Contains(inertModules, root) {
		return inert{}
	}
	return Module(path)
}

func (module Module) known() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(library)), func(name string) bool { return strings.HasPrefix(name, string(module)+".") })
}

func (module Module) unavailable() ndarray.Error {
	if root, _, _ := strings.Cut(string(module), "."); !Module(root).known() {
		return refusal("%s is not available, since only NumPy, PyTorch and this one file are read: define what you need of it in the code that is run", module)
	}
	if near := basic.Nearest(fmt.Sprintf("%.100s", module), slices.Sorted(maps.Keys(library)), 1); near != "" {
		return refusal("%s is not available: did you mean %s?", module, near)
	}
	return refusal("%s is not available: write it with other operations", module)
}

// builtin returns the library's value by a name.
func (m *Machine) builtin(name string) (Value, bool) {
	if v, ok := m.library[name]; ok {
		return v, true
	}
	e, ok := library[name]
	if !ok {
		return nil, false
	}
	inLibrary := m.inLibrary
	v := m.eval(e.node(), m.libraries)
	m.inLibrary = inLibrary
	if f, ok := v.(*function); ok {
		own := *f
		own.torch = strings.HasPrefix(name, "torch.") || strings.HasPrefix(name, "F.")
		if e.native != nil {
			own.native = e.native
		}
		v = &own
	}
	m.library[name] = v
	return v, true
}

// libraryMethod returns a method or an attribute of a value whose type is the library's.
func (m *Machine) libraryMethod(self Value, name string) (Value, bool) {
	prefixes := []string{typeName(self) + "."}
	switch self := self.(type) {
	case Number:
		if self.numpy {
			prefixes[0] = "np.ndarray."
		}
	case *Array:
		if self.Torch {
			prefixes = append(prefixes, "torch.")
		}
	}
	for _, prefix := range prefixes {
		if f, ok := m.builtin(prefix + name); ok && library[prefix+name].attribute {
			return m.call(f, self), true
		} else if _, isFunction := f.(*function); isFunction {
			return &method{f, self}, true
		}
	}
	// As in PyTorch, x.add_(y) writes x.add(y) into x.
	if plain, ok := strings.CutSuffix(name, "_"); ok && len(prefixes) > 1 {
		if f, ok := m.libraryMethod(self, plain); ok {
			return &method{&method{m.member("_in_place"), self}, f}, true
		}
	}
	return nil, false
}

// synonyms has the names that the library gives to PyTorch's parameters.
var synonyms = map[string]string{"dim": "axis", "dims": "axis", "keepdim": "keepdims", "input": "a", "min": "a_min", "max": "a_max", "size": "shape", "newshape": "shape", "shifts": "shift"}

// idle are the parameters that have no effect on any number.
var idle = strings.Fields("device requires_grad generator optimize subok writeable non_blocking")

// callLibrary calls a function of the library.
func (m *Machine) callLibrary(f *function, arguments []Value, keywords []keyword) Value {
	if !f.torch && !strings.HasPrefix(f.name, "np.") {
		values, inLibrary := m.bind(f, arguments, keywords), m.inLibrary
		v := m.run(f, values)
		m.inLibrary = inLibrary
		return m.applied(f.name, v, values...)
	}
	return m.callForArrays(f, arguments, keywords)
}

// callForArrays calls a function of NumPy's or PyTorch's. Each is written for NumPy's
// arrays alone, and all of them take dtype and out.
func (m *Machine) callForArrays(f *function, arguments []Value, keywords []keyword) Value {
	own, extra := f.sorted(keywords)
	values, inLibrary := m.bind(f, arguments, own), m.inLibrary
	m.inLibrary = true
	hasTensor, of := slices.ContainsFunc(values, isTensor), extra["dtype"]
	values = each(values, func(v Value) Value { return m.withArrays(v, 2, toNumPy) })
	if of != nil && len(values) > 0 && typeName(values[0]) == "np.ndarray" {
		values[0] = newArray(m, []Value{values[0], of, nil}) // the work is done in that type
	}
	v := m.run(f, values)
	if of != nil {
		v = m.retyped(v, of)
	}
	if out := extra["out"]; out != nil {
		v = into(out, m.Array(v))
	}
	switch {
	case f.torch && f.name != "torch.Tensor.numpy":
		v = m.withArrays(v, 1, m.toTensor)
	case !f.torch && !inLibrary && hasTensor && typeName(v) == "np.ndarray" && !strings.HasSuffix(f.name, "array"):
		panic(refusal("%s of a tensor may be a tensor or an array: use PyTorch's function, or .numpy() first", f.name))
	}
	m.inLibrary = inLibrary
	return m.applied(f.name, v, values...)
}

// sorted returns the keywords that are f's own, under its names for them, and those that all take.
func (f *function) sorted(keywords []keyword) (own []keyword, extra map[string]Value) {
	extra = map[string]Value{}
	for _, k := range keywords {
		if f.place(k.name) < 0 && synonyms[k.name] != "" {
			k.name = synonyms[k.name]
		}
		if f.place(k.name) < 0 && (k.name == "dtype" || k.name == "out" || slices.Contains(idle, k.name)) {
			extra[k.name] = k.value
		} else {
			own = append(own, k)
		}
	}
	return own, extra
}

// retyped returns a result in the type that was asked for. Each function rounds in its own way, so none may be needed.
func (m *Machine) retyped(v, of Value) Value {
	a := newArray(m, []Value{v, of, nil}).(*Array)
	if a.Type < m.Array(v).Type && !slices.Equal(tape.Numbers(a.Cells()), tape.Numbers(m.Array(v).Cells())) {
		panic(refusal("this dtype would round the result: leave it out, and convert afterwards"))
	}
	return result(a)
}

func isTensor(v Value) bool {
	a, ok := v.(*Array)
	return ok && a.Torch
}

func toNumPy(v Value) Value {
	if a, ok := v.(*Array); ok && a.Torch {
		plain := *a
		plain.Torch = false
		return &plain
	}
	return v
}

// toTensor returns a view as a tensor of anything that NumPy gave. Python's own numbers stay.
func (m *Machine) toTensor(v Value) Value {
	if !isNumPy(v) {
		return v
	}
	tensor := *m.Array(v)
	tensor.Torch = true
	return &tensor
}
