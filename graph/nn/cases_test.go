package nn_test

import (
	"math"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/nn"
)

// These cases have twins in testdata/pytorch.py.

const idCount = 5

type (
	layer   func(s *graph.Scope, x *G.Node) *G.Node
	lossOf  func(s *graph.Scope, x *G.Node) (prediction, loss *G.Node)
	numbers func(count int, phase float64) []float64
)

// A testCase applies a layer and a loss to rows of the given shape.
type testCase struct {
	name       string
	shape      []int
	targets    int
	layer      layer
	loss       lossOf  // MSE by default
	x, y       numbers // scattered by default
	predicting bool
	pools      bool // the loss is not a sum over the rows
}

func plain(f func(*G.Node) *G.Node) layer {
	return func(_ *graph.Scope, x *G.Node) *G.Node { return f(x) }
}

func named(f func(*graph.Scope, string, *G.Node) *G.Node) layer {
	return func(s *graph.Scope, x *G.Node) *G.Node { return f(s, "layer", x) }
}

func sized(f func(*graph.Scope, string, *G.Node, int) *G.Node, size int) layer {
	return func(s *graph.Scope, x *G.Node) *G.Node { return f(s, "layer", x, size) }
}

func with[T any](f func(*G.Node, T) *G.Node, argument T) layer {
	return func(_ *graph.Scope, x *G.Node) *G.Node { return f(x, argument) }
}

func same(_ *graph.Scope, x *G.Node) *G.Node { return x }

func convolution(f func(*graph.Scope, string, *G.Node, int, nn.Window) *G.Node, channels int, w nn.Window) layer {
	return func(s *graph.Scope, x *G.Node) *G.Node { return f(s, "layer", x, channels, w) }
}

func attention(o nn.AttentionOptions) layer {
	return func(s *graph.Scope, x *G.Node) *G.Node { return nn.AttentionWith(s, "layer", x, o) }
}

// padded takes a step for padding unless the first of its features is less than 0.85 in X.
func padded(causal bool) layer {
	return func(s *graph.Scope, x *G.Node) *G.Node {
		keep := array.Less(array.Select(nn.Reshape(s.X, x.Shape()...), 2, 0), 0.85)
		return nn.AttentionWith(s, "layer", x, nn.AttentionOptions{Heads: 2, Causal: causal, Keep: keep})
	}
}

func ignoring(label int) lossOf {
	return func(s *graph.Scope, x *G.Node) (prediction, loss *G.Node) {
		return nn.CrossEntropyIgnoring(s, x, label)
	}
}

