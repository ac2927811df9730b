package python

import (
	"maps"
	"slices"
	"strings"
)

func init() {
	text := func(f func(string) string) native {
		return func(m *Machine, x []Value) Value { return m.join("", f(m.string(x[0]))) }
	}
	natives(map[string]native{
		"_delete(x, key)": func(m *Machine, x []Value) Value {
			m.deleteItem(x[0], x[1])
			return nil
		},
		"list.append(x, item)": func(_ *Machine, x []Value) Value {
			list := as[*List](x[0], "a list")
			list.Items = append(list.Items, x[1])
			return nil
		},
		"dict.update(_d, _pairs=(), **more)": func(m *Machine, x []Value) Value {
			m.update(as[*Dict](x[0], "a dictionary"), x[1])
			m.update(x[0].(*Dict), x[2])
			return nil
		},
		"collections.defaultdict(f=None)": func(_ *Machine, x []Value) Value { return &Dict{missing: x[0]} },
		"vars(x)": func(m *Machine, x []Value) Value {
			d, attributes := &Dict{}, m.attributes(x[0])
			for _, name := range slices.Sorted(maps.Keys(attributes)) {
				m.put(d, name, attributes[name])
			}
			return d
		},

		"str.lower(s)": text(strings.ToLower),
		"str.upper(s)": text(strings.ToUpper),
		"str.strip(s)": text(strings.TrimSpace),
		"str.join(s, parts)": func(m *Machine, x []Value) Value {
			return m.join(m.string(x[0]), each(m.items(x[1]), m.string)...)
		},
		"str.split(s, sep=None)": func(m *Machine, x []Value) Value {
			parts := strings.Fields(m.string(x[0]))
			if m.Spend(len(m.string(x[0]))); x[1] != nil {
				parts = strings.Split(m.string(x[0]), m.string(x[1]))
			}
			return &List{each(parts, func(s string) Value { return s })}
		},
		"str.format(_s, *values, **named)": func(m *Machine, x []Value) Value {
			return m.fill(bracedField, m.string(x[0]), x[1].(Tuple), x[2])
		},
	})
	write(`
list.extend(x, items): x += items
list.insert(x, i, item): x[i:i] = [item]
list.pop(x, i=-1): item = x[i]; del x[i]; item
list.remove(x, item): _delete(x, x.index(item))
list.reverse(x): x[:] = x[::-1]
list.sort(x, key=None, reverse=False): x[:] = sorted(x, key, reverse)
list.clear(x): x[:] = []
list.copy(x): x[:]
list.index(x, item): next(i for i, other in enumerate(x) if item in [other])
list.count(x, item): sum(item in [other] for other in x)
tuple.index = list.index
tuple.count = list.count

dict(_pairs=(), **more): d = {}; d.update(_pairs, **more); d
collections.OrderedDict = dict
dict.keys(d): list(d)
dict.values(d): [d[key] for key in d]
dict.items(d): [(key, d[key]) for key in d]
dict.iteritems = dict.items
dict.get(d, key, default=None): d[key] if key in d else default
dict.setdefault(d, key, default=None): d[key] = d.get(key, default); d[key]
dict.pop(d, key, *default): item = d[key] if key in d or not default else default[0]; key in d and _delete(d, key); item
dict.clear(d): [_delete(d, key) for key in d]; None
dict.copy(d): dict(d)
dict.fromkeys(keys, value=None): {key: value for key in keys}
set.add(s, item): s[item] = None
set.pop(s): item = next(iter(s)); del s[item]; item
set.remove = _delete

str.startswith(s, start): any(s[:len(one)] == one for one in (start if isinstance(start, tuple) else [start]))
str.endswith(s, end): s[len(s) - len(end):] == end
str.replace(s, old, new): new.join(s.split(old))`)
}
