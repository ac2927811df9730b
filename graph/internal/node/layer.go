package node

import (
	"reflect"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/internal/ops"
)

// A Layer says what a node computes if [Decode] gives it the kind Other or Matrix.
// gorgonia's ops and those of package ops share a name where they do the same.
//
//	name                      operands     fields
//	slice, unslice            x            Axis, Slice, Source
//	concat                    parts…       Axis
//	gather, scatter           x, ids       Axis
//	patches, unpatches        x            Window
//	pool, unpool              x, v         Window
//	softmax, logsoftmax       x            Axis
//	dsoftmax, dlogsoftmax     y, gradient  Axis
//	dropout                   x            Numbers[0], Training
//	ddropout                  y, gradient  Numbers[0]
//	batchnorm                 x            Numbers (momentum, epsilon), Training, BatchNorm
//	dbatchnorm                x, gradient  the same
//	uniform, gaussian, binomial            Numbers
//	average, convert          x
//
// Each second name on a line is the transpose of the first, or its logarithm.
type Layer struct {
	Name     string // "" for an op that is not listed
	Operands G.Nodes

	Axis      int
	Slice     *tensor.Slice // the op's own, which [G.UnsafeLet] changes
	Source    *G.Node       // what is sliced
	Window    Window
	Numbers   [2]float64
	Training  *bool // the op's own
	BatchNorm *G.BatchNormOp
}

// A Window moves over images. Each pair is for down and across.
type Window struct {
	Images        tensor.Shape
	ChannelsFirst bool // N×C×H×W, and C×h×w in a patch; otherwise C is last in both

	Size, Stride, Dilation [2]int
	Pad                    [2]int // before the first pixel
	Places                 [2]int
}

// DecodeLayer returns what n computes.
func DecodeLayer(n *G.Node) Layer {
	op, x := n.Op(), Operands(n)
	switch own := op.(type) {
	case nil:
		return Layer{}
	case *ops.Op:
		return ownLayer(n, own)
	case sliceGradient:
		op = own.SDOp
	}
	name, fields := private(op)
	switch name {
	case "sliceOp":
		return sliceLayer("slice", fields, x[0], x[0])
	case "sliceIncrOp":
		return sliceLayer("unslice", fields, x[0], x[1])
	case "concatOp":
		return Layer{Name: "concat", Operands: x, Axis: whole(fields, "axis")}
	case "byIndicesOp":
		return Layer{Name: "gather", Operands: x, Axis: whole(fields, "axis")}
	case "byIndicesOpDiffOp":
		return Layer{Name: "scatter", Operands: x[1:], Axis: whole(fields, "axis")}
	case "im2colOp":
		return Layer{Name: "patches", Operands: x, Window: patchWindow(fields, x[0], n)}
	case "col2imOp":
		return Layer{Name: "unpatches", Operands: x, Window: patchWindow(fields, n, x[0])}
	case "maxPoolOp":
		return Layer{Name: "pool", Operands: G.Nodes{x[0], x[0]}, Window: poolWindow(fields, x[0], n)}
	case "maxPoolDiffOp":
		return Layer{Name: "unpool", Operands: G.Nodes{x[0], x[2]}, Window: poolWindow(fields, x[0], x[1])}
	case "softmaxOp":
		return softmaxLayer("", fields, x)
	case "softmaxDiffOp":
		return softmaxLayer("d", fields, x[1:])
	case "dropoutOp":
		return Layer{Name: "dropout", Operands: x, Numbers: numbers(fields, "probability"), Training: flag(fields, "isTraining")}
	case "dropoutDiffOp":
		return Layer{Name: "ddropout", Operands: x[1:], Numbers: numbers(fields, "probability")}
	case "BatchNormOp":
		return batchNormLayer("batchnorm", fields, x)
	case "batchnormDiffOp":
		return batchNormLayer("dbatchnorm", fields.Field(0).Elem(), x)
	case "randomOp":
		distributions := [...]string{"uniform", "gaussian", "binomial"}
		return Layer{Name: distributions[fields.FieldByName("which").Uint()], Numbers: numbers(fields, "a", "b")}
	case "globalAveragePoolOp":
		return Layer{Name: "average", Operands: x}
	case "dtConvOp":
		return Layer{Name: "convert", Operands: x}
	}
	return Layer{Operands: x}
}

