package fused_test

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// The ops here keep their results finite and of moderate size, and between them use every kind in the table.

// arrayOp applies a function of package array, or a few that often go together.
func (w *grower) arrayOp(a *G.Node) *G.Node {
	if a.Dims() == 0 {
		return pick(w.Rand, w.unaryOp, w.binaryOp, w.reshapingOp)(a)
	}
	ops := []func(*G.Node) *G.Node{
		w.unaryOp, w.binaryOp, w.binaryOp, w.reducingOp, w.reshapingOp, w.slicingOp, w.slicingOp, w.indexingOp,
		w.productOp, w.productOp, w.recurrentOp,
	}
	if a.Dims() > 2 {
		ops = append(ops, w.windowOp, w.windowOp, w.attentionOp, w.recurrentOp)
	}
	if a.Shape()[a.Dims()-1] < 10 && sizeOf(a) < 2000 {
		ops = append(ops, w.factoringOp)
	}
	return pick(w.Rand, ops...)(a)
}

type unary = func(*G.Node) *G.Node

var softsign = array.Custom("softsign",
	func(x ...*G.Node) *G.Node { return array.Div(x[0], array.Sqrt(array.Add(1, array.Square(x[0])))) },
	func(x G.Nodes, _, dy *G.Node) G.Nodes {
		return G.Nodes{array.Mul(dy, array.Pow(array.Add(1, array.Square(x[0])), -1.5))}
	})

func (w *grower) unaryOp(a *G.Node) *G.Node {
	bounded := array.Mul(array.Tanh(a), 0.875)
	switch w.IntN(7) {
	case 0, 1:
		return pick[unary](w.Rand, array.Neg, array.Abs, array.ReLU, array.ReLU, array.Tanh, array.Sigmoid, array.Softplus, array.Sin, array.Cos,
			array.Atan, array.Asinh, array.LogCosh, array.Erf, array.Erfc, array.LogSigmoid)(a)
	case 2:
		return pick[unary](w.Rand, array.Exp, array.Expm1, array.Square, array.Tan, array.Asin, array.Acos, array.Sinh, array.Cosh, array.Atanh, array.Log1p)(bounded)
	case 3:
		return pick[unary](w.Rand, array.Log, array.Log2, array.Log10, array.Sqrt, array.Gammaln, array.Digamma)(array.Add(bounded, 1.5))
	case 4:
		return array.Pow(array.Add(bounded, 1.5), pick(w.Rand, -1.5, 0, 1.25, 3, 4))
	case 5:
		return array.Mul(a, pick[unary](w.Rand, array.Sign, array.Floor, array.Ceil, array.Detach)(array.Add(a, 0.3125)))
	}
	return pick(w.Rand, softsign(a), array.Grad(array.Square(bounded), a), op.Gate.Of(a, array.Full(a, 1)))
}

// partner returns a node that broadcasts against a, and now and then makes the result larger.
func (w *grower) partner(a *G.Node) *G.Node {
	shape := a.Shape()[w.IntN(3)/2*w.IntN(a.Dims()+1):]
	for axis, length := range shape {
		if w.IntN(4) == 0 {
			shape[axis] = 1 + basic.OneIf(length == 1)*(w.small()-1)
		}
	}
	return w.like(shape...)
}

type binary = func(a, b *G.Node) *G.Node

func (w *grower) binaryOp(a *G.Node) *G.Node {
	b := w.partner(a)
	if w.IntN(2) == 0 {
		a, b = b, a
	}
	positive := array.Add(array.Sigmoid(b), 0.5)
	switch w.IntN(6) {
	case 0:
		return pick(w.Rand, array.Div(a, positive), array.Pow(positive, array.Tanh(a)), array.Huber(a, positive))
	case 1:
		compare := pick[binary](w.Rand, array.Less, array.LessEqual, array.Greater, array.GreaterEqual, array.Equal, array.NotEqual)
		return array.Where(compare(a, array.Add(b, 0.0625)), a, b)
	case 2:
		return pick[binary](w.Rand, array.Maximum, array.Minimum, array.LogAddExp)(a, array.Add(b, 0.0625))
	}
	return pick[binary](w.Rand, array.Add, array.Add, array.Sub, array.Mul, array.Mul)(a, b)
}

