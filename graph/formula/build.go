package formula

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
)

// A value is a node of the graph, with its shape and its text in the formula.
type value struct {
	node  *G.Node
	shape shape
	place
}

// A builder turns expressions into nodes. Like any model, it panics on a fault.
type builder struct {
	scope  *graph.Scope
	w      *G.Node
	built  map[use]value
	inputs map[string]*G.Node
}

// A use is an expression that is needed only where mask is 1, or everywhere.
type use struct {
	*expr
	mask *G.Node
}

func newBuilder(s *graph.Scope) *builder {
	return &builder{s, s.Param("w", s.Features()), map[use]value{}, map[string]*G.Node{}}
}

var unaryOps = map[string]func(*G.Node) (*G.Node, error){
	"neg": G.Neg, "abs": G.Abs, "sign": G.Sign, "sqrt": G.Sqrt,
	"exp": G.Exp, "expm1": G.Expm1, "log": G.Log, "log1p": G.Log1p,
	"sin": G.Sin, "cos": G.Cos, "tanh": G.Tanh, "sigmoid": G.Sigmoid, "softplus": G.Softplus,
}

var binaryOps = map[string]func(a, b *G.Node) (*G.Node, error){
	"+": G.Add, "-": G.Sub, "*": G.HadamardProd, "/": G.HadamardDiv, "**": G.Pow,
	"<": numeric(G.Lt), "<=": numeric(G.Lte), ">": numeric(G.Gt), ">=": numeric(G.Gte),
	"==": numeric(G.Eq), "!=": numeric(G.Ne),
}

// numeric makes a comparison give 0 or 1, where it would give a bool.
func numeric(compare func(a, b *G.Node, retSame bool) (*G.Node, error)) func(a, b *G.Node) (*G.Node, error) {
	return func(a, b *G.Node) (*G.Node, error) { return compare(a, b, true) }
}

// build returns the value of e. Given a mask, it is right where the mask is 1,
// and merely finite elsewhere: see [builder.guard].
func (b *builder) build(e *expr, mask *value) value {
	key := use{expr: e}
	if mask != nil && e.fragile {
		key.mask = mask.node
	} else {
		mask = nil
	}
	v, ok := b.built[key]
	if !ok {
		v = b.operation(e, mask)
		v.place = e.place
		b.built[key] = v
	}
	if len(b.w.Graph().AllNodes()) > maxOperations {
		panic(e.errorf("the formula takes more than %d operations, which is the limit: write this model in Go", maxOperations))
	}
	return v
}

func (b *builder) operation(e *expr, mask *value) value {
	switch e.op {
	case "number":
		return b.number(e.number)
	case "X":
		return value{node: b.scope.X, shape: shape{rows, features}}
	case "y":
		return value{node: b.scope.Y, shape: shape{rows}}
	case "w":
		return value{node: b.w, shape: shape{features}}
	case "penalised":
		return value{node: b.scope.Penalised(), shape: shape{features}}
	case "len":
		return b.count(b.axes(e))
	case "ones", "eye":
		return b.pattern(e)
	case "where":
		return b.where(e, mask)
	case "maximum", "minimum":
		return b.extreme(e, mask)
	}
	elementwise := unaryOps[e.op] != nil || binaryOps[e.op] != nil
	if !elementwise && mask != nil && len(mask.shape) > 0 {
		// One element of the result may need all of the argument's.
		needed := b.combine(e, ">", value{node: G.Must(G.Sum(mask.node))}, b.number(0))
		mask = &needed
	}
	args := make([]value, len(e.args))
	for i, arg := range e.args {
		if args[i] = b.build(arg, mask); mask != nil && e.restricts(i) {
			args[i] = b.guard(e, args[i], *mask)
		}
	}
	switch x := args[0]; {
	case e.op == "**" && e.args[1].op == "number":
		return b.power(e, x, e.args[1].number)
	case binaryOps[e.op] != nil:
		return b.combine(e, e.op, x, args[1])
	case elementwise:
		return x.apply(unaryOps[e.op])
	case e.op == "@" || e.op == "dot":
		return b.multiply(e, x, args[1])
	case e.op == "sum" || e.op == "mean":
		return b.reduce(e, x)
	case e.op == "norm":
		return b.root(e, x)
	}
	return b.rearrange(e, args[0])
}

func (v value) apply(op func(*G.Node) (*G.Node, error)) value {
	v.node = G.Must(op(v.node))
	return v
}

func (b *builder) number(x float64) value {
	return value{node: b.w.Graph().AddNode(G.NewConstant(x))}
}

// combine applies a binary operator to each element, broadcasting as NumPy does.
func (b *builder) combine(e *expr, op string, x, y value) value {
	s, ok := broadcast(x.shape, y.shape)
	if !ok || crossed(x.shape, y.shape) || crossed(y.shape, x.shape) {
		panic(b.mismatch(e, x, y))
	}
	b.checkRoom(e, s)
	left, right := x.node, y.node
	if len(x.shape) > 0 && len(y.shape) > 0 && !slices.Equal(x.shape, y.shape) {
		if len(s) == 2 {
			x, y = b.reshape(x, x.shape.matrix()), b.reshape(y, y.shape.matrix())
		}
		var err error
		if left, right, err = G.Broadcast(x.node, y.node, G.NewBroadcastPattern(stretched(x.shape, s), stretched(y.shape, s))); err != nil {
			panic(err)
		}
	}
	return value{G.Must(binaryOps[op](left, right)), s, e.place}
}

