package compiler

import (
	"context"
	"fmt"
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// A precision does what depends on the machine's type of float.
type precision interface {
	dtype() tensor.Dtype
	lanes() int
	round(x float64) float64
	calculate(op *kernel.Op, x, y float64) float64

	// These return the steps that give v its numbers.
	fetch(v *value, get func() G.Value) step
	generate(v *value, each func(i int) float64) step
	wrap(v, numbers *value, shape []int, dtype tensor.Dtype) step
	lend(v *value, param *G.Node, gradient func() (G.Value, error)) step

	assemble(ctx context.Context, p *plan, crew *Crew) (setup, run []step)
}

func precisionOf(dtype tensor.Dtype) precision {
	if dtype == G.Float32 {
		return new(floats[float32])
	}
	return new(floats[float64])
}

type floats[T kernel.Float] struct {
	gradients []*[]T // the memory that parameters lend
}

func (*floats[T]) dtype() tensor.Dtype {
	if unsafe.Sizeof(T(0)) == unsafe.Sizeof(float32(0)) {
		return G.Float32
	}
	return G.Float64
}

// lanes returns how many numbers fill a cache line, and the widest vector.
func (*floats[T]) lanes() int { return 64 / int(unsafe.Sizeof(T(0))) }

func (*floats[T]) round(x float64) float64 { return float64(T(x)) }

func (*floats[T]) calculate(op *kernel.Op, x, y float64) float64 {
	numbers := []T{T(x), T(y)}
	kernel.Apply(op, kernel.Column(numbers[:1]), kernel.Column(numbers[:1]), kernel.Column(numbers[1:]))
	return float64(numbers[0])
}

// fetch takes a gorgonia value, and its memory too if kernels read v.
func (f *floats[T]) fetch(v *value, get func() G.Value) step {
	var own []T // for numbers that cannot be read in place
	at := memory[T](v)
	return func() error {
		boxed := get()
		if boxed == nil {
			return fmt.Errorf("input %s has no value: give it one with Let", v.node.Name())
		}
		if t, ok := boxed.(*tensor.Dense); ok && t.IsMasked() {
			return fmt.Errorf("%s has a mask, which this machine does not heed: use its Filled method, or multiply by 0s and 1s", v.node.Name())
		}
		// Here and below, a needless write would cost the other threads a cache miss.
		if boxed = tensors.RowMajor(boxed); boxed != v.boxed {
			v.boxed = boxed
		}
		if !v.borrowed {
			return nil
		}
		numbers := tensors.Memory[T](v.boxed)
		if len(numbers) == v.size && sameStart(numbers, *at) {
			return nil
		}
		if numbers == nil || f.isGradient(numbers) {
			own = append(tensors.AppendInts(own[:0], v.boxed), numbers...)
			numbers = own
		}
		if len(numbers) != v.size {
			return fmt.Errorf("%s should hold %v of shape %v, and has %v of shape %v",
				v.node.Name(), v.node.Dtype(), v.node.Shape(), v.boxed.Dtype(), v.boxed.Shape())
		}
		*at = numbers
		return nil
	}
}

func sameStart[T any](a, b []T) bool { return unsafe.SliceData(a) == unsafe.SliceData(b) }

// isGradient reports whether a run writes to any of the numbers.
func (f *floats[T]) isGradient(numbers []T) bool {
	span := func(x []T) (start, end uintptr) {
		start = uintptr(unsafe.Pointer(unsafe.SliceData(x)))
		return start, start + uintptr(len(x))*unsafe.Sizeof(T(0))
	}
	start, end := span(numbers)
	for _, gradient := range f.gradients {
		if from, to := span(*gradient); from < end && start < to {
			return true
		}
	}
	return false
}

func (*floats[T]) generate(v *value, each func(i int) float64) step {
	numbers := aligned[T](v.size)
	*memory[T](v) = numbers
	return func() error {
		for i := range numbers {
			numbers[i] = T(each(i))
		}
		return nil
	}
}

// wrap makes v show numbers to gorgonia: in place, or as truth values.
func (*floats[T]) wrap(v, numbers *value, shape []int, dtype tensor.Dtype) step {
	if dtype != G.Bool {
		return func() error {
			if v.boxed == nil {
				v.boxed = tensors.View(*memory[T](numbers), shape)
			}
			return nil
		}
	}
	truths := make([]bool, v.size)
	if v.boxed = (*G.B)(&truths[0]); len(shape) > 0 {
		v.boxed = tensor.New(tensor.WithShape(shape...), tensor.WithBacking(truths))
	}
	return func() error {
		for i, x := range *memory[T](numbers) {
			truths[i] = x != 0
		}
		return nil
	}
}

// lend has v computed straight into a parameter's gradient.
func (f *floats[T]) lend(v *value, param *G.Node, gradient func() (G.Value, error)) step {
	at := memory[T](v)
	f.gradients = append(f.gradients, at)
	return func() error {
		lent, err := gradient()
		if err != nil {
			return err
		}
		numbers := tensors.Memory[T](lent)
		if len(numbers) != v.size {
			return fmt.Errorf("parameter %s should have a gradient of %v and shape %v", param.Name(), param.Dtype(), param.Shape())
		}
		if !sameStart(numbers, *at) {
			*at = numbers
		}
		return nil
	}
}
