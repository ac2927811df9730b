package gradcheck

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/tensors"
)

const unexplained = "each op is right on its own, so look for a loss that cancels most of its digits"

// faultyOp tests the ops between the parameters and the loss whose gradients are not the
// table's, one at a time, and describes the first that is wrong. Unless it is thorough it
// tests only those made by [array.Custom], for which autodiff gives the right answer.
func faultyOp(ctx context.Context, g *graph.Graph, thorough bool) (string, error) {
	path := node.GradientPath(g.Loss, g.Params)
	for _, n := range path {
		switch o := node.Decode(n); {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case o.HandDerived:
			if fault, err := compareCustom(g, n, path); fault != "" || err != nil {
				return fault, err
			}
		case thorough && node.IsForeign(n) && !rightAlone(ctx, alone(n, path)):
			return fmt.Sprintf("the gradient of the op %q is wrong, so correct its SymDiff or build it from package array", n.Op()), ctx.Err()
		}
	}
	return "", ctx.Err()
}

// explainFailure adds the faulty op, if there is one, to an error from running g.
func explainFailure(ctx context.Context, g *graph.Graph, err error) error {
	if fault, _ := faultyOp(ctx, g, true); fault != "" {
		return fmt.Errorf("%s: %w", fault, err)
	}
	return err
}

// alone returns a model whose loss is a random mix of the results of n's op. The
// operands that are on the gradient's path become its parameters.
func alone(n *G.Node, path G.Nodes) graph.Model {
	random := rand.New(rand.NewPCG(0, 0))
	return graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		var args G.Nodes
		for i, arg := range node.Children(n) {
			name, shape := fmt.Sprint("operand ", i), arg.Shape()
			if slices.Contains(path, arg) {
				args = append(args, s.Param(name, shape...))
			} else if data, ok := arg.Value().(*tensor.Dense); ok {
				args = append(args, s.Input(name, data.Float64s(), shape...))
			} else {
				args = append(args, s.Input(name, benign(random, tensors.Size(arg.Shape())), shape...))
			}
		}
		result := G.Must(G.ApplyOp(n.Op(), args...))
		mix := s.Input("mix", benign(random, tensors.Size(result.Shape())), result.Shape()...)
		return result, array.Sum(array.Mul(mix, result))
	}}
}

// rightAlone reports whether m's gradient is right, or cannot be tested.
func rightAlone(ctx context.Context, m graph.Model) bool {
	one := tensor.New(tensor.WithShape(1, 1), tensor.WithBacking([]float64{1}))
	g, err := graph.New(m, graph.Data{X: one, Y: one})
	if err != nil {
		return true
	}
	defer g.Close()
	random := rand.New(rand.NewPCG(0, 1))
	w := benign(random, len(g.Weights))
	p, err := visit(g, g.Backward, w, w)
	if err != nil {
		_, err := g.Forward()
		return err != nil // if the op runs and its gradient does not, that is wrong
	}
	c, err := p.judge(ctx, p.direction(random, 0, len(w)))
	return err != nil || c.AutodiffOK || !basic.Finite(p.loss)
}

// benign returns numbers at which every op is defined and smooth.
func benign(random *rand.Rand, n int) []float64 {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = 0.2 + 0.6*random.Float64()
	}
	return numbers
}
