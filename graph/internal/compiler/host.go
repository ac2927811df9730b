package compiler

import (
	"gorgonia.org/tensor"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// This file holds the ways into a program and out of it.

// Input returns the value that a leaf of the graph has at each run. If it is invariant,
// the program may keep a copy.
func (b *Builder) Input(n *G.Node, invariant bool) *Array {
	v := b.hosted(tensors.Size(n.Shape()), func(v *value) step { return b.fetch(v, n.Value) })
	v.node, v.invariant = n, invariant
	return viewed(whole(v))
}

// Tensor returns the numbers that t has at each run.
func (b *Builder) Tensor(t G.Value) *Array {
	v := b.hosted(t.Size(), func(v *value) step { return b.fetch(v, func() G.Value { return t }) })
	v.borrowed = true
	return viewed(whole(v))
}

// Generated returns numbers that a function gives afresh in each run.
func (b *Builder) Generated(size int, each func(i int) float64) *Array {
	return viewed(whole(b.hosted(size, func(v *value) step { return b.generate(v, each) })))
}

// Constant is like Generated, for numbers that are the same in every run.
func (b *Builder) Constant(size int, each func(i int) float64) *Array {
	x := b.Generated(size, each)
	x.view.of.invariant = true
	return x
}

// Noise is like Generated, for independent draws. Since any order of those is as random as
// another, they lie as another array does.
func (b *Builder) Noise(model *Array, draw func(int) float64) *Array {
	noise := b.Generated(model.Size(), draw)
	if v := b.view(model); !v.repeats() {
		noise.view.axes = toward(v.axes).packed(result, like(result)).axes(result)
	}
	return noise
}

// Call returns what do gives for n in each run, from gorgonia's form of the operands.
func (b *Builder) Call(n *G.Node, operands []Box, do func() (G.Value, error)) *Array {
	needs := make([]*value, len(operands))
	for i, x := range operands {
		needs[i] = x.of
	}
	v := b.hosted(tensors.Size(n.Shape()), func(v *value) step {
		var outcome G.Value
		fetch := b.fetch(v, func() G.Value { return outcome })
		return func() (err error) {
			if outcome, err = do(); err != nil {
				return err
			}
			return fetch()
		}
	}, needs...)
	v.node, v.called = n, true
	return viewed(whole(v))
}

// A Box holds an array as a gorgonia value, once the program has computed it.
type Box struct{ of *value }

// Value returns what the box holds.
func (x Box) Value() G.Value { return x.of.boxed }

// Original returns the value that x came from, if [Builder.Input] or [Builder.Call] made it for n.
func (x *Array) Original(n *G.Node) (box Box, ok bool) {
	v := x.view.of
	return Box{v}, v != nil && v.node == n
}

// Box returns x as a value in the program's own memory.
func (b *Builder) Box(x *Array, shape []int, dtype tensor.Dtype) Box {
	v := b.view(x)
	numbers := b.dense(v).of
	if !numbers.computed() {
		numbers = b.shared(b.copyOf(v))
	}
	if numbers.borrowed { // it is a gradient, and so the solver's
		numbers = b.value(v.size(), b.copyOf(v))
	}
	boxed := b.hosted(v.size(), func(v *value) step { return b.wrap(v, numbers, shape, dtype) }, numbers)
	boxed.invariant, numbers.shown = numbers.invariant, true
	return Box{boxed}
}

// Output has every run fill a box.
func (b *Builder) Output(x Box) { b.outputs = append(b.outputs, x.of) }

// OutputGradient has every run write x into the value that gradient then returns for a parameter.
func (b *Builder) OutputGradient(x *Array, param *G.Node, gradient func() (G.Value, error)) {
	numbers := b.view(x)
	v := b.dense(numbers).of
	if !v.computed() || v.invariant || v.borrowed || v.shown {
		v = b.value(numbers.size(), b.copyOf(numbers))
	}
	v.borrowed, v.invariant = true, false
	b.Before(b.lend(v, param, gradient))
	b.outputs = append(b.outputs, v)
}

// OutputNumbers has every run compute x, and returns a function that gives its numbers
// after one. Their memory may be an input's, and the next run reuses it.
func (b *Builder) OutputNumbers(x *Array) func() []float64 {
	v := b.dense(b.view(x)).of
	b.outputs = append(b.outputs, v)
	var widened []float64
	return func() []float64 {
		if v.float32s == nil {
			return v.float64s
		}
		widened = widened[:0]
		for _, x := range v.float32s {
			widened = append(widened, float64(x))
		}
		return widened
	}
}

// A Folder adds the share of some rows of two matrices to some sums.
type Folder struct {
	Add  func(sums []float64, a, b *kernel.Matrix)
	Sums int
	Work int // multiply-adds for each row
}

// Fold returns the sums that a folder takes of two matrices with the given number of rows.
func (b *Builder) Fold(x, y *Array, rows int, f *Folder) *Array {
	loops := grid(rows, x.Size()/rows, y.Size()/rows).spanning(left, 1, 0).spanning(right, 2, 0)
	t := &term{kind: fold, op: kernel.Plus, adds: true, loops: loops, folder: f}
	for i, matrix := range []*Array{x, y} { // kernels see them column by column
		t.at[left+i].of = b.dense(b.Transpose(matrix, []int{rows, matrix.Size() / rows}, []int{1, 0}).view).of
	}
	t.order = b.next()
	v := b.value(f.Sums, t)
	v.cleared, v.invariant = true, false // Add may depend on anything
	return viewed(whole(v))
}