// The types of two ops, by which they are known sooner than by decoding.
var sizeType, readType = func() (size, read reflect.Type) {
	x := G.NewVector(G.NewGraph(), G.Float64, G.WithShape(2))
	return reflect.TypeOf(G.Must(G.SizeOf(0, x)).Op()), reflect.TypeOf(G.Read(x, new(G.Value)).Op())
}()

// Inputs is like [Operands], but has none for a node that takes only its operand's size.
func Inputs(n *G.Node) G.Nodes {
	if reflect.TypeOf(n.Op()) == sizeType {
		return nil
	}
	return Operands(n)
}

// IsRead reports whether n is of the kind Read.
func IsRead(n *G.Node) bool { return reflect.TypeOf(n.Op()) == readType }

// IsCustom reports whether n's op is neither gorgonia's nor one of package ops.
func IsCustom(n *G.Node) bool {
	if _, own := n.Op().(*ops.Op); own {
		return false
	}
	name, _ := private(n.Op())
	return name == ""
}

func ownLayer(n *G.Node, op *ops.Op) Layer {
	layer := Layer{Name: op.Name, Operands: Operands(n), Axis: op.Axis}
	switch op.Name {
	case "patches", "pool", "unpool":
		layer.Window = squareWindow(op.Window, Shape(layer.Operands[0]))
	case "unpatches":
		layer.Window = squareWindow(op.Window, Shape(n))
	case "softmax", "logsoftmax":
		layer.Axis = len(Shape(n)) - 1
	}
	return layer
}

func squareWindow(w ops.Window, images tensor.Shape) Window {
	return Window{
		Images: images, Places: [2]int{w.Places(images[1]), w.Places(images[2])},
		Size: [2]int{w.Size, w.Size}, Stride: [2]int{w.Stride, w.Stride}, Dilation: [2]int{1, 1}, Pad: [2]int{w.Pad, w.Pad},
	}
}

func patchWindow(fields reflect.Value, images, patches *G.Node) Window {
	return Window{
		Images: Shape(images), ChannelsFirst: true, Places: [2]int(Shape(patches)[1:]),
		Size: pair(fields, "h", "w"), Stride: pair(fields, "strideH", "strideW"),
		Dilation: pair(fields, "dilationH", "dilationW"), Pad: pair(fields, "padH", "padW"),
	}
}

func poolWindow(fields reflect.Value, images, pooled *G.Node) Window {
	return Window{
		Images: Shape(images), ChannelsFirst: true, Places: [2]int(Shape(pooled)[2:]),
		Size: pair(fields, "h", "w"), Stride: pair(fields, "strideH", "strideW"), Dilation: [2]int{1, 1},
		Pad: pair(fields, "padSouth", "padEast"), // which gorgonia puts to the north and the west
	}
}

func sliceLayer(name string, fields reflect.Value, source, x *G.Node) Layer {
	slice := (*tensor.Slice)(fields.FieldByName("Slice").Addr().UnsafePointer())
	return Layer{Name: name, Operands: G.Nodes{x}, Axis: whole(fields, "along"), Slice: slice, Source: source}
}

func softmaxLayer(prefix string, fields reflect.Value, x G.Nodes) Layer {
	shape, axis := Shape(x[0]), whole(fields, "axis")
	switch {
	case axis == -1 && shape.IsColVec():
		axis = 0
	case axis < 0:
		axis += len(shape)
	}
	if fields.FieldByName("isLog").Bool() {
		prefix += "log"
	}
	return Layer{Name: prefix + "softmax", Operands: x, Axis: axis}
}

func batchNormLayer(name string, fields reflect.Value, x G.Nodes) Layer {
	return Layer{
		Name: name, Operands: x, Numbers: numbers(fields, "momentum", "epsilon"),
		Training: flag(fields, "training"), BatchNorm: (*G.BatchNormOp)(fields.Addr().UnsafePointer()),
	}
}

func whole(fields reflect.Value, name string) int { return int(fields.FieldByName(name).Int()) }

func pair(fields reflect.Value, first, second string) [2]int {
	return [2]int{whole(fields, first), whole(fields, second)}
}

func numbers(fields reflect.Value, names ...string) (x [2]float64) {
	for i, name := range names {
		x[i] = fields.FieldByName(name).Float()
	}
	return x
}

func flag(fields reflect.Value, name string) *bool {
	return (*bool)(fields.FieldByName(name).Addr().UnsafePointer())
}
