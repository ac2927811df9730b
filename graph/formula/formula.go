// Package formula turns NumPy expressions into gorgonia graphs, and graphs back
// into NumPy.
//
// A formula is an expression in X (N×d), y (N), w (d), N and d, with Python's
// operators and precedence and NumPy's functions, indices and broadcasting:
//
//	mean((X @ w - y)**2) + 0.1 * sum(abs(w))
//
// It may begin with definitions, as in "r = X @ w - y; mean(r**2)", and may have
// other parameters than w: see [Param]. The whole language is described in
// docs/formulas.md.
package formula

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/internal/syntax"
)

// The limits of a formula.
const (
	// MaxLength is the most bytes of text.
	MaxLength = syntax.MaxLength

	maxOperations = 5_000      // primitives, before they are differentiated
	maxElements   = 25_000_000 // numbers in any stored array that is larger than X
	maxTiledWidth = 100_000    // columns of an array whose rows are never all stored
	maxOrder      = 1_000      // rows of a matrix to factor, which takes about a second
	maxVariables  = 200        // parameters and givens
	maxDeclared   = 20_000_000 // numbers in all of those
)

// language is the version of the language that new models are typed in. In version
// 0, max(a, b) was maximum(a, b), and comparisons gave numbers.
const language = 1

// An Error is a fault at one place in a formula or a declaration.
type Error = syntax.Error

// ErrShape is matched by the errors that concern shapes.
var ErrShape = errors.New("the shapes do not fit")

// Model returns the model that has the given loss. If it has a parameter w of d
// weights, it predicts X @ w. It is a classifier if it uses Y or K.
//
// Model reports faults of syntax and naming. Other faults need the data's sizes,
// and come from [graph.New]. Both kinds are an [*Error].
func Model(loss string, declarations ...Declaration) (graph.Model, error) {
	spec := graph.Spec{Kind: "formula", Loss: loss, Language: language}
	for _, declare := range declarations {
		declare(&spec)
	}
	return FromSpec(spec)
}

// A typedLoss is a loss whose names have been checked.
type typedLoss struct {
	spec       graph.Spec
	variables  []variable
	statements []syntax.Statement
}

// FromSpec is like [Model], for one that was saved.
func FromSpec(spec graph.Spec) (graph.Model, error) {
	t, used, err := parseLoss(spec)
	if err != nil {
		return graph.Model{}, err
	}
	m := graph.Model{Name: "formula", Build: spec.Describes(t.build)}
	for _, v := range t.variables {
		used = append(slices.DeleteFunc(used, func(name string) bool { return name == v.name }), each(v.shape, func(s size) string { return ":" + s.symbol })...)
		if v.name == "X" || v.name == "y" {
			m.Hides = append(m.Hides, v.name)
		}
	}
	usesAny := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(used, name) || slices.Contains(used, ":"+name) })
	}
	m.Classifier = usesAny(classNames...)
	m.NoData = !m.Classifier && !usesAny(dataNames...)
	return m, nil
}

// parseLoss also returns the names that the loss uses without defining them.
func parseLoss(spec graph.Spec) (t typedLoss, used []string, err error) {
	t.spec = spec
	if spec.Language > language {
		return t, nil, fmt.Errorf("the loss is in version %d of the formula language, and this descent reads up to %d: install a newer one", spec.Language, language)
	}
	if t.variables, err = variablesOf(spec); err != nil {
		return t, nil, err
	}
	if t.statements, err = syntax.Parse(spec.Loss); err != nil {
		return t, nil, err
	}
	given := slices.Concat(dataNames, classNames, each(t.variables, func(v variable) string { return v.name }))
	for _, alias := range slices.Sorted(maps.Keys(aliases)) {
		if slices.Contains(given, aliases[alias]) {
			given = append(given, alias)
		}
	}
	used, err = resolve(t.statements, given)
	return t, used, err
}

