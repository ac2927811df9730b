// Package ops holds the ops that gorgonia lacks or gets wrong. The gradient of
// each is made of ops that have gradients too, so second derivatives are right.
// They work on either type of float, and panic as [G.Must] does.
package ops

import (
	"encoding/binary"
	"fmt"
	"hash"
	"hash/fnv"
	"slices"

	"github.com/chewxy/hm"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/kernel"
)

// An Op is a gorgonia op. Unless it works on each element, its operands' shapes are fixed.
type Op struct {
	Name  string
	Shape []int // of the result
	// Compute returns the result for the given operands, each of them row by row.
	Compute func(operands ...[]float64) []float64

	Kernel  *kernel.Op // if it works on each element
	Axis    int        // of [Take], [Spread] and [Concat]
	Indices []int      // of [Take] and [Spread]
	Window  Window     // of [Patches], [Pool] and their transposes

	dtype tensor.Dtype // of the operands and the result
	// uniform says that the operands have the result's type. Inferring them takes time
	// that grows as the square of their number.
	uniform        bool
	check          func(operands ...[]float64) error // refuses what Compute cannot take; optional
	differentiable []bool                            // for each operand, whether a gradient flows to it
	derive         Derivative
}

// A Derivative returns the gradient of each operand, given that of the result.
type Derivative func(operands G.Nodes, result, gradient *G.Node) G.Nodes

var _ G.SDOp = (*Op)(nil)

// Apply returns the node for op's result.
func (op *Op) Apply(operands ...*G.Node) *G.Node {
	typed := *op
	typed.dtype = operands[0].Dtype()
	return G.Must(G.ApplyOp(&typed, operands...))
}

// Arity implements [G.Op].
func (op *Op) Arity() int { return len(op.differentiable) }

// Type implements [G.Op].
func (op *Op) Type() hm.Type {
	var result hm.Type = op.dtype
	if len(op.Shape) > 0 {
		result = G.TensorType{Dims: len(op.Shape), Of: op.dtype}
	}
	types := slices.Repeat([]hm.Type{result}, op.Arity()+1)
	if !op.uniform {
		for i := range op.Arity() {
			types[i] = hm.TypeVariable('p' + i) // gorgonia's inference takes a and b for itself
		}
	}
	return hm.NewFnType(types...)
}

// InferShape implements [G.Op].
func (op *Op) InferShape(operands ...G.DimSizer) (tensor.Shape, error) {
	for _, operand := range operands {
		if shape, ok := operand.(tensor.Shape); ok && op.Kernel != nil && len(shape) > 0 {
			return shape.Clone(), nil
		}
	}
	return slices.Clone(op.Shape), nil
}

// Do implements [G.Op]. It computes in float64, whatever the operands' type.
func (op *Op) Do(values ...G.Value) (G.Value, error) {
	operands, shapes := make([][]float64, len(values)), make([]G.DimSizer, len(values))
	for i, v := range values {
		if view, ok := v.(*tensor.Dense); ok {
			v = view.Materialize()
		}
		operands[i], shapes[i] = Float64s(v), v.Shape()
		if operands[i] == nil {
			return nil, fmt.Errorf("%s needs floats, and was given %v", op.Name, v.Dtype())
		}
	}
	if op.check != nil {
		if err := op.check(operands...); err != nil {
			return nil, err
		}
	}
	shape, err := op.InferShape(shapes...)
	return Value(op.Compute(operands...), shape, op.dtype), err
}

// ReturnsPtr implements [G.Op].
func (*Op) ReturnsPtr() bool { return false }

// CallsExtern implements [G.Op].
func (*Op) CallsExtern() bool { return false }

// OverwritesInput implements [G.Op].
func (*Op) OverwritesInput() int { return -1 }

// WriteHash implements [G.Op]. Unlike gorgonia's slices, it hashes every index whole.
func (op *Op) WriteHash(h hash.Hash) {
	fmt.Fprint(h, op.Name, op.Shape, op.Axis, op.Window)
	indices := make([]byte, 0, len(op.Indices))
	for _, i := range op.Indices {
		indices = binary.AppendUvarint(indices, uint64(i))
	}
	h.Write(indices)
}

// Hashcode implements [G.Op].
func (op *Op) Hashcode() uint32 {
	h := fnv.New32a()
	op.WriteHash(h)
	return h.Sum32()
}

func (op *Op) String() string { return op.Name }

// DiffWRT implements [G.SDOp].
func (op *Op) DiffWRT(int) []bool { return op.differentiable }

// SymDiff implements [G.SDOp].
func (op *Op) SymDiff(operands G.Nodes, result, gradient *G.Node) (G.Nodes, error) {
	if op.derive == nil {
		return nil, fmt.Errorf("%s has no derivative", op.Name)
	}
	if !slices.Equal(gradient.Shape(), result.Shape()) { // gorgonia's may differ in axes of length 1
		gradient = G.Must(G.Reshape(gradient, result.Shape()))
	}
	gradients := op.derive(operands, result, gradient)
	for i, g := range gradients {
		if g != nil && operands[i].IsScalar() { // it was repeated
			gradients[i] = G.Must(G.Sum(g))
		}
	}
	return gradients, nil
}
