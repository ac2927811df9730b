package python

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/op"
)

// operators has, for each, the name of the method that a class may give it, and its kind.
var operators = map[string]struct {
	method string
	kind   *op.Kind
}{
	"+": {"add", op.Add}, "-": {"sub", op.Sub}, "*": {"mul", op.Mul}, "/": {"truediv", op.Div}, "**": {"pow", op.Pow},
	"@": {"matmul", nil}, "//": {"floordiv", nil}, "%": {"mod", nil},
	"&": {"and", op.Mul}, "|": {"or", op.Maximum}, "^": {"xor", op.NotEqual},
	"<": {"lt", op.Less}, "<=": {"le", op.LessEqual}, ">": {"gt", op.Greater}, ">=": {"ge", op.GreaterEqual},
	"==": {"eq", op.Equal}, "!=": {"ne", op.NotEqual},
}

func (m *Machine) unary(symbol string, v Value) Value {
	if symbol == "not" {
		return boolean(!m.truth(v))
	}
	if result, ok := m.special(v, "__neg__"); ok && symbol == "-" {
		return result
	}
	if !isNumeric(v) {
		panic(wrongType(v, "a number or an array"))
	}
	n, plain := v.(Number)
	if plain = plain && !n.numpy; plain {
		n.Type = max(n.Type, ndarray.Int)
		v = n
	}
	switch a := m.Array(v); {
	case symbol == "+" && (plain || a.Torch):
		return v
	case symbol == "+":
		return result(a.As(a.Type))
	case symbol == "~" && a.Type == ndarray.Bool:
		return m.binary("==", v, integer(0))
	case symbol == "~":
		return m.binary("-", integer(-1), v)
	case plain:
		return m.number(ndarray.Map(op.Neg, a))
	default:
		return result(ndarray.Map(op.Neg, a))
	}
}

func isLogical(symbol string) bool { return symbol == "&" || symbol == "|" || symbol == "^" }

func isNumeric(v Value) bool {
	switch v.(type) {
	case Number, *Array:
		return true
	}
	return false
}

// isNumPy reports whether v makes an operator follow NumPy's rules.
func isNumPy(v Value) bool {
	n, ok := v.(Number)
	return isNumeric(v) && (!ok || n.numpy)
}

func (m *Machine) binary(symbol string, a, b Value) Value {
	switch symbol {
	case "is", "is not":
		return boolean(identical(a, b) == (symbol == "is"))
	case "in", "not in":
		return boolean(m.contains(b, a) == (symbol == "in"))
	}
	x, aIsNumber := a.(Number)
	y, bIsNumber := b.(Number)
	if aIsNumber && bIsNumber && !x.numpy && !y.numpy {
		return m.plain(symbol, x, y)
	}
	if !isNumeric(a) || !isNumeric(b) {
		if v, ok := m.nonNumeric(symbol, a, b); ok {
			return v
		}
	}
	if !isNumPy(a) && !isNumPy(b) && a != nil && b != nil {
		m.usable(a, b)
		panic(exception("TypeError", "%s does not work on %s and %s: make them arrays with np.array", symbol, Describe(a), Describe(b)))
	}
	return result(m.elementwise(symbol, m.Array(a), m.Array(b)))
}

// usable refuses a module that is not available.
func (*Machine) usable(values ...Value) {
	for _, v := range values {
		if module, ok := v.(Module); ok {
			panic(module.unavailable())
		}
	}
}

// plain applies an operator to two of Python's own numbers.
func (m *Machine) plain(symbol string, a, b Number) Number {
	if !isLogical(symbol) {
		a.Type, b.Type = max(a.Type, ndarray.Int), max(b.Type, ndarray.Int)
	}
	whole := a.Type == ndarray.Int && b.Type == ndarray.Int
	if whole && a.ID == 0 && b.ID == 0 && !a.Drawn && !b.Drawn && math.Abs(a.X)+math.Abs(b.X) < math.MaxInt16 {
		switch symbol { // as most of the arithmetic on indices is
		case "+":
			return integer(int(a.X + b.X))
		case "-":
			return integer(int(a.X - b.X))
		case "*":
			return integer(int(a.X * b.X))
		}
	}
	switch {
	case b.X == 0 && (symbol == "/" || symbol == "//" || symbol == "%"):
		panic(exception("ZeroDivisionError", "this divides by zero: check the divisor"))
	case (symbol == "//" || symbol == "%") && max(math.Abs(a.X), math.Abs(b.X)) >= ndarray.MaxInt && !math.IsInf(b.X, 0):
		panic(ndarray.ErrLargeInt) // it may be an int that was rounded
	case symbol == "**" && a.X < 0 && b.X != math.Trunc(b.X):
		panic(refusal("a fractional power of a negative number is complex: take abs(…) first"))
	case symbol == "**" && (b.X < 0 || math.Pow(math.Abs(a.X), b.X) >= ndarray.MaxInt):
		a.Type = ndarray.Float
	}
	c := m.number(m.elementwise(symbol, m.Array(a), m.Array(b)))
	if symbol == "/" && whole && m.file.python2 && c.X == math.Trunc(c.X) {
		c.Type = ndarray.Int
	}
	return c
}

func (*Machine) elementwise(symbol string, a, b *Array) *Array {
	switch kind := operators[symbol].kind; {
	case symbol == "@":
		return ndarray.MatMul(a, b)
	case symbol == "//":
		quotient, _ := ndarray.DivMod(a, b)
		return quotient
	case symbol == "%":
		_, remainder := ndarray.DivMod(a, b)
		return remainder
	case kind == nil, isLogical(symbol) && max(a.Type, b.Type) != ndarray.Bool:
		panic(refusal("%s is not available for the bits of numbers: for powers write **, and put conditions in parentheses, as in (a > 0) & (b > 0)", symbol))
	default:
		return ndarray.Map(kind, a, b)
	}
}

