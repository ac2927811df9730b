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
	module = Module(fmt.Sprintf("%.100s", module))
	if root, _, _ := strings.Cut(string(module), "."); !Module(root).known() {
		return refusal("%s is not available, since only NumPy, PyTorch and this one file are read: define what you need of it in the code that is run", module)
	}
	if near := basic.Nearest(string(module), slices.Sorted(maps.Keys(library)), 1); near != "" {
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
