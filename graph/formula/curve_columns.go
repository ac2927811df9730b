package formula

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

// TargetIn returns the one of the data's columns that the left side names.
func (c *Curve) TargetIn(columns []string) (string, error) {
	if column := c.targetColumn(columns); column != "" {
		return column, nil
	}
	name := freeNames([]syntax.Statement{{Value: c.left}})[0]
	cure := "the left side must name one of " + listColumns(columns)
	if nearest := nearestTo(c.Target, columns); nearest != "" {
		cure = "did you mean " + syntax.QuoteName(nearest) + "?"
	} else if len(c.definitions) > 0 {
		cure = "the last statement must be the equation, and its left side must name one of " + listColumns(columns)
	}
	return "", name.Errorf("no column is named %s: %s", c.target, cure)
}

// Inputs returns those of the data's columns that the right side names.
func (c *Curve) Inputs(columns []string) (inputs []string) {
	for _, n := range c.names {
		if column := c.inputColumn(n, columns); column != "" && !slices.Contains(inputs, column) {
			inputs = append(inputs, column)
		}
	}
	return inputs
}

var spacing = strings.NewReplacer(" ", "", "_", "")

// targetColumn returns the column on the left, or "". Since that can be no parameter,
// it may differ in case and spacing.
func (c *Curve) targetColumn(columns []string) string {
	if slices.Contains(columns, c.Target) {
		return c.Target
	}
	alike := func(column string) bool { return strings.EqualFold(spacing.Replace(column), spacing.Replace(c.Target)) }
	if slices.ContainsFunc(columns, alike) {
		return onlyOne(columns, alike)
	}
	return cmp.Or(columnAt(c.Target, columns), c.columnWithUnit(c.Target, columns))
}

// columnAt returns the column at a position such as "2", or "" if there is none.
// One whose name is repeated goes by its position, as it does in package table.
func columnAt(position string, columns []string) string {
	n, _ := strconv.Atoi(position)
	if n < 1 || n > len(columns) {
		return ""
	}
	return cmp.Or(onlyOne(columns, func(column string) bool { return column == columns[n-1] }), strconv.Itoa(n))
}

// inputColumn returns the column that a name on the right stands for, or "".
func (c *Curve) inputColumn(n *syntax.Node, columns []string) string {
	name := unquoted(n.Op)
	if slices.Contains(columns, name) {
		return name
	}
	if column := columnAt(name, columns); column != "" {
		return column
	}
	if column := c.columnWithUnit(name, columns); column != c.targetColumn(columns) {
		return column
	}
	return ""
}

// columnWithUnit returns the one column that is the name followed by a unit, or "".
// If the right side also spells that column out, the name must mean something else.
func (c *Curve) columnWithUnit(name string, columns []string) string {
	column := onlyOne(columns, func(column string) bool { return strings.HasPrefix(column, name) && withoutUnit(column) == name })
	if slices.ContainsFunc(c.names, func(n *syntax.Node) bool { return unquoted(n.Op) == column }) {
		return ""
	}
	return column
}

// onlyOne returns the column that passes a test, or "" if none or several do.
func onlyOne(columns []string, test func(string) bool) string {
	i := slices.IndexFunc(columns, test)
	if i < 0 || slices.ContainsFunc(columns[i+1:], test) {
		return ""
	}
	return columns[i]
}

// nameAndUnit matches no name with a backtick, which a formula could not quote.
var nameAndUnit = regexp.MustCompile("^([^`]+?) ?(\\([^`]+\\)|\\[[^`]+\\])$")

// withoutUnit returns Time for "Time (s)" or "Time [s]", and "" for a name with no unit.
func withoutUnit(column string) string {
	if parts := nameAndUnit.FindStringSubmatch(column); parts != nil {
		return parts[1]
	}
	return ""
}

// listColumns spells columns as a curve must.
func listColumns(columns []string) string {
	const most = 30
	text := strings.Join(each(columns[:min(len(columns), most)], syntax.QuoteName), ", ")
	if len(columns) > most {
		text += fmt.Sprintf(" and %d more", len(columns)-most)
	}
	return text
}

// suggestBackticks rewords err if it points at what reads as a call, but looks
// like a column with its unit, as Time (s) does.
func suggestBackticks(err error, statements []syntax.Statement) {
	fault, ok := errors.AsType[*Error](err)
	if !ok {
		return
	}
	visit := func(n *syntax.Node) {
		looksLikeColumn := n.Kind == syntax.Call && !isFunction(n.Op) && strings.HasPrefix(n.Text(), n.Op+" (")
		if looksLikeColumn && n.From <= fault.Offset && fault.Offset < n.To {
			*fault = *n.Errorf("unknown function %s: if it is a column, write %s", n.Op, syntax.QuoteName(n.Text()))
		}
	}
	for _, s := range statements {
		syntax.Walk(s.Target, visit)
		syntax.Walk(s.Value, visit)
	}
}
