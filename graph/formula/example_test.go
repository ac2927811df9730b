package formula_test

import (
	"fmt"
	"log"

	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
)

func ExampleExplain() {
	set, err := synthetic.Generate(10, 1)
	if err != nil {
		log.Fatal(err)
	}
	poisson, err := formula.Model("z = X @ w; np.mean(np.exp(z) - y*z) + 0.05 * np.sum(w**2)")
	if err != nil {
		log.Fatal(err)
	}
	g, err := graph.New(poisson, graph.Data{X: set.X, Y: set.Y})
	if err != nil {
		log.Fatal(err)
	}
	e, err := formula.Explain(g)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(e.Gradients[0])
	// Output: X.T @ (exp(X @ w) - y) / N + 0.1 * w
}

func ExampleModel_error() {
	_, err := formula.Model("mean((X @ w - y)^2)")
	fmt.Println(err)
	// Output:
	// ^ is not in the language: write powers with **, as in w**2, and a transpose as X.T
	//     mean((X @ w - y)^2)
	//                     ^
}
