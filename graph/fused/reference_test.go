package fused_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// The reference is a plain float64 interpreter, which takes whole arrays one node at a time. It
// uses each op's Do, or the table's Value where gorgonia's Do is wrong or cuts corners.

// A rounding is what the interpreter does to each result of arithmetic.
type rounding func(float64) float64

var exactly rounding

func interpret(n *G.Node, known map[*G.Node]G.Value, round rounding) G.Value {
	if known[n] != nil {
		return known[n]
	}
	var args []G.Value
	for _, arg := range node.Children(n) {
		args = append(args, interpret(arg, known, round))
	}
	if len(args) == 0 {
		return n.Value()
	}
	o := node.Decode(n)
	result := byDefinition(n, o, known)
	if result == nil {
		result = slices.Clone(numbers(tensors.RowMajor(must1(n.Op().Do(args...)))))
	}
	if len(result) != sizeOf(n) {
		panic("op.Do contradicts the node's shape")
	}
	if round != nil && rounds(o) {
		for i, x := range result {
			result[i] = round(x)
		}
	}
	known[n] = tensors.View(result, n.Shape())
	return known[n]
}

// rounds reports whether o does arithmetic, and does not only move or choose numbers.
func rounds(o op.Op) bool {
	moves := []*op.Kind{
		op.Reshape, op.Transpose, op.Broadcast, op.Repeat, op.Take, op.Gather, op.GatherElements, op.Concat, op.Windows,
		op.Neg, op.Constant, op.Eye, op.Size,
	}
	return o.Value != nil && !o.Invisible && !slices.Contains(moves, o.Kind) && (!o.Kinks || o.Exponent != 0) || strings.HasPrefix(o.Name, "batchnorm")
}

func must1[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func sizeOf(n *G.Node) int { return max(1, n.Shape().TotalSize()) }

func numbers(v G.Value) []float64 { return tensors.Float64s(v) }

// byDefinition returns nil for an op that it leaves to Do.
func byDefinition(n *G.Node, o op.Op, known map[*G.Node]G.Value) (result []float64) {
	x := make([][]float64, len(o.Operands))
	for i, operand := range o.Operands {
		x[i] = numbers(interpret(operand, known, exactly)) // it is known by now
	}
	switch _, own := op.Of(n); {
	case own, slices.Contains([]*op.Kind{op.Sigmoid, op.Softplus, op.Sign, op.Sum, op.Max, op.Contract, op.Softmax, op.LogSoftmax, op.Gather, op.Scatter}, o.Kind):
		return o.Value(o, x...)
	case strings.HasPrefix(o.Name, "SoftmaxDiff"):
		result = make([]float64, sizeOf(n))
		softmaxGradient(result, o, x[1], x[2])
	case strings.HasSuffix(o.Name, "+=..."):
		result = make([]float64, sizeOf(n))
		eachOfSlice(n, o.Operands[0], len(x[1]), func(part, whole int) { result[whole] = x[1][part] })
	case node.IsSlice(n):
		result = make([]float64, sizeOf(n))
		eachOfSlice(n, o.Operands[0], len(result), func(part, whole int) { result[part] = x[0][whole] })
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

// eachOfSlice visits the elements that the op of a slice, or of its gradient, takes from a source.
func eachOfSlice(n, source *G.Node, elements int, visit func(part, whole int)) {
	fields := reflect.Indirect(reflect.ValueOf(n.Op()))
	outer, length, inner := tensors.Around(source.Shape(), int(fields.FieldByName("along").Int()))
	start, step, count := 0, 1, elements/(outer*inner)
	if aim := *(*tensor.Slice)(fields.FieldByName("Slice").Addr().UnsafePointer()); aim != nil {
		start, step = aim.Start(), aim.Step()
	}
	for part := range elements {
		visit(part, (part/inner/count*length+start+part/inner%count*step)*inner+part%inner)
	}
}

func softmaxGradient(result []float64, o op.Op, y, gradient []float64) {
	var axis int
	var logarithm bool
	must1(fmt.Sscanf(o.Name, "SoftmaxDiff{%d, %t}", &axis, &logarithm))
	totals := make([]float64, len(result))
	summand := func(i int) float64 { return gradient[i] * y[i] }
	element := func(i int, total float64) float64 { return y[i] * (gradient[i] - total) }
	if logarithm {
		summand = func(i int) float64 { return gradient[i] }
		element = func(i int, total float64) float64 { return gradient[i] - math.Exp(y[i])*total }
	}
	axes := []int{(axis + len(o.Shape)) % len(o.Shape)}
	eachOfLine(o.Shape, axes, func(i, line int) { totals[line] += summand(i) })
	eachOfLine(o.Shape, axes, func(i, line int) { result[i] = element(i, totals[line]) })
}

// reference returns the loss and gradients, or nil where gorgonia itself fails.
func reference(loss *G.Node, params G.Nodes) []float64 {
	return slices.Concat(interpretAll(withGradients(loss, params), exactly)...)
}

func withGradients(loss *G.Node, params G.Nodes) G.Nodes {
	nodes := G.Nodes{loss}
	for _, p := range params {
		nodes = append(nodes, p.Deriv())
	}
	return nodes
}

// interpretAll returns the numbers of each node, or nil where gorgonia itself fails.
func interpretAll(nodes G.Nodes, round rounding) (all [][]float64) {
	defer func() {
		if recover() != nil {
			all = nil
		}
	}()
	known := map[*G.Node]G.Value{}
	for _, n := range nodes {
		all = append(all, slices.Clone(numbers(interpret(n, known, round))))
	}
	return all
}