func (w *grower) reducingOp(a *G.Node) *G.Node {
	axes := w.Perm(a.Dims())[:1+w.IntN(a.Dims())*w.IntN(2)]
	var reduced *G.Node
	switch w.IntN(8) {
	case 0, 1:
		return pick(w.Rand, array.Softmax, array.LogSoftmax)(a, axes[0])
	case 2:
		return array.Div(array.CumSum(a, axes[0]), a.Shape()[axes[0]])
	case 3:
		reduced = pick(w.Rand, array.Norm(array.Add(a, 0.0625), 2, axes...), array.Var(a, 0, axes...), array.Prod(array.Cos(array.Div(a, 64)), axes...))
	default:
		reduced = pick(w.Rand, array.Mean, array.Mean, array.Max, array.Min, array.LogSumExp)(a, axes...)
	}
	if w.IntN(2) == 0 {
		return reduced
	}
	return pick[binary](w.Rand, array.Sub, array.Mul)(a, array.ExpandDims(reduced, axes...))
}

func (w *grower) reshapingOp(a *G.Node) *G.Node {
	switch choice := w.IntN(6); {
	case choice < 2:
		return array.Transpose(a, w.Perm(a.Dims())...)
	case choice < 4 || a.Dims() > 3:
		return array.Reshape(a, w.factors(sizeOf(a))...)
	case choice < 5:
		return array.Stack(w.IntN(a.Dims()+1), a, w.like(a.Shape()...))
	}
	axis := w.IntN(a.Dims() + 1)
	return array.BroadcastTo(array.ExpandDims(a, axis), slices.Insert(a.Shape(), axis, w.small())...)
}

func (w *grower) slicingOp(a *G.Node) *G.Node {
	axis := w.IntN(a.Dims())
	length := a.Shape()[axis]
	at := w.IntN(length)
	switch w.IntN(6) {
	case 0:
		return array.SliceStep(a, axis, at, pick(w.Rand, array.End, at+1+w.IntN(length)), 1+w.IntN(3))
	case 1:
		return pick(w.Rand, array.SliceStep(a, axis, at, -array.End, -1-w.IntN(2)), array.Select(a, axis, at))
	case 2:
		return array.Pad(a, axis, w.IntN(3), w.IntN(3))
	case 3:
		return array.Concat(axis, w.like(tensors.With(a.Shape(), axis, pick(w.Rand, length, w.small()))...), a, a)
	}
	if at == 0 {
		return array.Concat(axis, a)
	}
	first, second := array.Slice(a, axis, 0, at), array.Slice(a, axis, at, length)
	return array.Concat(axis, second, pick(w.Rand, first, array.Tanh(first)))
}

func (w *grower) indexingOp(a *G.Node) *G.Node {
	axis := w.IntN(a.Dims())
	length := a.Shape()[axis]
	ids := func(shape ...int) *G.Node {
		numbers := make([]float64, tensors.Size(shape))
		for i := range numbers {
			numbers[i] = float64(w.IntN(length))
		}
		if w.IntN(2) == 0 {
			return array.Constant(a, numbers, shape...)
		}
		w.data = append(w.data, G.NodeFromAny(w.g, tensors.Value(numbers, shape, w.dtype), G.WithName(fmt.Sprint("ids", len(w.data)))))
		return w.data[len(w.data)-1]
	}
	some, each := ids([]int{w.small(), 2}[:1+w.IntN(2)]...), ids(tensors.With(a.Shape(), axis, pick(w.Rand, 1, length, w.small()))...)
	switch w.IntN(5) {
	case 0:
		return array.Take(a, axis, w.indices(length, w.small())...)
	case 1:
		return array.Gather(a, axis, some)
	case 2:
		return array.ScatterAdd(a, axis, some, w.like(array.Gather(a, axis, some).Shape()...))
	case 3:
		return array.GatherElements(a, axis, each)
	}
	return array.ScatterAddElements(a, axis, each, w.like(each.Shape()...))
}

// productOp gives each axis of a, at random, to the other factor, to the result, or to both.
func (w *grower) productOp(a *G.Node) *G.Node {
	const letters = "abcdefghijklmnopqrstuvw"
	lengths, own := a.Shape(), letters[:a.Dims()]
	if w.IntN(2) == 0 {
		return array.Tanh(w.dense(a, w.small()))
	}
	other, result := []byte("z")[:w.IntN(2)], ""
	for _, letter := range []byte(own) {
		role := w.IntN(4)
		if role >= 2 {
			other = append(other, letter)
		}
		if role != 3 {
			result += string(letter)
		}
	}
	w.Shuffle(len(other), func(i, j int) { other[i], other[j] = other[j], other[i] })
	shape := make([]int, len(other))
	for i, letter := range other {
		if letter == 'z' {
			shape[i], result = w.small(), pick(w.Rand, result+"z", "z"+result)
		} else {
			shape[i] = lengths[letter-'a']
		}
	}
	return array.Tanh(array.Div(array.Einsum(own+","+string(other)+"->"+result, a, w.like(shape...)), 4))
}

