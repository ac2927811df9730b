package python

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/tape"
)

// A Value is nil for None, a string, an [ndarray.Ellipsis], or of one of the types below.
type Value = any

type (
	// A Number is a bool, an int or a float.
	Number struct {
		tape.Cell
		Type  ndarray.Type
		numpy bool // it came out of an array, and so follows NumPy's rules
	}
	// An Array is NumPy's, or PyTorch's tensor.
	Array = ndarray.Array
	// A Tuple is Python's.
	Tuple []Value
	// A List is Python's. A range is one too.
	List struct{ Items []Value }
	// A dtype is the type of an array's elements.
	dtype ndarray.Type
	// A slice is start:stop:step.
	slice [3]Value
	// An iterator gives its items once.
	iterator struct{ next func() (Value, bool) }
)

func integer(i int) Number { return Number{Cell: tape.Cell{X: float64(i)}, Type: ndarray.Int} }

func float(x float64) Number { return Number{Cell: tape.Cell{X: x}, Type: ndarray.Float} }

func boolean(b bool) Number { return Number{Cell: tape.Cell{X: float64(basic.OneIf(b))}} }

func integers(all []int) Tuple {
	return each(all, func(x int) Value { return integer(x) })
}

// typeName returns the name, in the library, of a value's type.
func typeName(v Value) string {
	switch v := v.(type) {
	case nil:
		return "NoneType"
	case Number:
		if v.numpy {
			return dtypes[v.Type]
		}
		return [...]string{"bool", "int", "float"}[v.Type]
	case *Array:
		if v.Torch {
			return "torch.Tensor"
		}
		return "np.ndarray"
	case string:
		return "str"
	case Tuple:
		return "tuple"
	case *List:
		return "list"
	case *Dict:
		if v.isSet {
			return "set"
		}
		return "dict"
	case *Instance:
		return v.class.name
	case *class:
		return "type"
	}
	_, name, _ := strings.Cut(fmt.Sprintf("%T", v), ".")
	return strings.ToLower(name)
}

var dtypes = [...]string{"np.bool_", "np.int64", "np.float64"}

// Describe says what kind of thing v is, for a message.
func Describe(v Value) string {
	switch v := v.(type) {
	case nil:
		return "None"
	case *Array:
		return "an array of the shape " + ndarray.Text(v.Shape)
	}
	return "a value of the type " + typeName(v)
}

// truth returns what an if makes of v.
func (m *Machine) truth(v Value) bool {
	switch v := v.(type) {
	case nil:
		return false
	case Number:
		return v.X != 0
	case *Array:
		if v.Size() != 1 {
			panic(exception("ValueError", "an array of the shape %s is neither true nor false: use np.where, or .any() or .all()", ndarray.Text(v.Shape)))
		}
		return v.Item().X != 0
	case string, Tuple, *List, *Dict:
		return m.length(v) > 0
	case *Instance:
		if result, ok := m.special(v, "__bool__"); ok {
			return m.truth(result)
		}
		length, ok := m.special(v, "__len__")
		return !ok || m.truth(length)
	case Module:
		panic(v.unavailable())
	}
	return true
}

func (m *Machine) length(v Value) int {
	switch v := v.(type) {
	case string:
		m.weigh(v)
		return utf8.RuneCountInString(v)
	case Tuple:
		return len(v)
	case *List:
		return len(v.Items)
	case *Dict:
		return len(v.Keys)
	case *Array:
		if len(v.Shape) > 0 {
			return v.Shape[0]
		}
	}
	if length, ok := m.special(v, "__len__"); ok {
		return m.int(length)
	}
	panic(wrongType(v, "something with a length"))
}

// sequence returns the items of a tuple or a list.
func sequence(v Value) (items []Value, ok bool) {
	if list, ok := v.(*List); ok {
		return list.Items, true
	}
	items, ok = v.(Tuple)
	return items, ok
}

// sequenceLike returns a tuple or a list, as the model is.
func sequenceLike(model Value, items []Value) Value {
	if _, ok := model.(*List); ok {
		return &List{items}
	}
	return Tuple(items)
}

// iterate returns what a for loop takes its items from.
func (m *Machine) iterate(v Value) *iterator {
	switch source := v.(type) {
	case *iterator:
		return source
	case *Dict:
		m.Spend(len(source.Keys))
		v = Tuple(slices.Clone(source.Keys))
	case string:
		v = m.letters(source)
	case *Instance:
		if inner, ok := m.special(v, "__iter__"); ok && inner != v {
			m.enter()
			defer m.leave()
			return m.iterate(inner)
		}
	case Tuple, *List, *Array:
	default:
		panic(wrongType(v, "something to loop over or unpack"))
	}
	i := -1
	return &iterator{func() (Value, bool) {
		m.Spend(nodeWork)
		if i++; i >= m.length(v) { // a list may grow meanwhile
			return nil, false
		}
		return m.item(v, integer(i)), true
	}}
}

// all yields the items that are left.
func (source *iterator) all(yield func(Value) bool) {
	for {
		if item, ok := source.next(); !ok || !yield(item) {
			return
		}
	}
}

// items returns a new slice of all that a for loop would get from v.
func (m *Machine) items(v Value) []Value { return slices.Collect(m.iterate(v).all) }

// some reports whether any of v's items passes a test. It takes no more of them than it must.
func (m *Machine) some(v Value, test func(Value) bool) bool {
	for item := range m.iterate(v).all {
		if test(item) {
			return true
		}
	}
	return false
}

// identical is Python's "is". Equal strings and numbers count, as they mostly do there.
func identical(a, b Value) bool {
	switch a := a.(type) {
	case Tuple:
		b, ok := b.(Tuple)
		return ok && len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0])
	case Number:
		b, ok := b.(Number)
		return ok && a.X == b.X && a.Type == b.Type && a.numpy == b.numpy
	case *function:
		b, ok := b.(*function)
		return ok && a.definition == b.definition && a.closure == b.closure
	case slice:
		return false
	}
	return a == b
}

// equal is == for the items of containers.
func (m *Machine) equal(a, b Value) bool {
	m.enter()
	defer m.leave()
	m.weigh(a)
	return identical(a, b) || m.truth(m.binary("==", a, b))
}
