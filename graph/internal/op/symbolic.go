package op

import (
	"encoding/binary"
	"hash"
	"hash/fnv"
	"hash/maphash"
	"math"
	"slices"

	"github.com/chewxy/hm"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/internal/caller"
	"github.com/descent/descent/graph/internal/tensors"

	G "gorgonia.org/gorgonia"
)

// A symbolic is an [Op] as gorgonia sees it.
type symbolic struct {
	op             Op
	dtype          tensor.Dtype
	differentiable []bool // for each child
	settings       uint64 // a hash of all but the children
	identity       uint32 // a hash of those too
}

var _ G.SDOp = (*symbolic)(nil)

// Symbolic returns o as an op of gorgonia's, whose result holds the given type of float.
func (o Op) Symbolic(dtype tensor.Dtype) G.Op { return newSymbolic(o, dtype) }

var seed = maphash.MakeSeed()

func newSymbolic(o Op, dtype tensor.Dtype) *symbolic {
	children := o.children()
	s := &symbolic{op: o, dtype: dtype, differentiable: make([]bool, len(children)), settings: o.hash()}
	var identity maphash.Hash
	identity.SetSeed(seed)
	maphash.WriteComparable(&identity, s.settings)
	for _, n := range children {
		maphash.WriteComparable(&identity, n)
	}
	s.identity = uint32(identity.Sum64())
	for i, x := range o.Operands {
		s.differentiable[i] = o.Passes(i) && !IsFlat(x)
	}
	return s
}

// IsFlat reports whether n is known to have no slope in any input.
func IsFlat(n *G.Node) bool {
	if s, ok := n.Op().(*symbolic); ok {
		return !slices.Contains(s.differentiable, true)
	}
	_, isNumber := NumberOf(n)
	return isNumber
}

// hash covers every setting in full, where gorgonia's slices keep only a byte of each bound.
func (o Op) hash() uint64 {
	bytes := binary.AppendUvarint(make([]byte, 0, 64), o.id)
	write := func(numbers ...int) {
		bytes = binary.AppendUvarint(bytes, uint64(len(numbers)))
		for _, n := range numbers {
			bytes = binary.AppendUvarint(bytes, uint64(n))
		}
	}
	for _, numbers := range [...][]int{o.Shape, o.Axes, o.Indices, o.Labels[0], o.Labels[1], o.Sizes} {
		write(numbers...)
	}
	for _, w := range o.Windows {
		write(w.Axis, w.Size, w.Stride, w.Dilation, w.Pad, w.Places)
	}
	for _, x := range o.Numbers {
		bytes = binary.LittleEndian.AppendUint64(bytes, math.Float64bits(x))
	}
	h := fnv.New64a()
	h.Write(bytes)
	return h.Sum64()
}

// WriteHash implements [G.Op].
func (s *symbolic) WriteHash(h hash.Hash) { h.Write(binary.LittleEndian.AppendUint64(nil, s.settings)) }

// Hashcode implements [G.Op]. When the 32-bit hashes of two nodes collide, gorgonia compares
// this and never their operands. So this depends on the operands.
func (s *symbolic) Hashcode() uint32 { return s.identity }

// String implements [G.Op].
func (s *symbolic) String() string { return s.op.Name }

// Arity implements [G.Op].
func (s *symbolic) Arity() int { return len(s.differentiable) }

// Type implements [G.Op].
func (s *symbolic) Type() hm.Type {
	var types []hm.Type
	for _, n := range s.op.children() {
		types = append(types, n.Type())
	}
	return hm.NewFnType(append(types, typeOf(s.op.Shape, s.dtype))...)
}

// InferShape implements [G.Op].
func (s *symbolic) InferShape(...G.DimSizer) (tensor.Shape, error) {
	return slices.Clone(s.op.Shape), nil
}

// Do implements [G.Op]. It computes in float64, whatever the operands' type.
func (s *symbolic) Do(values ...G.Value) (G.Value, error) {
	o := s.op
	operands := make([][]float64, len(o.Operands))
	for i := range operands {
		operands[i] = tensors.Float64s(tensors.RowMajor(values[i]))
	}
	if o.Check != nil {
		if err := o.Check(o, operands...); err != nil {
			return nil, err
		}
	}
	// A copy, since TapeMachine lets the next op overwrite it, and it may be an operand.
	return tensors.Value(slices.Clone(o.Value(o, operands...)), o.Shape, s.dtype), nil
}

// ReturnsPtr implements [G.Op].
func (*symbolic) ReturnsPtr() bool { return false }

// CallsExtern implements [G.Op].
func (*symbolic) CallsExtern() bool { return false }

// OverwritesInput implements [G.Op].
func (*symbolic) OverwritesInput() int { return -1 }

// DiffWRT implements [G.SDOp].
func (s *symbolic) DiffWRT(int) []bool { return s.differentiable }

// SymDiff implements [G.SDOp].
func (s *symbolic) SymDiff(children G.Nodes, result, gradient *G.Node) (gradients G.Nodes, err error) {
	defer func() {
		cause := recover()
		if refusal, ok := cause.(*caller.Error); ok {
			err = refusal
		} else if cause != nil {
			panic(cause)
		}
	}()
	o, gradients := s.op.Over(children), make(G.Nodes, len(children))
	gradient = Reshaped(gradient, o.Shape) // gorgonia's may differ in axes of length 1
	for i, x := range o.Operands {
		if !s.differentiable[i] {
			continue
		}
		g := o.Derive(o, i, result, gradient)
		if x.IsScalar() { // it may have been repeated
			g = Total(g)
		}
		gradients[i] = Reshaped(g, x.Shape())
	}
	return gradients, nil
}
