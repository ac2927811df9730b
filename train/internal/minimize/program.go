package minimize

import (
	"slices"

	"github.com/descent/descent/graph/kernel"
)

// A program does what a [recorder] noted: all of it to one tile of the weights,
// and then all of it to the next, so that a step is one pass over memory.
type program[T kernel.Float] struct {
	size    int
	tape    []instruction
	calls   []call[T]
	windows []window[T]
	scratch []*kernel.Dense[T] // for the results that last only as long as a tile
	memory  [][]T              // the results that the next step reads
}

type call[T kernel.Float] struct {
	op      *kernel.Op
	c, a, b *kernel.Dense[T]
	number  []T
}

// A window shows one tile of a vector.
type window[T kernel.Float] struct {
	tile  *kernel.Dense[T]
	whole []T
}

// tileSize is long enough to repay a kernel's call, and short enough for the
// first-level cache.
const tileSize = 1024

// newProgram takes the tape of a step that was not the solver's first.
func newProgram[T kernel.Float](tape []instruction, w, g []T) *program[T] {
	p := &program[T]{size: len(w), tape: tape}
	places := map[value]*kernel.Dense[T]{weights: p.show(w), gradient: p.show(g)}
	places[firstResult+value(len(tape)-1)] = places[weights]
	lastUse := map[value]int{}
	for i, in := range tape {
		for _, v := range []value{in.a, in.b} {
			lastUse[v] = i
			if v >= firstResult+value(i) && places[v] == nil {
				p.memory = append(p.memory, kernel.NewDense[T](len(w), 1).Data)
				places[v] = p.show(p.memory[len(p.memory)-1])
			}
		}
	}
	busyUntil := map[*kernel.Dense[T]]int{}
	for i, in := range tape {
		result := firstResult + value(i)
		if places[result] == nil {
			free := slices.IndexFunc(p.scratch, func(tile *kernel.Dense[T]) bool { return busyUntil[tile] <= i })
			if free < 0 {
				free = len(p.scratch)
				p.scratch = append(p.scratch, new(kernel.NewDense[T](min(tileSize, len(w)), 1)))
			}
			places[result], busyUntil[p.scratch[free]] = p.scratch[free], lastUse[result]
		}
		places[number] = kernel.Column(make([]T, 1))
		p.calls = append(p.calls, call[T]{in.op, places[result], places[in.a], places[in.b], places[number].Data})
	}
	return p
}

func (p *program[T]) show(whole []T) *kernel.Dense[T] {
	tile := kernel.Column(whole)
	p.windows = append(p.windows, window[T]{tile, whole})
	return tile
}

// fits reports whether the tape is the program's, but for its numbers. In a first
// step, zeros stand for what later ones remember.
func (p *program[T]) fits(tape []instruction) bool {
	return slices.EqualFunc(p.tape, tape, func(own, in instruction) bool {
		return in.op == own.op && (in.a == own.a || in.a == zeros) && (in.b == own.b || in.b == zeros)
	})
}

// forget readies the program for a solver's first step.
func (p *program[T]) forget() {
	for _, remembered := range p.memory {
		clear(remembered)
	}
}

// run takes a step with the numbers of a tape that fits.
func (p *program[T]) run(tape []instruction) {
	for i := range tape {
		p.calls[i].number[0] = T(tape[i].number)
	}
	for start := 0; start < p.size; start += tileSize {
		if p.size > tileSize {
			p.moveTo(start, min(tileSize, p.size-start))
		}
		for i := range p.calls {
			c := &p.calls[i]
			kernel.Apply(c.op, c.c, c.a, c.b)
		}
	}
}

func (p *program[T]) moveTo(start, rows int) {
	for _, w := range p.windows {
		w.tile.Data, w.tile.Rows = w.whole[start:], rows
	}
	for _, tile := range p.scratch {
		tile.Rows = rows
	}
}
