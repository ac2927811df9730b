package fused_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/tensors"
)

// A grower adds random ops to a graph.
type grower struct {
	*rand.Rand
	g     *G.ExprGraph
	dtype tensor.Dtype
	sizes []int
	nodes G.Nodes
	data  G.Nodes
	free  G.Nodes // the parameters
}

// errTooLarge abandons an op that would need a huge input.
var errTooLarge = errors.New("the input is too large")

func (w *grower) input(shape ...int) *G.Node {
	if len(w.nodes) > 0 && tensors.Size(shape) > 1<<19 {
		panic(errTooLarge)
	}
	n := typedInput(w.g, w.Rand, w.dtype, fmt.Sprint("in", len(w.data)+len(w.free)), shape...)
	if w.IntN(3) == 0 && len(w.free) > 0 {
		w.data = append(w.data, n)
	} else {
		w.free = append(w.free, n)
	}
	return n
}

func randomInput(g *G.ExprGraph, r *rand.Rand, name string, shape ...int) *G.Node {
	return typedInput(g, r, G.Float64, name, shape...)
}

// typedInput returns an input with the same numbers in either type.
func typedInput(g *G.ExprGraph, r *rand.Rand, dtype tensor.Dtype, name string, shape ...int) *G.Node {
	values := make([]float64, max(1, tensor.Shape(shape).TotalSize()))
	for i := range values {
		values[i] = float64(r.Float32()*2 - 1)
	}
	return G.NodeFromAny(g, tensors.Value(values, shape, dtype), G.WithName(name))
}

func (w *grower) constant(x float64) *G.Node { return array.Full(w.nodes[0], float64(float32(x))) }

// like returns an old node of the given shape if there is one, or a new input.
func (w *grower) like(shape ...int) *G.Node {
	old := slices.Concat(w.nodes, w.free)
	for _, i := range w.Perm(len(old)) {
		if slices.Equal(old[i].Shape(), shape) && w.IntN(4) > 0 {
			return old[i]
		}
	}
	return w.input(shape...)
}

// small returns one of the graph's few lengths, so that axes are often equal by chance.
func (w *grower) small() int { return pick(w.Rand, w.sizes[1:]...) }

func pick[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

func (w *grower) indices(below, count int) []int {
	indices := make([]int, count)
	for i := range indices {
		indices[i] = w.IntN(below)
	}
	return indices
}

// factors returns a shape of the given size, with up to four axes.
func (w *grower) factors(size int) []int {
	shape := slices.Repeat([]int{1}, 1+w.IntN(4))
	for factor := 2; size > 1; factor++ {
		for ; size%factor == 0; size /= factor {
			shape[w.IntN(len(shape))] *= factor
		}
	}
	return shape
}

// start chooses the lengths of a graph's axes, and makes its first input. Many of them lie at the
// edge of a vector, of a tile, or of the size from which the machine treats data as tall.
func (w *grower) start() {
	rows := pick(w.Rand, 1, 1, 2, 3, 7, 8, 15, 16, 17, 31, 32, 33, 63, 65, 97, 129, 255)
	w.sizes = []int{rows, pick(w.Rand, 1, 2, 2, 3, 8, 9), pick(w.Rand, 1, 2, 4, 7, 16, 17)}
	shape := []int{rows, w.small(), w.small(), w.small()}[:pick(w.Rand, 1, 2, 2, 2, 3, 3, 4)]
	switch luck := w.IntN(100); {
	case luck < 2: // enough rows for several threads, and to compute values again
		shape = []int{pick(w.Rand, 3001, 4095, 4096, 4097, 5000), w.sizes[1]}
	case luck < 3: // few rows, and weights that are cut by columns
		shape, w.sizes = []int{pick(w.Rand, 1, 5, 40), 300}, []int{1, 64, 340}
	case luck < 18: // all lengths alike, so that passes over different things have the same rows
		w.sizes = slices.Repeat([]int{pick(w.Rand, 2, 2, 3, 4, 8)}, 3)
		shape = []int{pick(w.Rand, 1, 1, 2, 33), w.small(), w.small()}
	case luck < 35: // images
		shape = []int{pick(w.Rand, 1, 2, 6, 33), pick(w.Rand, 1, 3, 4, 16), pick(w.Rand, 4, 7, 8), pick(w.Rand, 1, 5, 6, 16)}
	}
	w.nodes = G.Nodes{w.input(shape...)}
}

// grow adds one op, unless gorgonia refuses it or its result is too large.
func (w *grower) grow(stock bool) {
	const largest = 12_000
	defer func() {
		if fault := recover(); fault != nil && fault != any(errTooLarge) {
			panic(fault)
		}
	}()
	from := w.nodes[max(0, len(w.nodes)-1-w.IntN(4)/2*w.IntN(4))]
	var n *G.Node
	if stock {
		n = w.stockOp(from)
	} else {
		n = w.arrayOp(from)
	}
	if n != nil && sizeOf(n) < max(largest, 2*sizeOf(w.nodes[0])) && slices.Min(append(n.Shape(), 1)) > 0 && node.Check(n) == nil {
		w.nodes = append(w.nodes, n)
	}
}

// A sample is a random graph. Its first derivatives are there, and its second on a graph of their own.
type sample struct {
	loss         *G.Node
	params, data G.Nodes
	directions   []G.Value
	curved       G.Nodes // the copies of those parameters that have a part in the Hessian's product
	stock        bool    // it has gorgonia's own ops too
}

// newSample returns nil if gorgonia cannot differentiate its own ops.
func newSample(seed uint64, dtype tensor.Dtype) *sample {
	w := &grower{Rand: rand.New(rand.NewPCG(seed, 0)), g: G.NewGraph(), dtype: dtype}
	s := &sample{stock: seed%3 == 0}
	w.start()
	for range 2 + w.IntN(11) {
		w.grow(s.stock && w.IntN(4) > 0)
	}
	last := w.nodes[len(w.nodes)-1]
	s.loss = array.Add(array.Mean(array.Sin(last)), array.Mean(pick(w.Rand, w.nodes...)))
	path := node.GradientPath(s.loss, w.free)
	s.params, s.data = slices.DeleteFunc(w.free, func(p *G.Node) bool { return !slices.Contains(path, p) }), w.data
	node.Repair(w.g.AllNodes())
	if len(s.params) == 0 || s.attempt(func() error { _, err := node.Grad(s.loss, s.params...); return err }) != nil {
		return nil
	}
	for _, p := range s.params {
		s.directions = append(s.directions, typedInput(G.NewGraph(), w.Rand, dtype, "direction", p.Shape()...).Value())
	}
	_ = s.attempt(func() error { // some of gorgonia's ops have no second derivative
		copies, err := node.HessianTimes(s.loss, nil, s.params, s.directions)
		for _, p := range s.params {
			if copies[p] != nil && copies[p].Deriv() != nil {
				s.curved = append(s.curved, copies[p])
			}
		}
		return err
	})
	return s
}

// attempt forgives only gorgonia's own ops for failing.
func (s *sample) attempt(differentiate func() error) (err error) {
	if s.stock {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%v", cause)
			}
		}()
	}
	if err = differentiate(); err != nil && !s.stock && !strings.Contains(err.Error(), "only two derivatives") {
		panic(err)
	}
	return err
}

// outputs returns the loss, the gradients, and the parts of the Hessian's product.
func (s *sample) outputs() G.Nodes {
	return append(withGradients(s.loss, s.params), withGradients(nil, s.curved)[1:]...)
}