func cases() []testCase {
	row, image := []int{4}, []int{2, 4, 5}
	return []testCase{
		{name: "Dense", shape: row, targets: 3, layer: sized(nn.Dense, 3)},
		{name: "Dense of sequences", shape: []int{2, 3}, targets: 6, layer: sized(nn.Dense, 3)},
		{name: "ReLU", shape: row, targets: 4, layer: plain(nn.ReLU)},
		{name: "LeakyReLU", shape: row, targets: 4, layer: with(nn.LeakyReLU, 0.1)},
		{name: "Sigmoid", shape: row, targets: 4, layer: plain(nn.Sigmoid)},
		{name: "Tanh", shape: row, targets: 4, layer: plain(nn.Tanh)},
		{name: "SiLU", shape: row, targets: 4, layer: plain(nn.SiLU)},
		{name: "GELU", shape: row, targets: 4, layer: plain(nn.GELU)},
		{name: "Softmax", shape: []int{2, 3}, targets: 6, layer: plain(nn.Softmax)},
		{name: "LogSoftmax", shape: []int{2, 3}, targets: 6, layer: plain(nn.LogSoftmax)},
		{name: "Conv", shape: image, targets: 60, layer: func(s *graph.Scope, x *G.Node) *G.Node { return nn.Conv(s, "layer", x, 3, 3) }},
		{name: "ConvWindow", shape: image, targets: 27, layer: func(s *graph.Scope, x *G.Node) *G.Node {
			return nn.ConvWindow(s, "layer", x, 3, nn.Window{Size: 2, Stride: 2, Pad: 1})
		}},
		{name: "MaxPool", shape: image, targets: 8, layer: with(nn.MaxPool, 2)},
		{name: "MeanPool", shape: image, targets: 8, layer: with(nn.MeanPool, 2)},
		{name: "LayerNorm", shape: []int{2, 4}, targets: 8, layer: named(nn.LayerNorm)},
		{name: "BatchNorm", shape: row, targets: 4, layer: named(nn.BatchNorm)},
		{name: "BatchNorm when predicting", shape: row, targets: 4, layer: named(nn.BatchNorm), predicting: true},
		{name: "BatchNorm of images", shape: []int{2, 2, 3}, targets: 12, layer: named(nn.BatchNorm)},
		{name: "Embedding", shape: row, targets: 8, x: ids, layer: func(s *graph.Scope, x *G.Node) *G.Node {
			return nn.Embedding(s, "layer", x, idCount, 2)
		}},
		{name: "Positions", shape: []int{3, 2}, targets: 6, layer: named(nn.Positions)},
		{name: "Step", shape: []int{3, 2}, targets: 2, layer: with(nn.Step, -1)},
		{name: "Concat", shape: []int{3, 4}, targets: 21, layer: plain(func(x *G.Node) *G.Node {
			return nn.Concat(2, nn.Slice(x, 2, 1, 3), nn.Tanh(x), nn.Slice(x, 2, 0, 1))
		})},
		{name: "LSTM", shape: []int{4, 2}, targets: 12, layer: sized(nn.LSTM, 3)},
		{name: "Attention", shape: []int{3, 4}, targets: 12, layer: sized(nn.Attention, 2)},
		{name: "CausalAttention", shape: []int{3, 4}, targets: 12, layer: sized(nn.CausalAttention, 2)},
		{name: "Attention with Rotary", shape: []int{3, 4}, targets: 12, layer: attention(nn.AttentionOptions{Heads: 1, Causal: true, Rotary: true, NoBias: true})},
		{name: "Attention with padding", shape: []int{3, 4}, targets: 12, layer: padded(false)},
		{name: "CausalAttention with padding", shape: []int{3, 4}, targets: 12, layer: padded(true)},
		{name: "Rotary", shape: []int{3, 6}, targets: 18, layer: plain(nn.Rotary)},
		{name: "PositionsUpTo", shape: []int{3, 2}, targets: 6, layer: sized(nn.PositionsUpTo, 5)},
		{name: "GRU", shape: []int{4, 2}, targets: 12, layer: sized(nn.GRU, 3)},
		{name: "Unembed", shape: row, targets: 4 * idCount, x: ids, layer: func(s *graph.Scope, x *G.Node) *G.Node {
			return nn.Unembed(s, "layer", nn.Tanh(nn.Embedding(s, "layer", x, idCount, 2)))
		}},
		{name: "Linear", shape: row, targets: 3, layer: sized(nn.Linear, 3)},
		{name: "ExactGELU", shape: row, targets: 4, layer: plain(nn.ExactGELU)},
		{name: "RMSNorm", shape: []int{2, 4}, targets: 8, layer: named(nn.RMSNorm)},
		{name: "LayerNormWith", shape: []int{2, 4}, targets: 8, layer: func(s *graph.Scope, x *G.Node) *G.Node {
			return nn.LayerNormWith(s, "layer", x, nn.NormOptions{Epsilon: 0.1, NoBias: true})
		}},
		{name: "Conv in groups", shape: []int{4, 3, 2}, targets: 12, layer: convolution(nn.ConvWindow, 6, nn.Window{Size: 2, Groups: 2, NoBias: true})},
		{name: "ConvTranspose", shape: []int{2, 2, 3}, targets: 72, layer: convolution(nn.ConvTranspose, 3, nn.Window{Size: 3, Stride: 2, Pad: 1, OutputPad: 1})},
		{name: "ConvTranspose in groups", shape: []int{4, 1, 2}, targets: 36, layer: convolution(nn.ConvTranspose, 6, nn.Window{Size: 2, Groups: 2, NoBias: true})},
		{name: "MAE", shape: row, targets: 1, loss: nn.MAE, layer: func(s *graph.Scope, x *G.Node) *G.Node {
			return nn.Tanh(nn.Dense(s, "layer", x, 1))
		}},
		{name: "Huber", shape: row, targets: 4, layer: same, loss: func(s *graph.Scope, x *G.Node) (prediction, loss *G.Node) {
			return nn.Huber(s, x, 0.5)
		}},
		{name: "CrossEntropy", shape: []int{idCount}, targets: 1, layer: same, loss: nn.CrossEntropy, y: ids},
		{name: "CrossEntropy of sequences", shape: []int{2, idCount}, targets: 2, layer: same, loss: nn.CrossEntropy, y: ids},
		{name: "BinaryCrossEntropy", shape: []int{2}, targets: 2, layer: same, loss: nn.BinaryCrossEntropy, y: shares},
		{name: "CrossEntropyIgnoring", shape: []int{2, idCount}, targets: 2, layer: same, loss: ignoring(-100), y: someIgnored, pools: true},
		{name: "CrossEntropyIgnoring a class", shape: []int{2, idCount}, targets: 2, layer: same, loss: ignoring(4), y: ids, pools: true},
		{name: "SoftCrossEntropy", shape: []int{2, 3}, targets: 6, layer: same, loss: nn.SoftCrossEntropy, y: shares},
	}
}

