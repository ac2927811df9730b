package compiler

import (
	"context"
	"slices"

	"github.com/descent/descent/graph/kernel"
)

// A step is one stage of a run.
type step func() error

// An assembler turns a plan into steps, and allocates all that they will ever need.
type assembler[T kernel.Float] struct {
	*floats[T]
	ctx     context.Context
	crew    *Crew
	room    int   // the most that one pass needs for its local values
	scratch [][]T // that much for each thread

	steps  []step
	serial [][]statement[T] // what the caller is to run next, and no step holds yet
}

func (f *floats[T]) assemble(ctx context.Context, p *plan, crew *Crew) (setup, run []step) {
	a := &assembler[T]{floats: f, ctx: ctx, crew: crew, scratch: make([][]T, crew.Size())}
	for _, ps := range slices.Concat(p.setup, p.run) {
		a.room = max(a.room, slices.Max(a.placeBuffers(ps)))
		for _, t := range ps.terms {
			a.allocate(ps, t.at[result].of)
		}
	}
	return a.passes(p.setup), a.passes(p.run)
}

// allocate gives v memory if it needs some and has none. A step sees to its own.
func (a *assembler[T]) allocate(p *pass, v *value) {
	if _, local := p.local[v]; local || v.borrowed || !v.computed() || *memory[T](v) != nil {
		return
	}
	size := v.size
	if v.packed {
		e := p.extent(v)
		size = p.tiles() * e.runs * p.span(e, a.lanes())
	}
	*memory[T](v) = aligned[T](size)
}

// aligned returns zeros that start on a cache line, and share none with other memory.
func aligned[T kernel.Float](size int) []T { return kernel.NewDense[T](size, 1).Data }

// placeBuffers returns where each of a pass's buffers starts, and where the last ends.
func (a *assembler[T]) placeBuffers(p *pass) []int {
	starts := make([]int, len(p.buffers)+1)
	for i, e := range p.buffers {
		starts[i+1] = starts[i] + roundUp(e.runs*p.span(e, a.lanes()), a.lanes())
	}
	return starts
}

func (a *assembler[T]) passes(passes []*pass) []step {
	a.steps = nil
	for _, p := range passes {
		switch {
		case len(p.terms) == 0:
		case p.terms[0].kind == host:
			a.emit(p.terms[0].step)
		case p.tiles() == 1:
			a.clearStored(p)
			a.serial = append(a.serial, a.statements(p, p.rows))
		default:
			a.clearStored(p)
			a.tiled(p)
		}
	}
	a.emit()
	return a.steps
}

// emit appends steps, after one for the statements that wait.
func (a *assembler[T]) emit(steps ...step) {
	if len(a.serial) > 0 {
		a.steps, a.serial = append(a.steps, a.frame(0, nil, a.serial...).runOnce), nil
	}
	a.steps = append(a.steps, steps...)
}

// clearStored fills the values that p starts to add to, but not tile by tile.
func (a *assembler[T]) clearStored(p *pass) {
	for _, t := range p.terms {
		v := t.at[result].of
		if t.reduces() && p.tiles() > 1 && !t.adds {
			t.adds, v.cleared = true, true
		}
		if t == v.terms[0] && v.cleared && v.period == 0 {
			a.serial = append(a.serial, []statement[T]{a.statement(p, filling(v), 1, nil)})
		}
	}
}

// frame returns a thread's own copy of some statements. It writes the values in sums
// wherever those point at the time.
func (a *assembler[T]) frame(thread int, sums map[*value]*[]T, lists ...[]statement[T]) *frame[T] {
	if a.scratch[thread] == nil {
		a.scratch[thread] = aligned[T](a.room + 1)
	}
	count := 0
	for _, statements := range lists {
		count += len(statements)
	}
	// Instructions change with each tile, so they must not share a cache line with
	// another thread's.
	f := &frame[T]{instructions: make([]instruction[T], count+2)[1:1]}
	for _, statements := range lists {
		for i := range statements {
			f.append(&statements[i], a.scratch[thread], sums)
		}
	}
	return f
}

// append adds an instruction, for which f must have room: windows point into it.
func (f *frame[T]) append(s *statement[T], scratch []T, sums map[*value]*[]T) {
	f.instructions = append(f.instructions, s.instruction)
	for i, m := range f.instructions[len(f.instructions)-1].matrices() {
		switch from := s.sources[i]; {
		case from.of == nil:
		case from.memory == nil:
			m.Data = scratch[from.offset:]
		case i == result && sums[from.of] != nil:
			f.fixed = append(f.fixed, window[T]{&m.Data, sums[from.of], from.offset, 0})
		case from.step != 0:
			f.tiled = append(f.tiled, window[T]{&m.Data, from.memory, from.offset, from.step})
		case from.of.borrowed:
			f.fixed = append(f.fixed, window[T]{&m.Data, from.memory, from.offset, 0})
		default:
			m.Data = (*from.memory)[from.offset:]
		}
	}
}

// tiled emits a pass of several tiles, and leaves the adding up of its sums to follow.
func (a *assembler[T]) tiled(p *pass) {
	chunks := p.chunks(p.tiles())
	r := &tiledPass[T]{crew: a.crew, tiles: p.tiles()}
	if p.work >= briefWork { // otherwise it will end sooner than anyone could notice
		r.ctx = a.ctx
	}
	a.emit(r.run)
	sums := p.sums()
	merges := make([]statement[T], 0, len(sums)*(chunks-1))
	for _, t := range sums {
		v := t.at[result].of
		s := partials[T]{total: memory[T](v), start: T(v.start)}
		for range chunks - 1 {
			s.chunks = append(s.chunks, aligned[T](v.size))
			merges = append(merges, merging(t, &s.chunks[len(s.chunks)-1]))
		}
		r.sums = append(r.sums, s)
	}
	a.serial = append(a.serial, merges)
	full, last := a.statements(p, p.tile), []statement[T](nil)
	if height := p.rows % p.tile; height != 0 {
		last = a.statements(p, height)
	}
	for thread := range min(chunks, a.crew.Size()) {
		const margin = 3 // slices that fill a cache line, which no other thread may share
		w := worker[T]{sums: make([][]T, len(sums)+2*margin)[margin:][:len(sums)]}
		current := map[*value]*[]T{}
		for i, t := range sums {
			current[t.at[result].of] = &w.sums[i]
		}
		w.full = a.frame(thread, current, full)
		if w.last = w.full; last != nil {
			w.last = a.frame(thread, current, last)
		}
		r.workers = append(r.workers, w)
	}
	r.job.workers, r.job.claims, r.job.brief = len(r.workers), make([]claim, chunks), p.work < briefWork
	r.job.do = r.runChunk
}

// merging returns the statement that combines one chunk's sums with t's result.
func merging[T kernel.Float](t *term, partial *[]T) statement[T] {
	v := t.at[result].of
	column := kernel.Dense[T]{Rows: v.size, Cols: 1, Stride: v.size}
	return statement[T]{
		instruction[T]{routine: combining, op: t.op, c: column, a: column},
		[slots + 1]source[T]{{of: v, memory: memory[T](v)}, {of: new(value), memory: partial}},
	}
}

func filled[T kernel.Float](numbers []T, x T) []T {
	if x == 0 && 1/x > 0 {
		clear(numbers)
		return numbers
	}
	for i := range numbers {
		numbers[i] = x
	}
	return numbers
}
