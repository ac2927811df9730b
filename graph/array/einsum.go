package array

import (
	"errors"
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// Einsum multiplies arrays and sums the products as the subscripts say, such as "bij,bjk->bik".
// They are NumPy's: a letter may repeat within an operand, "..." stands for other axes, and
// without "->" the result has the letters that occur once, in alphabetical order. It multiplies
// two arrays at a time, first those that give the smallest result.
func Einsum(subscripts string, operands ...*G.Node) *G.Node {
	firstOf(operands)
	ranks, shapes := make([]int, len(operands)), make([]string, len(operands))
	for i, x := range operands {
		ranks[i] = x.Dims()
	}
	labels, result, err := tensors.ParseSubscripts(subscripts, ranks)
	lengths := map[int]int{}
	for i := 0; i < len(operands) && err == nil; i++ {
		for axis, length := range operands[i].Shape() {
			label := labels[i][axis]
			repeated := slices.Index(labels[i], label)
			if known := lengths[label]; known > 1 && length > 1 && known != length || operands[i].Shape()[repeated] != length {
				err = errors.New("give equal lengths to the axes that share a letter, or a place among the dots")
			}
			lengths[label] = max(lengths[label], length)
		}
	}
	if err != nil {
		for i, x := range operands {
			shapes[i] = fmt.Sprint(x.Shape())
		}
		op.Refuse("%q does not suit the shapes %s: %w", subscripts, basic.List(shapes, "and"), err)
	}
	factors := make([]factor, len(operands))
	for i, x := range operands {
		factors[i] = factor{x, labels[i]}.simplified(lengths)
	}
	return contract(factors, result, lengths)
}

// A factor is an array with a label for each axis.
type factor struct {
	*G.Node
	labels []int
}

// simplified returns f with each label at most once, and without the axes that only broadcast.
func (f factor) simplified(lengths map[int]int) factor {
	for axis, label := range slices.Backward(f.labels) {
		switch first := slices.Index(f.labels, label); {
		case f.Shape()[axis] < lengths[label]:
			f.Node = Squeeze(f.Node, axis)
		case first < axis:
			f.Node = diagonalOf(f.Node, first, axis)
		default:
			continue
		}
		f.labels = tensors.Without(f.labels, []int{axis})
	}
	return f
}

// summed adds f up along the axes whose labels are not needed.
func (f factor) summed(needed []int) factor {
	axes := slices.DeleteFunc(basic.Range(0, len(f.labels)), func(axis int) bool { return slices.Contains(needed, f.labels[axis]) })
	return factor{op.Sum.Along(f.Node, axes), tensors.Without(f.labels, axes)}
}

// contract multiplies the factors, and sums over the labels that the result lacks.
func contract(factors []factor, result []int, lengths map[int]int) *G.Node {
	if len(factors) == 1 {
		f, order := factors[0].summed(result), make([]int, len(result))
		for i, label := range result {
			order[i] = slices.Index(f.labels, label)
		}
		return op.Transposed(f.Node, order)
	}
	var chosen, kept []int
	least := math.Inf(1)
	for j := range factors {
		for i := range j {
			labels, size := labelsKept(factors, []int{i, j}, result), 1.0
			for _, label := range labels {
				size *= float64(lengths[label])
			}
			if size < least {
				chosen, kept, least = []int{i, j}, labels, size
			}
		}
	}
	a, b := factors[chosen[0]], factors[chosen[1]]
	a, b = a.summed(slices.Concat(kept, b.labels)), b.summed(slices.Concat(kept, a.labels))
	product := factor{op.Product([2]*G.Node{a.Node, b.Node}, [2][]int{a.labels, b.labels}, kept), kept}
	return contract(append([]factor{product}, tensors.Without(factors, chosen)...), result, lengths)
}

// labelsKept returns those labels of a pair of factors that the result or another factor has.
func labelsKept(factors []factor, pair, result []int) (kept []int) {
	own, needed := slices.Concat(factors[pair[0]].labels, factors[pair[1]].labels), slices.Clone(result)
	for _, f := range tensors.Without(factors, pair) {
		needed = append(needed, f.labels...)
	}
	for _, label := range needed {
		if slices.Contains(own, label) && !slices.Contains(kept, label) {
			kept = append(kept, label)
		}
	}
	return kept
}
