package lstsq_test

import (
	"context"
	"fmt"
	"log"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/train/lstsq"
)

func Example() {
	ctx := context.Background()
	set, err := datasets.New([]float64{0, 32, 10, 50, 20, 68, 30, 86}, []float64{3, 5, 7, 10}, "celsius", "fahrenheit")
	if err != nil {
		log.Fatal(err)
	}
	factor, err := lstsq.New(ctx, set, datasets.NewScaler(set, true, true))
	if err != nil {
		log.Fatal(err)
	}
	solution, err := factor.Solve(ctx, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("weights %.4f, loss %.3f\n", solution.Unscaled, solution.Loss)
	fmt.Println("rank", solution.Rank, solution.Relations())

	forecast, err := solution.Forecast(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("rates below %.1f converge; 0.1 takes %v steps\n", forecast.MaxRate(), forecast.Steps(0.1, 1e-6))
	// Output:
	// weights [0.7556 0.1150 0.0639], loss 0.075
	// rank 2 [fahrenheit = 1.8·celsius + 32]
	// rates below 0.5 converge; 0.1 takes 45 steps
}
