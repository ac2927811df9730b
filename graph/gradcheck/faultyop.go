package gradcheck

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/ops"
)

// cures has the names and replacements of the ops that gorgonia is known to get
// wrong. It accuses none of them: that takes a failed test.
var cures = map[operation]struct{ name, cure string }{
	{node.Unary, "invSqrt"}: {"InverseSqrt", "Inverse(Sqrt(x))"},
	{node.Unary, "log2"}:    {"Log2", "Log(x) times 1/ln 2"},
	{node.Outer, ""}:        {"OuterProd", "Mul of an n×1 by a 1×m matrix"},
}

type operation struct {
	kind     node.Kind
	function string
}

const unexplained = "each op is right on its own, so look for ties in a Max, which gives each of them the whole gradient, or for a loss that cancels most of its digits"

// faultyOp tests the ops between the parameters and the loss one at a time, and
// describes the first whose gradient is wrong. Unless it is thorough it tests
// only functions of one number, which costs next to nothing.
func faultyOp(ctx context.Context, g *graph.Graph, thorough bool) (string, error) {
	tested := map[string]bool{} // functions of one number
	nodes := node.GradientPath(g.Loss, g.Params)
	for _, n := range nodes {
		op := node.Decode(n)
		pointwise := op.Kind == node.Unary
		masked := op.Function == "gate" // its gradient is right only with the choice that it serves
		if op.Kind == node.Input || masked || tested[op.Function] || !pointwise && !thorough {
			continue
		}
		if pointwise {
			tested[op.Function] = true
		}
		right := rightAlone(ctx, alone(n, nodes, pointwise))
		if err := ctx.Err(); err != nil {
			return "", err
		}
		if right {
			continue
		}
		if known, ok := cures[operation{op.Kind, op.Function}]; ok {
			return fmt.Sprintf("gorgonia's gradient of %s is wrong, so use %s in its place", known.name, known.cure), nil
		}
		return fmt.Sprintf("the gradient of the op %q is wrong, so correct its SymDiff or build it from other ops", n.Op()), nil
	}
	return "", nil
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
func alone(n *G.Node, path G.Nodes, pointwise bool) graph.Model {
	random := rand.New(rand.NewPCG(0, 0))
	return graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		var args G.Nodes
		for i, arg := range node.Operands(n) {
			name, shape := fmt.Sprint("operand ", i), arg.Shape()
			if pointwise && !arg.IsScalar() {
				shape = slices.Repeat([]int{2}, arg.Dims())
			}
			if slices.Contains(path, arg) {
				args = append(args, s.Param(name, shape...))
			} else if data, ok := arg.Value().(*tensor.Dense); ok {
				args = append(args, s.Input(name, data.Float64s(), shape...))
			} else {
				args = append(args, s.Input(name, benign(random, ops.Size(arg.Shape())), shape...))
			}
		}
		result := G.Must(G.ApplyOp(n.Op(), args...))
		mix := s.Input("mix", benign(random, ops.Size(result.Shape())), result.Shape()...)
		return result, G.Must(G.Sum(G.Must(G.HadamardProd(mix, result))))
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