func (w *grower) dense(a *G.Node, outputs int) *G.Node {
	return array.Add(array.MatMul(a, w.like(a.Shape()[a.Dims()-1], outputs)), w.like(outputs))
}

// recurrentOp uses weights several times, so that their gradients are sums of many terms.
func (w *grower) recurrentOp(a *G.Node) *G.Node {
	size := w.small()
	input, state := w.like(a.Shape()[a.Dims()-1], 2*size), w.like(size, 2*size)
	hidden := w.like(tensors.With(a.Shape(), a.Dims()-1, size)...)
	steps := G.Nodes{a, a, a}[:1+w.IntN(3)]
	if a.Dims() == 3 && a.Shape()[1] < 5 { // it is a batch of sequences
		steps, hidden = nil, w.like(a.Shape()[0], size)
		for t := range a.Shape()[1] {
			steps = append(steps, array.Select(a, 1, t))
		}
	}
	inputBias, stateBias, cell := w.like(2*size), w.like(2*size), hidden
	for t, x := range steps {
		z := array.Add(array.Add(array.MatMul(x, input), inputBias), array.Add(array.MatMul(hidden, state), stateBias))
		gate, candidate := array.Sigmoid(array.Slice(z, -1, 0, size)), array.Tanh(array.Slice(z, -1, size, 2*size))
		cell = array.Add(array.Mul(gate, cell), candidate)
		hidden = array.Mul(gate, array.Tanh(cell))
		steps[t] = hidden
	}
	if hidden.Dims() < a.Dims() {
		return array.Stack(1, steps...)
	}
	return hidden
}

func (w *grower) attentionOp(a *G.Node) *G.Node {
	if a.Shape()[a.Dims()-2] > 40 {
		return nil
	}
	size := w.small()
	all := array.Tanh(w.dense(a, 3*size))
	part := func(i int) *G.Node { return array.Slice(all, -1, i*size, (i+1)*size) }
	return array.MatMul(array.Softmax(array.MatMul(part(0), array.SwapAxes(part(1), -1, -2)), -1), part(2))
}

func (w *grower) windowOp(a *G.Node) *G.Node {
	window, shape := array.Window{ChannelsLast: w.IntN(2) == 0}, a.Shape()
	channels, sides := shape[1], shape[2:]
	if window.ChannelsLast {
		channels, sides = shape[len(shape)-1], shape[1:len(shape)-1]
	}
	if len(sides) > 2 {
		return nil
	}
	for _, side := range sides {
		size := 1 + w.IntN(min(3, side))
		window.Size, window.Stride = append(window.Size, size), append(window.Stride, 1+w.IntN(2))
		window.Dilation = append(window.Dilation, 1+w.IntN(2)*basic.OneIf(2*size <= side))
		window.Pad, window.PadAfter = append(window.Pad, w.IntN(size)), append(window.PadAfter, w.IntN(size))
	}
	switch w.IntN(5) {
	case 0:
		return array.MeanPool(a, window)
	case 1, 2:
		return array.MaxPool(pick(w.Rand, a, array.ReLU(a)), window)
	}
	window.Groups = pick(w.Rand, 1, 1, channels, 2-channels%2)
	filters := slices.Concat([]int{window.Groups * pick(w.Rand, 1, w.small()), channels / window.Groups}, window.Size)
	if window.ChannelsLast {
		filters = slices.Concat(window.Size, []int{filters[1], filters[0]})
	}
	if tensors.Size(filters)*sizeOf(a)/channels > 4_000_000 {
		return nil
	}
	return array.Div(array.Conv(a, w.like(filters...), window), 4)
}

func (w *grower) factoringOp(a *G.Node) *G.Node {
	n := a.Shape()[a.Dims()-1]
	bounded := array.Div(array.Tanh(a), n+1)
	matrices := array.Add(array.Add(array.Eye(a, n, n), array.Diag(bounded)), array.Div(array.ExpandDims(bounded, -1), 2))
	sign, logarithm := array.SlogDet(matrices)
	return pick(w.Rand, array.Det(matrices), array.Mul(sign, logarithm), array.Diagonal(array.Inv(matrices)), array.Solve(matrices, w.like(n)))
}
