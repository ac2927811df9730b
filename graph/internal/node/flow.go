package node

import (
	"fmt"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"
)

// gradUnlessFlat is [Grad] without the parameters in which the cost is flat,
// which gorgonia refuses.
func gradUnlessFlat(cost *G.Node, params G.Nodes) error {
	path := GradientPath(cost, params)
	params = slices.DeleteFunc(slices.Clone(params), func(p *G.Node) bool { return !slices.Contains(path, p) })
	if len(params) == 0 {
		return nil
	}
	_, err := Grad(cost, params...)
	return err
}

// GradientPath returns the nodes through which a gradient flows from the cost to the
// parameters, operands first.
func GradientPath(cost *G.Node, params G.Nodes) G.Nodes {
	var nodes G.Nodes
	known := map[*G.Node]bool{}
	var onPath func(n *G.Node) bool
	onPath = func(n *G.Node) bool {
		if is, ok := known[n]; ok {
			return is
		}
		is := slices.Contains(params, n)
		for i, operand := range Children(n) {
			is = passesGradient(n, i) && onPath(operand) || is
		}
		known[n] = is
		if is {
			nodes = append(nodes, n)
		}
		return is
	}
	onPath(cost)
	return nodes
}

// passesGradient reports whether n's op says that it has a derivative in operand i.
func passesGradient(n *G.Node, i int) bool {
	symbolic, ok := n.Op().(G.SDOp)
	if !ok {
		return false
	}
	differentiable := symbolic.DiffWRT(len(Children(n)))
	return i < len(differentiable) && differentiable[i]
}

// checkSecondDerivatives refuses the ops that Grad would take for constants. An op
// that serves only in a gradient often has no derivative of its own, or a stub.
// What the loss itself uses has been differentiated once, and is taken at its word.
func checkSecondDerivatives(slope *G.Node, params G.Nodes, loss *G.Node) error {
	inLoss := map[uint32]bool{}
	for _, n := range Sorted(loss) {
		if IsForeign(n) {
			inLoss[n.Op().Hashcode()] = true
		}
	}
	moves := map[*G.Node]bool{}
	for _, n := range Sorted(slope) {
		moves[n] = slices.Contains(params, n)
		for i, operand := range Children(n) {
			if !moves[operand] {
				continue
			}
			if IsForeign(n) && !gradIsRight(n, i, inLoss[n.Op().Hashcode()]) {
				return fmt.Errorf("the gradient uses the op %q, which has no derivative of its own: give it a SymDiff for every operand, or build the loss from other ops", n.Op())
			}
			moves[n] = moves[n] || passesGradient(n, i)
		}
	}
	return nil
}

// gradIsRight reports whether Grad will be right about operand i of a foreign op.
func gradIsRight(n *G.Node, i int, inLoss bool) bool {
	// gorgonia's own embed the op whose gradient they are, and so inherit its SymDiff.
	if name, _ := private(n.Op()); strings.HasSuffix(name, "DiffOp") || name == "col2imOp" {
		return false
	}
	return inLoss || passesGradient(n, i)
}
