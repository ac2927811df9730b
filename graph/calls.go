package graph

import G "gorgonia.org/gorgonia"

// A Call says that a node, whatever ops make it up, is the result of a named
// function. Readers of the graph can then speak of it as its author did.
type Call struct {
	Function string // as "softmax"; empty for an input
	Operands G.Nodes
	Format   string   // with a %s for each operand, as "softmax(%s, axis=1)"
	Sizes    []string // of the node's axes, as "N" and "5"
}

// A Definition is a name that a model's author gave to a node.
type Definition struct {
	Name string
	Node *G.Node
}

// Note records that n is the result of a call.
func (s *Scope) Note(n *G.Node, call Call) { s.calls[n] = call }

// Define records a name for n.
func (s *Scope) Define(name string, n *G.Node) {
	s.definitions = append(s.definitions, Definition{name, n})
}

// Call returns what was last noted of n.
func (g *Graph) Call(n *G.Node) (Call, bool) {
	call, ok := g.scope.calls[n]
	return call, ok
}

// Definitions returns the names that the model gave to its nodes, in order.
func (g *Graph) Definitions() []Definition { return g.scope.definitions }
