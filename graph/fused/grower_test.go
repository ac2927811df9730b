package fused_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/ops"
)

// A grower adds random ops to a graph, keeping those that gorgonia accepts.
type grower struct {
	*rand.Rand
	g     *G.ExprGraph
	dtype tensor.Dtype
	sizes []int
	nodes G.Nodes
	data  G.Nodes
	free  G.Nodes // the parameters
}

func (w *grower) input(shape ...int) *G.Node {
	n := typedInput(w.g, w.Rand, w.dtype, fmt.Sprint("in", len(w.data)+len(w.free)), shape...)
	if w.IntN(3) == 0 {
		w.data = append(w.data, n)
	} else {
		w.free = append(w.free, n)
	}
	return n
}

func randomInput(g *G.ExprGraph, r *rand.Rand, name string, shape ...int) *G.Node {
	return typedInput(g, r, G.Float64, name, shape...)
}

// typedInput returns an input with the same numbers in either type.
func typedInput(g *G.ExprGraph, r *rand.Rand, dtype tensor.Dtype, name string, shape ...int) *G.Node {
	values := make([]float64, max(1, tensor.Shape(shape).TotalSize()))
	for i := range values {
		values[i] = float64(r.Float32()*2 - 1)
	}
	return G.NodeFromAny(g, ops.Value(values, shape, dtype), G.WithName(name))
}

func (w *grower) constant(x float64) *G.Node { return ops.Constant(float64(float32(x)), w.dtype) }

// like returns an old node of the given shape if there is one, or a new input.
func (w *grower) like(shape ...int) *G.Node {
	for _, i := range w.Perm(len(w.nodes)) {
		if slices.Equal(w.nodes[i].Shape(), shape) && w.IntN(4) > 0 {
			return w.nodes[i]
		}
	}
	return w.input(shape...)
}

