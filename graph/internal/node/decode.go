package node

import (
	"reflect"
	"slices"

	"gorgonia.org/tensor"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// The kinds of the nodes that compute nothing.
var (
	Input    = op.Unlisted(op.Kind{Name: "input"})    // data or a parameter
	Number   = op.Unlisted(op.Kind{Name: "number"})   // a scalar constant of either type of float: Numbers[0]
	Literal  = op.Unlisted(op.Kind{Name: "constant"}) // any other constant of gorgonia's
	readKind = op.Unlisted(op.Kind{Name: "read"})     // what [G.Read] makes
)

// Decode returns what n computes. One of gorgonia's ops gets the kind in the table that has
// the same value. If there is none it gets a kind of its own, with at most a name and a Lower.
func Decode(n *G.Node) op.Op {
	if own, ok := op.Of(n); ok {
		return own.Over(Children(n))
	}
	o := op.Op{Kind: Input, Operands: Children(n), Shape: Shape(n)}
	if n.Op() == nil {
		return o
	}
	if x, ok := op.NumberOf(n); ok {
		o.Kind, o.Numbers = Number, []float64{x}
		return o
	}
	name, fields := private(n.Op())
	if known, ok := translate(name, fields, n, o); ok {
		return known
	}
	o.Kind = op.Unlisted(op.Kind{Name: n.Op().String(), Lower: lowerForeign(name, fields, o)})
	return o
}

// IsForeign reports whether n has an op that computes something, and is not in the table.
func IsForeign(n *G.Node) bool {
	o := Decode(n)
	return o.Value == nil && !slices.Contains([]*op.Kind{Input, Number, Literal, readKind}, o.Kind)
}

// IsCustom reports whether n's op is neither gorgonia's nor in the table.
func IsCustom(n *G.Node) bool {
	_, own := op.Of(n)
	return !own && typeName(n) == ""
}

// IsSlice reports whether n was made by [G.Slice].
func IsSlice(n *G.Node) bool { return typeName(n) == "sliceOp" }

// isRandom reports whether n draws new numbers in each run.
func isRandom(n *G.Node) bool { return typeName(n) == "randomOp" }

var readType = reflect.TypeOf(G.Read(G.NewScalar(G.NewGraph(), G.Float64), new(G.Value)).Op())

// ReadInto returns the variable that [G.Read] was given for n, or nil if n is of another kind.
func ReadInto(n *G.Node) *G.Value {
	if reflect.TypeOf(n.Op()) != readType { // sooner than by decoding
		return nil
	}
	_, fields := private(n.Op())
	return (*G.Value)(fields.FieldByName("into").UnsafePointer())
}

// These are indexed by gorgonia's own names and numbers.
var (
	unaryKinds = map[string]*op.Kind{
		"abs": op.Abs, "sign": op.Sign, "ceil": op.Ceil, "floor": op.Floor, "sin": op.Sin, "cos": op.Cos,
		"exp": op.Exp, "expm1": op.Expm1, "ln": op.Log, "log2": op.Log2, "log1p": op.Log1p, "neg": op.Neg,
		"square": op.Square, "cube": op.Cube, "sqrt": op.Sqrt, "inv": op.Reciprocal, "invSqrt": op.ReciprocalSqrt,
		"tanh": op.Tanh, "sigmoid": op.Sigmoid, "softplus": op.Softplus,
	}
	binaryKinds = [...]*op.Kind{op.Add, op.Sub, op.Mul, op.Div, op.Pow, op.Less, op.Greater, op.LessEqual, op.GreaterEqual, op.Equal, op.NotEqual}
)

// translate returns the op in the table for one of gorgonia's, given the name and the fields of
// its type. o has n's children and shape. It is not ok if gorgonia has let shapes by that do not fit.
func translate(name string, fields reflect.Value, n *G.Node, o op.Op) (_ op.Op, ok bool) {
	x, size := o.Operands, tensors.Size(o.Shape)
	switch name {
	case "constantScalar", "constantTensor":
		o.Kind = Literal
	case "readOp":
		o.Kind = readKind
	case "elemUnaryOp":
		o.Kind = unaryKinds[n.Op().String()]
		return o, o.Kind != nil
	case "elemBinOp":
		o.Kind = binaryKinds[fields.Field(0).Elem().Field(0).Uint()]
		return o, !slices.ContainsFunc(x, func(x *G.Node) bool { return sizeOf(x) != 1 && sizeOf(x) != size })
	case "linAlgBinOp":
		return translateProduct(fields, o)
	case "sumOp", "maxOp":
		o.Kind = map[string]*op.Kind{"sumOp": op.Sum, "maxOp": op.Max}[name]
		along := ints(fields.FieldByName("along"))
		o.Axes = slices.DeleteFunc(basic.Range(0, len(Shape(x[0]))), func(axis int) bool { return !slices.Contains(along, axis) })
		return o, tensors.Size(tensors.Without(Shape(x[0]), o.Axes)) == size
	case "sizeOp":
		o.Kind, o.Operands, o.Like = op.Size, nil, x[0]
		o.Axes, o.Numbers = ints(fields.FieldByName("axis")), []float64{float64(whole(fields, "val"))}
	case "repeatOp":
		o.Kind, o.Operands, o.Like, o.Axes = op.Repeat, x[:1], x[1], ints(fields.FieldByName("along"))
	case "reshapeOp":
		o.Kind = op.Reshape
	case "transposeOp":
		o.Kind, o.Axes = op.Transpose, ints(fields.FieldByName("pattern"))
	case "concatOp":
		o = op.Joined(x, whole(fields, "axis"), o.Shape)
	case "byIndicesOp":
		o.Kind, o.Axes = op.Gather, ints(fields.FieldByName("axis"))
		return o, picks(Shape(x[0]), o.Axes[0], x[1]) == size
	case "byIndicesOpDiffOp":
		o.Kind, o.Operands, o.Like, o.Axes = op.Scatter, x[1:], x[0], ints(fields.FieldByName("axis"))
		return o, picks(o.Shape, o.Axes[0], x[2]) == sizeOf(x[1])
	case "softmaxOp":
		o.Kind, o.Axes = op.Softmax, softmaxAxes(fields, o.Shape)
		if fields.FieldByName("isLog").Bool() {
			o.Kind = op.LogSoftmax
		}
	case "maxPoolOp":
		o.Kind, o.Operands, o.Windows = op.Pool, G.Nodes{x[0], x[0]}, poolWindows(fields, o.Shape)
	case "maxPoolDiffOp":
		o.Kind, o.Operands, o.Windows = op.Unpool, G.Nodes{x[0], x[2]}, poolWindows(fields, Shape(x[1]))
	default:
		return o, false
	}
	return o, true
}

// translateProduct labels the axes of a product. A vector has one, even if its shape is a column's.
func translateProduct(fields reflect.Value, o op.Op) (_ op.Op, ok bool) {
	const matrixVector, dot, outer = 1, 2, 3 // gorgonia's numbers for them
	rank := len(Shape(o.Operands[0]))
	switch fields.Field(0).Uint() {
	case dot:
		rank, o.Labels = 0, [2][]int{{0}, {0}}
	case outer:
		rank, o.Labels = 2, [2][]int{{0}, {1}}
	case matrixVector:
		rank, o.Labels = 1, [2][]int{{0, 1}, {1}}
	default:
		all := basic.Range(0, rank)
		o.Labels = [2][]int{tensors.With(all, rank-1, rank), tensors.With(all, rank-2, rank)}
	}
	o.Kind, o.Sizes = op.Contract, make([]int, max(slices.Max(o.Labels[0]), slices.Max(o.Labels[1]))+1)
	o.Axes = basic.Range(rank, len(o.Sizes))
	for i, transposed := range []string{"transA", "transB"} {
		labels, shape := o.Labels[i], Shape(o.Operands[i])
		if len(labels) == 1 {
			shape = []int{tensors.Size(shape)}
		} else if fields.FieldByName(transposed).Bool() {
			slices.Reverse(labels[len(labels)-2:])
		}
		for axis, label := range labels {
			if len(shape) != len(labels) || o.Sizes[label] != 0 && o.Sizes[label] != shape[axis] {
				return o, false
			}
			o.Sizes[label] = shape[axis]
		}
	}
	return o, tensors.Size(o.Sizes[:rank]) == tensors.Size(o.Shape)
}

// picks returns how many elements some ids pick along an axis of a shape.
func picks(shape []int, axis int, ids *G.Node) int {
	outer, _, inner := tensors.Around(shape, axis)
	return outer * sizeOf(ids) * inner
}

func softmaxAxes(fields reflect.Value, shape tensor.Shape) []int {
	switch axis := whole(fields, "axis"); {
	case axis == -1 && shape.IsColVec():
		return []int{0}
	case axis < 0:
		return []int{axis + len(shape)}
	default:
		return []int{axis}
	}
}

// poolWindows reads gorgonia's pads for the south and the east, which it puts to the north and the west.
func poolWindows(fields reflect.Value, pooled []int) []compiler.Window {
	return []compiler.Window{
		{Axis: 2, Size: whole(fields, "h"), Stride: whole(fields, "strideH"), Dilation: 1, Pad: whole(fields, "padSouth"), Places: pooled[2]},
		{Axis: 3, Size: whole(fields, "w"), Stride: whole(fields, "strideW"), Dilation: 1, Pad: whole(fields, "padEast"), Places: pooled[3]},
	}
}

func sizeOf(n *G.Node) int { return tensors.Size(Shape(n)) }
