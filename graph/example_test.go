package graph_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/optimize"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
)

// A graph's weights and gradient are plain slices, so any optimiser can drive it.
func ExampleGraph_lbfgs() {
	set, err := datasets.New([]float64{1, 0, 1, 1, 1, 2, 1, 3}, []float64{1, 3, 5, 7})
	if err != nil {
		log.Fatal(err)
	}
	g, err := graph.New(graph.Huber(1), graph.Data{X: set.X, Y: set.Y})
	if err != nil {
		log.Fatal(err)
	}
	defer g.Close()

	loss := func(w []float64) float64 {
		copy(g.Weights, w)
		loss, err := g.Backward()
		if err != nil {
			log.Fatal(err)
		}
		return loss
	}
	gradient := func(to, w []float64) {
		loss(w)
		copy(to, g.Gradient)
	}
	result, _ := optimize.Minimize(optimize.Problem{Func: loss, Grad: gradient}, []float64{0, 0}, nil, &optimize.LBFGS{})
	fmt.Printf("%.4f\n", result.X)
	// Output: [1.0000 2.0000]
}
