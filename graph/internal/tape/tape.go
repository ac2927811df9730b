// Package tape computes with numbers, and records the arithmetic so that gorgonia can
// differentiate it afterwards.
//
// Each number is a [Cell] that knows which step made it. To index, reshape, pad or
// overwrite an array is only to move cells, so none of that needs a derivative.
package tape

import (
	"fmt"
	"math"
	"slices"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"

	G "gorgonia.org/gorgonia"
)

const (
	// MaxWork bounds a program's time and memory. To make or move a number is one unit.
	MaxWork = 20_000_000
	// MaxGuard is the largest constant that is taken for a guard, as in log(p + 1e-8).
	MaxGuard = 1e-6

	nodeWork = 1000 // the work of making a node of gorgonia's
	overhead = 20   // the work of a step, beside that on its numbers
)

// ErrTooMuchWork is what a tape panics with once it has spent [MaxWork].
var ErrTooMuchWork = fmt.Errorf("the work has passed the limit of %d million numbers or steps: use small arrays, and check that each loop ends", MaxWork/1_000_000)

// A Cell is a number and where it came from.
type Cell struct {
	X     float64
	ID    int32 // its place on the tape, or 0 for a constant
	Drawn bool  // it depends on a random draw
}

// A Place is where in a program a step was taken.
type Place struct{ Statement, Expression *syntax.Node }

// A primitive is an op on one item: a number, a row to sum, or a matrix or two.
type primitive struct {
	kind    *op.Kind
	m, k, n int // the item is m×k, and a second operand k×n
}

// A step applies a primitive to each of several items.
type step struct {
	primitive
	Place
	operands [][]Cell
	items    int
	first    int32 // the ID of its first result
	results  []float64
}

// A Tape is the record of one run of a program.
type Tape struct {
	Off       bool // nothing is recorded, which is faster
	Unguarded bool // guards are left out of sums and bounds
	Place          // of the steps that come next
	Work      int  // spent so far

	// Compared, if it is set, is shown each choice between numbers: a comparison, a
	// maximum or a minimum. It may change the results.
	Compared func(kind *op.Kind, a, b, results []Cell)

	steps []step
	last  int32 // the highest ID
}

// Spend counts work. It panics with [ErrTooMuchWork] before the limit is passed.
func (t *Tape) Spend(work int) {
	if work > MaxWork-t.Work {
		panic(ErrTooMuchWork)
	}
	t.Work += work
}

// Last returns the highest ID so far.
func (t *Tape) Last() int32 { return t.last }

// Numbers returns the numbers of some cells.
func Numbers(cells []Cell) []float64 {
	x := make([]float64, len(cells))
	for i, c := range cells {
		x[i] = c.X
	}
	return x
}

// Watch returns the same numbers with new IDs, so that they have a gradient of their own.
func (t *Tape) Watch(cells []Cell) []Cell {
	return t.record(primitive{op.Add, 1, 1, 1}, len(cells), Numbers(cells), true, cells, make([]Cell, len(cells)))
}

// Map applies a kind that works on each element to operands of one length.
func (t *Tape) Map(kind *op.Kind, operands ...[]Cell) []Cell {
	t.Spend(len(operands[0]) + overhead)
	if len(operands[0]) == 0 {
		return nil
	}
	if t.Unguarded && (kind == op.Add || kind == op.Sub || kind == op.Maximum || kind == op.Minimum) {
		operands = [][]Cell{unguarded(operands[0]), unguarded(operands[1])}
	}
	a, b := operands[0], operands[len(operands)-1]
	x := Numbers(a)
	kind.Kernel.Apply(kernel.Column(x), kernel.Column(x), kernel.Column(Numbers(b)))
	results := t.record(primitive{kind, 1, 1, 1}, len(x), x, false, operands...)
	if t.Compared != nil && kind.Kinks && len(operands) == 2 {
		t.Compared(kind, a, b, results)
	}
	return results
}

