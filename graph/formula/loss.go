package formula

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/syntax"
)

// A typedLoss is a loss whose names have been checked.
type typedLoss struct {
	spec       graph.Spec
	variables  []variable
	statements []syntax.Statement
	predict    []syntax.Statement // nil unless it was declared
	builtIns   []string           // the names that it uses, in its text or its sizes, and does not declare

	plainProducts bool // see [withPlainProducts]
}

func parseLoss(spec graph.Spec) (t typedLoss, err error) {
	t.spec = spec
	if spec.Language > language {
		return t, fmt.Errorf("the loss is in version %d of the formula language, and this descent reads up to %d: install a newer one", spec.Language, language)
	}
	if t.variables, err = variablesOf(spec); err != nil {
		return t, err
	}
	if t.statements, err = syntax.Parse(spec.Loss); err != nil {
		return t, err
	}
	given := slices.Concat(dataNames, classNames, t.declared())
	if t.masked() == nil && !t.declares("penalised") {
		given = slices.DeleteFunc(given, func(name string) bool { return name == "penalised" })
	}
	for alias, name := range aliases {
		if slices.Contains(given, name) {
			given = append(given, alias)
		}
	}
	used, err := resolve(t.statements, given)
	if err != nil {
		return t, err
	}
	t.builtIns = slices.DeleteFunc(used, t.declares)
	for _, v := range t.variables {
		t.builtIns = append(t.builtIns, v.shape.symbols()...)
		for _, s := range v.value {
			t.builtIns = append(t.builtIns, slices.DeleteFunc(syntax.Names(s.Value), t.declares)...)
		}
	}
	if spec.Predict == "" {
		return t, nil
	}
	if t.predict, err = syntax.Parse(spec.Predict); err != nil {
		return t, err
	}
	if t.noData() {
		return t, t.predict[0].Errorf("the loss uses no data, so there is nothing to predict: leave this out")
	}
	_, err = resolve(slices.Concat(t.statements, t.predict), given)
	return t, err
}

// declared returns the names of the variables and of the columns.
func (t typedLoss) declared() []string {
	names := slices.Concat(each(t.variables, func(v variable) string { return v.name }), t.spec.Columns)
	if t.spec.Target != "" {
		names = append(names, t.spec.Target)
	}
	return names
}

func (t typedLoss) declares(name string) bool { return slices.Contains(t.declared(), name) }

func (t typedLoss) noData() bool {
	return t.spec.Target == "" && t.spec.Columns == nil && !t.uses(classNames) && !t.uses(dataNames)
}

func (t typedLoss) uses(names []string) bool {
	return slices.ContainsFunc(t.builtIns, func(name string) bool { return slices.Contains(names, name) })
}

// masked returns the parameter that "penalised" is shaped like, or nil.
func (t typedLoss) masked() *variable {
	for _, v := range t.variables {
		if v.isParam && len(v.shape) > 0 && v.shape[0].symbol == "d" {
			return &v
		}
	}
	return nil
}

// scope returns the names that the loss sees, with no numbers behind them.
func (t typedLoss) scope(l lengths, seed uint64) *scope {
	s := newScope(t.spec.Language)
	s.plainProducts = t.plainProducts
	s.addData(l, nil, nil)
	if p := t.masked(); p != nil {
		mask := s.input("penalised", l.of(*p), nil)
		mask.emit = func(m *emitter, _ ...*G.Node) *G.Node { return m.scope.PenalisedOf(p.name) }
		s.set("penalised", mask)
	}
	s.addAliases()
	s.addGivens(t.variables, seed)
	for _, v := range t.variables {
		if v.isParam {
			s.addParam(v.name, l.of(v), 0)
		} else if v.value == nil {
			s.set(v.name, s.input(v.name, l.of(v), nil))
		}
	}
	s.addAliases()
	s.addColumns(t.spec, l.size("N"), nil)
	return s
}

func (t typedLoss) build(gs *graph.Scope) (prediction, loss *G.Node) {
	l := lengths{"N": gs.Rows(), "d": gs.Features(), "K": gs.Classes()}
	if t.uses(classNames) && l["K"] == 0 {
		panic(errors.New("the loss uses Y or K, and the data has no classes: list them in its Classes"))
	}
	checkTotal(t.variables, l)
	s := t.scope(l, gs.Seed())
	in, last := s.interpret(t.statements)
	result := s.asLoss(last)
	t.checkSlopes(s, result)

	for _, v := range t.variables {
		if v.isParam {
			gs.Param(v.name, l.of(v).lengths()...)
		} else if v.value == nil {
			gs.RandomInput(v.name, l.of(v).lengths()...)
		}
	}
	m := newEmitter(gs)
	loss = m.node(result)
	notes := gs.Notes()
	for _, name := range in.defined {
		if e := in.names[name].expr; m.nodes[e] != nil || m.hasLogits(e) {
			notes.Definitions = append(notes.Definitions, node.Definition{Name: name, Node: m.node(e)})
		}
	}
	if predicted := t.prediction(s, in, l); predicted != nil {
		return m.node(predicted), loss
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
	differentiable := loss.differentiableIn()
	for _, v := range t.variables {
		if v.isParam && !slices.Contains(differentiable, s.names[v.name].expr) {
			panic(s.at.Errorf("the loss has no slope in %s: use %[1]s, and not only inside a comparison or sign", v.name))
		}
	}
}
