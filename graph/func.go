package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/tensors"
)

// A Func is a function of tensors, whose weights are in some [Params]. It is compiled for
// each set of shapes that it is called with. Any number of goroutines may call it at once,
// and all share one copy of the weights.
type Func struct {
	definition
	compiled atomic.Pointer[[]*variant] // the newest first
}

type definition struct {
	params   *Params
	build    func(shapes [][]int, training bool) (*built, error)
	options  []fused.Option
	training bool
	final    bool
	wanted   func(*Tensor) Wanted // nil if no gradient is
}

// built is a function's graph for one set of shapes.
type built struct {
	scope   *Scope
	in, out G.Nodes
	graph   *Graph          // if it is a model's
	data    []*tensor.Dense // of that graph
}

// A variant has the machines for one set of shapes. Idle ones wait in a pool, which spares the cores
// from contending. The garbage collector drops those that stay unused, but the first is also kept.
type variant struct {
	shapes [][]int
	seed   uint64 // which set any random inputs, and which loading a file may change
	kept   atomic.Pointer[Machine]
	pool   sync.Pool
}

// maxVariants is the most sets of shapes that a function keeps machines for.
const maxVariants = 32

// Compile returns the function that build describes. That is given a node for each input, and
// returns one for each output. It is called for each new set of shapes, and may panic as a
// model's Build may: the call then returns an error. The options reach the machines.
//
// The function predicts, so dropout is off and batch norm goes by its statistics. See [Func.Training].
func Compile(params *Params, build func(s *Scope, in ...*G.Node) G.Nodes, options ...fused.Option) *Func {
	params = cmp.Or(params, &Params{}) // so that a call gets as far as saying that there are none
	return &Func{definition: definition{params: params, options: options, build: func(shapes [][]int, training bool) (*built, error) {
		if build == nil || params.dtype != Float32 && params.dtype != Float64 {
			return nil, errors.New("a function needs a way to build it, and Params of the type Float32 or Float64")
		}
		b := &built{}
		start := func() *G.ExprGraph {
			b.scope, b.in = scopeOn(params, Data{Seed: params.seed, Float32: params.dtype == Float32, Training: training}), nil
			b.scope.like = b.scope.Input("the number 0", []float64{0})
			for i, shape := range shapes {
				b.in = append(b.in, b.scope.leaf(fmt.Sprint("input ", i+1), tensors.Zeros(shape, params.dtype), shape))
			}
			return b.scope.expr
		}
		return b, exclusively(func() error {
			err := node.Build(start, func() error {
				if b.out = build(b.scope, slices.Clone(b.in)...); len(b.out) == 0 || slices.Contains(b.out, nil) {
					return errors.New("the function must return at least one node, and none that is nil")
				}
				return node.Check(b.out...)
			})
			if err != nil {
				return err
			}
			node.Repair(b.scope.expr.AllNodes())
			return b.scope.bindShared()
		})
	}}}
}

// Params returns those that the function's weights are in.
func (f *Func) Params() *Params { return f.params }

// Training returns the function as it is trained: [Scope.Training] is true, so dropout is on,
// and each call updates the running statistics.
func (f *Func) Training() *Func {
	d := f.definition
	d.training = true
	return &Func{definition: d}
}

// Final returns the function for weights that will not change again. Each machine may then keep
// its own copy of the small ones, which makes a call on a few numbers faster.
func (f *Func) Final() *Func {
	d := f.definition
	d.final = true
	return &Func{definition: d}
}

// Declare makes the parameters that inputs of the given shapes call for, so that they can be
// set or loaded before the first call.
func (f *Func) Declare(shapes ...[]int) error {
	f.params.use.RLock()
	defer f.params.use.RUnlock()
	_, err := f.build(shapes, f.training)
	return err
}

// Call returns the outputs, which are new tensors of the Params' type. The inputs may hold
// floats, bools or integers, and are converted to that type. Ids in float32 must be at most 2²⁴.
func (f *Func) Call(ctx context.Context, in ...*tensor.Dense) ([]*tensor.Dense, error) {
	defer f.lock()()
	m, err := f.fed(in)
	if err != nil {
		return nil, err
	}
	defer m.Release()
	if err := m.Run(ctx); err != nil {
		return nil, err
	}
	out := make([]*tensor.Dense, len(m.out))
	for i, n := range m.out {
		out[i] = tensors.Dense(m.outputs[i], n.Shape())
	}
	if f.training {
		m.scope.mode.commit()
	}
	return out, nil
}

func (f *Func) lock() (unlock func()) {
	if f.training {
		f.params.use.Lock()
		return f.params.use.Unlock
	}
	f.params.use.RLock()
	return f.params.use.RUnlock
}

// fed returns a machine that has been given its inputs.
func (f *Func) fed(in []*tensor.Dense) (*Machine, error) {
	var few [4][]int
	shapes := few[:0]
	for i, t := range in {
		if t == nil || t.Dtype().Type == nil || t.Size() == 0 && !t.IsScalar() {
			return nil, fmt.Errorf("input %d is nil or empty: give it at least one number", i+1)
		}
		shapes = append(shapes, t.Shape())
	}
	m, err := f.Borrow(shapes...)
	if err != nil {
		return nil, err
	}
	for i, t := range in {
		if err := tensors.Convert(m.in[i].Value(), t); err != nil {
			m.Release()
			return nil, fmt.Errorf("input %d: %w", i+1, err)
		}
	}
	return m, nil
}

// Borrow returns a machine for inputs of the given shapes, which is the caller's until it is
// released. That is the way to call a function without allocating. Unlike Call, it does not
// wait for a step of training to end.
func (f *Func) Borrow(shapes ...[]int) (*Machine, error) {
	v := f.variant(shapes)
	if m, ok := v.pool.Get().(*Machine); ok && m.idle.Swap(false) {
		return m, nil
	}
	if m := v.kept.Load(); m != nil && m.idle.Swap(false) {
		return m, nil
	}
	m, err := f.newMachine(v)
	if err == nil {
		v.kept.CompareAndSwap(nil, m)
	}
	return m, err
}

func (f *Func) variant(shapes [][]int) *variant {
	for {
		old := f.compiled.Load()
		var all []*variant
		if old != nil {
			all = *old
		}
		for _, v := range all {
			if v.seed == f.params.seed && slices.EqualFunc(v.shapes, shapes, slices.Equal) {
				return v
			}
		}
		v := &variant{seed: f.params.seed}
		for _, shape := range shapes {
			v.shapes = append(v.shapes, slices.Clone(shape))
		}
		if f.compiled.CompareAndSwap(old, new(append([]*variant{v}, all[:min(len(all), maxVariants-1)]...))) {
			return v
		}
	}
}
