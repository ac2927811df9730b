package node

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

// Notes are what a formula leaves on its graph, so that an explanation can use its words.
type Notes struct {
	Calls       map[*G.Node]Call
	Definitions []Definition // in the order of the text
}
