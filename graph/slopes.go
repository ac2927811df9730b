package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
)

// Wanted says how much of a tensor's gradient is to be computed.
type Wanted uint8

// The choices.
const (
	Frozen Wanted = iota // none
	Dense                // all of it
	Sparse               // that for the rows which were picked by ids, as an embedding's are
)

// A Slope is the gradient for a tensor, or for all of a model's weights as one vector.
type Slope struct {
	Tensor *Tensor
	// Gradient is a []float32 or a []float64 like the tensor's Data. It is nil if the slope is sparse.
	Gradient any
	// Picks are, for a sparse slope, the gradients for the rows of each use of the tensor.
	Picks []*Pick
}

// A Pick has some rows' ids, which may repeat, and the gradient for each row in turn.
type Pick struct {
	ids, gradient G.Value
	boxed         [2]G.Value // the values whose memory is in numbers, since boxing a slice allocates
	numbers       [2]any
}

// Numbers returns the ids and the gradient, each a []float32 or a []float64.
func (p *Pick) Numbers() (ids, gradient any) {
	if values := [2]G.Value{p.ids, p.gradient}; values != p.boxed {
		p.boxed, p.numbers = values, [2]any{memoryOf(p.ids), memoryOf(p.gradient)}
	}
	return p.numbers[0], p.numbers[1]
}

// slopes is the part of a machine that a gradient needs.
type slopes struct {
	all   []Slope
	work  func(thread, threads int)
	share func() // calls work on each thread
}

// Differentiated returns the function as it is trained, with the gradient of its first output
// for the tensors that wanted chooses. Package optim has the loop that uses it.
func (f *Func) Differentiated(wanted func(*Tensor) Wanted) *Func {
	d := f.definition
	d.training, d.wanted = true, wanted
	return &Func{definition: d}
}

// Step runs a differentiated function, and calls update while nothing else can use the
// Params. If that returns nil, the running statistics and the noise move on too.
func (f *Func) Step(ctx context.Context, in []*tensor.Dense, update func(*Machine) error) error {
	f.params.use.Lock()
	defer f.params.use.Unlock()
	m, err := f.fed(in)
	if err != nil {
		return err
	}
	defer m.Release()
	draws := f.params.trainingDraws.Load()
	if err = m.Run(ctx); err == nil {
		err = update(m)
	}
	if err != nil {
		f.params.trainingDraws.Store(draws) // so that a run that goes on from here takes the same course
		return err
	}
	m.scope.mode.commit()
	return nil
}

// Slopes returns those of the last run. Their memory may be overwritten.
func (m *Machine) Slopes() []Slope { return m.slopes.all }

// Share calls work on each of the machine's threads, and waits for them.
func (m *Machine) Share(work func(thread, threads int)) {
	if m.slopes.share == nil {
		m.slopes.share = m.vm.OnEachThread(func(thread int) { m.slopes.work(thread, m.vm.Threads()) })
	}
	m.slopes.work = work
	m.slopes.share()
}

// differentiate returns the parameters whose whole gradients are wanted, and adds to the
// reads what sparse ones need.
func (m *Machine) differentiate(reads *[]fused.Read) (dense G.Nodes, err error) {
	loss, params := m.out[0], m.scope.store
	if !loss.IsScalar() {
		return nil, fmt.Errorf("the loss, which is the first output, has shape %v: reduce it to one number, with a mean or a sum", loss.Shape())
	}
	trained := m.trained()
	if len(trained) == 0 {
		return nil, errors.New("the loss depends on no parameter that is trained: check the names that the optimisers are given")
	}
	if err := exclusively(func() error { _, err := node.Grad(loss, nodesOf(trained)...); return err }); err != nil {
		return nil, fmt.Errorf("gorgonia cannot differentiate the loss: %w", err)
	}
	for _, p := range trained {
		if m.of.wanted(p.tensor) == Dense {
			G.WithGrad(params.gradientOf(p.tensor))(p.node)
			dense, m.slopes.all = append(dense, p.node), append(m.slopes.all, Slope{Tensor: p.tensor, Gradient: memoryOf(p.tensor.gradient)})
			continue
		}
		scatters, ok := scattersOf(p.node.Deriv())
		if !ok {
			return nil, fmt.Errorf("%s is used whole, and not only by its rows, so its updates cannot be sparse: give it a dense optimiser", p.Name)
		}
		slope := Slope{Tensor: p.tensor}
		for _, o := range scatters {
			pick := &Pick{}
			*reads = append(*reads, fused.Read{Node: o.Operands[0], Into: &pick.gradient}, fused.Read{Node: o.Operands[1], Into: &pick.ids})
			slope.Picks = append(slope.Picks, pick)
		}
		m.slopes.all = append(m.slopes.all, slope)
	}
	if f := params.flat; f != nil && len(dense) == len(m.scope.params) { // one long vector is quicker to update
		whole := &Tensor{Name: Reserved + "weights", Shape: []int{f.weights.size}, Role: Weight, value: f.weights.Value}
		m.slopes.all = []Slope{{Tensor: whole, Gradient: memoryOf(f.gradient())}}
	}
	return dense, nil
}

// trained returns the parameters whose gradients are wanted, and which the loss depends on.
func (m *Machine) trained() []Param {
	chosen := slices.DeleteFunc(slices.Clone(m.scope.params), func(p Param) bool { return m.of.wanted(p.tensor) == Frozen })
	path := node.GradientPath(m.out[0], nodesOf(chosen))
	return slices.DeleteFunc(chosen, func(p Param) bool { return !slices.Contains(path, p.node) })
}

func nodesOf(params []Param) (nodes G.Nodes) {
	for _, p := range params {
		nodes = append(nodes, p.node)
	}
	return nodes
}

// scattersOf returns the terms of a gradient, if each adds to some rows by their ids.
func scattersOf(gradient *G.Node) (terms []op.Op, ok bool) {
	switch o := node.Decode(gradient); {
	case o.Kind == op.Scatter && o.Axes[0] == 0:
		return []op.Op{o}, true
	case o.Kind == op.Add:
		first, ok := scattersOf(o.Operands[0])
		second, both := scattersOf(o.Operands[1])
		return append(first, second...), ok && both
	}
	return nil, false
}
