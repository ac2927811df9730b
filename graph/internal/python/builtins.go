package python

import (
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/internal/ndarray"
)

func init() {
	constant := func(v Value) native { return func(*Machine, []Value) Value { return v } }
	describing := func(kind string) native {
		return func(_ *Machine, x []Value) Value { return &descriptor{kind: kind, get: x[0]} }
	}
	natives(map[string]native{
		"_none()":       constant(nil),
		"_inert()":      constant(inert{}),
		"_ellipsis()":   constant(ndarray.Ellipsis{}),
		"_module(name)": func(m *Machine, x []Value) Value { return Module(m.string(x[0])) },
		"_refuse(why)":  func(m *Machine, x []Value) Value { panic(refusal("%s", m.string(x[0]))) },

		"bool(x=False)": func(m *Machine, x []Value) Value { return boolean(m.truth(x[0])) },
		"int(x=0)":      func(m *Machine, x []Value) Value { return m.converted(x[0], ndarray.Int) },
		"float(x=0)":    func(m *Machine, x []Value) Value { return m.converted(x[0], ndarray.Float) },
		"str(x='')":     func(m *Machine, x []Value) Value { return m.str(x[0]) },
		"repr(x)":       func(m *Machine, x []Value) Value { return m.repr(x[0]) },
		"len(x)":        func(m *Machine, x []Value) Value { return integer(m.length(x[0])) },
		"tuple(x=())":   func(m *Machine, x []Value) Value { return Tuple(m.items(x[0])) },
		"list(x=())":    func(m *Machine, x []Value) Value { return &List{m.items(x[0])} },
		"set(x=())":     func(m *Machine, x []Value) Value { return m.setOf(m.items(x[0])) },
		"any(x)":        func(m *Machine, x []Value) Value { return boolean(m.some(x[0], m.truth)) },
		"all(x)": func(m *Machine, x []Value) Value {
			return boolean(!m.some(x[0], func(item Value) bool { return !m.truth(item) }))
		},
		"iter(x)":         func(m *Machine, x []Value) Value { return m.iterate(x[0]) },
		"_slice(a, b, c)": func(_ *Machine, x []Value) Value { return slice(x) },

		"next(x, *default)":                nextItem,
		"range(a, b=None, step=1)":         newRange,
		"itertools.count(start=0, step=1)": count,
		"zip(*all, strict=False)":          zip,
		"sorted(x, key=None, reverse=False)": func(m *Machine, x []Value) Value {
			items := m.items(x[0])
			m.sort(items, x[1], m.truth(x[2]))
			return &List{items}
		},
		"functools.reduce(f, x, *start)": reduce,

		"type(x, bases=None, members=None)": typeOf,
		"isinstance(x, types)":              func(m *Machine, x []Value) Value { return boolean(m.isInstance(x[0], x[1])) },
		"super(of=None, self=None)":         newSuper,
		"staticmethod(f)":                   describing("staticmethod"),
		"classmethod(f)":                    describing("classmethod"),
		"property(f)":                       describing("property"),
		"descriptor.setter(p, f)": func(_ *Machine, x []Value) Value {
			return &descriptor{"property", as[*descriptor](x[0], "a property").get, x[1]}
		},
		"getattr(x, name, *default)": getAttribute,
		"setattr(x, name, value)": func(m *Machine, x []Value) Value {
			m.setAttribute(x[0], m.string(x[1]), x[2])
			return nil
		},
		"copy.copy(x)":     func(m *Machine, x []Value) Value { return m.deepCopy(x[0], 1, map[Value]Value{}) },
		"copy.deepcopy(x)": func(m *Machine, x []Value) Value { return m.deepCopy(x[0], -1, map[Value]Value{}) },
	})
	write(`
None = _none()
True = 0 == 0
False = 0 != 0
... Ellipsis = _ellipsis()
__name__ = 'homework'
np = _module('np')
torch = _module('torch')
math = _module('math')
functools = _module('functools')
object abc.ABC abc.ABCMeta Exception = type('object', (), {})
xrange tqdm.trange = range
long = int
slice(*a): _slice(*((None,) + a if len(a) == 1 else a), *(None,) * (len(a) < 3))
print(*a, **k): None
open(*a, **k): _refuse('a file can do no input or output here: make the data with np.random in the code that is run')
input raw_input np.load np.loadtxt np.save torch.load = open
eval(*a, **k): _refuse('text cannot be run as code here: write the code itself')
exec compile __import__ = eval
hasattr(x, name): getattr(x, name, hasattr) is not hasattr
callable(x): isinstance(x, ('function', 'method', 'type')) or isinstance(x, 'instance') and hasattr(x, '__call__')
abs(x): np.abs(x) if isinstance(x, (np.ndarray, np.generic)) else torch.abs(x) if isinstance(x, torch.Tensor) else np.abs(+x).item()
pow(a, b): a ** b
divmod(a, b): a // b, a % b
_rounded(x, ndigits): type(+x)(float(f'%.{ndigits}f' % x) if ndigits > 0 else np.round(x, ndigits))
round(x, ndigits=None): int(np.round(x)) if ndigits is None else np.round(x, ndigits) if isinstance(x, np.generic) else _rounded(x, ndigits)
sum(x, start=0): functools.reduce(lambda a, b: a + b, x, start)
_best(wins, x, key): functools.reduce(lambda a, b: b if wins(key(b), key(a)) else a, x[0] if len(x) == 1 else x)
max(*x, key=_same): _best(lambda a, b: a > b, x, key)
min(*x, key=_same): _best(lambda a, b: a < b, x, key)
enumerate(x, start=0): zip(itertools.count(start), x)
reversed(x): iter(list(x)[::-1])
map(f, *all): (f(*items) for items in zip(*all))
filter(f, x): (item for item in x if (f or bool)(item))
reduce = functools.reduce
_same(x, *a, **k): x
abc.abstractmethod tqdm.tqdm tqdm.auto.tqdm = _same
functools.wraps(f): _same
numba.jit(f=None, **k): f if callable(f) else _same
numba.njit = numba.jit
functools.partial(f, *a, **k): lambda *b, **more: f(*a, *b, **{**k, **more})
itertools.chain(*all): (item for x in all for item in x)
itertools.product(*all, repeat=1): iter(functools.reduce(lambda done, x: [d + (item,) for d in done for item in x], [list(x) for x in all] * repeat, [()]))
time.time(): 0.0
time.perf_counter = time.time

math.pi = 3.141592653589793
math.e = 2.718281828459045
math.inf = float('inf')
math.nan = float('nan')
math.log(x, base=None): float(np.log(x) if base is None else np.log(x) / np.log(base))
math.pow(a, b): float(a) ** b
math.fabs(x): float(abs(x))
math.floor(x): int(np.floor(x))
math.ceil(x): int(np.ceil(x))
math.prod(x): functools.reduce(lambda a, b: a * b, x, 1)
math.isnan(x): bool(x != x)
math.isinf(x): bool(np.isinf(x))
math.isfinite(x): bool(np.isfinite(x))
math.erf(x): float(scipy.special.erf(x))
scipy = _module('scipy')`)
	for name := range strings.FieldsSeq("exp expm1 log1p log2 log10 sqrt sin cos tan sinh cosh tanh") {
		write("math." + name + "(x): float(np." + name + "(x))")
	}
}

