package python

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/syntax"
)

// Nothing is ever printed, so text matters only as a key, such as 'W%d' % i. Formats
// that no key would have are only roughly as in Python.

func (m *Machine) join(separator string, parts ...string) string {
	for _, part := range parts {
		m.Spend(len(part) + len(separator))
	}
	return strings.Join(parts, separator)
}

func (m *Machine) letters(s string) Tuple {
	m.Spend(nodeWork * len(s))
	return each([]rune(s), func(r rune) Value { return string(r) })
}

func (m *Machine) str(v Value) string {
	if s, ok := v.(string); ok {
		return s
	}
	if s, ok := m.special(v, "__str__"); ok {
		return m.string(s)
	}
	return m.repr(v)
}

func (m *Machine) repr(v Value) string {
	m.enter()
	defer m.leave()
	switch v := v.(type) {
	case nil:
		return "None"
	case string:
		return m.join("", "'", v, "'")
	case ndarray.Error:
		return v.Message
	case Number:
		switch {
		case v.Type == ndarray.Bool:
			return [...]string{"False", "True"}[int(v.X)]
		case v.Type == ndarray.Int:
			return strconv.Itoa(int(v.X))
		case v.X == math.Trunc(v.X) && math.Abs(v.X) < 1e16:
			return strconv.FormatFloat(v.X, 'f', 1, 64)
		case 1 < math.Abs(v.X) && math.Abs(v.X) < 1e16:
			return strconv.FormatFloat(v.X, 'f', -1, 64)
		}
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(v.X, 'g', -1, 64), "+"))
	case Tuple:
		return "(" + m.join(", ", each(v, m.repr)...) + strings.Repeat(",", m.int(boolean(len(v) == 1))) + ")"
	case *List:
		return "[" + m.join(", ", each(v.Items, m.repr)...) + "]"
	case *function:
		return v.name
	}
	return "<" + typeName(v) + ">"
}

const fieldWork = 40 // for matching a pattern

var numberFormat = regexp.MustCompile(`^(0?\d{0,2}(?:\.\d\d?)?)([dief])$`)

// format writes v by a specification such as 02d or .3f.
func (m *Machine) format(v Value, specification string) string {
	if a, ok := v.(*Array); ok && len(a.Shape) == 0 {
		v = m.number(a)
	}
	m.Spend(fieldWork + len(specification))
	n, isNumber := v.(Number)
	switch parts := numberFormat.FindStringSubmatch(specification); {
	case parts == nil || !isNumber:
		return m.str(v)
	case parts[2] == "d" || parts[2] == "i":
		return fmt.Sprintf("%"+parts[1]+"d", int(n.X))
	}
	return fmt.Sprintf("%"+specification, n.X)
}

func (m *Machine) formatted(n *syntax.Node, s *Scope) string {
	return m.join("", each(n.Args, func(part *syntax.Node) string { return m.format(m.eval(part, s), part.Label) })...)
}

var (
	percentField = regexp.MustCompile(`%(?:\((\w*)\))?([-+ #\d.]*[a-zA-Z%])`)
	bracedField  = regexp.MustCompile(`\{\{|\}\}|\{(\w*)[^:{}]*:?([^{}]*)\}`)
)

// percent returns template % values.
func (m *Machine) percent(template string, values Value) string {
	items, ok := values.(Tuple)
	if !ok {
		items = Tuple{values}
	}
	return m.fill(percentField, template, items, values)
}

// fill puts values in a template's fields, each of which has a name or a number, and a format.
func (m *Machine) fill(field *regexp.Regexp, template string, values Tuple, named Value) string {
	m.Spend(nodeWork * len(template))
	next := 0
	return field.ReplaceAllStringFunc(template, func(text string) string {
		parts := field.FindStringSubmatch(text)
		var v Value
		switch place, err := strconv.Atoi(parts[1]); {
		case text == "%%", text == "{{", text == "}}":
			return text[:1]
		case parts[1] == "":
			v, next = m.item(values, integer(next)), next+1
		case err == nil:
			v = m.item(values, integer(place))
		default:
			v = m.item(named, parts[1])
		}
		return m.join("", m.format(v, parts[2]))
	})
}
