package formula

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
)

// FunctionNames lists the functions that can be typed.
var FunctionNames = functionNames

// Model returns the graph's model with a as its whole loss, which must be one number.
func (a Array) Model() graph.Model {
	whole := a.evaluator.graph.Model()
	build := func(s *graph.Scope) (prediction, loss *G.Node) {
		prediction, _ = whole.Build(s)
		m := newEmitter(s)
		loss = m.node(a.evaluator.scope.asLoss(a.expr))
		differentiable := each(a.expr.differentiableIn(), m.node)
		for _, p := range a.evaluator.graph.Layout {
			if n := s.Lookup(p.Name); !slices.Contains(differentiable, n) { // gorgonia would refuse to differentiate
				loss = array.Add(loss, array.Mul(0, array.Sum(n)))
			}
		}
		return prediction, loss
	}
	return graph.Model{Name: whole.Name, Build: build, Classifier: whole.Classifier, NoData: whole.NoData, Hides: whole.Hides}
}
