// Pinn solves the equation of a damped oscillator with a physics-informed neural network:
//
//	u″ + 2ζω u′ + ω² u = 0,  u(0) = 1,  u′(0) = 0,  for t from 0 to 1.
//
// The network u(t) never sees the solution. Its loss is how far its own derivatives are
// from satisfying the equation, at random times.
//
//	go run ./cmd/examples/pinn
//
// At the end, or on Ctrl-C, it prints the error against the exact solution, and writes
// solution.png and loss.png to the folder that -out names.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/cmd/examples/internal/example"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/nn"
	"github.com/descent/descent/train/chart"
	"github.com/descent/descent/train/optim"
)

const hidden, batchSize, shown = 32, 64, 400

type config struct {
	oscillator
	out   string
	steps int
	seed  uint64
}

func main() {
	var c config
	flag.Float64Var(&c.omega, "omega", 20, "the natural frequency ω, in radians per unit of time")
	flag.Float64Var(&c.zeta, "zeta", 0.1, "the damping ratio ζ, at least 0 and below 1")
	flag.StringVar(&c.out, "out", "pinn-out", "the `folder` to write to")
	flag.IntVar(&c.steps, "steps", 10000, "how many steps to train for")
	flag.Uint64Var(&c.seed, "seed", 1, "the seed of the weights and the times")
	example.Main(func(ctx context.Context) error { return run(ctx, c, os.Stdout) })
}

type oscillator struct{ omega, zeta float64 }

// exact returns the solution, for an oscillator that is underdamped.
func (o oscillator) exact(t float64) float64 {
	decay := o.zeta * o.omega
	frequency := o.omega * math.Sqrt(1-o.zeta*o.zeta)
	sin, cos := math.Sincos(frequency * t)
	return math.Exp(-decay*t) * (cos + decay/frequency*sin)
}

// network returns u at each of N×1 times.
func (o oscillator) network(s *graph.Scope, t *G.Node) *G.Node {
	phase := array.Mul(o.omega, t) // In these units the solution's derivatives are about 1.
	h := array.Sin(nn.Dense(s, "hidden1", phase, hidden))
	h = nn.Tanh(nn.Dense(s, "hidden2", h, hidden))
	free := nn.Dense(s, "out", h, 1)

	// The gate and its slope are zero at first, so any weights meet the initial conditions.
	gate := array.Square(array.Tanh(phase))
	return array.Add(1, array.Mul(gate, free))
}

// loss is the mean square of the equation's left side, divided by ω².
func (o oscillator) loss(s *graph.Scope, in ...*G.Node) G.Nodes {
	t := in[0]
	u := o.network(s, t)
	velocity := array.Grad(u, t) // Each u depends only on its own t, so this is u′ at each.
	acceleration := array.Grad(velocity, t)

	inertia := array.Div(acceleration, o.omega*o.omega)
	friction := array.Mul(2*o.zeta/o.omega, velocity)
	residual := array.Add(array.Add(inertia, friction), u)
	return G.Nodes{array.Mean(array.Square(residual))}
}

func run(ctx context.Context, c config, stdout io.Writer) error {
	if !(c.omega > 0 && 0 <= c.zeta && c.zeta < 1) {
		return errors.New("the exact solution is that of an underdamped oscillator: make -omega positive, and -zeta at least 0 and below 1")
	}
	if c.steps < 1 {
		return fmt.Errorf("-steps is %d: make it at least 1", c.steps)
	}
	if err := os.MkdirAll(c.out, 0o777); err != nil {
		return err
	}
	params := graph.NewParams(graph.Float64, c.seed)
	random := rand.New(rand.NewPCG(c.seed, 0))
	loop := optim.NewLoop(graph.Compile(params, c.loss), optim.Adam{Rate: optim.Cosine(1e-2, 1e-5, c.steps)})
	progress := example.NewProgress(c.steps, "training loss")
	progress.LogScale = true

	// Ctrl-C is heeded between steps, which are short, so that the pictures are still drawn.
	steady := context.WithoutCancel(ctx)
	for loop.Steps() < c.steps && ctx.Err() == nil {
		loss, err := loop.Step(steady, randomTimes(random))
		if err != nil {
			return err
		}
		progress.Record(loop.Steps(), loss)
	}

	solution := graph.Compile(params, func(s *graph.Scope, in ...*G.Node) G.Nodes { return G.Nodes{c.network(s, in[0])} })
	times := floats.Span(make([]float64, shown), 0, 1)
	out, err := solution.Call(steady, column(times))
	if err != nil {
		return err
	}
	figure := c.compare(times, out[0].Float64s())
	fmt.Fprintln(stdout, figure.Subtitle)
	return errors.Join(
		figure.Save(filepath.Join(c.out, "solution.png")),
		progress.Draw(filepath.Join(c.out, "loss.png"), "Mean square residual of the equation"),
	)
}

// randomTimes returns one time from each of several equal intervals, which leaves no wide gaps.
func randomTimes(random *rand.Rand) *tensor.Dense {
	times := make([]float64, batchSize)
	for i := range times {
		times[i] = (float64(i) + random.Float64()) / batchSize
	}
	return column(times)
}

func column(values []float64) *tensor.Dense {
	return tensor.New(tensor.WithShape(len(values), 1), tensor.WithBacking(values))
}

// compare draws the network's u over the exact solution, and their difference beside that.
func (o oscillator) compare(times, u []float64) chart.Figure {
	exact := chart.Series{Name: "exact solution", Color: chart.Sky}
	learnt := chart.Series{Name: "network", Style: chart.Dashed, Color: chart.Black, X: times, Y: u}
	difference := chart.Series{Color: chart.Red}
	for i, t := range times {
		exact.Add(t, o.exact(t))
		difference.Add(t, u[i]-o.exact(t))
	}
	time := chart.Axis{Label: "t"}
	return chart.Figure{
		Title:    fmt.Sprintf("A damped oscillator with ω = %g and ζ = %g", o.omega, o.zeta),
		Subtitle: fmt.Sprintf("The largest error is %.2g", floats.Norm(difference.Y, math.Inf(1))),
		Panels: []chart.Panel{
			{Title: "Solution", X: time, Y: chart.Axis{Label: "u"}, Series: []chart.Series{exact, learnt}},
			{Title: "Error", X: time, Y: chart.Axis{Label: "network − exact"}, Series: []chart.Series{difference}},
		},
	}
}
