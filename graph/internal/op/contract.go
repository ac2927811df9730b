package op

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// Contract is every product of two arrays, from the dot product to a convolution. It has a
// loop for each of the Sizes, and its Labels say which loop each axis of each operand
// follows. The first loops are the result's axes, and it sums over the others, which are
// listed in Axes. Each loop belongs to at least two of the three arrays.
var Contract = new(Kind)

func init() {
	Contract.Define(Kind{
		Name: "einsum", Finite: true, Value: contractValue,
		Derive: func(o Op, i int, _, gradient *G.Node) *G.Node {
			kept := basic.Range(0, o.rank())
			factors, labels := [2]*G.Node{}, o.Labels
			factors[i], labels[i] = Reshaped(gradient, o.Sizes[:o.rank()]), kept
			factors[1-i] = Reshaped(o.Operands[1-i], ordered(o.Sizes, labels[1-i]))
			return Product(factors, labels, o.Labels[i])
		},
		Lower: func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
			return b.Contract(x[0], x[1], o.Labels, o.Sizes, o.rank())
		},
		Links: func(o Op, i int) []int { return o.Labels[i] },
		Spell: spellContract,
	})
}

// rank returns how many of a Contract's loops are the result's.
func (o Op) rank() int { return len(o.Sizes) - len(o.Axes) }

// Product multiplies two factors, whose axes have the given labels, and sums over the labels
// that the result lacks. Labels may be any numbers, and axes with the same one must be equally long.
func Product(factors [2]*G.Node, labels [2][]int, result []int) *G.Node {
	if len(labels[0]) == 0 || len(labels[1]) == 0 {
		all := slices.Concat(labels[0], labels[1])
		return Transposed(Mul.Of(factors[:]...), placesIn(all, result))
	}
	// As in a matrix product, the first factor is the one that has the result's rows.
	for _, label := range result {
		if !slices.Contains(labels[0], label) {
			slices.Reverse(factors[:])
			slices.Reverse(labels[:])
		}
		if !slices.Contains(labels[1], label) {
			break
		}
	}
	loops := slices.Concat(result, slices.DeleteFunc(slices.Clone(labels[0]), func(label int) bool { return slices.Contains(result, label) }))
	o := Op{Kind: Contract, Operands: factors[:], Sizes: make([]int, len(loops)), Axes: basic.Range(len(result), len(loops))}
	for i, x := range factors {
		o.Labels[i] = placesIn(loops, labels[i])
		for axis, length := range x.Shape() {
			o.Sizes[o.Labels[i][axis]] = length
		}
	}
	o.Shape = o.Sizes[:len(result)]
	return o.Node()
}

// placesIn returns where each of some labels is in a list.
func placesIn(list, labels []int) []int {
	places := make([]int, len(labels))
	for i, label := range labels {
		places[i] = slices.Index(list, label)
	}
	return places
}

// spellContract uses matmul for a batch of matrices, and otherwise einsum.
func spellContract(o Op, _ string) string {
	rank := o.rank()
	factor := func(i, summed int) string {
		labels := tensors.With(basic.Range(0, rank), summed, rank)
		if slices.Equal(o.Labels[i], labels) {
			return "%s"
		}
		if slices.Reverse(labels[rank-2:]); slices.Equal(o.Labels[i], labels) {
			return "swapaxes(%s, -1, -2)"
		}
		return ""
	}
	if rank > 2 && factor(0, rank-1) != "" && factor(1, rank-2) != "" {
		return "matmul(" + factor(0, rank-1) + ", " + factor(1, rank-2) + ")"
	}
	return SpellProduct(o.Labels, rank)
}

// SpellProduct returns the einsum for operands that have these labels, and a result of the given rank.
func SpellProduct(labels [2][]int, rank int) string {
	const letters = "ijklmnopqrstuvwxyzabcdefghABCDEFGHIJKLMNOPQRSTUVWXYZ"
	spell := func(labels []int) string { return string(ordered([]byte(letters), labels)) }
	return "einsum('" + spell(labels[0]) + "," + spell(labels[1]) + "->" + letters[:rank] + "', %s, %s)"
}

// contractValue multiplies a batch of matrices, into which it arranges the operands.
func contractValue(o Op, x ...[]float64) []float64 {
	var batch, rows, cols []int
	for label := range o.rank() {
		switch {
		case !slices.Contains(o.Labels[1], label):
			rows = append(rows, label)
		case !slices.Contains(o.Labels[0], label):
			cols = append(cols, label)
		default:
			batch = append(batch, label)
		}
	}
	count := func(labels []int) int { return tensors.Size(ordered(o.Sizes, labels)) }
	// Package kernel stores matrices column by column, so it sees the transpose of each.
	var form kernel.Form
	matrices := func(i int, down, across []int, transposed kernel.Form) kernel.Matrix {
		if slices.Equal(o.Labels[i], slices.Concat(batch, across, down)) {
			down, across, form = across, down, form|transposed
		}
		data := transposedValue(x[i], ordered(o.Sizes, o.Labels[i]), placesIn(o.Labels[i], slices.Concat(batch, down, across)))
		return kernel.Matrix{Data: data, Rows: count(across), Cols: count(down), Stride: count(across)}
	}
	a, b := matrices(0, rows, o.Axes, kernel.TransposeB), matrices(1, o.Axes, cols, kernel.TransposeA)
	order := slices.Concat(batch, rows, cols)
	products := make([]float64, count(order))
	c := kernel.Matrix{Data: products, Rows: count(cols), Cols: count(rows), Stride: count(cols)}
	for range count(batch) {
		kernel.Product(&c, &b, &a, form)
		for _, m := range []*kernel.Matrix{&a, &b, &c} {
			m.Data = m.Data[m.Rows*m.Cols:]
		}
	}
	return transposedValue(products, ordered(o.Sizes, order), inverse(order))
}

// matrixProduct multiplies the matrices on the last two axes of a and b, whose other axes are the same.
func matrixProduct(a, b *G.Node) *G.Node {
	rank := a.Dims()
	result := basic.Range(0, rank)
	return Product([2]*G.Node{a, b}, [2][]int{tensors.With(result, rank-1, rank), tensors.With(result, rank-2, rank)}, result)
}
