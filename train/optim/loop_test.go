package optim_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets/batch"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic/memtest"
	"github.com/descent/descent/graph/nn"
	"github.com/descent/descent/train/optim"
)

func TestEachTensorGoesToTheFirstOptimiserThatTakesIt(t *testing.T) {
	type all = []optim.Optimizer
	names := []string{"head.W", "head.b", "body/0/W", "body[1].W"}
	slow, fast := optim.SGD{Rate: optim.Constant(1)}, optim.SGD{Rate: optim.Constant(2)}
	isHead := func(t *graph.Tensor) bool { return t.Name[0] == 'h' }
	for name, c := range map[string]struct {
		optimizers all
		rates      []float64 // of each of the names
		refusal    string
	}{
		"the rest is frozen":      {all{optim.Only(fast, "head.*")}, []float64{2, 2, 0, 0}, ""},
		"the first wins":          {all{optim.Only(fast, "head.b"), slow, fast}, []float64{1, 2, 1, 1}, ""},
		"any of the patterns":     {all{optim.Only(fast, "head.b", "*.W")}, []float64{2, 2, 0, 2}, ""},
		"Where":                   {all{optim.Where(fast, isHead), slow}, []float64{2, 2, 1, 1}, ""},
		"Where and Only":          {all{optim.Where(optim.Only(fast, "*.W"), isHead)}, []float64{2, 0, 0, 0}, ""},
		"Freeze":                  {all{optim.Only(fast, "head.b"), optim.Freeze("head.*"), slow}, []float64{0, 2, 1, 1}, ""},
		"a star spans slashes":    {all{optim.Freeze("body*"), slow}, []float64{1, 1, 0, 0}, ""},
		"stars in the middle":     {all{optim.Only(slow, "b*d*W")}, []float64{0, 0, 1, 1}, ""},
		"brackets are plain text": {all{optim.Only(slow, "body[1].*")}, []float64{0, 0, 0, 1}, ""},
		"a misspelt pattern":      {all{optim.Only(fast, "head.*", "haed.*"), slow}, nil, `"haed.*" matches no tensor: the names are head.W`},
		"a misspelt Freeze":       {all{optim.Freeze("head"), slow}, nil, `"head" matches no tensor`},
		"a dot is plain text":     {all{optim.Freeze("body.0.W"), slow}, nil, "matches no tensor"},
		"the only pattern":        {all{optim.Only(slow, "tail.*")}, nil, "check the names"},
		"all is frozen":           {all{optim.Freeze("*"), slow}, nil, "no parameter that is trained"},
		"no optimiser":            {nil, nil, "no parameter that is trained"},
	} {
		t.Run(name, func(t *testing.T) {
			params := graph.NewParams(graph.Float64, 1)
			_, err := optim.NewLoop(bowl(params, names...), c.optimizers...).Step(t.Context(), dense([]float64{0, 0}, 2))
			if c.rates == nil {
				refused(t, err, c.refusal)
				c.rates = make([]float64, len(names))
			} else {
				must(t, err)
			}
			for i, name := range names {
				near(t, name, 0, params.Find(name).Numbers()[0], 1-c.rates[i])
			}
		})
	}
}

