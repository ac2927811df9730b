package graph

import (
	"errors"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// A rowLoss says how a RowWise loss is made: it is factor times the sum of a
// vector, plus any penalty.
type rowLoss struct {
	vector *G.Node
	factor float64
	// product is Z = X·W, if the vector sees the model's only parameter W through
	// that alone, and otherwise nil.
	product *G.Node
	// residual is the vector that it is the square of, or nil.
	residual *G.Node
}

var errNotRowWise = errors.New("the loss does not add up a loss for each row")

// rowLoss adds up the terms row by row.
func (v *survey) rowLoss(terms []term) (r rowLoss) {
	for _, t := range terms {
		vector := v.byRow(t)
		if r.vector == nil {
			r.vector, r.factor = vector, t.factor
		} else {
			r.vector = array.Add(r.vector, array.Mul(vector, t.factor/r.factor))
		}
	}
	if len(terms) == 1 {
		r.residual = v.residual(terms[0])
	}
	if r.vector != nil && len(v.scope.params) == 1 && !v.scope.data.Float32 {
		r.product = v.soleProduct(r.vector, v.scope.params[0].node)
	}
	return r
}

// byRow returns the vector of each row's part of a term, before its factor.
func (v *survey) byRow(t term) *G.Node {
	vector := t.nodes[0]
	if len(t.nodes) == 2 {
		vector = array.Mul(vector, t.nodes[1])
	}
	rows := v.rowAxes(t.nodes[0])[0]
	vector = op.Sum.Along(vector, basic.Range(0, rows))
	if n := v.scope.Rows(); !slices.Equal(vector.Shape(), []int{n}) {
		vector = array.Sum(array.Reshape(vector, n, -1), 1)
	}
	return vector
}

// residual returns the vector of N that a term adds up the squares of, or nil.
func (v *survey) residual(t term) *G.Node {
	if r := v.squared(t); r != nil && slices.Equal(node.Shape(r), []int{v.scope.Rows()}) {
		return r
	}
	return nil
}

// soleProduct returns X·W if that is the only use that a node makes of W.
func (v *survey) soleProduct(n, w *G.Node) *G.Node {
	uses := slices.DeleteFunc(node.Sorted(n), func(n *G.Node) bool {
		return !slices.Contains(node.Decode(n).Operands, w)
	})
	if len(uses) != 1 {
		return nil
	}
	o := node.Decode(uses[0])
	if summedAxis(o, 0) != (axis{v.scope.x, 1}) || summedAxis(o, 1) != (axis{w, 0}) || w.Dims() > 2 || len(o.Shape) != w.Dims() {
		return nil
	}
	return uses[0]
}

// SumOverRows returns size sums over the rows, at the current weights. It calls
// add with a few rows of the nodes a and b at a time, from several goroutines, to
// add their share. Each node is a vector or a matrix with a row for each of X's,
// and is never stored whole.
func (g *Graph) SumOverRows(a, b *G.Node, size int, add func(sums []float64, a, b *kernel.Matrix)) ([]float64, error) {
	if g.scope.data.Float32 {
		return nil, errFloat32
	}
	fold, err := fused.NewFold(a, b, size, 1, add, g.options...)
	if err != nil {
		return nil, err
	}
	defer fold.Close()
	return fold.Run()
}

// Targets returns the node that the model was given as [Scope.Y].
func (g *Graph) Targets() *G.Node { return g.scope.y }

// TypicalLoss returns, to a factor of two, the size that a RowWise loss would have
// if every row's loss were the median of those that are not zero.
func (g *Graph) TypicalLoss() (float64, error) {
	if !g.RowWise {
		return 0, errNotRowWise
	}
	const exponents, fractionBits = 1 << 11, 52 // of a float64
	counts, err := g.SumOverRows(g.rows.vector, g.rows.vector, exponents, func(counts []float64, losses, _ *kernel.Matrix) {
		for _, loss := range losses.Col(0) {
			counts[math.Float64bits(loss)>>fractionBits%exponents]++
		}
	})
	if err != nil {
		return 0, err
	}
	rows := float64(g.scope.Rows())
	exponent := 0
	for left := (rows - counts[0]) / 2; left > 0; left -= counts[exponent] {
		exponent++
	}
	return math.Abs(g.rows.factor) * rows * math.Float64frombits(uint64(exponent)<<fractionBits), nil
}

// PredictsByRow reports whether the graph shows that no row's prediction depends
// on another row.
func (g *Graph) PredictsByRow() bool {
	return newSurvey(g.scope, g.Prediction, g.Loss).perRow(g.Prediction)
}

// RowNumbers returns the node for the vector 0, 1, … N−1. With it, a caller of
// [Graph.SumOverRows] can look up whatever else it knows of a row.
func (g *Graph) RowNumbers() (numbers *G.Node, err error) {
	const name = "numbers of the rows"
	err = exclusively(func() error {
		if numbers = g.scope.Lookup(name); numbers == nil {
			rows := g.scope.Rows()
			numbers = g.scope.input(name, tensors.Counting(rows), []int{rows})
		}
		return nil
	})
	return numbers, err
}
