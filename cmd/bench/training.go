package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets/safetensors"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/nn"
	"github.com/descent/descent/train/optim"
)

// A recipe is a well-known network with its own optimiser. training.py has the same ones in PyTorch.
type recipe struct {
	name, kind string
	sizes      []int // that training.py needs
	batch      func(*rand.Rand) []*tensor.Dense
	loss       func(s *graph.Scope, dropout float64, in ...*G.Node) *G.Node
	optimizers []optim.Optimizer
	clip       float64
}

func recipes() []recipe {
	return []recipe{
		gpt(4, 128, 64, 12), mnist(64), resnet(16, 64), factorisation(160_000, 60_000, 64, 1024),
		// Nothing was tuned to these.
		gpt(2, 192, 100, 5), mnist(20), resnet(24, 10), factorisation(30_000, 500_000, 24, 5000),
	}
}

func normal(random *rand.Rand, shape ...int) *tensor.Dense {
	numbers := make([]float32, tensor.Shape(shape).TotalSize())
	for i := range numbers {
		numbers[i] = float32(random.NormFloat64())
	}
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(numbers))
}

func ids(random *rand.Rand, below int, shape ...int) *tensor.Dense {
	numbers := make([]int64, tensor.Shape(shape).TotalSize())
	for i := range numbers {
		numbers[i] = random.Int64N(int64(below))
	}
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(numbers))
}

func crossEntropy(s *graph.Scope, logits, targets *G.Node) *G.Node {
	s.Y = targets
	_, loss := nn.CrossEntropy(s, logits)
	return loss
}

// gpt is nanoGPT's recipe for characters on a processor.
func gpt(blocks, width, context, rows int) recipe {
	const letters, heads = 65, 4
	adam := optim.Adam{Beta2: 0.99}
	return recipe{
		name: fmt.Sprintf("GPT, %d blocks of %d, batch %d×%d, AdamW", blocks, width, rows, context), kind: "gpt", sizes: []int{blocks, width, context},
		batch: func(r *rand.Rand) []*tensor.Dense {
			return []*tensor.Dense{ids(r, letters, rows, context), ids(r, letters, rows, context)}
		},
		loss: func(s *graph.Scope, _ float64, in ...*G.Node) *G.Node {
			norm := func(name string, h *G.Node) *G.Node {
				return nn.LayerNormWith(s, name, h, nn.NormOptions{NoBias: true})
			}
			h := nn.Positions(s, "positions", nn.Embedding(s, "letters", in[0], letters, width))
			for i := range blocks {
				name := fmt.Sprintf("blocks.%d.", i)
				h = nn.Add(h, nn.AttentionWith(s, name+"attention", norm(name+"norm1", h), nn.AttentionOptions{Heads: heads, Causal: true, NoBias: true}))
				h = nn.Add(h, nn.Linear(s, name+"down", nn.GELU(nn.Linear(s, name+"up", norm(name+"norm2", h), 4*width)), width))
			}
			return crossEntropy(s, nn.Unembed(s, "letters", norm("norm", h)), in[1])
		},
		optimizers: []optim.Optimizer{optim.Where(optim.AdamW{Beta2: 0.99, Decay: 0.1}, optim.IsWeight), adam}, clip: 1,
	}
}

func images(rows, side, channels int) func(*rand.Rand) []*tensor.Dense {
	return func(r *rand.Rand) []*tensor.Dense {
		return []*tensor.Dense{normal(r, rows, side, side, channels), ids(r, 10, rows)}
	}
}

// mnist is PyTorch's example for those digits.
func mnist(rows int) recipe {
	return recipe{
		name: fmt.Sprintf("MNIST convnet, batch %d, Adadelta", rows), kind: "mnist", batch: images(rows, 28, 1),
		loss: func(s *graph.Scope, dropout float64, in ...*G.Node) *G.Node {
			h := nn.ReLU(nn.ConvWindow(s, "conv1", in[0], 32, nn.Window{Size: 3}))
			h = nn.MaxPool(nn.ReLU(nn.ConvWindow(s, "conv2", h, 64, nn.Window{Size: 3})), 2)
			h = nn.ReLU(nn.Dense(s, "hidden", nn.Flatten(nn.Dropout(s, h, dropout/4)), 128))
			return crossEntropy(s, nn.Dense(s, "out", nn.Dropout(s, h, dropout/2), 10), in[1])
		},
		optimizers: []optim.Optimizer{optim.Adadelta{}},
	}
}

