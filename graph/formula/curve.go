package formula

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/internal/syntax"
)

// A Curve is an equation to fit by least squares, such as
//
//	rate = top * dose / (half + dose)
//
// Its left side is a function of one column, the target. On the right, each name is
// a column if the data has one so called, and otherwise a scalar parameter.
// Backticks quote odd names and positions such as `2`, a unit in brackets may be left
// off a column's name, and definitions may come first.
type Curve struct {
	// Target is the name on the left. [Curve.TargetIn] finds its column.
	Target string

	definitions []syntax.Statement
	left, right *syntax.Node
	target      string         // as typed
	names       []*syntax.Node // the first use of each other name that is not defined
}

// ParseCurve reads an equation. The error is an [*Error].
func ParseCurve(equation string) (c *Curve, err error) {
	statements, err := syntax.ParseEquation(equation)
	if err != nil {
		return nil, err
	}
	last := statements[len(statements)-1]
	if last.Target == nil || last.Op != "=" {
		return nil, last.Errorf("a curve is an equation with the target on its left, such as y = a * exp(-b * x)")
	}
	c = &Curve{definitions: statements[:len(statements)-1], left: last.Target, right: last.Value}
	defer func() { suggestBackticks(err, statements) }()
	onLeft := freeNames([]syntax.Statement{{Value: c.left}})
	if len(onLeft) != 1 {
		return nil, c.left.Errorf("the left side must be one column, or a function of one such as log(y): move the rest to the right")
	}
	c.target, c.Target = onLeft[0].Op, unquoted(onLeft[0].Op)
	c.names = freeNames(append(slices.Clone(c.definitions), syntax.Statement{Value: c.right}))
	if i := slices.IndexFunc(c.names, func(n *syntax.Node) bool { return unquoted(n.Op) == c.Target }); i >= 0 {
		return nil, c.names[i].Errorf("%s is the target, so it cannot be on the right: solve the equation for it", c.target)
	}
	_, err = resolve(append(slices.Clone(c.definitions), syntax.Statement{Value: c.left}, syntax.Statement{Value: c.right}), c.known())
	return c, err
}

func (c *Curve) known() []string {
	return append(each(c.names, func(n *syntax.Node) string { return n.Op }), c.target)
}

// freeNames returns the first use of each name that neither the statements nor the
// language define.
func freeNames(statements []syntax.Statement) (free []*syntax.Node) {
	seen := map[string]bool{"True": true, "False": true}
	for _, s := range statements {
		syntax.Walk(s.Value, func(n *syntax.Node) {
			if n.Kind == syntax.Name && n.Module == "" && !seen[n.Op] && constants[n.Op] == 0 && words[n.Op] == "" {
				free, seen[n.Op] = append(free, n), true
			}
		})
		syntax.Walk(s.Target, func(n *syntax.Node) { seen[n.Op] = true })
	}
	return free
}

func unquoted(name string) string { return strings.Trim(name, "`") }

// Model returns the curve's model for data with the given columns. Its loss is the
// mean squared residual. It predicts the target itself if the left side can be
// undone, and otherwise nothing. The notes say what it took for parameters.
func (c *Curve) Model(columns []string, declarations ...Declaration) (m graph.Model, notes []string, err error) {
	spec := graph.Spec{Kind: "formula", Language: language, Target: c.target}
	inputs := c.Inputs(columns)
	target := c.targetColumn(columns)
	unused := slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return name == target || slices.Contains(inputs, name) })
	var meanings []string
	if withoutUnit(target) == c.Target {
		meanings = append(meanings, c.target+" for "+syntax.QuoteName(target))
	}
	for _, n := range c.names {
		switch column := c.inputColumn(n, columns); {
		case column == unquoted(n.Op):
			spec.Columns = append(spec.Columns, n.Op)
			continue
		case column != "": // a definition, so that a saved model finds it too
			spec.Columns = append(spec.Columns, syntax.QuoteName(column))
			spec.Loss += n.Op + " = " + syntax.QuoteName(column) + "\n"
			meanings = append(meanings, n.Op+" for "+syntax.QuoteName(column))
			continue
		case n.Op != unquoted(n.Op):
			return m, nil, n.Errorf("the data has no such column: it has %s", listColumns(columns))
		}
		spec.Params = append(spec.Params, n.Op)
		if doubt := doubtAbout(n.Op, unused); doubt != "" {
			notes = append(notes, doubt)
		}
	}
	switch {
	case len(spec.Columns) == 0:
		side := c.right.Span
		side.At = side.From
		return m, nil, side.Errorf("the right side names none of the columns, which are %s: use one, spelled as it is here", listColumns(columns))
	case len(spec.Params) == 0:
		return m, nil, c.right.Errorf("every name here is a column, so there is nothing to fit: add a parameter")
	}
	slices.SortStableFunc(spec.Params, byNumberedName)

	for _, s := range c.definitions {
		spec.Loss += s.Text() + "\n"
	}
	spec.Loss += fmt.Sprintf("mean((%s - (%s))**2)", c.left.Text(), c.right.Text())
	spec.Predict = undo(c.left, c.right.Text())
	for _, declare := range declarations {
		declare(&spec)
	}
	m, err = FromSpec(spec)
	m.Name = "curve"
	taken := fmt.Sprintf("Parameters: %s. Columns: %s.", strings.Join(spec.Params, ", "), strings.Join(each(inputs, syntax.QuoteName), ", "))
	if len(meanings) > 0 {
		taken += " Took " + strings.Join(meanings, ", ") + "."
	}
	return m, append([]string{taken}, notes...), err
}

// byNumberedName puts names in the order that people list them: a, b, b2, b10.
func byNumberedName(a, b string) int {
	const digits = "0123456789"
	return cmp.Or(strings.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), len(a)-len(b), strings.Compare(a, b))
}

// doubtAbout says what else a parameter's name may have been meant for, if anything.
func doubtAbout(name string, unusedColumns []string) string {
	const distinctive = 3 // letters: any shorter name is near to many
	if name == "e" {
		return "e is a parameter here. For Euler's number, write exp(…)."
	}
	nearest := nearestTo(name, unusedColumns)
	for _, column := range unusedColumns {
		if first, _, _ := strings.Cut(strings.ReplaceAll(column, "_", " "), " "); strings.EqualFold(first, name) {
			nearest = column
		}
	}
	if nearest == "" || len(name) < distinctive && !strings.HasPrefix(strings.ToLower(nearest), strings.ToLower(name)) {
		return ""
	}
	return fmt.Sprintf("%s is a parameter here. If the column was meant, write %s.", name, syntax.QuoteName(nearest))
}

// addColumns gives the scope the target and the columns that a loss names. d may be nil if no
// numbers will be computed.
func (s *scope) addColumns(spec graph.Spec, rows size, d *graph.Data) {
	if spec.Target != "" {
		s.target = s.input(spec.Target, shape{rows}, func() []float64 { return d.Y.Float64s() })
		s.target.emit = (*emitter).target
		s.set(spec.Target, s.target)
	}
	for _, name := range spec.Columns {
		column := s.input(name, shape{rows}, func() []float64 { return d.Column(unquoted(name)) })
		column.emit = func(m *emitter, _ ...*G.Node) *G.Node { return m.scope.Column(unquoted(name)) }
		s.set(name, column)
		s.set(syntax.QuoteName(unquoted(name)), column) // as explain spells it
	}
}