// as returns v, which must be of the type T.
func as[T any](v Value, wanted string) T {
	x, ok := v.(T)
	if !ok {
		panic(wrongType(v, wanted))
	}
	return x
}

// converted is int(v) or float(v).
func (m *Machine) converted(v Value, to ndarray.Type) Number {
	if text, ok := v.(string); ok {
		m.Spend(len(text))
		x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			panic(exception("ValueError", "%.40q is no number: check the text", text))
		}
		v = float(x)
	}
	return m.number(m.Array(m.number(v)).As(to))
}

func nextItem(_ *Machine, x []Value) Value {
	if item, ok := as[*iterator](x[0], "an iterator").next(); ok {
		return item
	}
	if fallback := x[1].(Tuple); len(fallback) > 0 {
		return fallback[0]
	}
	panic(exception("StopIteration", "there is no next item: check the length"))
}

func newRange(m *Machine, x []Value) Value {
	start, stop, step := 0, m.int(x[0]), m.int(x[2])
	if x[1] != nil {
		start, stop = stop, m.int(x[1])
	}
	if step == 0 {
		panic(exception("ValueError", "a range has the step 0: give another"))
	}
	count := max(0, (stop-start+step-step/max(step, -step))/step)
	m.Spend(2 * count * nodeWork)
	items := make([]Value, count)
	for i := range items {
		items[i] = integer(start + i*step)
	}
	return &List{items}
}

