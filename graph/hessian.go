package graph

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/tensors"
)

// maxHessianWeights keeps a Hessian within 200 MB.
const maxHessianWeights = 5000

// mostToCopyAgain is the size of X, in numbers, past which only the machine for the
// gradient keeps a copy of it.
const mostToCopyAgain = 1 << 21

// A hessian multiplies direction by the loss's second derivatives.
type hessian struct {
	machine            *fused.Machine // nil if they are all zero
	direction, product G.Value
}

// HessianTimes sets product to the Hessian of the loss, at the current weights,
// times v. Both are laid out like Weights, and they may be one slice. The first
// call compiles a machine; later ones allocate no more than [Graph.Backward] does.
//
// The second derivatives are gorgonia's gradient of its own gradient. A kink, as
// in abs or relu, adds no curvature.
func (g *Graph) HessianTimes(product, v []float64) (err error) {
	if n := g.Size(); len(product) != n || len(v) != n {
		return fmt.Errorf("the product has %d numbers and the vector %d: each needs one for each of the %d weights", len(product), len(v), n)
	}
	if g.hessian == nil {
		if g.hessian, err = g.compileHessian(nil); err != nil {
			return notTwiceDifferentiable(err)
		}
	}
	return g.hessian.times(product, v)
}

func (h *hessian) times(product, v []float64) (err error) {
	if h.machine != nil {
		tensors.Assign(h.direction, v)
		err = h.machine.RunAll()
	}
	copy(product, tensors.Float64s(h.product))
	return err
}

// A SymbolicHessian is the product of the Hessian with a direction, as nodes on a
// graph of their own.
type SymbolicHessian struct {
	Products   G.Nodes             // a part for each parameter, or nil for one that is zero
	Directions map[*G.Node]int     // the inputs that hold a direction, and for which parameter
	Originals  map[*G.Node]*G.Node // the node of the loss that each copy of one stands for
}

// SecondDerivatives returns the nodes that [Graph.HessianTimes] would run.
func (g *Graph) SecondDerivatives() (SymbolicHessian, error) {
	directions := g.split(g.newFlat())
	copies, err := g.differentiateTwice(nil, directions)
	if err != nil {
		return SymbolicHessian{}, notTwiceDifferentiable(err)
	}
	h := SymbolicHessian{make(G.Nodes, len(g.Params)), map[*G.Node]int{}, map[*G.Node]*G.Node{}}
	for _, n := range node.Sorted(g.Loss) {
		if c := copies[n]; c != nil && h.Originals[c] == nil {
			h.Originals[c] = n
		}
	}
	for i, p := range g.Params {
		if copies[p] == nil || copies[p].Deriv() == nil {
			continue
		}
		h.Products[i] = copies[p].Deriv()
		for _, n := range node.Sorted(h.Products[i]) {
			if n.Op() == nil && h.Originals[n] == nil {
				h.Directions[n] = slices.Index(directions, n.Value())
			}
		}
	}
	return h, nil
}

func (g *Graph) differentiateTwice(cuts map[*G.Node]G.Value, directions []G.Value) (copies map[*G.Node]*G.Node, err error) {
	err = exclusively(func() (err error) {
		copies, err = node.HessianTimes(g.Loss, cuts, g.Params, directions)
		return err
	})
	return copies, err
}

func notTwiceDifferentiable(cause error) error {
	return fmt.Errorf("gorgonia cannot differentiate the loss twice: %w", cause)
}

// TwiceDifferentiable reports whether the loss has a Hessian by autodiff. Only
// one with a custom op, or one of gorgonia's convolutions, may not.
func (g *Graph) TwiceDifferentiable() bool {
	if g.hessian != nil || !slices.ContainsFunc(node.Sorted(g.Loss), node.IsForeign) {
		return true
	}
	g.hessian, _ = g.compileHessian(nil)
	return g.hessian != nil
}

// Hessian returns the second derivatives of the loss at the current weights, and
// is refused past 5,000 weights. If the row losses see them only through X·W, that
// takes one weighted product of X with itself, and otherwise a
// [Graph.HessianTimes] for each weight.
func (g *Graph) Hessian(ctx context.Context) (h *mat.SymDense, err error) {
	if err := g.checkSquareFits(); err != nil {
		return nil, err
	}
	if g.rows.product == nil {
		return matrixOf(ctx, g.Size(), g.HessianTimes)
	}
	if g.productHessian == nil {
		compiled, err := g.compileProductHessian()
		if err != nil {
			return nil, notTwiceDifferentiable(err)
		}
		g.productHessian = compiled
	}
	return g.productHessian.whole(ctx, g.Size())
}

func (g *Graph) checkSquareFits() error {
	if n := g.Size(); n > maxHessianWeights {
		return fmt.Errorf("the model has %d weights, and a whole Hessian is limited to %d: use HessianTimes, which has no limit", n, maxHessianWeights)
	}
	return nil
}

// matrixOf returns the symmetric n×n matrix whose products are given.
func matrixOf(ctx context.Context, n int, times func(product, v []float64) error) (*mat.SymDense, error) {
	rows := make([]float64, n*n)
	for i := range n {
		row := rows[i*n:][:n]
		row[i] = 1
		if err := cmp.Or(ctx.Err(), times(row, row)); err != nil {
			return nil, err
		}
	}
	return mat.NewSymDense(n, rows), nil
}

// compileHessian takes the nodes in cuts for constants.
func (g *Graph) compileHessian(cuts map[*G.Node]G.Value) (*hessian, error) {
	h := &hessian{direction: g.newFlat(), product: g.newFlat()}
	copies, err := g.differentiateTwice(cuts, g.split(h.direction))
	if err != nil {
		return nil, err
	}
	var curved, fixed G.Nodes
	for i, part := range g.split(h.product) {
		if p := copies[g.Params[i]]; p != nil && p.Deriv() != nil {
			G.WithGrad(part)(p)
			curved = append(curved, p)
		}
	}
	if len(curved) == 0 {
		return h, nil
	}
	if g.scope.data.X.Size() <= mostToCopyAgain {
		for _, n := range g.scope.fixed {
			fixed = append(fixed, copies[n])
		}
	}
	if h.machine, err = fused.Gradients(curved, append([]fused.Option{fused.Fixed(fixed...)}, g.options...)...); err != nil {
		return nil, err
	}
	return h, nil
}

func (h *hessian) close() error {
	if h == nil || h.machine == nil {
		return nil
	}
	return h.machine.Close()
}