// mirrored has the method that a comparison tries on its second operand.
var mirrored = map[string]string{"<": "gt", "<=": "ge", ">": "lt", ">=": "le", "==": "eq", "!=": "ne"}

// overloaded applies an operator by an instance's method, or by the library's for a dictionary or a set.
func (m *Machine) overloaded(symbol string, a, b Value) (Value, bool) {
	name := operators[symbol].method
	if _, ok := a.(*Dict); ok {
		if f, ok := m.libraryMethod(a, "__"+name+"__"); ok {
			return m.call(f, b), true
		}
	}
	if v, ok := m.special(a, "__"+name+"__", b); ok {
		return v, true
	}
	if v, ok := m.special(b, "__"+cmp.Or(mirrored[symbol], "r"+name)+"__", a); ok || symbol != "!=" {
		return v, ok
	}
	equal, ok := m.overloaded("==", a, b)
	return m.unary("not", equal), ok
}

// nonNumeric applies an operator to strings, containers or instances, if it takes them.
func (m *Machine) nonNumeric(symbol string, a, b Value) (Value, bool) {
	m.Spend(nodeWork)
	if v, ok := m.overloaded(symbol, a, b); ok {
		return v, true
	}
	if n, ok := a.(Number); ok && symbol == "*" && n.Type != ndarray.Float {
		a, b = b, a
	}
	text, isText := a.(string)
	left, isSequence := sequence(a)
	right, otherIsSequence := sequence(b)
	count, isCount := b.(Number)
	isCount = isCount && count.Type != ndarray.Float && symbol == "*"
	sameType := typeName(a) == typeName(b)
	switch {
	case isText && symbol == "%":
		return m.percent(text, b), true
	case isText && symbol == "+":
		return m.join("", text, m.string(b)), true
	case isText && isCount:
		m.Spend(int(min(float64(len(text))*max(0, count.X), ndarray.MaxInt)))
		return strings.Repeat(text, max(0, m.int(count))), true
	case isSequence && isCount:
		m.Spend(int(min(float64(nodeWork*len(left)+1)*max(0, count.X), ndarray.MaxInt)))
		return sequenceLike(a, slices.Repeat(left, max(0, m.int(count)))), true
	case isSequence && sameType && symbol == "+":
		m.Spend(2 * (len(left) + len(right)))
		return sequenceLike(a, slices.Concat(left, right)), true
	case !slices.Contains(ndarray.Comparisons, operators[symbol].kind), isNumPy(a) && otherIsSequence, isNumPy(b) && isSequence:
		return nil, false
	case sameType && isText:
		m.weigh(a)
		return m.binary(symbol, integer(strings.Compare(text, b.(string))), integer(0)), true
	case sameType && isSequence:
		for i := range min(len(left), len(right)) {
			if !m.equal(left[i], right[i]) {
				m.enter()
				defer m.leave()
				return m.binary(symbol, left[i], right[i]), true
			}
		}
		return m.binary(symbol, integer(len(left)), integer(len(right))), true
	case symbol == "==" || symbol == "!=":
		m.usable(a, b)
		return boolean(m.sameEntries(a, b) == (symbol == "==")), true
	}
	return nil, false
}

// sameEntries reports whether a and b are the same thing, equal dictionaries, or names for one dtype.
func (m *Machine) sameEntries(a, b Value) bool {
	switch types := []string{typeName(a), typeName(b)}; {
	case slices.Contains(types, "np.ndarray"):
		panic(refusal("== and != compare an array only with numbers here: for None, write is or is not"))
	case slices.Contains(types, "dtype"):
		return a != nil && b != nil && m.dtype(a) == m.dtype(b)
	}
	d, ok := a.(*Dict)
	other, bothAre := b.(*Dict)
	if !ok || !bothAre {
		return identical(a, b)
	}
	return d.isSet == other.isSet && len(d.Keys) == len(other.Keys) && !slices.ContainsFunc(d.Keys, func(key Value) bool {
		v, ok := m.get(other, key)
		return !ok || !m.equal(m.entry(d, key), v)
	})
}

func (m *Machine) contains(container, v Value) bool {
	switch c := container.(type) {
	case *Dict:
		_, ok := m.get(c, v)
		return ok
	case string:
		m.Spend(len(c))
		return strings.Contains(c, m.string(v))
	case *Array:
		return m.truth(m.call(m.member("np.any"), m.binary("==", c, v)))
	}
	if found, ok := m.special(container, "__contains__", v); ok {
		return m.truth(found)
	}
	return m.some(container, func(item Value) bool { return m.equal(item, v) })
}

// sort orders items by what key, unless it is None, gives for each.
func (m *Machine) sort(items []Value, key Value, reverse bool) {
	pairs := each(items, func(item Value) [2]Value {
		if key == nil {
			return [2]Value{item, item}
		}
		return [2]Value{m.call(key, item), item}
	})
	slices.SortStableFunc(pairs, func(a, b [2]Value) int {
		if m.Spend(nodeWork); reverse {
			a, b = b, a
		}
		if isNumeric(a[0]) && isNumeric(b[0]) {
			return cmp.Compare(-m.number(b[0]).X, -m.number(a[0]).X) // which puts NaN last, as NumPy does
		}
		return m.int(m.binary(">", a[0], b[0])) - m.int(m.binary("<", a[0], b[0]))
	})
	for i, pair := range pairs {
		items[i] = pair[1]
	}
}
