// Gan trains a generative adversarial network to imitate a ring of Gaussian modes.
//
//	go run ./cmd/examples/gan
//
// The generator and the discriminator live in one set of parameters. Each has a loop that
// moves only its own, so no weights are copied.
//
// At the end, or on Ctrl-C, it prints how many modes the generator covers, and writes
// points.png and loss.png to the folder that -out names.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/cmd/examples/internal/example"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/nn"
	"github.com/descent/descent/train/chart"
	"github.com/descent/descent/train/optim"
)

const (
	radius, deviation = 2, 0.1 // of the ring, and of each mode
	latent, hidden    = 8, 64
	batchSize, shown  = 128, 2000
)

type config struct {
	out          string
	modes, steps int
	seed         uint64
}

func main() {
	var c config
	flag.StringVar(&c.out, "out", "gan-out", "the `folder` to write to")
	flag.IntVar(&c.modes, "modes", 8, "the number of modes on the ring")
	flag.IntVar(&c.steps, "steps", 8000, "how many steps each network takes")
	flag.Uint64Var(&c.seed, "seed", 1, "the seed of the weights, the data and the noise")
	example.Main(func(ctx context.Context) error { return run(ctx, c, os.Stdout) })
}

func perceptron(s *graph.Scope, name string, x *G.Node, outputs int) *G.Node {
	x = nn.LeakyReLU(nn.Dense(s, name+".1", x, hidden), 0.2)
	x = nn.LeakyReLU(nn.Dense(s, name+".2", x, hidden), 0.2)
	return nn.Dense(s, name+".3", x, outputs)
}

// generate returns n points, which it makes of new noise in each call.
func generate(s *graph.Scope, n int) *G.Node {
	return perceptron(s, "generator", nn.Gaussian(s, n, latent), 2)
}

// discriminate returns the logit that each point is real. A loss may apply it more than once.
func discriminate(s *graph.Scope, points *G.Node) *G.Node {
	return s.Reusing(func() *G.Node { return perceptron(s, "discriminator", points, 1) })
}

// discriminatorLoss is the cross-entropy of telling real points from generated ones. It adds a
// gradient penalty at the latter, since a steep discriminator makes the generator drop modes.
func discriminatorLoss(s *graph.Scope, in ...*G.Node) G.Nodes {
	const penalty = 0.1
	fake := generate(s, batchSize)
	onReal, onFake := discriminate(s, in[0]), discriminate(s, fake)
	crossEntropy := array.Add(array.Softplus(array.Neg(onReal)), array.Softplus(onFake))
	steepness := array.Mean(array.Square(array.Grad(onFake, fake)))
	return G.Nodes{array.Add(array.Mean(crossEntropy), array.Mul(penalty, steepness))}
}

// generatorLoss is the non-saturating loss, which stays steep while the generator is poor.
func generatorLoss(s *graph.Scope, _ ...*G.Node) G.Nodes {
	logits := discriminate(s, generate(s, batchSize))
	return G.Nodes{array.Mean(array.Softplus(array.Neg(logits)))}
}

func run(ctx context.Context, c config, stdout io.Writer) error {
	if c.modes < 1 || c.steps < 1 {
		return errors.New("-modes and -steps must each be at least 1")
	}
	if err := os.MkdirAll(c.out, 0o777); err != nil {
		return err
	}
	params := graph.NewParams(graph.Float32, c.seed)
	random := rand.New(rand.NewPCG(c.seed, 0))
	modes := newRing(c.modes)

	// With little momentum and a falling rate, the two networks settle and do not chase each other.
	adam := optim.Adam{Rate: optim.Cosine(2e-3, 0, c.steps), Beta1: 0.5}
	discriminator := optim.NewLoop(graph.Compile(params, discriminatorLoss), optim.Only(adam, "discriminator.*"))
	generator := optim.NewLoop(graph.Compile(params, generatorLoss), optim.Only(adam, "generator.*"))
	progress := example.NewProgress(c.steps, "discriminator's loss", "generator's loss")

	// Ctrl-C is heeded between steps, which are short, so that the pictures are still drawn.
	steady := context.WithoutCancel(ctx)
	for step := 1; step <= c.steps && ctx.Err() == nil; step++ {
		dLoss, err := discriminator.Step(steady, modes.sample(random, batchSize))
		if err != nil {
			return err
		}
		gLoss, err := generator.Step(steady)
		if err != nil {
			return err
		}
		progress.Record(step, dLoss, gLoss)
	}

	sampler := graph.Compile(params, func(s *graph.Scope, _ ...*G.Node) G.Nodes { return G.Nodes{generate(s, shown)} })
	out, err := sampler.Call(steady)
	if err != nil {
		return err
	}
	covered, near := modes.coverage(out[0])
	summary := fmt.Sprintf("%d of %d modes are covered, and %.1f%% of the generated points are near one.", covered, c.modes, 100*near)
	fmt.Fprintln(stdout, summary)

	figure := chart.Figure{Title: "Real and generated points", Subtitle: summary, Square: true, Panels: []chart.Panel{
		scatter("Real", chart.Green, modes.sample(random, shown)),
		scatter("Generated", chart.Orange, out[0]),
	}}
	return errors.Join(
		figure.Save(filepath.Join(c.out, "points.png")),
		progress.Draw(filepath.Join(c.out, "loss.png"), "Losses of the two networks, which balance at ln 4 ≈ 1.39 and ln 2 ≈ 0.69"),
	)
}

// A ring holds the centres of the modes, as points of the complex plane.
type ring []complex128

func newRing(modes int) (r ring) {
	for i := range modes {
		r = append(r, cmplx.Rect(radius, 2*math.Pi*float64(i)/float64(modes)))
	}
	return r
}

// sample returns an n×2 matrix of real points.
func (r ring) sample(random *rand.Rand, n int) *tensor.Dense {
	xy := make([]float32, 0, 2*n)
	for range n {
		p := r[random.IntN(len(r))] + deviation*complex(random.NormFloat64(), random.NormFloat64())
		xy = append(xy, float32(real(p)), float32(imag(p)))
	}
	return tensor.New(tensor.WithShape(n, 2), tensor.WithBacking(xy))
}

// coverage returns how many modes have at least half their share of the points near them,
// and the share of the points that are near any. Near is within three standard deviations.
func (r ring) coverage(points *tensor.Dense) (covered int, near float64) {
	n := float64(points.Shape()[0])
	counts := make([]float64, len(r))
	for xy := range slices.Chunk(points.Float32s(), 2) {
		p := complex128(complex(xy[0], xy[1]))
		isNear := func(centre complex128) bool { return cmplx.Abs(p-centre) < 3*deviation }
		if i := slices.IndexFunc(r, isNear); i >= 0 {
			counts[i]++
		}
	}
	for _, count := range counts {
		near += count / n
		if count >= n/float64(len(r))/2 {
			covered++
		}
	}
	return covered, near
}

// scatter draws points on fixed axes, so that panels can be compared.
func scatter(title string, color chart.Color, points *tensor.Dense) chart.Panel {
	const reach = 1.4 * radius
	cloud := chart.Series{Style: chart.Cloud, Color: color}
	for xy := range slices.Chunk(points.Float32s(), 2) {
		cloud.Add(float64(xy[0]), float64(xy[1]))
	}
	return chart.Panel{
		Title:  title,
		X:      chart.Axis{Label: "x", Min: -reach, Max: reach},
		Y:      chart.Axis{Label: "y", Min: -reach, Max: reach},
		Series: []chart.Series{cloud},
	}
}