// IsGuard reports whether a constant is so near 0 or 1 that it can only be there to keep a number off them.
func IsGuard(x float64) bool {
	offset := min(math.Abs(x), math.Abs(x-1))
	return offset > 0 && offset <= MaxGuard*(1+1e-9)
}

// unguarded returns the cells with 0 or 1 in place of each guard.
func unguarded(cells []Cell) []Cell {
	cells = slices.Clone(cells)
	for i, c := range cells {
		if c.ID == 0 && !c.Drawn && IsGuard(c.X) {
			cells[i].X = math.Round(c.X)
		}
	}
	return cells
}

// Sums returns the sum of each of so many rows of one length.
func (t *Tape) Sums(cells []Cell, rows int) []Cell {
	t.Spend(rows + overhead)
	if len(cells) == 0 {
		return make([]Cell, rows)
	}
	length := len(cells) / rows
	x := make([]float64, rows)
	for i, c := range cells {
		x[i/length] += c.X
	}
	return t.record(primitive{op.Sum, 1, length, 1}, rows, x, false, cells)
}

// Products multiplies each of so many m×k matrices by its own k×n matrix.
func (t *Tape) Products(a, b []Cell, count, m, k, n int) []Cell {
	t.Spend(count * m * n * (1 + k/4))
	x := make([]float64, count*m*n)
	if len(x) == 0 || k == 0 {
		return make([]Cell, len(x))
	}
	for row := range count * m {
		result := x[row*n:][:n]
		for i, left := range a[row*k:][:k] {
			for j, right := range b[(row/m*k+i)*n:][:n] {
				result[j] += left.X * right.X
			}
		}
	}
	return t.record(primitive{op.Contract, m, k, n}, count, x, false, a, b)
}

// Factored applies Inverse, Det or LogDet to each of some n×n matrices.
func (t *Tape) Factored(kind *op.Kind, cells []Cell, n int) []Cell {
	t.Spend(len(cells)*n + nodeWork)
	p, count := primitive{kind, n, n, 1}, len(cells)/(n*n)
	input := op.Input([]int{len(cells)}, tensor.Float64, nil)
	x := op.Evaluate(p.node(count, input), map[*G.Node][]float64{input: Numbers(cells)})
	return t.record(p, count, x, false, cells)
}

// node returns the results for so many items. They and the operands are vectors.
func (p primitive) node(items int, x ...*G.Node) *G.Node {
	if p.kind.Kernel != nil {
		return p.kind.Of(x...)
	}
	result := op.Reshaped(x[0], []int{items, p.m, p.k})
	switch p.kind {
	case op.Sum:
		result = array.Sum(result, 2)
	case op.Contract:
		result = array.MatMul(result, op.Reshaped(x[1], []int{items, p.k, p.n}))
	case op.Inverse:
		result = array.Inv(result)
	case op.Det:
		result = array.Det(result)
	case op.LogDet:
		_, result = array.SlogDet(result)
	}
	return op.Reshaped(result, []int{tensors.Size(result.Shape())})
}

// part returns the share of one of so many items.
func part[T any](all []T, item, items int) []T {
	size := len(all) / items
	return all[item*size:][:size]
}

// record returns the cells for a step's results. It keeps the step, and gives IDs to the
// results of each item that has more than constants for operands.
func (t *Tape) record(p primitive, items int, x []float64, watched bool, operands ...[]Cell) []Cell {
	results, kept := make([]Cell, len(x)), false
	size := len(x) / max(1, items)
	for item := range items {
		varies, drawn := watched, false
		for _, operand := range operands {
			for _, c := range part(operand, item, items) {
				varies, drawn = varies || c.ID != 0, drawn || c.Drawn
			}
		}
		for i := item * size; i < (item+1)*size; i++ {
			if results[i] = (Cell{X: x[i], Drawn: drawn}); varies && !t.Off {
				results[i].ID, kept = t.last+1+int32(i), true
			}
		}
	}
	if kept {
		t.steps = append(t.steps, step{p, t.Place, operands, items, t.last + 1, x})
		t.last += int32(len(x))
	}
	return results
}
