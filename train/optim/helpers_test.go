package optim_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/nn"
	"github.com/descent/descent/train/optim"
)

// ok unwraps a result that a test cannot go on without.
func ok[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("the error is %v, and does not mention %q", err, want)
	}
}

// near compares all the floats in two values. A tolerance of zero asks for every bit.
func near(t *testing.T, what string, tolerance float64, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(tolerance, tolerance)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func dense[T any](numbers []T, shape ...int) *tensor.Dense {
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(numbers))
}

// wavy returns numbers without a pattern.
func wavy(phase float64, shape ...int) *tensor.Dense {
	numbers := make([]float64, tensor.Shape(shape).TotalSize())
	for i := range numbers {
		numbers[i] = math.Sin(0.7*float64(i*i) + phase)
	}
	return dense(numbers, shape...)
}

// numbersOf returns a copy of each tensor's, by its name.
func numbersOf(params *graph.Params) map[string][]float64 {
	all := map[string][]float64{}
	for _, t := range params.Tensors() {
		all[t.Name] = t.Numbers()
	}
	return all
}

// bowl has a parameter of each name, which has the input's shape and starts at one. Its
// loss is half their squared distance from the input, so each gradient is w − x.
func bowl(params *graph.Params, names ...string) *graph.Func {
	return graph.Compile(params, func(s *graph.Scope, in ...*G.Node) G.Nodes {
		loss := s.Constant(0)
		for _, name := range names {
			w := s.ParamFrom(name, func(*rand.Rand) float64 { return 1 }, in[0].Shape()...)
			loss = array.Add(loss, array.Mul(array.Sum(array.Square(array.Sub(w, in[0]))), 0.5))
		}
		return G.Nodes{loss}
	})
}

// network has all that a step can change: weights, a table, running statistics and noise.
// Its inputs are a vector of ids and a column of targets, and it gives the loss and the predictions.
func network(params *graph.Params, width int) *graph.Func {
	return graph.Compile(params, func(s *graph.Scope, in ...*G.Node) G.Nodes {
		h := array.Mul(nn.Embedding(s, "table", in[0], 20, 3), s.RandomInput("scale", 3))
		h = nn.Dropout(s, nn.Tanh(nn.BatchNorm(s, "norm", nn.Linear(s, "hidden", h, width))), 0.25)
		prediction := array.Add(nn.Dense(s, "out", h, 1), array.Mul(nn.Gaussian(s, 1), 0.01))
		return G.Nodes{array.Mean(array.Square(array.Sub(prediction, in[1]))), prediction}
	})
}

// examples returns inputs for a network.
func examples(rows int) []*tensor.Dense {
	ids, targets := make([]int, rows), make([]float64, rows)
	for i := range ids {
		ids[i] = i * 7 % 20
		targets[i] = math.Sin(float64(ids[i]))
	}
	return []*tensor.Dense{dense(ids, rows), dense(targets, rows, 1)}
}

// loopOn returns a loop for a network, with a schedule, clipping and a sparse table.
func loopOn(f *graph.Func) *optim.Loop {
	rate := optim.WarmUp(3, optim.Cosine(0.05, 0.005, 10))
	loop := optim.NewLoop(f,
		optim.Sparse(optim.Only(optim.Adam{Rate: rate}, "table.*")),
		optim.Where(optim.AdamW{Rate: rate, Decay: 0.1}, optim.IsWeight),
		optim.SGD{Rate: rate, Momentum: 0.9},
	)
	loop.Clip = 0.5
	return loop
}

// rule makes an optimiser of a function.
type rule func(s *optim.Step) optim.Vector

func (r rule) Update(s *optim.Step) optim.Vector { return r(s) }