// stretched returns the axes along which one shape must repeat to fill another.
func stretched(from, to shape) (axes []byte) {
	for axis := range from {
		if from[axis] != to[axis] {
			axes = append(axes, byte(axis))
		}
	}
	return axes
}

func (b *builder) checkRoom(e *expr, s shape) {
	n := b.lengths(s.matrix())
	if float64(n[0])*float64(n[1]) > float64(max(maxElements, b.scope.Rows()*b.scope.Features())) {
		panic(e.errorf("%s would be %s, and the limit is %d numbers: multiply by a vector first, as in X @ (X.T @ y)", e.quote(), b.describe(s), maxElements))
	}
}

func (b *builder) power(e *expr, x value, p float64) value {
	switch p {
	case 0: // gorgonia's gradient would be 0·∞ at 0
		return b.combine(e, "+", b.combine(e, "*", x, b.number(0)), b.number(1))
	case 0.5:
		return x.apply(G.Sqrt)
	case 1:
		return x
	case 2:
		return x.apply(G.Square)
	case 3:
		return x.apply(G.Cube)
	}
	return b.combine(e, "**", x, b.number(p))
}

func (b *builder) multiply(e *expr, x, y value) value {
	if e.op == "dot" && (len(x.shape) == 0 || len(y.shape) == 0) {
		return b.combine(e, "*", x, y)
	}
	s, ok := product(x.shape, y.shape)
	if !ok {
		panic(b.mismatch(e, x, y))
	}
	b.checkRoom(e, s)
	if left := e.args[0]; left.op == "transpose" && !left.fragile && len(y.shape) == 1 {
		x, y = y, b.build(left.args[0], nil) // X.T @ r is r @ X, with nothing to transpose
	}
	return value{node: G.Must(G.Mul(x.node, y.node)), shape: s}
}

// axis returns the axis of x that e works along, or allAxes.
func (b *builder) axis(e *expr, x value) int {
	axis := e.axis
	if axis == allAxes {
		return axis
	}
	if axis < 0 {
		axis += len(x.shape)
	}
	if axis < 0 || axis >= len(x.shape) {
		panic(e.shapeErrorf("%s %s, so it has no axis %d", x.quote(), b.predicate(x.shape), e.axis))
	}
	return axis
}

// axes returns the sizes that a "len" measures.
func (b *builder) axes(e *expr) shape {
	x := b.build(e.args[0], nil)
	if axis := b.axis(e, x); axis != allAxes {
		return x.shape[axis : axis+1]
	}
	return x.shape
}

// count returns the number of elements in s, in a form that Explain can read.
func (b *builder) count(s shape) value {
	count := b.number(1) // never a bare SizeOf, which gorgonia's unary ops reject
	for _, size := range s {
		if size != unit {
			count.node = G.Must(G.Mul(count.node, G.Must(G.SizeOf(int(size-rows), b.scope.X))))
		}
	}
	return count
}

func (b *builder) reduce(e *expr, x value) value {
	reduce := G.Sum
	if e.op == "mean" {
		reduce = G.Mean
	}
	axis := b.axis(e, x)
	if axis == allAxes || len(x.shape) == 1 {
		return value{node: G.Must(reduce(x.node))}
	}
	return value{node: G.Must(reduce(x.node, axis)), shape: shape{x.shape[1-axis]}}
}

// pattern returns ones(size) or eye(size).
func (b *builder) pattern(e *expr) value {
	var s shape
	if e.args[0].op == "len" {
		s = b.axes(e.args[0])
	}
	if len(s) != 1 {
		panic(e.args[0].shapeErrorf("the size of %s must be N or d", e.op))
	}
	name, n, stride := fmt.Sprintf("%s(%v)", e.op, s[0]), b.lengths(s)[0], 1
	if e.op == "eye" {
		s = shape{s[0], s[0]}
		b.checkRoom(e, s)
		n, stride = n*n, n+1
	}
	if b.inputs[name] == nil {
		numbers := make([]float64, n)
		for i := 0; i < n; i += stride {
			numbers[i] = 1
		}
		b.inputs[name] = b.scope.Input(name, numbers, b.lengths(s)...)
	}
	return value{node: b.inputs[name], shape: s}
}

// rearrange does the operations that change only a shape.
func (b *builder) rearrange(e *expr, x value) value {
	switch vector := len(x.shape) == 1; {
	case e.op == "transpose" && len(x.shape) == 2:
		return value{node: G.Must(G.Transpose(x.node)), shape: x.shape.transposed()}
	case e.op == "transpose", e.op == "ravel" && len(x.shape) < 2, e.op == "vector" && vector:
		return x
	case e.op == "column" && vector:
		return b.reshape(x, shape{x.shape[0], unit})
	case e.op == "row" && vector:
		return b.reshape(x, shape{unit, x.shape[0]})
	case e.op == "ravel" && slices.Contains(x.shape, unit):
		return b.reshape(x, shape{slices.Max(x.shape)})
	}
	panic(e.shapeErrorf("%s %s, but must be a vector here", x.quote(), b.predicate(x.shape)))
}

func (b *builder) reshape(x value, s shape) value {
	if !slices.Equal(x.shape, s) {
		x.node, x.shape = G.Must(G.Reshape(x.node, b.lengths(s))), s
	}
	return x
}
