package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train"
)

const (
	rate       = 1e-3
	checkSteps = 3 // every side must have the same loss after these
)

// A problem is a model and the size of its data. The peers' script knows each
// model by its name.
type problem struct {
	name       string
	model      graph.Model
	rows, cols int
	hidden     []int // of a network
}

func poisson(s *graph.Scope) (prediction, loss *G.Node) {
	z := G.Must(G.Mul(s.X, s.Param("w", s.Features())))
	rate := G.Must(G.Exp(z))
	return rate, G.Must(G.Mean(G.Must(G.Sub(rate, G.Must(G.HadamardProd(s.Y, z))))))
}

func linear(rows, cols int) problem { return problem{"linear", graph.Linear(), rows, cols, nil} }

func mlp(activation graph.Activation, rows, cols int, hidden ...int) problem {
	return problem{"mlp-" + string(activation), graph.MLP(activation, hidden...), rows, cols, hidden}
}

func problems() []problem {
	cauchy, err := formula.Model("mean(log1p((X @ w - y)**2))")
	if err != nil {
		panic(err)
	}
	return []problem{
		linear(50, 101), linear(1000, 101), linear(16512, 9), linear(500_000, 101),
		{"logistic", graph.Logistic(), 100_000, 50, nil},
		mlp(graph.Tanh, 16512, 8, 64),
		mlp(graph.ReLU, 16512, 8, 64),
		mlp(graph.ReLU, 10_000, 256, 256),

		linear(333, 7), linear(5000, 1000), linear(100, 3000), linear(2_000_000, 3),
		{"softmax", graph.Softmax(), 20_000, 50, nil},
		{"huber", graph.Huber(1), 16512, 9, nil},
		mlp(graph.Tanh, 16512, 8, 64, 32),
		{"formula", cauchy, 16512, 9, nil},
		{"poisson", graph.Model{Build: poisson}, 50_000, 20, nil},
	}
}

func (p problem) String() string {
	if p.hidden != nil {
		return fmt.Sprintf("%s %d×%d, hidden %v", p.name, p.rows, p.cols, p.hidden)
	}
	return fmt.Sprintf("%s %d×%d", p.name, p.rows, p.cols)
}

// data returns normal features and a noisy linear target, made to suit the model.
func (p problem) data() *datasets.Set {
	r := rand.New(rand.NewPCG(1, 1))
	x, y := make([]float64, p.rows*p.cols), make([]float64, p.rows)
	for i := range y {
		z := r.NormFloat64()
		for j := range p.cols {
			x[i*p.cols+j] = r.NormFloat64()
			z += x[i*p.cols+j] * float64(j%3-1) / math.Sqrt(float64(p.cols))
		}
		if y[i] = z; p.name == "logistic" || p.name == "softmax" || p.name == "poisson" {
			top := map[bool]float64{true: 1, false: 9}[p.name == "logistic"]
			y[i] = max(0, min(top, math.Round(top/2+2*z)))
		}
	}
	set, err := datasets.New(x, y)
	if err != nil {
		panic(err)
	}
	return set
}

// settings take plain steps on the data as it is. Only a network has an intercept.
func (p problem) settings() train.Settings {
	return train.Settings{
		Rate: rate, Tol: train.None, NoCompress: true, NoHistory: true,
		NoStandardize: true, NoIntercept: p.hidden == nil,
	}
}

func (b *bench) steps() (all []benchmark) {
	for _, p := range problems() {
		all = append(all, benchmark{"step, " + p.String(), func() (row, error) { return b.step(p, p.settings()) }})
	}
	for _, p := range []problem{linear(1000, 101), linear(16512, 9)} {
		compressed := p.settings()
		compressed.NoCompress = false
		all = append(all, benchmark{"compressed step, " + p.String(), func() (row, error) { return b.step(p, compressed) }})
	}
	return all
}

func (b *bench) step(p problem, s train.Settings) (r row, err error) {
	set := p.data()
	if r.ours, err = b.ourStep(p, set, s); err != nil {
		return r, err
	}
	g, err := p.graph(set)
	if err != nil {
		return r, err
	}
	if r.peers, err = b.peers("step", p, set, g.Weights); err != nil {
		return r, err
	}
	tape, err := tapeStep(g)
	r.tape = &tape
	return r, err
}

func (p problem) graph(set *datasets.Set) (*graph.Graph, error) {
	data, err := train.Data(p.model, set, p.settings())
	if err != nil {
		return nil, err
	}
	return graph.New(p.model, data)
}

func (b *bench) ourStep(p problem, set *datasets.Set, s train.Settings) (timing, error) {
	return perStep(func(steps int) (timing, error) {
		s.Steps = steps
		run, err := train.Fit(b, p.model, set, nil, s)
		if err != nil {
			return timing{}, err
		}
		if run.Steps != steps {
			return timing{}, fmt.Errorf("the run ended early: %s", run.Advice)
		}
		return timing{run.StepTime.Seconds(), run.Train.Loss}, nil
	})
}

// tapeStep runs the same graph on gorgonia's own machine.
func tapeStep(g *graph.Graph) (timing, error) {
	if _, err := g.Derivatives(); err != nil {
		return timing{}, err
	}
	var loss G.Value
	G.Read(g.Loss, &loss)
	vm, solver := G.NewTapeMachine(g.Loss.Graph(), G.BindDualValues(g.Params...)), G.NewVanillaSolver(G.WithLearnRate(rate))
	defer vm.Close()
	if err := vm.RunAll(); err != nil {
		return timing{}, err
	}
	return perStep(func(steps int) (timing, error) {
		start := time.Now()
		for range steps {
			vm.Reset()
			if err := cmp.Or(solver.Step(G.NodesToValueGrads(g.Params)), vm.RunAll()); err != nil {
				return timing{}, err
			}
		}
		return timing{time.Since(start).Seconds(), loss.Data().(float64)}, nil
	})
}

// perStep checks a short run, and then times runs of about 0.2 s.
func perStep(run func(steps int) (timing, error)) (timing, error) {
	first, err := run(checkSteps)
	steps, trial := checkSteps, first
	for err == nil && trial.Seconds < 0.02 {
		steps *= 8
		trial, err = run(steps)
	}
	if err != nil {
		return timing{}, err
	}
	steps = max(1, int(0.2/trial.Seconds*float64(steps)))
	t, err := median(func() (timing, error) { return run(steps) })
	return timing{t.Seconds / float64(steps), first.Check}, err
}
