package fused

import (
	"fmt"

	G "gorgonia.org/gorgonia"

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
	f := new(Fold)
	var err error
	f.machine, err = compile(opts, func(l *lowering) ([]*value, []step, error) {
		rows, _ := dims(a)
		if other, _ := dims(b); !isMatrix(a) || !isMatrix(b) || other != rows {
			return nil, nil, fmt.Errorf("cannot fold shapes %v and %v: they must be float64 matrices with the same rows", a.Shape(), b.Shape())
		}
		f.sums = l.make(recipe{kind: fold, rows: sums, cols: 1, a: l.full(a), b: l.full(b), folder: &folder{add, work}})
		f.sums.invariant = false // add may depend on anything
		return []*value{f.sums}, nil, nil
	})
	return f, err
}

// Run returns the sums. The next run reuses their memory.
func (f *Fold) Run() ([]float64, error) {
	err := f.machine.RunAll()
	return f.sums.whole.Data, err
}

// Close waits for the fold's goroutines to end.
func (f *Fold) Close() error { return f.machine.Close() }
