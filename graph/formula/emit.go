package formula

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/internal/op"
)

// An emitter turns exprs into gorgonia's nodes. Like any model, it may panic.
type emitter struct {
	scope *graph.Scope
	nodes map[*expr]*G.Node
	order map[*G.Node]int
}

func newEmitter(s *graph.Scope) *emitter { return &emitter{s, map[*expr]*G.Node{}, map[*G.Node]int{}} }

func (m *emitter) node(e *expr) *G.Node {
	if n := m.nodes[e]; n != nil {
		return n
	}
	var n *G.Node
	if e.body != nil {
		n = m.node(e.body)
	} else {
		n = e.emit(m, each(e.operands, m.node)...)
	}
	m.nodes[e] = n
	if m.order[n] == 0 {
		m.order[n] = len(m.nodes)
	}
	if e.number == nil && e.length == nil {
		m.note(e, n)
	}
	return n
}

// hasLogits reports whether e is probabilities whose argument has a node. A loss that
// takes their logarithm does without them, but its gradient is best put in their terms.
func (m *emitter) hasLogits(e *expr) bool {
	return e != nil && (e.function == "sigmoid" || e.function == "softmax") && m.nodes[e.args[0]] != nil
}

func (m *emitter) number(x float64) *G.Node { return m.scope.Constant(x) }

func (m *emitter) target(...*G.Node) *G.Node {
	if k := m.scope.Targets(); k > 1 {
		panic(fmt.Errorf("a formula has one target, and the data has %d: choose one", k))
	}
	return m.scope.Y
}

// length returns N, d or K in a form that Explain can read.
func (m *emitter) length(s size) *G.Node {
	axis, of := 1, m.scope.X
	switch s.symbol {
	case "N":
		axis = 0
	case "K":
		of = m.scope.OneHot()
	}
	return op.Count(of, []int{axis})
}
