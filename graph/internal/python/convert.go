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
	defer func() { m.depth-- }()
	rows, of := m.arrays(v), ndarray.Bool
	var cells []tape.Cell
	for _, row := range rows {
		if !slices.Equal(row.Shape, rows[0].Shape) {
			panic(exception("ValueError", "the shapes %s and %s cannot be rows of one array: make them the same", ndarray.Text(rows[0].Shape), ndarray.Text(row.Shape)))
		}
		cells, of = append(cells, row.Cells()...), max(of, row.Type)
	}
	return ndarray.Of(&m.Tape, cells, slices.Concat([]int{len(rows)}, rows[0].Shape), of)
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
	return each(m.items(v), m.int)
}

// axes returns those that a reduction's argument names: all of them, for None.
func (m *Machine) axes(v Value, a *Array) []int {
	if v == nil {
		return basic.Range(0, len(a.Shape))
	}
	return each(m.ints(v), func(axis int) int { return ndarray.Axis(axis, len(a.Shape)) })
}

func (*Machine) string(v Value) string {
	s, ok := v.(string)
	if !ok {
		panic(wrongType(v, "a string"))
	}
	return s
}

// dtype returns the type of element that v names, such as float, np.int32 or 'f8'.
func (*Machine) dtype(v Value) ndarray.Type {
	name, _ := v.(string)
	if f, ok := v.(*function); ok {
		name = strings.TrimPrefix(f.name, "np.")
	}
	switch {
	case strings.HasPrefix(name, "bool"):
		return ndarray.Bool
	case strings.HasPrefix(name, "i"), strings.HasPrefix(name, "uint"), name == "long":
		return ndarray.Int
	case strings.HasPrefix(name, "f"), strings.HasPrefix(name, "d"):
		return ndarray.Float
	}
	panic(refusal("arrays here hold only float, int or bool: use one of those, or a list"))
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
