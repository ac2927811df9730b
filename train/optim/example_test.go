package optim_test

import (
	"context"
	"fmt"
	"log"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/train/optim"
)

// Lion moves each weight by the rate, against the sign of a blend of its gradient and its momentum.
type Lion struct {
	Rate         optim.Schedule
	Beta1, Beta2 float64
}

func (o Lion) Update(s *optim.Step) optim.Vector {
	var blend optim.Vector
	s.Remember("exp_avg", func(old optim.Vector) optim.Vector {
		blend = old.Scaled(o.Beta1).Plus(s.Gradient.Scaled(1 - o.Beta1))
		return old.Scaled(o.Beta2).Plus(s.Gradient.Scaled(1 - o.Beta2))
	})
	return s.Weights.Minus(blend.Sign().Scaled(o.Rate(s.Number)))
}

// An optimiser is any type with an Update method. Here the momentum carries the first weight
// past its target before it turns back.
func ExampleOptimizer() {
	params := graph.NewParams(graph.Float64, 1)
	distance := graph.Compile(params, func(s *graph.Scope, in ...*G.Node) G.Nodes {
		return G.Nodes{array.Sum(array.Square(array.Sub(s.Param("w", 2), in[0])))}
	})
	loop := optim.NewLoop(distance, Lion{Rate: optim.Constant(0.25), Beta1: 0.9, Beta2: 0.99})
	target := tensor.New(tensor.WithBacking([]float64{0.7, -2}))
	for range 5 {
		if _, err := loop.Step(context.Background(), target); err != nil {
			log.Fatal(err)
		}
		fmt.Println(params.Find("w").Numbers())
	}
	// Output:
	// [0.25 -0.25]
	// [0.5 -0.5]
	// [0.75 -0.75]
	// [1 -1]
	// [0.75 -1.25]
}
