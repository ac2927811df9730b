package fused

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// A Fold is a machine for sums over rows that its caller works out. It computes
// two nodes a tile of rows at a time, so it never stores them.
type Fold struct {
	machine *Machine
	sums    func() []float64
}

// NewFold compiles a fold of a and b, which are float64 vectors or matrices with
// the same rows. add must add the share of some of those rows to the given number
// of sums, with about so many multiply-adds a row. Several goroutines may call it
// at once, each with sums of its own.
func NewFold(a, b *G.Node, sums, work int, add func(sums []float64, a, b *kernel.Matrix), opts ...Option) (*Fold, error) {
	isMatrix := func(n *G.Node) bool { return n.Dtype() == G.Float64 && len(node.Shape(n)) <= 2 && size(n) > 0 }
	_, rows, _ := tensors.Around(node.Shape(a), 0)
	if _, other, _ := tensors.Around(node.Shape(b), 0); !isMatrix(a) || !isMatrix(b) || other != rows {
		return nil, fmt.Errorf("cannot fold shapes %v and %v: they must be float64 matrices with the same rows", a.Shape(), b.Shape())
	}
	f := new(Fold)
	var err error
	f.machine, err = newMachine(opts, func(m *Machine) *lowering {
		l := m.newLowering(G.Nodes{a, b})
		f.sums = l.OutputNumbers(l.Fold(l.array(a), l.array(b), rows, &compiler.Folder{Add: add, Sums: sums, Work: work}))
		return l
	}).compiled()
	return f, err
}

// Run returns the sums. The next run reuses their memory.
func (f *Fold) Run() ([]float64, error) {
	err := f.machine.RunAll()
	return f.sums(), err
}

// Close waits for the fold's goroutines to end.
func (f *Fold) Close() error { return f.machine.Close() }
