package python

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/tape"
)

// Array is np.asarray. It panics as the machine does: see [Machine.Do].
func (m *Machine) Array(v Value) *Array {
	switch v := v.(type) {
	case *Array:
		return v
	case Number:
		return ndarray.Of(&m.Tape, []tape.Cell{v.Cell}, nil, v.Type)
	}
	items, ok := sequence(v)
	if !ok {
		panic(wrongType(v, "numbers"))
	}
	if len(items) == 0 {
		return ndarray.New(&m.Tape, []int{0}, ndarray.Float)
	}
	m.enter()
	defer m.leave()
	var whole *Array
	for i, item := range items {
		m.Spend(nodeWork)
		row := m.Array(item)
		if i == 0 {
			whole = ndarray.New(&m.Tape, slices.Concat([]int{len(items)}, row.Shape), row.Type)
		}
		if !slices.Equal(row.Shape, whole.Shape[1:]) {
			panic(exception("ValueError", "the shapes %s and %s cannot be rows of one array: make them the same", ndarray.Text(whole.Shape[1:]), ndarray.Text(row.Shape)))
		}
		whole.Type = max(whole.Type, row.Type)
		whole.Get(i).SetCells(row.Cells())
	}
	return whole
}

func (m *Machine) arrays(v Value) []*Array { return each(m.items(v), m.Array) }

func each[T, U any](all []T, f func(T) U) []U {
	results := make([]U, len(all))
	for i, x := range all {
		results[i] = f(x)
	}
	return results
}

// result returns a, or the Number that NumPy gives for an array without axes.
func result(a *Array) Value {
	if len(a.Shape) > 0 || a.Torch {
		return a
	}
	return Number{a.Item(), a.Type, true}
}

// number returns Python's number for one, or for an array that holds only one.
func (m *Machine) number(v Value) Number {
	switch v := v.(type) {
	case Number:
		return Number{Cell: v.Cell, Type: v.Type}
	case *Array:
		if v.Size() == 1 {
			return Number{Cell: v.Item(), Type: v.Type}
		}
	}
	panic(wrongType(v, "one number"))
}

func (m *Machine) int(v Value) int {
	n := m.number(v)
	if n.Type == ndarray.Float || !(math.Abs(n.X) <= ndarray.MaxInt) {
		panic(exception("TypeError", "this needs a whole number, and has the float %s: divide with //, or use int(…)", m.repr(n)))
	}
	return int(n.X)
}

// ints returns a shape or some axes, given as one number or as several. A tuple that
// holds only a sequence stands for that, since f(2, 3) and f((2, 3)) often mean the same.
func (m *Machine) ints(v Value) []int {
	if tuple, ok := v.(Tuple); ok && len(tuple) == 1 {
		v = tuple[0]
	}
	if a, ok := v.(*Array); ok && len(a.Shape) == 0 {
		v = m.number(a)
	}
	if n, ok := v.(Number); ok {
		return []int{m.int(n)}
	}
	items := m.items(v)
	if len(items) > ndarray.MaxAxes {
		panic(refusal("%d lengths or axes are past the limit of %d: check what is passed here", len(items), ndarray.MaxAxes))
	}
	return each(items, m.int)
}

// axes returns those that a reduction's argument names: all of them, for None. A
// number has none, though it takes 0 or -1.
func (m *Machine) axes(v Value, a *Array) []int {
	if v == nil || len(a.Shape) == 0 && isNumeric(v) && ndarray.Axis(m.int(v), 1) == 0 {
		return basic.Range(0, len(a.Shape))
	}
	return each(m.ints(v), func(axis int) int { return ndarray.Axis(axis, len(a.Shape)) })
}

func (m *Machine) string(v Value) string {
	m.weigh(v)
	return as[string](v, "a string")
}

// dtypeNames has those of each type. Narrow and unsigned ints are left out, since they wrap round.
var dtypeNames = [...][]string{
	strings.Fields("bool bool_"),
	strings.Fields("int int32 int64 i4 i8 i long torch.LongTensor"),
	strings.Fields("float float16 float32 float64 f4 f8 f d double single torch.Tensor"),
}

// dtype returns the type of element that v names, such as float, np.int32 or 'f8'.
func (*Machine) dtype(v Value) ndarray.Type {
	name, _ := v.(string)
	switch v := v.(type) {
	case dtype:
		return ndarray.Type(v)
	case *function:
		name = strings.TrimPrefix(v.name, "np.")
	}
	of := slices.IndexFunc(dtypeNames[:], func(names []string) bool { return slices.Contains(names, name) })
	if of < 0 {
		panic(refusal("arrays here hold only float, bool, or int of 32 or 64 bits: use one of those, or a list"))
	}
	return ndarray.Type(of)
}

// unpack returns the items of v, of which there must be so many.
func (m *Machine) unpack(v Value, count int) []Value {
	items := m.items(v)
	if len(items) != count {
		panic(exception("ValueError", "%d values cannot be unpacked into %d names: give a name for each", len(items), count))
	}
	return items
}

// withArrays returns v with f applied to it or, to the given depth, to its items. A
// sequence that has no arrays is returned itself, so that it can be changed.
func (m *Machine) withArrays(v Value, depth int, f func(Value) Value) Value {
	items, ok := sequence(v)
	if !ok || depth == 0 {
		return f(v)
	}
	m.Spend(len(items))
	changed := each(items, func(item Value) Value { return m.withArrays(item, depth-1, f) })
	if slices.EqualFunc(items, changed, identical) {
		return v
	}
	return sequenceLike(v, changed)
}

// Entries returns the items of a tuple, a list or a dictionary, and their keys as Python
// writes them. To change an item is to change the container.
func (m *Machine) Entries(v Value) (keys []string, items []Value, ok bool) {
	if d, ok := v.(*Dict); ok {
		return each(d.Keys, m.repr), d.Values, true
	}
	items, ok = sequence(v)
	m.Spend(len(items) * nodeWork)
	return each(basic.Range(0, len(items)), strconv.Itoa), items, ok
}
