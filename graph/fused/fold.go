package fused

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/kernel"
)

// A Fold is a machine for sums over rows that its caller works out. It computes
// two nodes a tile of rows at a time, so it never stores them.
type Fold struct {
	machine *Machine
	sums    *value
}

// A folder adds a tile's share to the sums.
type folder struct {
	add  func(sums []float64, a, b *kernel.Matrix)
	work int // multiply-adds for each row
}

// NewFold compiles a fold of a and b, which are float64 vectors or matrices with
// the same rows. add must add the share of some of those rows to the given number
// of sums, with about so many multiply-adds a row. Several goroutines may call it
// at once, each with sums of its own.
func NewFold(a, b *G.Node, sums, work int, add func(sums []float64, a, b *kernel.Matrix), opts ...Option) (*Fold, error) {
	isMatrix := func(n *G.Node) bool { return n.Dtype() == G.Float64 && len(node.Shape(n)) <= 2 && size(n) > 0 }
	_, rows, _ := around(node.Shape(a), 0)
	if _, other, _ := around(node.Shape(b), 0); !isMatrix(a) || !isMatrix(b) || other != rows {
		return nil, fmt.Errorf("cannot fold shapes %v and %v: they must be float64 matrices with the same rows", a.Shape(), b.Shape())
	}
	f := new(Fold)
	var err error
	f.machine, err = newMachine(opts, func(o *options) (*lowering, []*value) {
		l := newLowering(o, G.Nodes{a, b})
		f.sums = l.fold(l.view(a), l.view(b), rows, sums, &folder{add, work})
		return l, []*value{f.sums}
	}).compiled()
	return f, err
}

// fold returns the sums that a folder takes of two matrices, which it sees column by column.
func (b *builder) fold(x, y view, rows, sums int, f *folder) *value {
	loops := grid(rows, x.size()/rows, y.size()/rows).spanning(left, 1, 0).spanning(right, 2, 0)
	t := &term{kind: fold, op: plus, adds: true, loops: loops, folder: f}
	for i, v := range []view{x, y} {
		t.at[left+i].of = b.dense(b.transpose(v, []int{rows, v.size() / rows}, 1, 0)).of
	}
	t.order = b.next()
	v := b.value(sums, t)
	v.cleared, v.invariant = true, false // add may depend on anything
	return v
}

// Run returns the sums. The next run reuses their memory.
func (f *Fold) Run() ([]float64, error) {
	err := f.machine.RunAll()
	return f.sums.float64s, err
}

// Close waits for the fold's goroutines to end.
func (f *Fold) Close() error { return f.machine.Close() }
