// Package update does the arithmetic of an optimiser's step in one pass over memory: all
// of it to one tile of the weights, and then all of it to the next.
package update

import (
	"slices"

	"github.com/descent/descent/graph/kernel"
)

// A Value is what an instruction reads. Those from FirstResult on are the results of the
// instructions in order. One that is read before it is written is remembered from the step before.
type Value byte

// The values.
const (
	Zeros Value = iota // which stand for what is remembered, in a first step
	Weights
	Gradient
	Number // the instruction's own
	FirstResult
)

// An Instruction applies an op to each element of two values.
type Instruction struct {
	Op     *kernel.Op
	A, B   Value
	Number float64
}

// A Tape lists the instructions of a step. The last gives the new weights.
type Tape []Instruction

// Note adds an instruction, and returns its result.
func (t *Tape) Note(in Instruction) Value {
	*t = append(*t, in)
	return FirstResult + Value(len(*t)-1)
}

// Remembered returns the results that the next step reads, in order.
func (t Tape) Remembered() (values []Value) {
	for i, in := range t {
		for _, v := range []Value{in.A, in.B} {
			if v >= FirstResult+Value(i) {
				values = append(values, v)
			}
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// A Program carries out tapes of one form, for one goroutine at a time.
type Program[T kernel.Float] struct {
	tape    Tape
	calls   []call[T]
	windows []*kernel.Dense[T] // onto the weights, the gradient and what is remembered
	scratch []*kernel.Dense[T] // for the results that last only as long as a tile
}

type call[T kernel.Float] struct {
	op      *kernel.Op
	c, a, b *kernel.Dense[T]
	number  []T
}

// tileSize is long enough to repay a kernel's call, and short enough for the
// first-level cache.
const tileSize = 1024

// Compile takes the tape of a step that was not the first, and the most weights that a run will have.
func Compile[T kernel.Float](tape Tape, most int) *Program[T] {
	p := &Program[T]{tape: slices.Clone(tape)}
	places := map[Value]*kernel.Dense[T]{}
	for _, v := range append([]Value{Weights, Gradient}, tape.Remembered()...) {
		places[v] = &kernel.Dense[T]{Cols: 1}
		p.windows = append(p.windows, places[v])
	}
	places[FirstResult+Value(len(tape)-1)] = places[Weights]
	lastUse := map[Value]int{}
	for i, in := range tape {
		lastUse[in.A], lastUse[in.B] = i, i
	}
	busyUntil := map[*kernel.Dense[T]]int{}
	for i, in := range tape {
		result := FirstResult + Value(i)
		if places[result] == nil {
			free := slices.IndexFunc(p.scratch, func(tile *kernel.Dense[T]) bool { return busyUntil[tile] <= i })
			if free < 0 {
				free = len(p.scratch)
				p.scratch = append(p.scratch, new(kernel.NewDense[T](min(tileSize, most), 1)))
			}
			places[result], busyUntil[p.scratch[free]] = p.scratch[free], lastUse[result]
		}
		places[Number] = kernel.Column(make([]T, 1))
		p.calls = append(p.calls, call[T]{in.Op, places[result], places[in.A], places[in.B], places[Number].Data})
	}
	return p
}

// Fits reports whether the tape is the program's, but for its numbers.
func (p *Program[T]) Fits(tape Tape) bool {
	return slices.EqualFunc(p.tape, tape, func(own, in Instruction) bool {
		return in.Op == own.Op && (in.A == own.A || in.A == Zeros) && (in.B == own.B || in.B == Zeros)
	})
}

// Run takes a step, with the numbers of a tape that fits, on the elements from lo up to hi
// of the vectors. Those are the weights, the gradient, and one for each value that is remembered.
func (p *Program[T]) Run(tape Tape, vectors [][]T, lo, hi int) {
	for i := range tape {
		p.calls[i].number[0] = T(tape[i].Number)
	}
	for ; lo < hi; lo += tileSize {
		rows := min(tileSize, hi-lo)
		for i, w := range p.windows {
			w.Data, w.Rows, w.Stride = vectors[i][lo:], rows, rows
		}
		for _, tile := range p.scratch {
			tile.Rows = rows
		}
		for i := range p.calls {
			c := &p.calls[i]
			kernel.Apply(c.op, c.c, c.a, c.b)
		}
	}
}

// Share returns the stretch of so many numbers that is one thread's. It is always the same
// one, so that the numbers stay in that core's cache, and no two share a line of it.
func Share(size, thread, threads int) (lo, hi int) {
	const line = 16
	edge := func(thread int) int { return min(size, (size*thread/threads+line-1)/line*line) }
	return edge(thread), edge(thread + 1)
}
