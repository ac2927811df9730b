package python

import "strings"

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

		"str.lower(s)": text(strings.ToLower),
		"str.upper(s)": text(strings.ToUpper),
		"str.strip(s)": text(strings.TrimSpace),
		"str.join(s, parts)": func(m *Machine, x []Value) Value {
			return m.join(m.string(x[0]), each(m.items(x[1]), m.string)...)
		},
		"str.split(s, sep=None)": func(m *Machine, x []Value) Value {
			m.Spend(nodeWork * len(m.string(x[0])))
			parts := strings.Fields(m.string(x[0]))
			if x[1] != nil {
				parts = strings.Split(m.string(x[0]), m.string(x[1]))
			}
			return &List{each(parts, func(s string) Value { return s })}
		},
		"str.format(_s, *values, **named)": func(m *Machine, x []Value) Value {
			return m.fill(bracedField, m.string(x[0]), x[1].(Tuple), x[2])
		},
	})
	write(`
list.extend(x, items): x += list(items)
list.insert(x, i, item): x[i:i] = [item]
list.pop(x, i=-1): item = x[i]; del x[i]; item
list.remove(x, item): _delete(x, x.index(item))
list.reverse(x): x[:] = x[::-1]
list.sort(x, key=None, reverse=False): x[:] = sorted(x, key, reverse)
list.clear(x): x[:] = []
list.copy(x): x[:]
list.index(x, item): ([i for i, other in enumerate(x) if item in [other]] or _refuse('the item is not in the list: test for it first, with in'))[0]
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
dict.clear(d): [_delete(d, key) for key in list(d)[::-1]]; None
dict.copy(d): copy.copy(d)
dict.__or__(d, other): {**d, **other}
dict.fromkeys(keys, value=None): {key: value for key in keys}
set.add(s, item): s[item] = None
set.pop(s): item = next(iter(s)); del s[item]; item
set.remove = _delete
set.discard(s, item): _delete(s, item) if item in s else None
set.update(s, *others): [s.add(item) for item in itertools.chain(*others)]; None
set.union(s, other): {*s, *other}
set.intersection(s, other): {item for item in other if item in s}
set.difference(s, other): other = set(other); {item for item in s if item not in other}
set.issubset(s, other): not s.difference(other)
set.__or__ = set.union
set.__and__ = set.intersection
set.__sub__ = set.difference
set.clear = dict.clear
set.copy = dict.copy

str.startswith(s, start): any(s[:len(one)] == one for one in (start if isinstance(start, tuple) else [start]))
str.endswith(s, end): any(s[len(s) - len(one):] == one for one in (end if isinstance(end, tuple) else [end]))
str.replace(s, old, new): new.join(s.split(old))

# A record's fields are the names that its class annotates. Their defaults are the class's attributes.
_fields(r): tuple([getattr(r, name) for name in r.__annotations__])
_named(names, x, k): dict(zip(names, x), **k) if len(x) <= len(names) and set(k).issubset(names[len(x):]) else _refuse('these arguments do not fit the fields: give each once')
_record(r, x, k): [setattr(r, *field) for field in _named(r.__annotations__, x, k).items()]; _fields(r); getattr(r, '__post_init__', tuple)()
_Record = type('record', (), {'__init__': lambda r, *x, **k: _record(r, x, k), '__eq__': lambda r, other: type(r) is type(other) and _fields(r) == _fields(other)})
dataclasses.dataclass(c=None): _refuse('a dataclass cannot inherit or have an __init__ here: write a plain class') if hasattr(c or object, '__init__') else type(c.__name__, (c, _Record), {}) if c else dataclasses.dataclass
typing.NamedTuple = type('NamedTuple', (_Record,), {'__getitem__': lambda r, i: _fields(r)[i], '__len__': lambda r: len(_fields(r)), '__eq__': lambda r, other: _fields(r) == other})
collections.namedtuple(name, fields): type(name, (typing.NamedTuple,), {'__annotations__': fields.replace(',', ' ').split() if isinstance(fields, str) else list(fields)})`)
}
