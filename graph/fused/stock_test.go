package fused_test

import (
	"fmt"
	"slices"

	"gorgonia.org/tensor"

	G "gorgonia.org/gorgonia"
)

// matrixOp takes a scalar, a vector or a matrix, and for the first eight choices any tensor.
func (w *grower) matrixOp(a *G.Node, choice int) (*G.Node, error) {
	shape, small := a.Shape(), w.small()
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

// stockOp applies one of gorgonia's own ops, and returns nil if that refuses.
func (w *grower) stockOp(a *G.Node) (n *G.Node) {
	defer func() { _ = recover() }()
	switch {
	case a.Dims() > 0 && w.IntN(2) > 0:
		return G.Must(w.tensorOp(a))
	case a.Dims() > 2:
		return G.Must(w.matrixOp(a, w.IntN(8)))
	}
	return G.Must(w.matrixOp(a, w.IntN(15)))
}

func (w *grower) tensorOp(a *G.Node) (*G.Node, error) {
	shape, axis, small := a.Shape(), w.IntN(a.Dims()), w.small()
	with := func(axis, length int) []int { return slices.Replace(shape.Clone(), axis, axis+1, length) }
	last := len(shape) - 1
	switch choice := w.IntN(16); {
	case choice == 0:
		return G.Transpose(a, w.Perm(len(shape))...)
	case choice == 1:
		return G.Reshape(a, w.factors(shape.TotalSize()))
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
	switch size := pair(1, 3); w.IntN(4) {
	case 0, 1:
		return G.Conv2d(a, w.like(w.small(), shape[1], size[0], size[1]), size, pair(0, 1), pair(1, 2), pair(1, 2))
	case 2:
		return G.MaxPool2D(a, size, []int{w.IntN(size[0]), w.IntN(size[1])}, pair(1, 2))
	}
	normal, _, _, _, err := G.BatchNorm(a, w.like(1, shape[1], 1, 1), w.like(1, shape[1], 1, 1), 0.9, 0.1)
	return normal, err
}
