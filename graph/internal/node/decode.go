package node

import (
	"reflect"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/ops"
	"github.com/descent/descent/graph/kernel"
)

// A Kind is a family of gorgonia's ops.
type Kind int

// The kinds, with the fields of [Op] that each one sets.
const (
	Other         Kind = iota // a custom op, or one of gorgonia's that is not listed here
	Input                     // data or a parameter
	Number                    // a scalar constant of either type of float: Number
	Constant                  // any other constant
	Unary                     // a Function of each element
	Binary                    // a Function of each pair of elements, or of a scalar and each element
	MatMul                    // a matrix times a matrix or a vector: Transposed
	BatchedMatMul             // the products of the matrices on the last two axes: Transposed
	Dot                       // the inner product of two vectors
	Outer                     // their outer product
	Sum                       // along Axes
	Max                       // along Axes
	Size                      // the length of the operand along Axes[0], which is Number
	Repeat                    // the first operand along Axes[0], as often as the second says
	Reshape                   // to the node's own shape
	Transpose                 // Axes is the permutation
	Read                      // what [G.Read] makes: Into
	Take                      // the operand at Indices along Axes[0]
	Spread                    // zeros, with the operand added at Indices along Axes[0]
	Matrix                    // any other Function of package ops: "inv", "det", "solve", "concat", "pool", …
)

// An Op says what a node computes.
type Op struct {
	Kind     Kind
	Operands G.Nodes // the node's own slice, which must not be changed

	Function   string     // as package kernel names it: "exp", "ln", "square", "+", "⊙", ">=", …
	Kernel     *kernel.Op // for a Function that package kernel does not know by name
	Axes       []int
	Indices    []int
	Transposed [2]bool // for each operand
	Number     float64
	Into       *G.Value

	// These mark the ops of kind Other that are not functions of their operands.
	Random    bool // it draws new numbers in each run
	TrainMode bool // it does one thing in training and another after, as dropout and batch norm do
}

// binaryFunctions is indexed by gorgonia's own numbers for them.
var binaryFunctions = [...]string{"+", "-", "⊙", "÷", "^", "<", ">", "<=", ">=", "==", "!="}

// products is indexed likewise.
var products = [...]Kind{MatMul, MatMul, Dot, Outer, BatchedMatMul}

var gorgonia = reflect.TypeFor[G.Node]().PkgPath()

// Decode returns what n computes.
func Decode(n *G.Node) Op {
	if n.Op() == nil {
		return Op{Kind: Input}
	}
	if own, ok := n.Op().(*ops.Op); ok {
		return decodeOwn(own, Operands(n))
	}
	op := Op{Operands: Operands(n)}
	_, op.TrainMode = n.Op().(G.TrainModeOp)
	switch name, fields := private(n.Op()); name {
	case "constantScalar", "constantTensor":
		op.Kind = Constant
		switch x := n.Value().(type) {
		case *G.F64:
			op.Kind, op.Number = Number, float64(*x)
		case *G.F32:
			op.Kind, op.Number = Number, float64(*x)
		}
	case "elemUnaryOp":
		op.Kind, op.Function = Unary, n.Op().String()
	case "elemBinOp":
		op.Kind, op.Function = Binary, binaryFunctions[fields.Field(0).Elem().Field(0).Uint()]
	case "linAlgBinOp":
		op.Kind = products[fields.Field(0).Uint()]
		op.Transposed = [2]bool{fields.FieldByName("transA").Bool(), fields.FieldByName("transB").Bool()}
	case "sumOp":
		op.Kind, op.Axes = Sum, ints(fields.FieldByName("along"))
	case "maxOp":
		op.Kind, op.Axes = Max, ints(fields.FieldByName("along"))
	case "sizeOp":
		op.Kind, op.Axes = Size, ints(fields.FieldByName("axis"))
		op.Number = float64(fields.FieldByName("val").Int())
	case "repeatOp":
		op.Kind, op.Axes = Repeat, ints(fields.FieldByName("along"))
	case "reshapeOp":
		op.Kind = Reshape
	case "transposeOp":
		op.Kind, op.Axes = Transpose, ints(fields.FieldByName("pattern"))
	case "readOp":
		op.Kind, op.Into = Read, (*G.Value)(fields.FieldByName("into").UnsafePointer())
	case "randomOp", "dropoutOp":
		op.Random = true
	}
	return op
}

func decodeOwn(own *ops.Op, operands G.Nodes) Op {
	op := Op{Kind: Matrix, Operands: operands, Function: own.Name, Kernel: own.Kernel}
	switch {
	case own.Kernel != nil && len(operands) == 1:
		op.Kind = Unary
	case own.Kernel != nil:
		op.Kind = Binary
	case own.Name == "take":
		op.Kind, op.Axes, op.Indices = Take, []int{own.Axis}, own.Indices
	case own.Name == "spread":
		op.Kind, op.Axes, op.Indices = Spread, []int{own.Axis}, own.Indices
	case own.Name == "reshape":
		op.Kind = Reshape
	case own.Name == "concat":
		op.Axes = []int{own.Axis}
	}
	return op
}

// private returns the name of an op's type, or "" unless it is gorgonia's own,
// and the op's fields.
func private(op G.Op) (name string, fields reflect.Value) {
	fields = reflect.Indirect(reflect.ValueOf(op))
	if fields.Type().PkgPath() != gorgonia {
		return "", fields
	}
	return fields.Type().Name(), fields
}

// ints reads a private int, or a slice of them.
func ints(v reflect.Value) []int {
	if v.CanInt() {
		return []int{int(v.Int())}
	}
	numbers := make([]int, v.Len())
	for i := range numbers {
		numbers[i] = int(v.Index(i).Int())
	}
	return numbers
}
