package fused_test

import (
	"fmt"
	"log"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/fused"
)

// An ordinary gorgonia program, in which only the line that makes the machine
// has changed.
func ExampleNew() {
	g := G.NewGraph()
	x := G.NodeFromAny(g, tensor.New(tensor.WithShape(3, 2), tensor.WithBacking([]float64{1, 0, 1, 1, 1, 2})), G.WithName("x"))
	y := G.NodeFromAny(g, tensor.New(tensor.WithBacking([]float64{1, 3, 5})), G.WithName("y"))
	w := G.NewVector(g, G.Float64, G.WithShape(2), G.WithName("w"), G.WithInit(G.Zeroes()))
	loss := G.Must(G.Mean(G.Must(G.Square(G.Must(G.Sub(G.Must(G.Mul(x, w)), y))))))
	params := G.Nodes{w}
	if _, err := G.Grad(loss, params...); err != nil {
		log.Fatal(err)
	}

	vm, err := fused.New(loss, params, fused.Fixed(x, y)) // was G.NewTapeMachine(g, G.BindDualValues(params...))
	if err != nil {
		log.Fatal(err)
	}
	solver := G.NewVanillaSolver(G.WithLearnRate(0.2))
	for range 200 {
		if err := vm.RunAll(); err != nil {
			log.Fatal(err)
		}
		if err := solver.Step(G.NodesToValueGrads(params)); err != nil {
			log.Fatal(err)
		}
		vm.Reset()
	}
	vm.Close()
	fmt.Printf("%.4f\n", w.Value().Data())
	// Output: [1.0000 2.0000]
}
