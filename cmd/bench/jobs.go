package main

import (
	"bufio"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

// jobs returns the benchmarks of whole library calls.
func (b *bench) jobs() []benchmark {
	all := []benchmark{{"compressed sweep, 1000×101, 64 rates × 5000 steps", func() (row, error) {
		return b.job("sweep", linear(1000, 101), b.sweep)
	}}}
	for _, p := range []problem{linear(1000, 101), linear(16512, 9), linear(500_000, 101), linear(5000, 1000), linear(100, 3000), linear(2_000_000, 3)} {
		all = append(all, benchmark{"exact solve, " + strings.TrimPrefix(p.String(), "linear "), func() (row, error) { return b.job("solve", p, b.solve) }})
	}
	for _, p := range []problem{linear(1000, 101), mlp(graph.Tanh, 1000, 8, 64, 32)} {
		all = append(all, benchmark{"compile, " + p.String(), func() (row, error) { return b.job("compile", p, compile) }})
	}
	return append(all, benchmark{"read a 200 MB CSV, 1000000×21", b.read})
}

func (b *bench) job(kind string, p problem, ours func(problem, *datasets.Set) (check float64, err error)) (r row, err error) {
	set := p.data()
	if r.ours, err = timed(func() (float64, error) { return ours(p, set) }); err != nil {
		return r, err
	}
	g, err := p.graph(set)
	if err == nil {
		r.peers, err = b.peers(kind, p, set, g.Weights)
	}
	return r, err
}

func (b *bench) sweep(p problem, set *datasets.Set) (totalLoss float64, err error) {
	s := p.settings()
	s.Rate, s.Steps, s.NoCompress = 0, 5000, false
	sweep, err := train.Sweep(b, p.model, set, nil, floats.LogSpan(make([]float64, 64), 1e-5, 1e-2), s)
	if err != nil {
		return 0, err
	}
	for _, run := range sweep.Runs {
		totalLoss += run.Train.Loss
	}
	return totalLoss, nil
}

// solve does more than the peers do: it also refines the weights in extra
// precision, and finds the dependent columns and the standard errors.
func (b *bench) solve(p problem, set *datasets.Set) (length float64, err error) {
	run, err := train.Fit(b, p.model, set, nil, train.Settings{Method: train.Exact, NoStandardize: true, NoIntercept: true})
	if err != nil {
		return 0, err
	}
	for _, w := range run.Weights {
		length += w.Value * w.Value
	}
	return length, nil
}

// compile goes from the model's function to its first gradient.
func compile(p problem, set *datasets.Set) (loss float64, err error) {
	g, err := p.graph(set)
	if err != nil {
		return 0, err
	}
	defer g.Close()
	return g.Backward()
}

func (b *bench) read() (r row, err error) {
	path, err := b.largeFile()
	if err != nil {
		return r, err
	}
	r.ours, err = timed(func() (float64, error) {
		file, err := os.Open(path)
		if err != nil {
			return 0, err
		}
		defer file.Close()
		set, _, err := table.Read(b, file, table.Options{})
		if err != nil {
			return 0, err
		}
		return floats.Sum(set.Y.Float64s()), nil
	})
	if err == nil {
		r.peers, err = b.ask(map[string]any{"kind": "read", "path": path})
	}
	return r, err
}

// largeFile writes, once, a million rows of 21 numbers with six decimals.
func (b *bench) largeFile() (path string, err error) {
	path = filepath.Join(b.dir, "large.csv")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	set, w := linear(1_000_000, 20).data(), bufio.NewWriter(file)
	line := []byte(strings.Join(set.Features(), ",") + ",y\n")
	for i, row := range slices.Collect(slices.Chunk(set.X.Float64s(), 20)) {
		for _, x := range row {
			line = append(strconv.AppendFloat(line, x, 'f', 6, 64), ',')
		}
		_, _ = w.Write(append(strconv.AppendFloat(line, set.Y.Float64s()[i], 'f', 6, 64), '\n')) // Flush reports a failure
		line = line[:0]
	}
	return path, cmp.Or(w.Flush(), file.Close())
}