func count(m *Machine, x []Value) Value {
	next := x[0]
	return &iterator{func() (v Value, ok bool) {
		m.Spend(nodeWork)
		v, next = next, m.binary("+", next, x[1])
		return v, true
	}}
}

func zip(m *Machine, x []Value) Value {
	sources := each(x[0].(Tuple), m.iterate)
	return &iterator{func() (Value, bool) {
		m.enter()
		defer m.leave()
		items := make(Tuple, len(sources))
		for i, source := range sources {
			var ok bool
			if items[i], ok = source.next(); !ok {
				return nil, false
			}
		}
		return items, len(items) > 0
	}}
}

func reduce(m *Machine, x []Value) Value {
	source := m.iterate(x[1])
	v, ok := m.iterate(x[2]).next()
	if !ok {
		v, ok = source.next()
	}
	if !ok {
		panic(exception("TypeError", "the sequence is empty: give it an item"))
	}
	for item := range source.all {
		v = m.call(x[0], v, item)
	}
	return v
}

func typeOf(m *Machine, x []Value) Value {
	if x[1] != nil {
		members, d := map[string]Value{}, as[*Dict](x[2], "a dictionary")
		for i, key := range d.Keys {
			members[m.string(key)] = d.Values[i]
		}
		return m.classOf(m.string(x[0]), m.items(x[1]), members)
	}
	if instance, ok := x[0].(*Instance); ok {
		return instance.class
	}
	if f, ok := m.builtin(typeName(x[0])); ok {
		return f
	}
	return typeName(x[0])
}

// types are the library's functions that stand for one.
var types = strings.Fields("bool int float str tuple list dict set type slice np.ndarray np.generic np.bool_ np.int64 np.float64 torch.Tensor")

// isInstance takes a class, one of the library's types or its name, or a tuple of them.
func (m *Machine) isInstance(v, of Value) bool {
	m.enter()
	defer m.leave()
	n, isNumber := v.(Number)
	switch of := of.(type) {
	case Tuple:
		return slices.ContainsFunc(of, func(one Value) bool { return m.isInstance(v, one) })
	case *class:
		instance, ok := v.(*Instance)
		return of.name == "object" || ok && slices.Contains(instance.class.order, of)
	case *function:
		if !slices.Contains(types, of.name) {
			panic(refusal("isinstance cannot tell a %s here: test for a list, a tuple, an array or a tensor", of.name))
		}
		return m.isInstance(v, of.name) || of.name == "tuple" && m.isInstance(v, m.member("typing.NamedTuple"))
	case string:
		_, isInstance := v.(*Instance)
		return of == typeName(v) || isInstance && of == "instance" || isNumber && map[string]bool{
			"float": n.Type == ndarray.Float, "int": n.Type < ndarray.Float && !n.numpy, "np.generic": n.numpy,
		}[of]
	}
	panic(wrongType(of, "a type"))
}

func newSuper(m *Machine, x []Value) Value {
	order := as[*class](x[0], "a class").order
	if self, ok := x[1].(*Instance); ok {
		order = self.class.order
	}
	m.Spend(len(order))
	return &super{order[slices.Index(order, x[0].(*class))+1:], x[1]}
}

func getAttribute(m *Machine, x []Value) Value {
	v, ok := m.findAttribute(x[0], m.string(x[1]))
	m.usable(v)
	switch fallback, ownClass := x[2].(Tuple), m.attributes(x[0]) != nil; {
	case ok:
		return v
	case len(fallback) > 0 && (ownClass || !isSpecial(m.string(x[1]))):
		return fallback[0]
	}
	return m.attribute(x[0], m.string(x[1]))
}
