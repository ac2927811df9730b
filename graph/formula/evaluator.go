package formula

import (
	"maps"
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tensors"
)

// An Evaluator works out further formulas in the scope of a graph's loss. They see
// its data, parameters and inputs by name, the definitions of a typed loss, and the
// names that [Explain] prints. It serves one goroutine at a time.
type Evaluator struct {
	graph      *graph.Graph
	scope      *scope
	inputs     map[string]binding // the scope's names before the loss defined any
	calculator calculator
	loss       *Program
	explained  bool
}

// NewEvaluator returns the evaluator for g.
func NewEvaluator(g *graph.Graph) (ev *Evaluator, err error) {
	defer syntax.Recover(&err)
	ev = &Evaluator{graph: g, scope: newScope(language)}
	var t typedLoss
	if g.Spec.Kind == "formula" {
		if t, err = parseLoss(g.Spec); err != nil {
			return nil, err
		}
	}
	ev.addInputs(t.variables)
	d := g.Data()
	ev.scope.addColumns(t.spec, size{d.X.Shape()[0], "N"}, &d)
	if t.statements == nil {
		return ev, nil
	}
	ev.inputs, ev.scope.language = ev.scope.names, t.spec.Language
	in, last := ev.scope.interpret(t.statements)
	ev.loss = &Program{t.statements, ev, in, ev.scope.array(last)}
	ev.scope.names, ev.scope.language = in.names, language
	return ev, nil
}

// addInputs gives the scope the graph's data, inputs and parameters.
func (ev *Evaluator) addInputs(declared []variable) {
	g, s, d := ev.graph, ev.scope, ev.graph.Data()
	l := lengths{"N": d.X.Shape()[0], "d": d.X.Shape()[1], "K": len(d.Classes)}
	shapeOf := func(name string, lengths []int) shape {
		if i := slices.IndexFunc(declared, func(v variable) bool { return v.name == name }); i >= 0 {
			return l.of(declared[i])
		}
		return shapeOfLengths(lengths)
	}
	switch {
	case g.Model().NoData:
	case d.Y != nil && d.Y.Shape()[1] == 1:
		s.addData(l, d.X.Float64s(), d.Y.Float64s())
	default: // a formula's y is a vector
		s.addData(lengths{"N": l["N"], "d": l["d"]}, d.X.Float64s(), nil)
		delete(s.names, "y")
	}
	if i := slices.IndexFunc(g.Layout, func(p graph.Param) bool { return p.FeatureAxis == 0 }); i >= 0 {
		p := g.Layout[i]
		s.set("penalised", s.input("penalised", shapeOf(p.Name, p.Shape), func() []float64 {
			return each(steps(0, p.Size, 1), func(i int) float64 { return float64(basic.OneIf(p.Penalised(i))) })
		}))
	}
	s.addAliases()
	const dataInputs = 2 // X and y come first
	for _, n := range g.Inputs()[dataInputs:] {
		if syntax.IsName(n.Name()) {
			s.set(n.Name(), s.input(n.Name(), shapeOf(n.Name(), n.Shape()), func() []float64 { return tensors.Float64s(n.Value()) }))
		}
	}
	s.addGivens(declared, d.Seed)
	for _, p := range g.Layout {
		sh := shapeOf(p.Name, p.Shape)
		if p.FeatureAxis >= 0 && declared == nil {
			sh[p.FeatureAxis] = l.size("d")
		}
		s.addParam(p.Name, sh, p.Offset)
	}
	s.addAliases()
}

// addExplained gives the scope the names that Explain prints, as far as they can be read.
func (ev *Evaluator) addExplained() {
	ev.explained = true
	explanation, _ := Explain(ev.graph) // without one there are no such names
	for _, definition := range explanation.Shared {
		p, err := ev.Compile(definition)
		if err != nil {
			continue
		}
		for _, name := range p.in.defined {
			if _, taken := ev.scope.names[name]; !taken {
				ev.scope.names[name] = p.in.names[name]
			}
		}
	}
}

// Compile reads a formula and checks its shapes. It computes nothing, and takes
// microseconds. The error is an [*Error].
func (ev *Evaluator) Compile(text string) (*Program, error) {
	return ev.compile(text, func(last *expr) *expr { return last })
}

// CompileSeveral is like Compile, for a formula that may end in a tuple of results. [Program.Of] gives each, and
// [Program.Last] the first.
func (ev *Evaluator) CompileSeveral(text string) (*Program, error) {
	return ev.compile(text, func(last *expr) *expr {
		if last.form == tuple && len(last.items) > 0 {
			return last.items[0]
		}
		return last
	})
}

func (ev *Evaluator) compile(text string, result func(last *expr) *expr) (p *Program, err error) {
	defer syntax.Recover(&err)
	statements, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	if _, err = resolve(statements, ev.scope.known()); err != nil && !ev.explained {
		ev.addExplained()
		return ev.compile(text, result)
	}
	if err != nil {
		return nil, err
	}
	in, last := ev.scopeFor(statements).interpret(statements)
	return &Program{statements, ev, in, in.array(result(last))}, nil
}

// scopeFor undoes the loss's definitions of the inputs that the statements define
// too. So a line such as y = 2*y - 1 can be copied from the loss.
func (ev *Evaluator) scopeFor(statements []syntax.Statement) *scope {
	s := &scope{ev.scope.builder, maps.Clone(ev.scope.names)}
	for _, name := range slices.Concat(each(statements, syntax.Statement.Assigned)...) {
		if input, ok := ev.inputs[name]; ok {
			s.names[name] = input
		}
	}
	return s
}

// Loss returns the loss as it was typed, or nil if the model is not a typed one.
func (ev *Evaluator) Loss() *Program { return ev.loss }

// Lookup returns a parameter, a datum, an input or one of the loss's definitions.
func (ev *Evaluator) Lookup(name string) (Array, bool) { return ev.array(ev.scope.names[name].expr) }

// array reports false for what is not an array, and cannot be made one.
func (ev *Evaluator) array(e *expr) (a Array, ok bool) {
	var err error
	defer syntax.Recover(&err)
	if e == nil {
		return Array{}, false
	}
	return Array{ev, ev.scope.array(e)}, true
}
