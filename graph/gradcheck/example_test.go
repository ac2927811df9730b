package gradcheck_test

import (
	"context"
	"fmt"
	"log"

	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/gradcheck"
)

func ExampleCheck() {
	set, err := synthetic.Generate(100, 1)
	if err != nil {
		log.Fatal(err)
	}
	r, err := gradcheck.Check(context.Background(), graph.Linear(), graph.Data{X: set.X, Y: set.Y},
		gradcheck.Settings{Hand: "2 * X.T @ (X @ w - y)"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.OK)
	fmt.Println(r.Diagnosis)
	// Output:
	// false
	// The hand gradient is off by a factor of N: divide it by N, as the loss is a mean and not a sum.
}
