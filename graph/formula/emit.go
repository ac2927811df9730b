package formula

import (
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/internal/ops"
)

// An emitter turns exprs into gorgonia's nodes. Like any model, it may panic.
type emitter struct {
	graph *G.ExprGraph
	dtype tensor.Dtype
	scope *graph.Scope // nil in the derivative of an op, which needs no input
	nodes map[*expr]*G.Node
	order map[*G.Node]int
}

// newEmitter returns one for the graph that a node is in, and for its type of float.
func newEmitter(like *G.Node, s *graph.Scope) *emitter {
	return &emitter{like.Graph(), like.Dtype(), s, map[*expr]*G.Node{}, map[*G.Node]int{}}
}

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
	if m.scope != nil && e.number == nil && e.length == nil {
		m.note(e, n)
	}
	return n
}

// hasLogits reports whether e is probabilities whose argument has a node. A loss that
// takes their logarithm does without them, but its gradient is best put in their terms.
func (m *emitter) hasLogits(e *expr) bool {
	return e != nil && (e.function == "sigmoid" || e.function == "softmax") && m.nodes[e.args[0]] != nil
}

func (m *emitter) number(x float64) *G.Node { return m.graph.AddNode(ops.Constant(x, m.dtype)) }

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
	return G.Must(G.Mul(m.number(1), G.Must(G.SizeOf(axis, of)))) // gorgonia's unary ops reject a bare SizeOf
}
