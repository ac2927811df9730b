package op

import (
	"cmp"
	"slices"

	"github.com/chewxy/hm"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/internal/tensors"

	G "gorgonia.org/gorgonia"
)

// Node returns the node for o's result, in the graph of its operands. If they are in none,
// neither is the result, and [Evaluate] can compute it.
func (o Op) Node() *G.Node {
	children := o.children()
	checkPresent(children...)
	var g *G.ExprGraph
	for i, n := range children {
		if isIDs := o.IDs && i == len(o.Operands)-1; !isIDs || n.Dtype() != G.Int {
			CheckTogether(children[0], n)
		}
		g = cmp.Or(g, n.Graph())
	}
	return o.in(g, children)
}

func checkPresent(nodes ...*G.Node) {
	if slices.Contains(nodes, nil) {
		Refuse("an operand is nil: check the error of the call that was to make it")
	}
}

// CheckTogether refuses a node that cannot be an operand, or not beside the first.
func CheckTogether(first, x *G.Node) {
	checkPresent(first, x)
	switch dtype, shape := x.Dtype(), x.Shape(); {
	case dtype != G.Float32 && dtype != G.Float64:
		Refuse("an operand holds %v: give it float32 or float64, with 1 and 0 for a condition. Ints serve only as ids, and can only be reshaped", dtype)
	case dtype != first.Dtype():
		Refuse("the operands mix %v and %v: make all inputs of one type, and give constants as plain numbers", first.Dtype(), dtype)
	case slices.Contains(shape, 0) || len(shape) == 0 && !x.IsScalar() && x.Op() == nil:
		Refuse("%s has the shape %v, and so no elements: give it a length of 1 or more for each axis", x.Name(), shape)
	case x.Graph() != first.Graph() && x.Graph() != nil && first.Graph() != nil:
		refuseOtherGraph(x)
	}
}

func refuseOtherGraph(n *G.Node) {
	Refuse("%s is a node of another graph: make every operand in the same one, and give a custom op all its nodes as operands", n.Name())
}

// children returns a new list of the nodes that o refers to.
func (o Op) children() G.Nodes {
	children := append(make(G.Nodes, 0, len(o.Operands)+1), o.Operands...)
	if o.Like != nil {
		children = append(children, o.Like)
	}
	return children
}

func (o Op) in(g *G.ExprGraph, children G.Nodes) *G.Node {
	for i, n := range children {
		children[i] = moved(n, g)
	}
	s := newSymbolic(o.Over(children), children[0].Dtype())
	options := []G.NodeConsOpt{G.WithShape(o.Shape...), G.WithType(typeOf(o.Shape, s.dtype)), G.WithOp(s), G.WithChildren(children)}
	if g == nil {
		return detached(options...)
	}
	return G.NewUniqueNode(append(options, G.In(g))...)
}

// Over returns o with other children: its operands, and then any Like.
func (o Op) Over(children G.Nodes) Op {
	count := len(o.Operands)
	o.Operands = children[:count:count]
	if o.Like != nil {
		o.Like = children[count]
	}
	return o
}

// moved returns n in the graph g, which a constant joins when it is first used there.
func moved(n *G.Node, g *G.ExprGraph) *G.Node {
	switch own, isOwn := Of(n); {
	case n.Graph() == g:
		return n
	case n.Graph() != nil:
		refuseOtherGraph(n)
	case isOwn:
		return own.in(g, own.children())
	}
	return g.AddNode(n)
}

// detached returns a node that is in no graph.
func detached(options ...G.NodeConsOpt) *G.Node {
	n := new(G.Node)
	for _, option := range options {
		option(n)
	}
	return n
}

func typeOf(shape []int, dtype tensor.Dtype) hm.Type {
	if len(shape) == 0 {
		return dtype
	}
	return G.TensorType{Dims: len(shape), Of: dtype}
}

// Of returns the op that [Op.Node] made n from, if it did.
func Of(n *G.Node) (o Op, ok bool) {
	if s, ok := n.Op().(*symbolic); ok {
		return s.op, true
	}
	return Op{}, false
}

// Input returns a leaf that is in no graph, and has the given value unless that is nil.
func Input(shape []int, dtype tensor.Dtype, value G.Value) *G.Node {
	n := detached(G.WithShape(shape...), G.WithType(typeOf(shape, dtype)), G.WithName("input"))
	if value != nil {
		G.WithValue(value)(n)
	}
	return n
}

// Evaluate returns the numbers of a node that is made of the table's ops, by their Value. known
// has those of the inputs, and is given those of all the other nodes.
func Evaluate(n *G.Node, known map[*G.Node][]float64) []float64 {
	if known[n] != nil {
		return known[n]
	}
	o, ok := Of(n)
	if !ok {
		return tensors.Float64s(n.Value())
	}
	operands := make([][]float64, len(o.Operands))
	for i, x := range o.Operands {
		operands[i] = Evaluate(x, known)
	}
	known[n] = o.Value(o, operands...)
	return known[n]
}
