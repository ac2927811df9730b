package train_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/train"
)

func poisson(s *graph.Scope) (prediction, loss *G.Node) {
	z := G.Must(G.Mul(s.X, s.Param("w", s.Features())))
	rate := G.Must(G.Exp(z))
	return rate, G.Must(G.Mean(G.Must(G.Sub(rate, G.Must(G.HadamardProd(s.Y, z))))))
}

// counts double with each hour.
func counts() *datasets.Set {
	set, err := datasets.New([]float64{0, 1, 2, 3, 4}, []float64{3, 6, 12, 24, 48}, "hour")
	if err != nil {
		log.Fatal(err)
	}
	return set
}

// A new model is one function.
func Example_newModel() {
	run, err := train.Fit(context.Background(), graph.Model{Build: poisson}, counts(), nil, train.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Status)
	for _, w := range run.Weights {
		fmt.Printf("%s: ×%.3f\n", w.Name, math.Exp(w.Value))
	}
	// Output:
	// converged
	// intercept: ×3.000
	// hour: ×2.000
}

// This hand-derived gradient has a slip in it.
func Example_checkGradient() {
	model := graph.Model{Build: poisson}
	model.Hand.Gradient = func(x *mat.Dense, y, w []float64) []float64 {
		var z, gradient mat.VecDense
		z.MulVec(x, mat.NewVecDense(len(w), w))
		for i := range y {
			z.SetVec(i, (y[i]-math.Exp(z.AtVec(i)))/float64(len(y)))
		}
		gradient.MulVec(x.T(), &z)
		return gradient.RawVector().Data
	}
	data, err := train.Data(model, counts(), train.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	report, err := gradcheck.Check(context.Background(), model, data, gradcheck.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Diagnosis)
	// Output: The hand gradient has the wrong sign: negate it, and look for a difference that is the wrong way round.
}