// model scales X by a parameter first, so that the gradient in the layer's input shows.
func (c testCase) model() graph.Model {
	return graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		x := s.X
		if c.x == nil {
			x = G.Must(G.BroadcastHadamardProd(x, s.Gain("scale", x.Shape()[1]), nil, []byte{0}))
		}
		if len(c.shape) == 3 {
			x = nn.Image(x, c.shape[0], c.shape[1], c.shape[2])
		} else {
			x = nn.Reshape(x, append([]int{-1}, c.shape...)...)
		}
		if c.loss == nil {
			return nn.MSE(s, c.layer(s, x))
		}
		return c.loss(s, c.layer(s, x))
	}}
}

func (c testCase) data(rows int) graph.Data {
	return graph.Data{X: matrix(c.x, 1, rows, tensor.Shape(c.shape).TotalSize()), Y: matrix(c.y, 2, rows, c.targets), Training: !c.predicting}
}

// graph returns the case's model on d, with scattered weights and state.
func (c testCase) graph(t *testing.T, d graph.Data) *graph.Graph {
	t.Helper()
	g := build(t, c.model(), d)
	state := scattered(len(g.State()), 5)
	for i := range state {
		state[i] += 1.5
	}
	check(t, g.SetWeights(scattered(g.Size(), 3)))
	check(t, g.SetState(state))
	return g
}

func matrix(fill numbers, phase float64, rows, cols int) *tensor.Dense {
	if fill == nil {
		fill = scattered
	}
	return tensor.New(tensor.WithShape(rows, cols), tensor.WithBacking(fill(rows*cols, phase)))
}

func scattered(count int, phase float64) []float64 {
	x := make([]float64, count)
	for i := range x {
		x[i] = math.Sin(0.7*float64(i*i) + phase)
	}
	return x
}

func shares(count int, phase float64) []float64 {
	x := scattered(count, phase)
	for i := range x {
		x[i] = math.Abs(x[i])
	}
	return x
}

func ids(count int, phase float64) []float64 {
	x := shares(count, phase)
	for i := range x {
		x[i] = math.Floor(x[i] * idCount)
	}
	return x
}

func someIgnored(count int, phase float64) []float64 {
	x := ids(count, phase)
	for i := 1; i < count; i += 3 {
		x[i] = -100
	}
	return x
}

func build(t testing.TB, m graph.Model, d graph.Data) *graph.Graph {
	t.Helper()
	g, err := graph.New(m, d)
	check(t, err)
	t.Cleanup(func() { g.Close() })
	return g
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
