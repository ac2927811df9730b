package fused

import (
	"fmt"
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/kernel"
)

// steps returns what it takes to compute a value that no pass does.
func (v *value) steps() []step {
	switch v.kind {
	case input:
		return []step{v.fetch}
	case call:
		return []step{v.call}
	case unbox:
		v.whole = kernel.Matrix{Rows: v.rows, Cols: v.cols, Stride: v.rows}
		return []step{v.unbox}
	case box:
		if v.a.kind == unbox { // its memory may move between runs
			return []step{v.box}
		}
		_ = v.box()
	}
	return nil
}

func (v *value) fetch() error {
	if v.boxed = dense(v.node.Value()); v.boxed == nil {
		return fmt.Errorf("input %s has no value: give it one with Let", v.node.Name())
	}
	return nil
}

func (v *value) call() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("op %v panicked: %v", v.node.Op(), cause)
		}
	}()
	args := make([]G.Value, len(v.args))
	for i, arg := range v.args {
		args[i] = arg.boxed
	}
	result, err := v.node.Op().Do(args...)
	if err != nil {
		return fmt.Errorf("op %v: %w", v.node.Op(), err)
	}
	v.boxed = dense(result)
	return nil
}

func (v *value) unbox() error {
	data := floats(v.a.boxed)
	if len(data) != v.rows*v.cols {
		return fmt.Errorf("%s should hold float64s of shape %v, and has %v of shape %v",
			v.a.node.Name(), v.a.node.Shape(), v.a.boxed.Dtype(), v.a.boxed.Shape())
	}
	if v.whole.Data == nil || &v.whole.Data[0] != &data[0] { // a needless write would cost the other threads a cache miss
		v.whole.Data = data
	}
	return nil
}

func (v *value) box() error {
	data := v.a.whole.Data
	switch old := floats(v.boxed); {
	case old != nil && &old[0] == &data[0]:
	case len(v.node.Shape()) == 0:
		v.boxed = (*G.F64)(&data[0])
	default:
		v.boxed = tensor.New(tensor.WithShape(v.node.Shape()...), tensor.WithBacking(data))
	}
	return nil
}

// dense returns v, or a copy if its numbers do not lie row by row in its memory:
// much of gorgonia ignores strides.
func dense(v G.Value) G.Value {
	t, ok := v.(*tensor.Dense)
	switch {
	case ok && t.DataOrder().IsColMajor():
		rowMajor, it := tensor.New(tensor.Of(t.Dtype()), tensor.WithShape(t.Shape()...)), t.Iterator()
		for to := range t.Size() {
			from, _ := it.Next()
			rowMajor.Set(to, t.Get(from))
		}
		return rowMajor
	case ok && t.IsMaterializable():
		return t.Materialize()
	}
	return v
}

// floats returns v's memory, or nil if it does not hold float64s.
func floats(v G.Value) []float64 {
	switch v := v.(type) {
	case *G.F64:
		return unsafe.Slice((*float64)(v), 1)
	case *tensor.Dense:
		if v.Dtype() == tensor.Float64 {
			return v.Float64s()
		}
	}
	return nil
}

// assign copies from into to, whose shapes may differ in axes of size one.
func assign(to, from G.Value) error {
	if dst, src := floats(to), floats(from); dst != nil && len(dst) == len(src) {
		copy(dst, src)
		return nil
	}
	_, err := G.Copy(to, from)
	return err
}
