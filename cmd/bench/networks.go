package main

import (
	"math"
	"strconv"

	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/nn"
)

const (
	networkRate  = 0.01
	networkSteps = 10 // every side must have the same loss in this step, before its update
	digits       = 10
	characters   = 65
)

// A network is a model with its starting weights, and the one batch that it steps on.
type network struct {
	model graph.Model
	data  graph.Data
	size  int // of its hidden layers, or its first channels
}

func networks() []network {
	return []network{perceptron(128, 256), convnet(64, 16), lstm(32, 128), transformer(16, 64)}
}

// otherShapes are the same networks, smaller and larger.
func otherShapes() []network {
	return []network{
		perceptron(8, 300), perceptron(500, 1000), convnet(10, 6), convnet(100, 32),
		lstm(5, 50), lstm(64, 256), transformer(3, 40), transformer(32, 128),
	}
}

func perceptron(rows, size int) network {
	var r splitMix
	n := classifier("mlp", &r, rows, size, func(s *graph.Scope) (prediction, loss *G.Node) {
		h := nn.ReLU(nn.Dense(s, "hidden", s.X, size))
		return nn.CrossEntropy(s, nn.Dense(s, "out", h, digits))
	})
	n.startLayer(&r, "hidden", 784, size)
	n.startLayer(&r, "out", size, digits)
	return n
}

func convnet(rows, size int) network {
	var r splitMix
	n := classifier("convnet", &r, rows, size, func(s *graph.Scope) (prediction, loss *G.Node) {
		h := nn.Image(s.X, 1, 28, 28)
		h = nn.MaxPool(nn.ReLU(nn.Conv(s, "conv1", h, size, 3)), 2)
		h = nn.MaxPool(nn.ReLU(nn.Conv(s, "conv2", h, 2*size, 3)), 2)
		return nn.CrossEntropy(s, nn.Dense(s, "out", nn.Flatten(h), digits))
	})
	n.startLayer(&r, "conv1", 3*3, size)
	n.startLayer(&r, "conv2", 3*3*size, 2*size)
	n.startLayer(&r, "out", 7*7*2*size, digits)
	return n
}

func lstm(rows, size int) network {
	var r splitMix
	n := language("lstm", &r, 32, rows, size, func(s *graph.Scope) (prediction, loss *G.Node) {
		h := nn.LSTM(s, "lstm", nn.Embedding(s, "embed", s.X, characters, 32), size)
		return nn.CrossEntropy(s, nn.Dense(s, "out", h, characters))
	})
	n.data.X, n.data.Y = transposed(n.data.X), transposed(n.data.Y) // the peers have time first
	n.model.Start["embed.W"] = r.floats(characters*32, 1)
	n.startLayer(&r, "lstm.input", 32, 4*size)
	n.startLayer(&r, "lstm.state", size, 4*size)
	n.startLayer(&r, "out", size, characters)
	return n
}

func transformer(rows, size int) network {
	const tokens = 64
	var r splitMix
	n := language("transformer", &r, rows, tokens, size, func(s *graph.Scope) (prediction, loss *G.Node) {
		h := nn.Positions(s, "positions", nn.Embedding(s, "embed", s.X, characters, size))
		h = nn.Add(h, nn.CausalAttention(s, "attention", nn.LayerNorm(s, "norm1", h), 4))
		up := nn.ReLU(nn.Dense(s, "up", nn.LayerNorm(s, "norm2", h), 4*size))
		h = nn.Add(h, nn.Dense(s, "down", up, size))
		return nn.CrossEntropy(s, nn.Dense(s, "out", nn.LayerNorm(s, "norm3", h), characters))
	})
	n.model.Start["embed.W"] = r.floats(characters*size, 1)
	n.model.Start["positions.W"] = r.floats(tokens*size, 1)
	n.startLayer(&r, "attention.qkv", size, 3*size)
	n.startLayer(&r, "attention.mix", size, size)
	n.startLayer(&r, "up", size, 4*size)
	n.startLayer(&r, "down", 4*size, size)
	n.startLayer(&r, "out", size, characters)
	return n
}

// classifier returns a network on random images of digits.
func classifier(name string, r *splitMix, rows, size int, build func(*graph.Scope) (_, _ *G.Node)) network {
	n := newNetwork(name, size, build, matrix(r.floats(rows*28*28, 1), rows), matrix(r.ints(rows, digits), rows))
	n.model.Classifier = true
	for digit := range digits {
		n.data.Classes = append(n.data.Classes, strconv.Itoa(digit))
	}
	return n
}

// language returns a network on random sequences of characters, with a target for each.
func language(name string, r *splitMix, rows, steps, size int, build func(*graph.Scope) (_, _ *G.Node)) network {
	return newNetwork(name, size, build, matrix(r.ints(rows*steps, characters), rows), matrix(r.ints(rows*steps, characters), rows))
}

func newNetwork(name string, size int, build func(*graph.Scope) (_, _ *G.Node), x, y *tensor.Dense) network {
	return network{
		graph.Model{Name: name, Build: build, Raw: true, Start: map[string][]float64{}},
		graph.Data{X: x, Y: y, Float32: true, Training: true},
		size,
	}
}

func (n network) startLayer(r *splitMix, name string, inputs, outputs int) {
	n.model.Start[name+".W"] = r.floats(inputs*outputs, inputs)
	n.model.Start[name+".b"] = r.floats(outputs, inputs)
}

func matrix(numbers []float64, rows int) *tensor.Dense {
	return tensor.New(tensor.WithShape(rows, len(numbers)/rows), tensor.WithBacking(numbers))
}

func transposed(m *tensor.Dense) *tensor.Dense {
	return matrix(mat.DenseCopyOf(mat.NewDense(m.Shape()[0], m.Shape()[1], m.Float64s()).T()).RawMatrix().Data, m.Shape()[1])
}

// splitMix is the generator SplitMix64, which the peers' script has too.
type splitMix uint64

func (r *splitMix) uniform() float64 {
	*r += 0x9E3779B97F4A7C15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return float64((z^z>>31)>>11) / (1 << 53)
}

// floats returns float32s within ±1/√inputs.
func (r *splitMix) floats(count, inputs int) []float64 {
	numbers := make([]float64, count)
	for i := range numbers {
		numbers[i] = float64(float32((2*r.uniform() - 1) / math.Sqrt(float64(inputs))))
	}
	return numbers
}

func (r *splitMix) ints(count, below int) []float64 {
	numbers := make([]float64, count)
	for i := range numbers {
		numbers[i] = math.Floor(r.uniform() * float64(below))
	}
	return numbers
}
