package gradcheck

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/syntax"
)

// A derivation gives a hand-derived derivative at a point.
type derivation func(*point) ([]float64, error)

// evaluate gives each point its hand derivative, as far as that can be had.
func evaluate(hand derivation, points []*point) error {
	if hand == nil {
		return nil
	}
	for _, p := range points {
		values, err := hand(p)
		if err != nil {
			return err
		}
		p.hand = values
		if p.nudged != nil && p.wrongEntries(values) != nil {
			p.forgiveRounding(hand)
		}
	}
	return nil
}

// A part is the derivative for one parameter, as the hand gives it.
type part struct {
	param int
	name  string // as in "dW1"; empty for the last expression
	later int    // how many of that expression's results come after it
}

// index returns which of some unpacked statements gives p its value.
func (p part) index(statements []syntax.Statement) int {
	return definition(statements, p.name) - p.later
}

// unpacked returns the statements with one for each result of the last, so that a slip in
// one parameter's gradient is sought apart from the others.
func (c *checker) unpacked(statements []syntax.Statement) []syntax.Statement {
	end := len(statements) - 1
	if end < 0 || statements[end].Target != nil || len(c.given.g.Layout) == 1 {
		return statements
	}
	all := slices.Clone(statements[:end])
	for _, result := range results(statements[end]) {
		all = append(all, syntax.Statement{Value: result, Span: statements[end].Span})
	}
	return all
}

// findParts returns the derivatives that a typed formula gives.
func (c *checker) findParts(text string) (parts []part, err error) {
	statements, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	layout, last := c.given.g.Layout, statements[len(statements)-1]
	var wanted []string
	for i, p := range layout {
		name := "d" + p.Name
		wanted = append(wanted, name)
		if definition(statements, name) >= 0 {
			parts = append(parts, part{param: i, name: name})
		} else if err := misspelt(statements, name, layout); err != nil {
			return nil, err
		}
	}
	switch {
	case len(layout) == 1 && (parts == nil || last.Target == nil || c.ofHessian):
		return []part{{}}, nil
	case last.Target == nil:
		if parts, err = withResults(parts, results(last), wanted); err != nil {
			return nil, err
		}
	}
	if parts == nil {
		return nil, last.Value.Errorf("the model has several parameters, so name each gradient: define any of %s, as in %s = …", basic.List(wanted, "and"), wanted[0])
	}
	return parts, nil
}

// results returns the items of a statement's tuple, or else its one value.
func results(s syntax.Statement) []*syntax.Node {
	if n := edit.Ungrouped(s.Value); n.Kind == syntax.Tuple {
		return n.Args
	}
	return []*syntax.Node{s.Value}
}

// withResults lets what a formula returns overrule its definitions. A result is for the parameter whose
// gradient it is made of, or else for the one in its own place.
func withResults(defined []part, results []*syntax.Node, wanted []string) ([]part, error) {
	byParam := map[int]part{}
	var unnamed []int
	for i, result := range results {
		used := slices.DeleteFunc(syntax.Names(result), func(name string) bool { return !slices.Contains(wanted, name) })
		if len(used) == 0 {
			unnamed = append(unnamed, i)
			continue
		}
		param := slices.Index(wanted, used[0])
		if _, taken := byParam[param]; taken || len(used) > 1 {
			return nil, result.Errorf("it is unclear which gradient this is: define each as %s = …, and return just those names", wanted[0])
		}
		byParam[param] = part{param: param, later: len(results) - 1 - i}
		if named := (part{param: param, name: result.Op}); result.Kind == syntax.Name && slices.Contains(defined, named) {
			byParam[param] = named
		}
	}
	for _, i := range unnamed {
		if _, taken := byParam[i]; !taken && len(results) == len(wanted) {
			byParam[i] = part{param: i, later: len(results) - 1 - i}
		}
	}
	for _, p := range defined {
		if _, taken := byParam[p.param]; !taken {
			byParam[p.param] = p
		}
	}
	return slices.SortedFunc(maps.Values(byParam), func(a, b part) int { return a.param - b.param }), nil
}

// misspelt reports a definition that nothing uses, and that is the wanted name but for its
// letter case. That gradient would go unchecked.
func misspelt(statements []syntax.Statement, wanted string, layout []graph.Param) error {
	if len(layout) == 1 { // its gradient needs no name
		return nil
	}
	for i, s := range statements {
		for _, name := range s.Assigned() {
			if !strings.EqualFold(name, wanted) {
				continue
			}
			uses := func(later syntax.Statement) bool { return slices.Contains(syntax.Names(later.Value), name) }
			isGradient := slices.ContainsFunc(layout, func(p graph.Param) bool { return name == "d"+p.Name })
			if !isGradient && !slices.ContainsFunc(statements[i+1:], uses) {
				return s.Target.Errorf("nothing uses %s: did you mean %s?", name, wanted)
			}
		}
	}
	return nil
}

