package node

import (
	"slices"

	G "gorgonia.org/gorgonia"
)

// Primals returns the nodes that n is the gradient of. The slice must not be changed.
func Primals(n *G.Node) G.Nodes { return *derivOfOf(n) }

// Costs returns the nodes that [G.Grad] has been called for on loss's graph, in the
// order of the calls, or nil if it has not been called for loss.
func Costs(loss *G.Node) (costs G.Nodes) {
	if loss.Deriv() == nil {
		return nil
	}
	// Each call starts from the graph's constant 1, which a sum hands on to its terms.
	handed := map[*G.Node]bool{}
	for _, n := range Primals(loss.Deriv()) {
		if n.Graph() == loss.Graph() && !handed[n] {
			costs = append(costs, n)
		}
		for _, operand := range Children(n) {
			handed[operand] = true
		}
	}
	if Decode(loss.Deriv()).Kind != Number || !slices.Contains(costs, loss) {
		return nil
	}
	return costs
}