// resnet is ResNet-20 for images of 32×32 (He and others, 2015), with projections where the size halves.
func resnet(first, rows int) recipe {
	return recipe{
		name: fmt.Sprintf("ResNet-20 of %d, batch %d, momentum", first, rows), kind: "resnet", sizes: []int{first}, batch: images(rows, 32, 3),
		loss: func(s *graph.Scope, _ float64, in ...*G.Node) *G.Node {
			normed := func(name string, h *G.Node, channels, size, stride int) *G.Node {
				return nn.BatchNorm(s, name+".1", nn.ConvWindow(s, name+".0", h, channels, nn.Window{Size: size, Stride: stride, Pad: size / 2, NoBias: true}))
			}
			h := nn.ReLU(normed("stem", in[0], first, 3, 1))
			for i := range 9 {
				name, channels, skip := fmt.Sprintf("blocks.%d.", i), first<<(i/3), h
				stride := channels / h.Shape()[3]
				if stride > 1 {
					skip = normed(name+"skip", h, channels, 1, stride)
				}
				h = nn.ReLU(nn.Add(skip, normed(name+"two", nn.ReLU(normed(name+"one", h, channels, 3, stride)), channels, 3, 1)))
			}
			return crossEntropy(s, nn.Dense(s, "out", array.Mean(h, 1, 2), 10), in[1])
		},
		optimizers: []optim.Optimizer{optim.SGD{Rate: optim.Constant(0.01), Momentum: 0.9, Decay: 5e-4}},
	}
}

func factorisation(users, items, width, rows int) recipe {
	return recipe{
		name: fmt.Sprintf("factorisation, %d and %d rows of %d, batch %d, sparse Adam", users, items, width, rows), kind: "factorisation", sizes: []int{users, items, width},
		batch: func(r *rand.Rand) []*tensor.Dense {
			return []*tensor.Dense{ids(r, users, rows), ids(r, items, rows), normal(r, rows)}
		},
		loss: func(s *graph.Scope, _ float64, in ...*G.Node) *G.Node {
			products := array.Mul(nn.Embedding(s, "users", in[0], users, width), nn.Embedding(s, "items", in[1], items, width))
			return array.Mean(array.Square(array.Sub(array.Sum(products, 1), in[2])))
		},
		optimizers: []optim.Optimizer{optim.Sparse(optim.Adam{})},
	}
}

// A training is a recipe under way. It takes its batches in turn, so that they are not all in the cache.
type training struct {
	params  *graph.Params
	loop    *optim.Loop
	batches [][]*tensor.Dense
}

// start takes 1 for the recipe's dropout, and 0 for none.
func (r recipe) start(dropout float64) (training, error) {
	const batches = 16
	t, random := training{params: graph.NewParams(graph.Float32, 1)}, rand.New(rand.NewPCG(1, 1))
	for range batches {
		t.batches = append(t.batches, r.batch(random))
	}
	loss := graph.Compile(t.params, func(s *graph.Scope, in ...*G.Node) G.Nodes { return G.Nodes{r.loss(s, dropout, in...)} })
	t.loop = optim.NewLoop(loss, r.optimizers...)
	t.loop.Clip = r.clip
	var shapes [][]int
	for _, input := range t.batches[0] {
		shapes = append(shapes, input.Shape())
	}
	return t, loss.Declare(shapes...)
}

func (t training) step(ctx context.Context) (float64, error) {
	return t.loop.Step(ctx, t.batches[t.loop.Steps()%len(t.batches)]...)
}

func (b *bench) recipes() (all []benchmark) {
	for _, r := range recipes() {
		all = append(all, benchmark{"training step, " + r.name, func() (row, error) { return b.recipeStep(r) }})
	}
	return all
}

// recipeStep has both sides check the loss of the third step, without dropout, and then time steps with it.
func (b *bench) recipeStep(r recipe) (result row, err error) {
	const checked, seconds = 3, 3
	result.agreement = 1e-3
	t, err := r.start(0)
	if err == nil {
		result.peers, err = b.recipePeers(r, t)
	}
	for i := 0; i < checked && err == nil; i++ {
		result.ours.Check, err = t.step(b)
	}
	if err == nil {
		t, err = r.start(1)
	}
	var times []float64
	for end := time.Now().Add(seconds * time.Second); err == nil && time.Now().Before(end); {
		start := time.Now()
		_, err = t.step(b)
		times = append(times, time.Since(start).Seconds())
	}
	if slices.Sort(times); err == nil {
		result.ours.Seconds = times[len(times)/2]
	}
	return result, err
}

func (b *bench) recipePeers(r recipe, t training) (peers map[string]timing, err error) {
	var inputs []safetensors.Tensor
	for i, batch := range t.batches {
		for j, input := range batch {
			inputs = append(inputs, safetensors.Tensor{Name: fmt.Sprint(i, ".", j), Shape: input.Shape(), Data: input.Data()})
		}
	}
	weights, batches := filepath.Join(b.dir, "weights"), filepath.Join(b.dir, "batches")
	if err := cmp.Or(nn.SaveTorch(t.params, weights), safetensors.Write(batches, inputs, nil)); err != nil {
		return nil, err
	}
	answer, err := b.runScript("training.py", keepMemory, map[string]any{"kind": r.kind, "sizes": r.sizes, "weights": weights, "batches": batches})
	if err == nil && answer != nil {
		err = json.Unmarshal(answer, &peers)
	}
	return peers, err
}
