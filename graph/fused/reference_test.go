package fused_test

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/ops"
)

// The reference is a plain float64 interpreter: op.Do on whole values, one node at a
// time, and loops of its own for the ops whose Do is wrong or cuts corners.

// exactly and roughly are what the interpreter may do to the result of each op.
func exactly(x float64) float64 { return x }
func roughly(x float64) float64 { return float64(float32(x)) }

func interpret(n *G.Node, known map[*G.Node]G.Value, round func(float64) float64) G.Value {
	if known[n] != nil {
		return known[n]
	}
	var args []G.Value
	for _, arg := range node.Operands(n) {
		args = append(args, interpret(arg, known, round))
	}
	if len(args) == 0 {
		return n.Value()
	}
	result := byDefinition(n, args)
	if result == nil {
		v := must1(n.Op().Do(args...))
		if t, ok := v.(*tensor.Dense); ok {
			v = t.Materialize()
		}
		result = numbers(v)
	}
	if len(result) != sizeOf(n) {
		panic("op.Do contradicts the node's shape")
	}
	rounded := make([]float64, len(result))
	for i, x := range result {
		rounded[i] = round(x)
	}
	known[n] = ops.View(rounded, n.Shape())
	return known[n]
}

func must1[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func sizeOf(n *G.Node) int { return max(1, n.Shape().TotalSize()) }

func numbers(v G.Value) []float64 { return ops.Float64s(v) }

var inexact = map[string]func(float64) float64{
	"sigmoid":  func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
	"softplus": func(x float64) float64 { return max(x, 0) + math.Log(1+math.Exp(-math.Abs(x))) },
	"sign":     func(x float64) float64 { return map[bool]float64{true: math.Copysign(1, x)}[x != 0] },
}

// byDefinition returns nil for an op that it leaves to Do.
func byDefinition(n *G.Node, args []G.Value) []float64 {
	op, layer, x := node.Decode(n), node.DecodeLayer(n), numbers(args[0])
	result, second := make([]float64, sizeOf(n)), numbers(args[min(1, len(args)-1)])
	switch _, own := n.Op().(*ops.Op); {
	case own:
		return nil
	case inexact[op.Function] != nil:
		for i := range result {
			result[i] = inexact[op.Function](x[i])
		}
	case op.Kind == node.Sum:
		eachOfLine(args[0].Shape(), op.Axes, func(i, line int) { result[line] += x[i] })
	case op.Kind == node.Max:
		result = slices.Repeat([]float64{math.Inf(-1)}, len(result))
		eachOfLine(args[0].Shape(), op.Axes, func(i, line int) { result[line] = max(result[line], x[i]) })
	case op.Kind == node.BatchedMatMul:
		batchedProduct(result, args, op.Transposed)
	case strings.HasSuffix(layer.Name, "softmax"):
		softmax(result, layer, args)
	case layer.Name == "gather":
		eachOfPart(args[0].Shape(), layer.Axis, args[1].(*tensor.Dense).Ints(), func(part, whole int) { result[part] = x[whole] })
	case layer.Name == "scatter":
		eachOfPart(n.Shape(), layer.Axis, args[2].(*tensor.Dense).Ints(), func(part, whole int) { result[whole] += second[part] })
	case layer.Name == "slice":
		eachOfPart(args[0].Shape(), layer.Axis, sliced(layer, n), func(part, whole int) { result[part] = x[whole] })
	case layer.Name == "unslice":
		eachOfPart(n.Shape(), layer.Axis, sliced(layer, layer.Operands[0]), func(part, whole int) { result[whole] = second[part] })
	default:
		return nil
	}
	return result
}

// eachOfLine visits each element of a shape, with its number once some axes are dropped.
func eachOfLine(shape tensor.Shape, dropped []int, visit func(i, line int)) {
	for i := range max(1, shape.TotalSize()) {
		line, place, rest := 0, 1, i
		for axis, length := range slices.Backward(shape) {
			if !slices.Contains(dropped, axis) {
				line, place = line+rest%length*place, place*length
			}
			rest /= length
		}
		visit(i, line)
	}
}

// eachOfPart visits the elements of a shape at some indices along an axis.
func eachOfPart(shape tensor.Shape, axis int, indices []int, visit func(part, whole int)) {
	inner, part := max(1, shape[axis+1:].TotalSize()), 0
	for block := 0; block < shape.TotalSize(); block += shape[axis] * inner {
		for _, index := range indices {
			for i := range inner {
				visit(part, block+index*inner+i)
				part++
			}
		}
	}
}

func sliced(layer node.Layer, part *G.Node) (indices []int) {
	count, s := sizeOf(part)*layer.Source.Shape()[layer.Axis]/sizeOf(layer.Source), *layer.Slice
	if s == nil {
		return basic.Range(0, count)
	}
	for i := range count {
		indices = append(indices, s.Start()+i*s.Step())
	}
	return indices
}

func batchedProduct(c []float64, args []G.Value, transposed [2]bool) {
	factor := func(i, batch int) mat.Matrix {
		shape := args[i].Shape()
		rows, cols := shape[len(shape)-2], shape[len(shape)-1]
		m := mat.NewDense(rows, cols, numbers(args[i])[batch*rows*cols:][:rows*cols])
		if transposed[i] {
			return m.T()
		}
		return m
	}
	for batch := 0; len(c) > 0; batch++ {
		var product mat.Dense
		product.Mul(factor(0, batch), factor(1, batch))
		c = c[copy(c, product.RawMatrix().Data):]
	}
}

func softmax(result []float64, layer node.Layer, args []G.Value) {
	x, totals := numbers(args[0]), make([]float64, len(result))
	y, g := numbers(args[len(args)/2]), numbers(args[len(args)-1]) // of a gradient
	summand := func(i int) float64 { return math.Exp(x[i]) }
	element := func(i int, total float64) float64 { return math.Exp(x[i]) / total }
	switch layer.Name {
	case "logsoftmax":
		element = func(i int, total float64) float64 { return x[i] - math.Log(total) }
	case "dsoftmax":
		summand = func(i int) float64 { return g[i] * y[i] }
		element = func(i int, total float64) float64 { return y[i] * (g[i] - total) }
	case "dlogsoftmax":
		summand = func(i int) float64 { return g[i] }
		element = func(i int, total float64) float64 { return g[i] - math.Exp(y[i])*total }
	}
	eachOfLine(args[0].Shape(), []int{layer.Axis}, func(i, line int) { totals[line] += summand(i) })
	eachOfLine(args[0].Shape(), []int{layer.Axis}, func(i, line int) { result[i] = element(i, totals[line]) })
}

// reference returns the loss and gradients, or nil where gorgonia itself fails.
func reference(loss *G.Node, params G.Nodes) []float64 {
	return roundedReference(loss, params, exactly)
}

func roundedReference(loss *G.Node, params G.Nodes, round func(float64) float64) (all []float64) {
	defer func() {
		if recover() != nil {
			all = nil
		}
	}()
	known := map[*G.Node]G.Value{}
	all = slices.Clone(numbers(interpret(loss, known, round)))
	for _, p := range params {
		all = append(all, numbers(interpret(p.Deriv(), known, round))...)
	}
	return all
}