func TestAFailedStepLeavesTheRunOnItsCourse(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	good, withNaN, withBadID := examples(8), examples(8), examples(8)
	withNaN[1].Float64s()[3], withBadID[0].Ints()[3] = math.NaN(), 20
	train := func(between func(*optim.Loop)) map[string][]float64 {
		params := graph.NewParams(graph.Float64, 1)
		loop := loopOn(network(params, 4))
		for range 4 {
			between(loop)
			ok(loop.Step(t.Context(), good...))
		}
		near(t, "the count of steps", 0, loop.Steps(), 4)
		return numbersOf(params)
	}
	want := train(func(*optim.Loop) {})
	for name, between := range map[string]func(*optim.Loop){
		"NaN": func(l *optim.Loop) {
			if loss, err := l.Step(t.Context(), withNaN...); !errors.Is(err, optim.ErrNotFinite) || !math.IsNaN(loss) {
				t.Errorf("NaN gives %v and %v", loss, err)
			}
		},
		"a cancelled context": func(l *optim.Loop) {
			if _, err := l.Step(cancelled, good...); !errors.Is(err, context.Canceled) {
				t.Errorf("a cancelled context gives %v", err)
			}
		},
		"an id past the table": func(l *optim.Loop) {
			_, err := l.Step(t.Context(), withBadID...)
			refused(t, err, "from 0 to 19")
		},
		"a negative Clip": func(l *optim.Loop) {
			l.Clip = -l.Clip
			_, err := l.Step(t.Context(), good...)
			refused(t, err, "make it positive")
			l.Clip = -l.Clip
		},
		"Peek": func(l *optim.Loop) { ok(l.Peek(t.Context(), good, func(graph.Slope) {})) },
	} {
		near(t, name, 0, train(between), want)
	}
}

func TestClippingNoticesAGradientThatIsNotFinite(t *testing.T) {
	params := graph.NewParams(graph.Float32, 1)
	loop := optim.NewLoop(graph.Compile(params, func(s *graph.Scope, _ ...*G.Node) G.Nodes {
		return G.Nodes{array.Sum(array.Sqrt(s.Param("w", 2)))}
	}), optim.Adam{})
	loop.Clip = 1
	if loss, err := loop.Step(t.Context()); loss != 0 || !errors.Is(err, optim.ErrNotFinite) {
		t.Errorf("the root of zero gives %v and %v", loss, err)
	}
	near(t, "the weights", 0, params.Find("w").Numbers(), []float64{0, 0})
}

func TestTrainEndsWithTheBatchesOrAnError(t *testing.T) {
	in := examples(10)
	loop := loopOn(network(graph.NewParams(graph.Float64, 1), 4))
	var rows []int
	for loss, err := range loop.Train(t.Context(), batch.InOrder(4, in...)) {
		near(t, "the first output", 0, loop.Output(0), []float64{ok(loss, err)})
		rows = append(rows, len(loop.Output(1)))
	}
	near(t, "the rows of each batch", 0, rows, []int{4, 4, 2})

	in[1].Float64s()[5] = math.Inf(1)
	var failed []bool
	for _, err := range loop.Train(t.Context(), batch.InOrder(4, in...)) {
		failed = append(failed, errors.Is(err, optim.ErrNotFinite))
	}
	near(t, "the steps that failed", 0, failed, []bool{false, true})
}

// Plain descent moves a row that no batch uses by nothing, so there Sparse must change nothing.
func TestSparseDescentIsDenseDescent(t *testing.T) {
	for name, lookUp := range map[string]func(s *graph.Scope, ids *G.Node) *G.Node{
		"sequences":  func(s *graph.Scope, ids *G.Node) *G.Node { return nn.Embedding(s, "table", ids, 6, 4) },
		"one column": func(s *graph.Scope, ids *G.Node) *G.Node { return nn.Embedding(s, "table", ids, 6, 1) },
		"a vector":   func(s *graph.Scope, ids *G.Node) *G.Node { return array.Gather(s.RandomParam("table", 6), 0, ids) },
		"one id": func(s *graph.Scope, ids *G.Node) *G.Node {
			return array.Gather(s.RandomParam("table", 6, 4), 0, array.Max(ids))
		},
		"a bag": func(s *graph.Scope, ids *G.Node) *G.Node { return array.Mean(nn.Embedding(s, "table", ids, 6, 4), 1) },
		"transposed": func(s *graph.Scope, ids *G.Node) *G.Node {
			return array.CumSum(array.Transpose(nn.Embedding(s, "table", array.Transpose(ids, 1, 0), 6, 4), 2, 0, 1), 1)
		},
	} {
		train := func(o optim.Optimizer) map[string][]float64 {
			params := graph.NewParams(graph.Float64, 1)
			loop := optim.NewLoop(graph.Compile(params, func(s *graph.Scope, in ...*G.Node) G.Nodes {
				return G.Nodes{array.Sum(array.Sin(lookUp(s, in[0])))}
			}), o)
			ok(loop.Step(t.Context(), dense([]int{0, 3, 3, 1, 0, 3}, 2, 3)))
			ok(loop.Step(t.Context(), dense([]int{4, 2, 2, 1, 5, 3, 0, 0}, 4, 2)))
			return numbersOf(params)
		}
		sgd := optim.SGD{Rate: optim.Constant(0.1)}
		t.Run(name, func(t *testing.T) { near(t, "the table", 1e-14, train(optim.Sparse(sgd)), train(sgd)) })
	}
}

func TestLargeTensorsMoveAlikeOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	adam := optim.Solver{New: func(rate float64) G.Solver { return G.NewAdamSolver(G.WithLearnRate(rate)) }}
	for _, dtype := range []tensor.Dtype{graph.Float32, graph.Float64} {
		var want []float64
		for _, cores := range []int{1, 2, 5} {
			runtime.GOMAXPROCS(cores)
			params := graph.NewParams(dtype, 1)
			loop := optim.NewLoop(bowl(params, "a", "b", "c"), optim.Only(optim.AdamW{}, "a"), optim.Only(adam, "b"), optim.SGD{Momentum: 0.9})
			loop.Clip = 1
			for step := range 3 {
				ok(loop.Step(t.Context(), wavy(float64(step), 70_001)))
			}
			all := numbersOf(params)
			got := slices.Concat(all["a"], all["b"], all["c"])
			if cores == 1 {
				want = got
			}
			if !slices.Equal(got, want) || slices.Contains(all["a"], 1) {
				t.Errorf("in %v, %d cores give other weights than one, or leave some out", dtype, cores)
			}
		}
	}
}

func TestAWarmStepAllocatesNothing(t *testing.T) {
	for _, dtype := range []tensor.Dtype{graph.Float32, graph.Float64} {
		for name, c := range map[string]struct {
			loop *optim.Loop
			in   []*tensor.Dense
		}{
			"a network":      {loopOn(network(graph.NewParams(dtype, 1), 4)), examples(8)},
			"a large tensor": {optim.NewLoop(bowl(graph.NewParams(dtype, 1), "w"), optim.AdamW{}), []*tensor.Dense{wavy(0, 70_001)}},
		} {
			memtest.NoAllocations(t, fmt.Sprint("a step of ", name, " in ", dtype), func() { ok(c.loop.Step(t.Context(), c.in...)) })
		}
	}
}

// Every weight takes the same steps, so a call that saw half a step would see two values.
func TestCallsDuringTrainingSeeWholeSteps(t *testing.T) {
	const size, steps = 40_000, 30
	params := graph.NewParams(graph.Float32, 1)
	loop := optim.NewLoop(bowl(params, "a", "b"), optim.SGD{Rate: optim.Constant(0.1)})
	zeros := dense(make([]float32, size), size)
	ok(loop.Step(t.Context(), zeros))
	extremes := graph.Compile(params, func(s *graph.Scope, _ ...*G.Node) G.Nodes {
		return G.Nodes{array.Max(s.Param("a", size)), array.Min(s.Param("b", size))}
	})
	var callers sync.WaitGroup
	for caller := range 6 {
		callers.Go(func() {
			for i := range steps {
				out := ok(extremes.Call(t.Context(), wavy(0, 1+(caller+i)%4)))
				near(t, "the extremes", 0, out[0].Data(), out[1].Data())
			}
		})
	}
	for range steps {
		ok(loop.Step(t.Context(), zeros))
	}
	callers.Wait()
	near(t, "a weight", 1e-6, params.Find("a").Numbers()[0], math.Pow(0.9, steps+1))
}