// scope returns the names that the loss sees, with no numbers behind them.
func (t typedLoss) scope(l lengths) *scope {
	if err := checkTotal(t.variables, l); err != nil {
		panic(err)
	}
	s := newScope()
	s.language = t.spec.Language
	s.addData(l, nil, nil)
	mask := s.input("penalised", l.of(t.variables[0]), nil)
	mask.emit = func(m *emitter, _ ...*G.Node) *G.Node { return m.scope.Penalised() }
	s.set("penalised", mask)
	s.addAliases()
	for _, v := range t.variables {
		if v.isParam {
			s.addParam(v.name, l.of(v), 0)
		} else {
			s.set(v.name, s.input(v.name, l.of(v), nil))
		}
	}
	s.addAliases()
	return s
}

func (t typedLoss) build(gs *graph.Scope) (prediction, loss *G.Node) {
	l := lengths{"N": gs.Rows(), "d": gs.Features(), "K": gs.Classes()}
	s := t.scope(l)
	if m, _ := FromSpec(t.spec); m.Classifier && l["K"] == 0 {
		panic(errors.New("the loss uses Y or K, and the data has no classes: give it some"))
	}
	in, last := s.interpret(t.statements)
	s.at = t.statements[len(t.statements)-1].Value.Span
	result := s.asLoss(last)
	t.checkSlopes(s, result)

	for _, v := range t.variables {
		if v.isParam {
			gs.Param(v.name, l.of(v).lengths()...)
		} else {
			gs.RandomInput(v.name, l.of(v).lengths()...)
		}
	}
	m := newEmitter(gs.X.Graph(), gs)
	loss = m.node(result)
	for _, name := range in.defined {
		if n := m.nodes[in.names[name].expr]; n != nil {
			gs.Define(name, n)
		}
	}
	if w := s.names["w"].expr; w != nil && w.learned && slices.Equal(w.shape, shape{l.size("d")}) {
		return G.Must(graph.Predict(gs.X, m.node(w))), loss
	}
	return loss, loss // it predicts nothing
}

// asLoss returns e as one number, if it fits in a graph.
func (b *builder) asLoss(e *expr) *expr {
	e = b.array(e)
	if len(e.shape.squeezed()) > 0 {
		panic(b.shapeErrorf("the loss has shape %s, but must be one number: put it inside mean() or sum()", e.shape.describe()))
	}
	b.checkRoom(e, true)
	return b.reshape(e, nil)
}

func (t typedLoss) checkSlopes(s *scope, loss *expr) {
	sloped := loss.slopedIn()
	for _, v := range t.variables {
		if v.isParam && !slices.Contains(sloped, s.names[v.name].expr) {
			panic(s.at.Errorf("the loss has no slope in %s: use %[1]s, and not only inside a comparison or sign", v.name))
		}
	}
}

// Gradient evaluates a gradient that was derived by hand, at the weights w.
// If the formula's shapes do not fit together, or the result's is not that of
// w, the error matches [ErrShape]. For any other model, see [Evaluator].
func Gradient(gradient string, d graph.Data, w []float64) ([]float64, error) {
	g, err := graph.New(graph.Linear(), d)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	ev, err := NewEvaluator(g)
	if err != nil {
		return nil, err
	}
	p, err := ev.Compile(gradient)
	if err != nil {
		return nil, err
	}
	s, want := p.Last().expr.shape, ev.scope.names["w"].shape
	if !s.fits(want) {
		return nil, syntax.OfKind(ErrShape, p.Statements[len(p.Statements)-1].Value.Errorf(
			"the gradient %s, but must be a vector of %d like w: %s", s.predicate(want...), want[0].n, gradientHint(s)))
	}
	values, err := p.Last().At(w)
	return slices.Clone(values), err
}

func gradientHint(s shape) string {
	switch {
	case !s.has("d") && s.has("N"):
		return "is X.T @ missing in front?"
	case !s.has("d"):
		return "it needs a slope for each weight"
	case slices.Contains(s, unit):
		return "flatten it with .ravel()"
	case s.has("N"):
		return "sum it over the rows"
	}
	return "is @ w missing?"
}
