package graph

import (
	"context"
	"slices"
	"sync/atomic"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/tensors"
)

// A Machine is a [Func] compiled for one set of shapes. It serves one goroutine at a time.
type Machine struct {
	*built
	of      *Func
	variant *variant
	idle    atomic.Bool
	vm      *fused.Machine
	ctx     struct{ context.Context } // that of the present run
	outputs []G.Value
	wide    [][]float64 // the outputs as float64s, if they are not
	slopes  slopes
}

func (f *Func) newMachine(v *variant) (m *Machine, err error) {
	const mostToCopy = 4096 // numbers of a final tensor
	m = &Machine{of: f, variant: v}
	m.ctx.Context = context.Background()
	if m.built, err = f.build(v.shapes, f.training); err != nil {
		return nil, err
	}
	m.outputs, m.wide = make([]G.Value, len(m.out)), make([][]float64, len(m.out))
	var reads []fused.Read
	for i, n := range m.out {
		reads = append(reads, fused.Read{Node: n, Into: &m.outputs[i]})
	}
	for _, u := range m.scope.mode.updates {
		reads = append(reads, fused.Read{Node: u.node, Into: &u.next})
	}
	var dense G.Nodes
	if f.wanted != nil {
		if dense, err = m.differentiate(&reads); err != nil {
			return nil, err
		}
	}
	fixed := slices.DeleteFunc(slices.Clone(m.scope.fixed), func(n *G.Node) bool { return slices.Contains(m.in, n) })
	for _, c := range m.scope.claims {
		if f.final && !f.training && c.tensor.Size() <= mostToCopy {
			fixed = append(fixed, m.scope.inputs[c.tensor.Name])
		}
	}
	m.vm, err = fused.Reading(reads, dense, slices.Concat([]fused.Option{fused.Fixed(fixed...), fused.Until(&m.ctx)}, f.options)...)
	return m, err
}

// Graph returns the model's, if the function came from [FuncOf]. It is only to be read.
func (m *Machine) Graph() *Graph { return m.graph }

// Input returns the memory of an input, row by row, to write into. That of the other type is nil.
func (m *Machine) Input(i int) (narrow []float32, wide []float64) {
	v := m.in[i].Value()
	return tensors.Memory[float32](v), tensors.Memory[float64](v)
}

// Run computes the outputs. It gives up soon after ctx ends.
func (m *Machine) Run(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if mode, p := &m.scope.mode, m.of.params; mode.noise != nil {
		const trainingStreams, otherStreams = 1 << 62, 1 << 63
		if m.of.training {
			mode.random.Seed(p.seed, trainingStreams+p.trainingDraws.Add(1))
		} else {
			mode.random.Seed(p.seed, otherStreams+p.otherDraws.Add(1))
		}
		mode.drawAll()
	}
	m.ctx.Context = ctx
	err := m.vm.RunAll()
	m.ctx.Context = context.Background()
	return err
}

// RunOnData is like Run, for a function from [FuncOf]. The inputs are what its graph's Data now holds.
func (m *Machine) RunOnData(ctx context.Context) error {
	for i, t := range m.data {
		if err := tensors.Convert(m.in[i].Value(), t); err != nil {
			return err
		}
	}
	return m.Run(ctx)
}

// Outputs returns how many the function has.
func (m *Machine) Outputs() int { return len(m.out) }

// Output returns the numbers of an output, row by row. The next run reuses their memory.
func (m *Machine) Output(i int) []float64 {
	narrow := tensors.Memory[float32](m.outputs[i])
	if narrow == nil {
		return tensors.Memory[float64](m.outputs[i])
	}
	m.wide[i] = m.wide[i][:0]
	for _, x := range narrow {
		m.wide[i] = append(m.wide[i], float64(x))
	}
	return m.wide[i]
}

// Release hands the machine back to its function.
func (m *Machine) Release() {
	m.idle.Store(true)
	m.variant.pool.Put(m)
}
