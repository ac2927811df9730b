package compiler

import (
	"slices"

	"github.com/descent/descent/graph/kernel"
)

// A statement is an instruction, with where each of its matrices lies.
type statement[T kernel.Float] struct {
	instruction[T]
	sources [slots + 1]source[T]
}

// A source is a place in a value's memory, or in the scratch of a thread.
type source[T kernel.Float] struct {
	of           *value
	memory       *[]T // nil for scratch
	offset, step int
}

// filling returns the term that fills v with what its terms add to.
func filling(v *value) *term {
	t := &term{kind: move, cut: none, at: [slots]place{{of: v}, {of: &value{size: 1, start: v.start}}}}
	t.loops = grid(v.size).spanningAll(result)
	t.follow(result, v.period)
	return t
}

// statements returns what p does to a tile of the given height.
func (a *assembler[T]) statements(p *pass, height int) []statement[T] {
	starts, statements := a.placeBuffers(p), make([]statement[T], 0, len(p.terms))
	for i, t := range p.terms {
		if v := t.at[result].of; t == v.terms[0] && v.cleared && v.period != 0 {
			statements = append(statements, a.statement(p, filling(v), height, starts))
		}
		s := a.statement(p, t, height, starts)
		if last := len(statements) - 1; i > 0 && p.terms[i-1] == t.previous && t.addsToBias() && s.absorb(&statements[last]) {
			statements = statements[:last]
		}
		statements = append(statements, s)
	}
	return statements
}

// addsToBias reports whether t is a product that visits all that the one term before it wrote.
func (t *term) addsToBias() bool {
	v := t.at[result].of
	return t.kind == product && t.previous == v.terms[0] && !v.cleared && v.period != 0 &&
		t.previous.loops.touched(result) == v.size && t.loops.touched(result) == v.size
}

// absorb makes a product start from the column that a copy repeats, if it is one.
func (s *statement[T]) absorb(before *statement[T]) bool {
	column := before.a
	misaligned := func(l loop) bool { return l.stride[result]%before.c.Stride != 0 }
	if s.routine != multiplying || before.routine != copying || len(before.outer) > 0 || column.Cols > 1 ||
		column.Rows != before.c.Rows || column.Rows != s.c.Rows || s.c.Stride%before.c.Stride != 0 || slices.ContainsFunc(s.outer, misaligned) {
		return false
	}
	s.bias, s.sources[slots], s.form = column, before.sources[left], s.form&^kernel.Add
	return true
}

func (a *assembler[T]) statement(p *pass, t *term, height int, starts []int) (s statement[T]) {
	loops := append(make(nest, 0, usualLoops), t.loops...)
	var sources [slots]source[T]
	for slot, at := range t.at {
		if at.of != nil {
			sources[slot] = a.locate(p, t, slot, loops, starts)
		}
	}
	if t.cut != none {
		loops[t.cut].size = loops[t.cut].size / p.rows * height
	}
	if t.kind != fold {
		loops = loops.merge()
	}
	var shows [slots]int
	s.instruction, shows = newInstruction[T](t, loops, a.lanes())
	for i, slot := range shows {
		if s.sources[i] = sources[slot]; p.tiles() == 1 {
			s.sources[i].step = 0
		}
		if v := t.at[slot].of; v != nil && v.isNumber() {
			m := s.matrices()[i]
			if numbers := memory[T](v); len(*numbers) < m.Rows*m.Cols {
				*numbers = filled(make([]T, m.Rows*m.Cols), T(v.start))
			}
		}
	}
	return s
}

// locate returns where a slot's first tile lies, and gives the loops its strides there.
func (a *assembler[T]) locate(p *pass, t *term, slot int, loops nest, starts []int) source[T] {
	v, cut := t.at[slot].of, t.loops.at(t.cut)
	s := source[T]{of: v, memory: memory[T](v), offset: t.at[slot].offset, step: cut.size / p.rows * p.tile * cut.stride[slot]}
	buffer, local := p.local[v]
	if !local && !v.packed {
		return s
	}
	e := p.extent(v)
	span := p.span(e, a.lanes())
	inTile := func(i int) int { return i/v.period*span + i%v.period }
	for i := range loops {
		loops[i].stride[slot] = inTile(loops[i].stride[slot])
	}
	if local {
		return source[T]{of: v, offset: starts[buffer] + inTile(s.offset)}
	}
	s.offset, s.step = inTile(s.offset), e.runs*span
	return s
}
