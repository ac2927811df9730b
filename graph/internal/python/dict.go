package python

import (
	"fmt"
	"slices"
)

// A Dict is a dictionary or a set. Both keep the order in which keys were added.
type Dict struct {
	Keys, Values []Value

	places  map[any]int // by hashed key
	isSet   bool
	missing Value // a defaultdict's function
}

// hashed returns what Go's maps can tell apart as Python's do the keys.
func (m *Machine) hashed(key Value) any {
	m.enter()
	defer m.leave()
	m.weigh(key)
	switch key := key.(type) {
	case Number:
		return key.X
	case Tuple:
		if len(key) > maxDepth {
			panic(refusal("a key has more than %d items: use a shorter one", maxDepth))
		}
		var chain any = struct{}{}
		for _, item := range key {
			chain = [2]any{chain, m.hashed(item)}
		}
		return chain
	case *List, *Dict, slice:
		panic(wrongType(key, "a key that cannot change"))
	case *Instance:
		if _, ok := find(key.class.order, "__eq__"); ok {
			panic(refusal("a %s cannot be a key here, since it has its own ==: use a tuple or a name", key.class.name))
		}
	case *Array:
		if !key.Torch {
			panic(wrongType(key, "a key that cannot change"))
		}
	}
	return key
}

func (m *Machine) get(d *Dict, key Value) (v Value, ok bool) {
	if place, ok := d.places[m.hashed(key)]; ok {
		return d.Values[place], true
	}
	return nil, false
}

func (m *Machine) put(d *Dict, key, v Value) {
	hashed := m.hashed(key)
	if place, ok := d.places[hashed]; ok {
		d.Values[place] = v
		return
	}
	if m.Spend(4 * nodeWork); d.places == nil {
		d.places = map[any]int{}
	}
	d.places[hashed] = len(d.Keys)
	d.Keys, d.Values = append(d.Keys, key), append(d.Values, v)
}

// update puts the pairs of another dictionary, or of a sequence, into d.
func (m *Machine) update(d *Dict, pairs Value) {
	if other, ok := pairs.(*Dict); ok && !other.isSet {
		for i, key := range other.Keys {
			m.put(d, key, other.Values[i])
		}
		return
	}
	for _, pair := range m.items(pairs) {
		both := m.unpack(pair, 2)
		m.put(d, both[0], both[1])
	}
}

// entry returns d[key].
func (m *Machine) entry(d *Dict, key Value) Value {
	v, ok := m.get(d, key)
	switch {
	case ok:
	case d.missing != nil:
		v = m.call(d.missing)
		m.put(d, key, v)
	default:
		panic(exception("KeyError", "the dictionary has no key %s: its keys are %s", m.repr(key), fmt.Sprintf("%.200s", m.repr(&List{d.Keys}))))
	}
	return v
}

func (m *Machine) remove(d *Dict, key Value) {
	m.entry(d, key)
	place := d.places[m.hashed(key)]
	d.Keys, d.Values = slices.Delete(d.Keys, place, place+1), slices.Delete(d.Values, place, place+1)
	clear(d.places)
	for i, key := range d.Keys {
		d.places[m.hashed(key)] = i
	}
}

// setOf returns a set. Its numbers are in ascending order, as Python's small ones are.
func (m *Machine) setOf(items []Value) *Dict {
	if !slices.ContainsFunc(items, func(v Value) bool { _, ok := v.(Number); return !ok }) {
		m.sort(items, nil, false)
	}
	set := &Dict{isSet: true}
	for _, item := range items {
		m.put(set, item, nil)
	}
	return set
}
