// Package node reads what gorgonia does not export about a node. That
// depends on private names, so check it when gorgonia's version changes.
package node

import (
	"reflect"

	G "gorgonia.org/gorgonia"
)

// Operands returns the nodes that n's op is applied to, in order.
func Operands(n *G.Node) G.Nodes {
	// ExprGraph.From would be the public way, but answers for the wrong node once
	// gorgonia has removed one, as BinaryXent makes it do.
	children := reflect.ValueOf(n).Elem().FieldByName("children")
	operands := make(G.Nodes, children.Len())
	for i := range operands {
		operands[i] = (*G.Node)(children.Index(i).UnsafePointer())
	}
	return operands
}

// OpType returns the name of the type of n's op, such as "elemBinOp", or "" if
// it has none or the op is not one of gorgonia's own.
func OpType(n *G.Node) string {
	if n.Op() == nil {
		return ""
	}
	if t := reflect.Indirect(reflect.ValueOf(n.Op())).Type(); t.PkgPath() == reflect.TypeFor[G.Node]().PkgPath() {
		return t.Name()
	}
	return ""
}

// ReadTarget returns the variable that was given to [G.Read] to make n, or nil
// if n is another kind of node.
func ReadTarget(n *G.Node) *G.Value {
	if OpType(n) != "readOp" {
		return nil
	}
	return (*G.Value)(reflect.ValueOf(n.Op()).FieldByName("into").UnsafePointer())
}
