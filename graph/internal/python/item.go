package python

import (
	"slices"
	"strings"

	"github.com/descent/descent/graph/internal/ndarray"
)

// item returns owner[key].
func (m *Machine) item(owner, key Value) Value {
	switch o := owner.(type) {
	case *Dict:
		return m.entry(o, key)
	case *Array:
		index := m.index(o, key)
		if slices.Contains(index, any(ndarray.Ellipsis{})) {
			return o.Get(index...)
		}
		return result(o.Get(index...))
	case Number:
		if o.numpy {
			return m.item(m.Array(o), key)
		}
	case string:
		letters := m.item(m.letters(o), key)
		if several, ok := letters.(Tuple); ok {
			return m.join("", each(several, m.string)...)
		}
		return letters
	case inert:
		return o
	}
	if v, ok := m.special(owner, "__getitem__", key); ok {
		return v
	}
	items, ok := sequence(owner)
	if !ok {
		panic(wrongType(owner, "something to index"))
	}
	s, ok := key.(slice)
	if !ok {
		return items[ndarray.Position(m.int(key), len(items))]
	}
	start, step, count := m.slice(s).In(len(items))
	m.Spend(count)
	picked := make([]Value, count)
	for i := range picked {
		picked[i] = items[start+i*step]
	}
	return sequenceLike(owner, picked)
}

// setItem does owner[key] = v.
func (m *Machine) setItem(owner, key, v Value) {
	switch o := owner.(type) {
	case *Dict:
		m.put(o, key, v)
	case *Array:
		before := o
		if m.Applied != nil {
			before = o.Copy()
		}
		o.Set(m.Array(v), m.index(o, key)...)
		m.applied("[]=", o, before, key, v)
	case *List:
		s, ok := key.(slice)
		if !ok {
			o.Items[ndarray.Position(m.int(key), len(o.Items))] = v
			return
		}
		if s[2] != nil {
			panic(refusal("a slice of a list with a step cannot be assigned to here: use a loop"))
		}
		items := m.items(v)
		start, _, count := m.slice(s).In(len(o.Items))
		m.Spend(len(o.Items))
		o.Items = slices.Replace(o.Items, start, start+count, items...)
	case inert:
	default:
		if _, ok := m.special(owner, "__setitem__", key, v); !ok {
			panic(wrongType(owner, "an array, a list or a dictionary"))
		}
	}
}

func (m *Machine) slice(s slice) (bounds ndarray.Slice) {
	for i, bound := range s {
		if bound != nil {
			bounds[i] = new(m.int(bound))
		}
	}
	return bounds
}

// index returns an array's index for a key.
func (m *Machine) index(of *Array, key Value) []any {
	if list, ok := key.(*List); ok && of.Torch && m.some(list, func(v Value) bool { return !isNumeric(v) || len(m.Array(v).Shape) > 0 || m.Array(v).Torch }) {
		panic(refusal("what this list picks depends on PyTorch's version: make it a tensor, or leave out its brackets"))
	}
	items, ok := key.(Tuple)
	if !ok {
		items = Tuple{key}
	}
	m.Spend(len(items))
	return each(items, func(item Value) any {
		switch item := item.(type) {
		case nil:
			return ndarray.NewAxis{}
		case ndarray.Ellipsis:
			return item
		case slice:
			return m.slice(item)
		}
		if n, ok := item.(Number); ok && n.Type != ndarray.Bool {
			return m.int(n)
		}
		a := m.Array(item)
		if a.Torch && len(a.Shape) == 0 && a.Type == ndarray.Int {
			return m.int(a)
		}
		return a
	})
}

// IndexText writes one item of an index as Python does.
func (m *Machine) IndexText(item Value) string {
	switch item := item.(type) {
	case ndarray.Ellipsis:
		return "..."
	case slice:
		return strings.TrimSuffix(strings.ReplaceAll(strings.Join(each(item[:], m.repr), ":"), "None", ""), ":")
	}
	return m.repr(item)
}