// definition returns the index of the last statement that gives a name its value,
// or -1. For no name that is the very last.
func definition(statements []syntax.Statement, name string) int {
	for i, s := range slices.Backward(statements) {
		if name == "" || slices.Contains(s.Assigned(), name) {
			return i
		}
	}
	return -1
}

// uncovered returns the parameters for which the hand gives nothing.
func (c *checker) uncovered() (params []string) {
	for i, p := range c.given.g.Layout {
		if !slices.ContainsFunc(c.parts, func(part part) bool { return part.param == i }) {
			params = append(params, p.Name)
		}
	}
	return params
}

// entries returns where the derivative for a parameter lies among a point's.
func (c *checker) entries(param int) (from, to int) {
	p := c.given.g.Layout[param]
	if c.ofHessian {
		return 0, p.Size * p.Size
	}
	return p.Offset, p.Offset + p.Size
}

// A reading is a typed formula, compiled for each version of the data as needed.
type reading struct {
	*checker
	text     string
	programs map[*version]*formula.Program
}

func (c *checker) read(text string) reading {
	return reading{c, text, map[*version]*formula.Program{}}
}

func (r reading) program(v *version) (program *formula.Program, err error) {
	switch {
	case r.programs[v] != nil:
	case len(v.g.Layout) > 1:
		r.programs[v], err = v.evaluator.CompileSeveral(r.text)
	default:
		r.programs[v], err = v.evaluator.Compile(r.text)
	}
	return r.programs[v], err
}

// at is the formula's derivation. An edit is excused an overflow only where the
// formula as typed has one too.
func (r reading) at(p *point) ([]float64, error) {
	values, err := r.compute(p)
	if err != nil || !r.overflows(values, p, r.text) {
		return values, err
	}
	if typed, _ := r.read(r.checker.text).compute(p); basic.AllFinite(typed) {
		return values, nil
	}
	p.overflowed = true
	return p.autodiff, nil
}

// compute returns the formula's values at p. They are autodiff's for a parameter
// that it leaves out, and NaN for a part of the wrong shape, which is also an error.
func (r reading) compute(p *point) (values []float64, fault error) {
	program, err := r.program(p.on)
	if err != nil {
		return nil, err
	}
	values = slices.Clone(p.autodiff)
	statements := r.unpacked(program.Statements)
	for _, part := range r.parts {
		statement := statements[part.index(statements)]
		x, ok := program.Last(), true
		if part.name != "" {
			x, ok = program.Defined(part.name)
		} else if len(p.g.Layout) > 1 {
			x, ok = program.Of(statement.Value)
		}
		if !ok {
			return nil, statement.Errorf("%s is not an array: give it one value, with no comma", cmp.Or(part.name, "this"))
		}
		from, to := r.entries(part.param)
		if err := r.checkShape(statement.Value, part, x.Shape()); err != nil {
			copy(values[from:], slices.Repeat([]float64{math.NaN()}, to-from))
			fault = cmp.Or(fault, err)
			continue
		}
		numbers, err := x.At(p.w)
		if err != nil {
			return nil, err
		}
		copy(values[from:], numbers)
	}
	return values, fault
}

func (c *checker) checkShape(value *syntax.Node, part part, got []int) error {
	p := c.given.g.Layout[part.param]
	want, like := p.Shape, p.Name+" is"
	if c.ofHessian {
		want, like = slices.Concat(want, want), "it must be"
	}
	trimmed := func(shape []int) []int { // a row will do for a vector, as in NumPy's w -= dw
		for len(shape) > 0 && shape[0] == 1 {
			shape = shape[1:]
		}
		return shape
	}
	if slices.Equal(trimmed(got), trimmed(want)) {
		return nil
	}
	fault := value.Errorf("%s is %s, but %s %s", cmp.Or(part.name, "the result"), describe(got), like, describe(want))
	return syntax.OfKind(formula.ErrShape, fault)
}

func describe(shape []int) string {
	switch len(shape) {
	case 0:
		return "one number"
	case 1:
		return "a vector of " + strconv.Itoa(shape[0])
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", "×")
}