func pick[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

// matrixOp takes a scalar, a vector or a matrix, and for the first eight choices any tensor.
func (w *grower) matrixOp(a *G.Node, choice int) (*G.Node, error) {
	shape, small := a.Shape(), pick(w.Rand, w.sizes[1:]...)
	positive := func(n *G.Node) *G.Node { return G.Must(G.Add(G.Must(G.Square(n)), w.constant(0.5))) }
	switch {
	case choice == 0:
		return pick(w.Rand, G.Neg, G.Square, G.Cube, G.Abs, G.Tanh, G.Sigmoid, G.Softplus, G.Rectify)(a)
	case choice == 1:
		return pick(w.Rand, G.Exp, G.Expm1, G.Sin, G.Cos)(G.Must(G.Tanh(a)))
	case choice == 2:
		return pick(w.Rand, G.Log, G.Log1p, G.Log2, G.Sqrt, G.Inverse, G.InverseSqrt)(positive(a))
	case choice == 3:
		return G.Pow(positive(a), w.constant(pick(w.Rand, -1.5, 0.5, 1, 1.3, 2, 3)))
	case choice == 4:
		return pick(w.Rand, G.Add, G.Sub, G.HadamardProd)(pick(w.Rand, w.like(), w.constant(w.Float64())), a)
	case choice == 5:
		return G.HadamardDiv(a, positive(pick(w.Rand, w.like(), w.like(shape...))))
	case choice == 6:
		return G.HadamardProd(a, G.Must(pick(w.Rand, G.Lt, G.Lte, G.Gt, G.Gte, G.Ne)(a, w.input(shape...), true)))
	case choice == 7 || len(shape) == 0:
		return pick(w.Rand, G.Add, G.Sub, G.HadamardProd)(a, w.like(shape...))
	case choice == 8:
		return pick(w.Rand, G.Sum, G.Mean, G.Max)(a, pick(w.Rand, nil, []int{0}, []int{len(shape) - 1})...)
	case choice <= 10 && len(shape) == 1:
		return G.Mul(a, pick(w.Rand, w.like(shape[0]), w.like(shape[0], small)))
	case len(shape) == 1:
		return G.Reshape(a, pick(w.Rand, tensor.Shape{1, shape[0]}, tensor.Shape{shape[0], 1}))
	case choice == 9:
		return G.Mul(a, w.like(shape[1]))
	case choice == 10:
		return G.Mul(a, w.like(shape[1], small))
	case choice == 11:
		return G.Mul(G.Must(G.Transpose(a)), w.like(shape[0], small))
	case choice == 12:
		axis := w.IntN(2)
		return pick(w.Rand, G.BroadcastAdd, G.BroadcastSub, G.BroadcastHadamardProd)(a, w.like(shape[1-axis]), nil, []byte{byte(axis)})
	case choice == 13:
		return G.Transpose(a)
	case w.IntN(2) == 0:
		return G.Reshape(a, tensor.Shape{shape[1], shape[0]})
	}
	return G.Concat(1, a, w.input(shape...))
}

func (w *grower) op(a *G.Node, tensors bool) (*G.Node, error) {
	switch {
	case tensors && a.Dims() > 0 && w.IntN(4) > 0:
		return w.tensorOp(a)
	case a.Dims() > 2:
		return w.matrixOp(a, w.IntN(8))
	}
	return w.matrixOp(a, w.IntN(15))
}

func (w *grower) tensorOp(a *G.Node) (*G.Node, error) {
	shape, axis, small := a.Shape(), w.IntN(a.Dims()), pick(w.Rand, w.sizes[1:]...)
	with := func(axis, length int) []int { return slices.Replace(shape.Clone(), axis, axis+1, length) }
	last := len(shape) - 1
	switch choice := w.IntN(16); {
	case choice == 0:
		return G.Transpose(a, w.Perm(len(shape))...)
	case choice == 1:
		return ops.Reshape(w.factors(shape.TotalSize())).Apply(a), nil
	case choice == 2:
		return pick(w.Rand, G.Sum, G.Mean, G.Max)(a, slices.Sorted(slices.Values(w.Perm(len(shape))[:1+w.IntN(len(shape))/2]))...)
	case choice == 3:
		cuts, start := make([]tensor.Slice, axis+1), w.IntN(shape[axis])
		step := 1 + w.IntN(3)/2
		cuts[axis] = G.S(start, start+max(1, w.IntN(shape[axis]-start+1)/step*step), step)
		return G.Slice(a, cuts...)
	case choice == 4:
		return G.Concat(axis, a, w.like(with(axis, pick(w.Rand, small, shape[axis]))...), a)
	case choice == 5:
		return pick(w.Rand, G.BroadcastAdd, G.BroadcastHadamardProd)(a, w.like(with(axis, 1)...), nil, []byte{byte(axis)})
	case choice == 6:
		return pick(w.Rand, G.SoftMax, G.LogSoftMax)(a, axis)
	case choice == 7:
		ids := tensor.New(tensor.WithBacking(w.indices(shape[axis], small+1)))
		return G.ByIndices(a, G.NodeFromAny(w.g, ids, G.WithName(fmt.Sprint("ids", len(w.nodes)))), axis)
	case choice == 8: // the gradient of two parts is a sum of spreads
		first, second := w.indices(shape[axis], small), basic.Range(0, min(small, shape[axis]))
		return G.Add(ops.Take(shape, axis, first[:len(second)]).Apply(a), ops.Take(shape, axis, second).Apply(a))
	case len(shape) == 4 && choice > 10:
		return w.imageOp(a)
	case len(shape) > 2:
		return G.BatchedMatMul(a, w.like(append(shape[:last-1:last-1], small, shape[last])...), false, true)
	case len(shape) == 2 && choice > 12:
		product := G.Must(G.Mul(a, w.like(shape[1], shape[1])))
		if w.IntN(2) == 0 {
			product = G.Must(G.BroadcastAdd(product, w.like(with(axis, 1)...), nil, []byte{byte(axis)}))
		}
		return G.Add(G.Must(G.Add(product, G.Must(G.Mul(w.like(shape[0], small), w.like(small, shape[1]))))), a)
	}
	return w.matrixOp(a, w.IntN(15))
}

func (w *grower) imageOp(a *G.Node) (*G.Node, error) {
	shape, pair := a.Shape(), func(from, to int) []int { return []int{from + w.IntN(to-from+1), from + w.IntN(to-from+1)} }
	square := ops.Window{Size: 2 + w.IntN(2), Stride: 1 + w.IntN(2), Pad: w.IntN(2)}
	switch size := pair(1, 3); w.IntN(6) {
	case 0, 1:
		return G.Conv2d(a, w.like(pick(w.Rand, w.sizes[1:]...), shape[1], size[0], size[1]), size, pair(0, 1), pair(1, 2), pair(1, 2))
	case 2:
		return G.MaxPool2D(a, size, []int{w.IntN(size[0]), w.IntN(size[1])}, pair(1, 2))
	case 3:
		return G.Mul(ops.Patches(shape, square).Apply(a), w.like(square.Size*square.Size*shape[3], pick(w.Rand, w.sizes[1:]...)))
	case 4:
		if w.IntN(2) == 0 {
			a = times(a, G.Must(G.Gt(a, w.constant(0), true)))
		}
		return ops.Pool(shape, square).Apply(a, pick(w.Rand, a, w.like(shape...))), nil
	}
	normal, _, _, _, err := G.BatchNorm(a, w.like(1, shape[1], 1, 1), w.like(1, shape[1], 1, 1), 0.9, 0.1)
	return normal, err
}

func (w *grower) indices(below, count int) []int {
	indices := make([]int, count)
	for i := range indices {
		indices[i] = w.IntN(below)
	}
	return indices
}

// factors returns a shape of the given size, with up to four axes.
func (w *grower) factors(size int) []int {
	shape := slices.Repeat([]int{1}, 1+w.IntN(4))
	for factor := 2; size > 1; factor++ {
		for ; size%factor == 0; size /= factor {
			shape[w.IntN(len(shape))] *= factor
		}
	}
	return shape
}

// randomGraph returns a differentiated loss, or nil if gorgonia cannot build it.
func randomGraph(seed uint64, dtype tensor.Dtype) (loss *G.Node, params, data G.Nodes) {
	defer func() {
		if recover() != nil {
			loss = nil
		}
	}()
	w := &grower{Rand: rand.New(rand.NewPCG(seed, 0)), g: G.NewGraph(), dtype: dtype}
	w.sizes = []int{pick(w.Rand, 1, 2, 7, 33, 100, 257), pick(w.Rand, 1, 2, 3, 9), pick(w.Rand, 1, 4, 7, 17)}
	if seed%40 == 0 {
		w.sizes[0] = pick(w.Rand, 3001, 5000) // enough for several threads, and to compute values again
	}
	shape, tensors := w.sizes[:2], seed%2 == 1
	if tensors {
		shape = []int{pick(w.Rand, 1, 2, 6, 40), pick(w.Rand, 1, 3, 16), pick(w.Rand, 4, 7, 8), pick(w.Rand, 5, 6, 16)}[:pick(w.Rand, 2, 3, 4, 4)]
	} else if seed%100 == 2 { // few rows, and weights that are cut by columns
		shape, w.sizes = []int{pick(w.Rand, 1, 5, 40), 300}, []int{1, 64, 340}
	}
	w.nodes = G.Nodes{w.input(shape...)}
	for range 2 + w.IntN(9) {
		from := w.nodes[max(0, len(w.nodes)-1-w.IntN(3)/2)]
		if n := G.Must(w.op(from, tensors)); n.Shape().TotalSize() < 100_000 && slices.Min(append(n.Shape(), 1)) > 0 {
			w.nodes = append(w.nodes, n)
		}
	}
	loss = G.Must(G.Mean(w.nodes[len(w.nodes)-1]))
	for _, p := range w.free {
		if reaches(loss, p, map[*G.Node]bool{}) {
			params = append(params, p)
		}
	}
	if len(params) > 0 {
		if _, err := G.Grad(loss, params...); err != nil {
			return nil, nil, nil
		}
	}
	return loss, params, w.data
}

// reaches reports whether a gradient flows from n to param.
func reaches(n, param *G.Node, seen map[*G.Node]bool) bool {
	if n == param || seen[n] || n.Op() == nil {
		return n == param
	}
	seen[n] = true
	args := node.Operands(n)
	for i, flows := range n.Op().(G.SDOp).DiffWRT(len(args)) {
		if flows && reaches(args[i], param, seen) {
			return true
		}
	}
	return false
}
