package gradcheck

import (
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
)

// compareCustom sets the hand-derived gradient of an op from [array.Custom] beside autodiff through
// its forward function, at the graph's weights. It describes the first operand in which they differ.
// Only those on the path from the parameters count.
func compareCustom(g *graph.Graph, n *G.Node, path G.Nodes) (string, error) {
	custom := node.Decode(n)
	operands := custom.Operands[1:] // the first is forward's result
	values, err := numbersOf(operands)
	if err != nil {
		return "", err
	}
	var gradients G.Nodes // by hand and by autodiff, for each operand in turn
	_, err = graph.New(graph.Model{NoData: true, Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		copies := map[*G.Node]*G.Node{}
		for i, x := range operands {
			copies[x] = s.Input(fmt.Sprint("operand ", i), values[i], x.Shape()...)
		}
		byHand, mix := G.Must(node.Transplant(n, s.X.Graph(), copies)), s.RandomInput("mix", n.Shape()...)
		gradients = nil
		for _, x := range operands {
			for _, result := range []*G.Node{byHand, copies[custom.Operands[0]]} {
				gradients = append(gradients, array.Grad(array.Mul(mix, result), copies[x]))
			}
		}
		unused := s.Param("a model needs one")
		return unused, unused
	}}, graph.Data{Seed: g.Data().Seed})
	if err == nil {
		values, err = numbersOf(gradients)
	}
	for i := 0; i < len(operands) && err == nil; i++ {
		if how := disagreement(values[2*i], values[2*i+1]); how != "" && slices.Contains(path, operands[i]) {
			return fmt.Sprintf("for operand %d of the op %q, the backward function differs from autodiff through the forward one: %s. "+
				"Correct it or, if that is meant, build the op with array.Detach", i+1, custom.Name, how), nil
		}
	}
	return "", err
}

// numbersOf returns a copy of the numbers that each node now has.
func numbersOf(nodes G.Nodes) ([][]float64, error) {
	e, err := fused.NewEvaluator(nodes)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	values, err := e.Run()
	for i, numbers := range values {
		values[i] = slices.Clone(numbers)
	}
	return values, err
}

// disagreement says how a gradient differs from autodiff's, where that is finite, or returns "".
func disagreement(hand, autodiff []float64) string {
	largest := 0.0
	for i, slope := range autodiff {
		if !basic.Finite(slope) { // the usual reason to derive one by hand
			hand[i], autodiff[i] = 0, 0
		}
		largest = max(largest, math.Abs(autodiff[i]))
	}
	firstOff := func(factor float64) int {
		for i, slope := range autodiff {
			if !(math.Abs(hand[i]-factor*slope) <= tolerance*math.Abs(factor)*largest+negligible) {
				return i
			}
		}
		return -1
	}
	i := firstOff(1)
	if i < 0 {
		return ""
	}
	if factor := hand[i] / autodiff[i]; len(hand) > 1 && basic.Finite(factor) && firstOff(factor) < 0 {
		return fmt.Sprintf("it is %.6g times what it should be", factor)
	}
	return fmt.Sprintf("element %d is %.6g, and should be %.6g", i, hand[i], autodiff[i])
}
